"""Grad modes, threads, long chains, leaks and interrupts."""

import gc
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import bt
from bt.utils.checkpoint import checkpoint


@pytest.mark.parametrize("decorator", [bt.no_grad, bt.no_grad(), bt.inference_mode, bt.inference_mode()])
def test_modes_decorate_functions_and_generators(decorator):
    @decorator
    def steps():
        try:
            sent = yield bt.is_grad_enabled()
            yield sent
        except KeyError:
            yield bt.is_grad_enabled()

    assert decorator(bt.is_grad_enabled)() is False
    running = steps()
    assert (next(running), bt.is_grad_enabled(), running.send(5)) == (False, True, 5)
    assert (running.throw(KeyError()), list(running), bt.is_grad_enabled()) == (False, [], True)


def test_set_grad_enabled_as_a_decorator_leaves_the_mode_alone():
    assert bt.set_grad_enabled(False)(bt.is_grad_enabled)() is False
    assert bt.is_grad_enabled()


def test_inference_mode_outranks_enable_grad():
    x = bt.ones(2, requires_grad=True)
    with bt.inference_mode(), bt.enable_grad():
        y = x * 2
    assert (y.requires_grad, y.is_inference(), x.is_inference()) == (False, True, False)


def test_each_thread_has_its_own_mode_and_gets_its_own_bits():
    def train(seed):
        weight = bt.full((8, 8), seed / 10, requires_grad=True)
        for _ in range(100):
            (weight @ weight).sin().sum().backward()
            with bt.no_grad():
                weight -= 0.01 * weight.grad
        return weight.tolist()

    alone = list(map(train, range(8)))
    with bt.no_grad(), ThreadPoolExecutor(8) as pool:
        assert list(pool.map(train, range(8))) == alone


CHAIN = """
import gc, threading, bt
gc.disable()
def run():
    x = y = bt.ones((), dtype=bt.float64, requires_grad=True)
    for _ in range(500_000):
        y = y * x + 0
    y.backward(retain_graph=True)
    del y
    print(x.grad.item())
threading.stack_size(256 * 1024)
threading.Thread(target=run).start()
"""


def test_a_million_nodes_run_and_are_freed_on_a_small_stack():
    assert (
        subprocess.run([sys.executable, "-c", CHAIN], capture_output=True, text=True, check=True).stdout == "500001.0\n"
    )


class Exp(bt.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(result := x.exp())
        return result, x + 1

    @staticmethod
    def backward(ctx, grad, other):
        return grad * ctx.saved_tensors[0] + other


def written_through_a_view(x):
    y = x.clone()
    y[0].exp_()
    y.retain_grad()
    return y


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize(
    "step",
    [
        bt.exp,
        written_through_a_view,
        lambda x: x.max(0).values,
        lambda x: Exp.apply(x)[0],
        lambda x: checkpoint(bt.exp, x, use_reentrant=False),
        lambda x: checkpoint(bt.exp, x, use_reentrant=True),
    ],
)
def test_nothing_leaks_without_the_collector(step, backward):
    def iterate():
        x = bt.ones(3, requires_grad=True)
        y = step(x)
        if backward:
            y.sum().backward()
        return weakref.ref(x), weakref.ref(y)

    gc.disable()
    try:
        for _ in range(200):
            assert [reference() for reference in iterate()] == [None, None]
        _full_free_lists = [tuple(range(length)) for length in range(1, 6) for _ in range(2000)]
        del _full_free_lists
        before = sys.getallocatedblocks()
        for _ in range(500):
            iterate()
        assert sys.getallocatedblocks() - before < 100
    finally:
        gc.enable()


def test_an_interrupt_stops_the_backward_pass_and_restores_the_mode():
    x = bt.ones(2, requires_grad=True)
    y = x * 2
    y.register_hook(lambda grad: signal.raise_signal(signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            y.sum().backward()
    finally:
        signal.signal(signal.SIGINT, handler)
    assert x.grad is None and bt.is_grad_enabled()
