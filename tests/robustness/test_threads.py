"""Several Python threads at once, and memory that changes hands while it is in use."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bt
from bt import nn
from tests.threads import using_threads

from .children import run_program


class Mixed(nn.Module):
    """A layer of each kind that has a kernel, large enough to release the GIL."""

    def __init__(self):
        super().__init__()
        self.image = nn.Sequential(nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.GELU(), nn.MaxPool2d(2), nn.Flatten(2))
        self.attention = nn.TransformerEncoderLayer(64, 4, 64, dropout=0.0, batch_first=True)
        self.recurrent, self.table = nn.LSTM(64, 10, batch_first=True), nn.Embedding(10, 64)

    def forward(self, images, labels):
        return self.recurrent(self.attention(self.image(images) + self.table(labels)[:, None]))[0][:, -1]


def trained(model, seed):
    model, generator = copy.deepcopy(model), bt.Generator().manual_seed(seed)
    optimizer = bt.optim.AdamW(model.parameters())
    for _ in range(3):
        images, labels = bt.randn(8, 3, 18, 18, generator=generator), bt.randint(10, (8,), generator=generator)
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images, labels), labels).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
    return [tensor.numpy().tobytes() for tensor in model.state_dict().values()]


def test_eight_threads_train_to_the_bits_that_they_reach_alone():
    bt.manual_seed(0)
    models = [Mixed() for _ in range(8)]
    alone = list(map(trained, models, range(8)))
    with using_threads(2), ThreadPoolExecutor(8) as pool:
        assert list(pool.map(trained, models, range(8))) == alone


def test_threads_that_share_a_generator_share_out_its_stream():
    generator = bt.Generator().manual_seed(0)
    expected = sorted(bt.rand(100_000, generator=generator).numpy().tobytes() for _ in range(16))
    generator.manual_seed(0)
    with ThreadPoolExecutor(8) as pool:
        drawn = pool.map(lambda _: bt.rand(100_000, generator=generator).numpy().tobytes(), range(16))
        assert sorted(drawn) == expected


def test_threads_that_share_a_leaf_lose_none_of_its_gradient():
    leaf = bt.zeros(300_000, requires_grad=True)
    with ThreadPoolExecutor(8) as pool:
        for _ in range(10):  # the first gradient is copied in, and the others are added to it
            leaf.grad = None
            list(pool.map(lambda _: leaf.sum().backward(), range(16)))
            assert (leaf.grad == 16).all()


CHANGES = {
    "grown": lambda x: x.resize_(1 << 20),
    "grown by out": lambda x: bt.ones(1 << 20, out=x),
    "emptied": lambda x: x.set_(),
    "replaced": lambda x: setattr(x, "data", bt.zeros(1)),
    "storage emptied": lambda x: x.untyped_storage().resize_(0),
    "storage emptied and grown": lambda x: x.untyped_storage().resize_(0).resize_(1 << 22),
    "shared": lambda x: x.share_memory_(),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("export", [bt.Tensor.numpy, np.from_dlpack, np.asarray])
def test_an_array_outlives_any_change_to_its_tensor(export, change):
    x = bt.full((1000,), 7.0)
    array = export(x)
    CHANGES[change](x)
    del x
    _reusing_freed_blocks = [bt.zeros(1000) for _ in range(20)]
    assert (array == 7).all()


def test_a_tensor_may_be_resized_while_another_thread_computes_with_it():
    """The results mean nothing and calls may raise, but no kernel may leave its memory."""
    run_program("""
        import contextlib, itertools, sys, threading, time, bt, bt.nn.functional as F
        sys.setswitchinterval(1e-5)
        large = lambda: bt.ones(384, 384).t()
        x, other, rows, stop = large(), large(), bt.arange(384), threading.Event()
        changes = [
            lambda: setattr(x, "data", bt.ones(1, 1)), lambda: x.set_(), lambda: x.resize_(700, 700),
            lambda: setattr(x, "data", large().to(bt.uint8)), lambda: x.unsqueeze_(0), lambda: x.resize_(1),
        ]
        def disturb():
            for change in itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(changes)):
                x.data = large()
                time.sleep(1e-4)
                change()
                time.sleep(1e-4)
        steps = [
            lambda: other.contiguous() + x, lambda: x.add_(x.t()), lambda: x.copy_(x.t()), lambda: other @ x,
            lambda: bt.cat([other, other, x]), lambda: x.var(0), lambda: x.sort(), lambda: x.softmax(1),
            lambda: F.layer_norm(x, [384]), lambda: x[rows], lambda: x.index_add_(0, rows, other), lambda: x[other > 0],
            lambda: x.cumsum(1), lambda: x.normal_(), lambda: bt.addmm(x, other, x), lambda: x.gather(0, other.long()),
        ]
        threading.Thread(target=disturb, daemon=True).start()
        for step in steps:
            for _ in range(40):
                with contextlib.suppress(Exception):
                    step()
        stop.set()
    """)
