"""bt beside the fastest peers: `python -m benchmarks.peers`. It needs `pip install jax onnxruntime transformers`."""

import subprocess
import sys
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

from . import networks

NETWORKS = {"784-128-10, batch 64": (64, (784, 128, 10)), "11-64-64-4, batch 32": (32, (11, 64, 64, 4))}
SENTENCES = {"1 x 16 tokens": (1, 16), "32 x 32 tokens": (32, 32)}


def bt_step(batch: int, sizes: tuple[int, ...]) -> Callable[[], Any]:
    import bt

    task = networks.perceptron(bt, batch, sizes)
    return lambda: task.step(bt)


def jax_step(batch: int, sizes: tuple[int, ...]) -> Callable[[], Any]:
    import jax

    rng = np.random.default_rng(0)
    layers = [(rng.normal(0, m**-0.5, (m, n)).astype("f"), np.zeros(n, "f")) for m, n in zip(sizes, sizes[1:])]
    data = jax.device_put((rng.random((batch, sizes[0]), "f"), rng.integers(sizes[-1], size=(batch, 1))))

    def loss(layers: Any, x: Any, labels: Any) -> Any:
        for weight, bias in layers:
            logits = x @ weight + bias
            x = jax.nn.relu(logits)
        return -jax.numpy.take_along_axis(jax.nn.log_softmax(logits), labels, 1).mean()

    @jax.jit
    def update(layers: Any, *data: Any) -> Any:
        value, grads = jax.value_and_grad(loss)(layers, *data)
        return value, jax.tree.map(lambda weight, grad: weight - 0.1 * grad, layers, grads)

    def step() -> None:
        nonlocal layers
        value, layers = update(layers, *data)
        value.block_until_ready()

    return step


def bt_encode(*shape: int) -> Callable[[], Any]:
    import bt

    bt.compat.install()
    from transformers import AutoModel

    model, words = AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2"), bt.randint(30000, shape)
    return bt.no_grad()(lambda: model(words))


def onnx_encode(*shape: int) -> Callable[[], Any]:
    import onnxruntime
    from huggingface_hub import hf_hub_download

    session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    words = np.random.default_rng(0).integers(30000, size=shape)
    inputs = {"input_ids": words, "attention_mask": np.ones_like(words), "token_type_ids": np.zeros_like(words)}
    return lambda: session.run(None, inputs)


def best_seconds(run: Callable[[], Any]) -> float:
    run()
    calls = max(1, int(0.05 / timeit.timeit(run, number=1)))
    return min(timeit.repeat(run, "import gc; gc.enable()", number=calls, repeat=12 if calls > 1 else 4)) / calls


def in_a_process(build: Callable[..., Any], arguments: tuple[Any, ...]) -> float:
    program = f"from benchmarks.peers import *; print(best_seconds({build.__name__}{arguments!r}))"
    return float(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout)


def main() -> None:
    print("| Case | bt | Peer | Its time | vs peer |\n| --- | ---: | --- | ---: | ---: |")
    contests: list[Any] = [(f"SGD step, {name}", bt_step, "jax.jit", jax_step, size) for name, size in NETWORKS.items()]
    contests += [(f"MiniLM, {name}", bt_encode, "ONNX Runtime", onnx_encode, size) for name, size in SENTENCES.items()]
    for name, ours, peer, theirs, arguments in contests:
        own, other = in_a_process(ours, arguments), in_a_process(theirs, arguments)
        print(f"| {name} | {own * 1e3:.3g} ms | {peer} | {other * 1e3:.3g} ms | {other / own:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
