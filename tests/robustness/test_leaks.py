"""With the cycle collector off, loops leak neither memory nor references. `BT_ITERATIONS` sets how long they run."""

import contextlib
import copy
import gc
import io
import os
import sys

import numpy as np
import pytest
from bt._core.runtime.memory import memory_stats

import bt
from bt import nn

ITERATIONS = int(os.environ.get("BT_ITERATIONS", 1000))


def training(model, inputs, optimizer=bt.optim.Adam):
    stepper = optimizer(model.parameters(), lr=1e-6)

    def step(_):
        stepper.zero_grad()
        result = model(inputs)
        (result[0] if isinstance(result, tuple) else result).square().mean().backward()
        stepper.step()

    return step


def refused(x):
    for call in (lambda: x + bt.ones(7), lambda: x[9], lambda: x.view(5), lambda: bt.cat([x, None]), x.backward):
        with contextlib.suppress(RuntimeError, IndexError, TypeError):
            call()


def checkpointed(x):
    bt.save({"x": x}, file := io.BytesIO())
    file.seek(0)
    bt.load(file)


def convolutional():
    return nn.Sequential(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(True), nn.MaxPool2d(2), nn.Dropout())


# What makes the step, and about how many of the cheapest steps it is worth.
LOOPS = {
    "arithmetic": (lambda: lambda x: (x * 2.5 + x).sum(dim=0).backward(x.detach()[0]), 1),
    "views": (lambda: lambda x: (x.t()[1:, None].unbind(), x[x > 0], x[[0, 1]], x.view(1, 1, 1, 1, 2, 3).shape), 1),
    "conversions": (lambda: lambda x: bt.from_numpy(bt.tensor(x.tolist()).numpy()).max().item(), 1),
    "dlpack": (lambda: lambda x: (bt.from_dlpack(np.from_dlpack(x.detach())), x.detach().bfloat16().__dlpack__()), 2),
    "errors": (lambda: refused, 2),
    "second derivatives": (lambda: lambda x: bt.autograd.grad(x.tanh().sum(), x, create_graph=True), 2),
    "copies": (lambda: copy.deepcopy, 4),
    "checkpoints": (lambda: checkpointed, 10),
    "perceptron": (lambda: training(nn.Sequential(nn.Linear(3, 4), nn.Tanh()), bt.ones(2, 3), bt.optim.SGD), 1),
    "convolution": (lambda: training(convolutional(), bt.ones(2, 1, 6, 6)), 10),
    "recurrence": (lambda: training(nn.LSTM(2, 2), bt.ones(2, 2, 2)), 10),
    "transformer": (lambda: training(nn.TransformerEncoderLayer(4, 2, 4), bt.ones(2, 2, 4)), 10),
}


def footprint(watched):
    # Freed objects wait in the interpreter's free lists, which a collection empties. It must find no garbage.
    sys._clear_type_cache()  # its empty entries refer to None
    garbage = gc.collect()
    return garbage, memory_stats()["in_use"], sys.getallocatedblocks(), [sys.getrefcount(value) for value in watched]


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_keeps_nothing(name):
    make, cost = LOOPS[name]
    step, x, count = make(), bt.ones(2, 3, requires_grad=True), ITERATIONS // cost
    watched = [x, x._storage, None, True, False, (), bt.float32, bt.Tensor, bt.Size, np.dtype("float32")]
    gc.disable()
    try:
        for _ in range(20):
            step(x)
        _, memory, blocks, references = footprint(watched)
        for _ in range(count):
            step(x)
        garbage, memory_after, blocks_after, references_after = footprint(watched)
    finally:
        gc.enable()
    assert garbage == 0 and memory_after == memory
    # Caches of the interpreter drift a little. A leak would add at least one for each of 100 or more iterations.
    assert blocks_after - blocks < 80
    assert references_after == pytest.approx(references, abs=80)
