"""Has the libraries take turns at each case, each in its own process."""

import math
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from .case import Case
from .results import disagreement

_TURN_SECONDS, _FEWEST_ROUNDS, _MOST_ROUNDS = 0.008, 3, 15
_AT_A_LIMIT = ("permute", "reduce", "pointwise", "gemm")  # the groups whose least work is plain


class CaseFailed(Exception):
    pass


class Worker:
    """A library's process. It is stopped between turns, so that its thread pool cannot spin on a rival's time."""

    def __init__(self, library: str, threads: int, seed: int) -> None:
        self.library, self.threads, self.seed = library, threads, seed
        self._start()

    def _start(self) -> None:
        self.link, far_end = Pipe()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
        environment |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(self.threads))
        if self.threads > 1:
            environment["OMP_PROC_BIND"] = "true"  # Two spinning threads on one core stall each other.
        arguments = map(str, (self.library, self.threads, self.seed, far_end.fileno()))
        # In a group of its own, a stopped worker gets a hangup if this process dies.
        self.process = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.worker", *arguments],
            cwd=Path(__file__).parents[1],
            env=environment,
            pass_fds=[far_end.fileno()],
            process_group=0,
        )
        far_end.close()

    def call(self, method: str, *arguments: Any) -> Any:
        self.process.send_signal(signal.SIGCONT)
        try:
            self.link.send((method, arguments))
            result, error = self.link.recv()
        except (EOFError, ConnectionError):
            status = self.process.wait()
            self._start()
            raise CaseFailed(f"{self.library} died with status {status}") from None
        self.process.send_signal(signal.SIGSTOP)
        if error:
            raise CaseFailed(f"{self.library} raised {error}")
        return result

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.link.close()


@dataclass
class Timing:
    """The best seconds a call for the library under test, PyTorch, and NumPy if it took part."""

    name: str
    seconds: list[float] = field(default_factory=list)
    problem: str | None = None
    limit: float | None = None  # the seconds that copy bandwidth or the FMA peak allow


def _calls_per_turn(worker: Worker, first_seconds: float) -> int:
    calls, seconds = 1, first_seconds
    if seconds < 0.2:
        seconds = worker.call("time", 1)
    while seconds * calls < _TURN_SECONDS / 4:
        calls *= 8
        seconds = worker.call("time", calls)
    return math.ceil(_TURN_SECONDS / seconds)


def race(workers: list[Worker], group: str, index: int, case: Case, budget: float) -> Timing:
    """Time a case on (the library under test, PyTorch, NumPy) for about `budget` seconds, if their results agree."""
    deadline = time.monotonic() + budget
    workers = workers if case.numpy else workers[:2]
    try:
        prepared = [worker.call("prepare", group, index) for worker in workers]
        for worker, (result, _) in zip(workers, prepared, strict=True):
            if problem := disagreement(result, prepared[1][0], case.tolerance):
                raise CaseFailed(f"{worker.library} disagrees with PyTorch: {problem}")
        calls = [_calls_per_turn(worker, seconds) for worker, (_, seconds) in zip(workers, prepared, strict=True)]
        best = [math.inf] * len(workers)
        for done in range(_MOST_ROUNDS):
            if done >= _FEWEST_ROUNDS and time.monotonic() > deadline:
                break
            for turn in range(len(workers)):
                who = (turn + done) % len(workers)
                best[who] = min(best[who], workers[who].call("time", calls[who]))
        limit = workers[0].call("limit") if group in _AT_A_LIMIT and workers[0].library == "bt" else None
    except CaseFailed as error:
        return Timing(case.name, problem=str(error))
    return Timing(case.name, best, limit=limit)
