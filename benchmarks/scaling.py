"""How time and memory grow, and how processes share the cores: `python -m benchmarks.scaling` (Linux)."""

import importlib
import resource
import subprocess
import sys
import time
from typing import Any

from . import networks

BATCHES = {"resnet": 32, "gpt": 12, "lstm": 20, "ppo": 128, "physics": 1000}


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def train(library: str, name: str, batch: int, seconds: float, start: float = 0) -> tuple[float, float, float]:
    """Seconds a step, the process's peak MB, and the MB of that which the steps added. Timing begins at `start`."""
    torch = importlib.import_module(library)
    task = getattr(networks, name)(torch, batch)
    before = _peak_mb()
    task.step(torch)
    time.sleep(max(0, start - time.time()))
    began, steps = time.perf_counter(), 0
    while steps < 2 or time.perf_counter() - began < seconds:
        task.step(torch)
        steps += 1
    return (time.perf_counter() - began) / steps, _peak_mb(), _peak_mb() - before


def wander() -> list[float]:
    """Peak MB after 1,000 and after 10,000 steps whose batch size keeps changing."""
    import bt

    model, optimizer, *_ = networks.perceptron(bt, 1, (64, 128, 10))
    peaks = []
    for step, batch in enumerate(bt.randint(1, 1000, (10_000,)).tolist(), 1):
        optimizer.zero_grad()
        model(bt.ones(batch, 64)).square().mean().backward()
        optimizer.step()
        peaks += [_peak_mb()] * (step in (1_000, 10_000))
    return peaks


def started(call: str) -> Any:
    program = f"from benchmarks.scaling import *; print(*{call})"
    return subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True)


def figures(process: Any) -> list[float]:
    return [float(word) for word in process.communicate()[0].split()]


def main() -> None:
    print("| Network | Peak MB | PyTorch's | Added by steps | PyTorch's | 10x batch: time | Added memory | Sharing |")
    print("| --- |" + " ---: |" * 7)
    for name, batch in BATCHES.items():
        seconds, peak, added = figures(started(f"train('bt', {name!r}, {batch}, 0.7)"))
        _, their_peak, their_added = figures(started(f"train('torch', {name!r}, {batch}, 0.3)"))
        large_seconds, _, large_added = figures(started(f"train('bt', {name!r}, {10 * batch}, 0.3)"))
        rivals = [started(f"train('bt', {name!r}, {batch}, 2, {time.time() + 1})") for _ in range(2)]
        kept = seconds / max(figures(rival)[0] for rival in rivals)
        growth = f"{large_seconds / seconds:.1f}x | {large_added:.0f} MB"
        print(f"| {name} | {peak:.0f} | {their_peak:.0f} | {added:.0f} | {their_added:.0f} | {growth} | {kept:.0%} |")
    early, late = figures(started("wander()"))
    print(f"\nWith changing shapes, the peak is {early:.1f} MB after 1,000 steps and {late:.1f} MB after 10,000.")


if __name__ == "__main__":
    main()
