"""Custom functions, hooks and checkpointing, each run on both libraries."""

import importlib
import itertools

import numpy as np
import pytest

import bt
from bt.compat import crosscheck

X = np.random.default_rng(0).normal(size=(3, 4))


def leaf(torch):
    return torch.tensor(X, requires_grad=True)


def agree(program, raises=False):
    crosscheck(program, gradients=0, strides=False, raises=raises)


def function(torch, **methods):
    return type("Mine", (torch.autograd.Function,), {name: staticmethod(body) for name, body in methods.items()})


def test_saved_inputs_and_results_give_second_derivatives():
    def program(torch, x):
        def forward(ctx, x, scale):
            grown = x.exp()
            ctx.save_for_backward(x, grown, None)
            ctx.shape, ctx.name = x.shape, scale
            return grown, x * x * scale, "label"

        def backward(ctx, first, second, label):
            x, grown, nothing = ctx.saved_tensors
            assert ctx.needs_input_grad == (True, False) and label is nothing is None and ctx.shape == x.shape
            return first * grown + second * 2 * x * ctx.name, None

        return function(torch, forward=forward, backward=backward).apply(x, 3.0)[:2]

    crosscheck(program, X, gradients=2, raises=False)


def test_setup_context_sees_defaults_and_keywords():
    def program(torch, x):
        mine = function(
            torch,
            forward=lambda x, scale=2, shift=1: x * scale + shift,
            setup_context=lambda ctx, inputs, output: setattr(ctx, "scale", inputs[1]),
            backward=lambda ctx, grad: (grad * ctx.scale, None, None),
        )
        return mine.apply(x), mine.apply(x, shift=4), mine.apply(x).grad_fn is None or mine.apply(x).grad_fn.name()

    crosscheck(program, X, raises=False)


@pytest.mark.parametrize("key", [..., 1])
def test_dirty_and_constant_outputs(key):
    def program(torch, x):
        def forward(ctx, x):
            signs = x.sign()
            ctx.mark_dirty(x)
            ctx.mark_non_differentiable(signs)
            return x.mul_(2), signs

        whole = x.clone()
        mine = function(torch, forward=forward if key is ... else dirty_only, backward=lambda ctx, grad, *_: grad * 5)
        return whole, mine.apply(whole if key is ... else whole[key])

    def dirty_only(ctx, x):
        ctx.mark_dirty(x)
        return x.mul_(2)

    crosscheck(program, X, raises=False)


@pytest.mark.parametrize("materialize", [True, False])
def test_unused_outputs(materialize):
    def program(torch):
        seen = []

        def forward(ctx, x):
            ctx.set_materialize_grads(materialize)
            return x + 1, x + 2

        mine = function(torch, forward=forward, backward=lambda ctx, a, b: seen.append(b) or a)
        mine.apply(leaf(torch))[0].sum().backward()
        return seen

    agree(program)


def reverse(torch, x):
    return function(torch, forward=lambda ctx, x: x, backward=lambda ctx, grad: -grad).apply(x)


def twice_through_once(torch):
    backward = torch.autograd.function.once_differentiable(lambda ctx, grad: grad * 2)
    x = leaf(torch)
    y = function(torch, forward=lambda ctx, x: x * 2, backward=backward).apply(x)
    torch.autograd.grad((y * y).sum(), x, create_graph=True)[0].sum().backward()


def base_overwritten(torch):
    x = leaf(torch) * 1
    y = reverse(torch, x)
    x.mul_(2)
    y.sum().backward()


def returning(*grads):
    def program(torch):
        mine = function(torch, forward=lambda ctx, x, n: x * n, backward=lambda ctx, g: tuple(f(g) for f in grads))
        mine.apply(leaf(torch), 2).sum().backward()

    return program


@pytest.mark.parametrize(
    "program",
    [
        twice_through_once,
        base_overwritten,
        lambda torch: reverse(torch, leaf(torch) * 1).mul_(2),
        returning(lambda g: g),
        returning(lambda g: g, lambda g: g),
        returning(lambda g: g[:2], lambda g: None),
    ],
)
def test_misuse_is_refused(program):
    agree(program, raises=True)


def test_an_input_returned_as_it_is_gets_the_custom_gradient():
    crosscheck(reverse, X, raises=False)


def test_hooks_run_in_order_and_replace_gradients():
    def program(torch):
        x, log = leaf(torch), []
        y = x * 2
        y.retain_grad()
        y.register_hook(lambda grad: log.append("tensor") or grad * 3)
        y.register_hook(lambda grad: grad * 100).remove()
        y.grad_fn.register_prehook(lambda grads: log.append("before") or (grads[0] + 1,))
        y.grad_fn.register_hook(lambda ins, outs: log.append(("after", ins[0].clone(), outs[0].clone())))
        x.register_hook(lambda grad: log.append("leaf") or -grad)
        x.register_post_accumulate_grad_hook(lambda x: log.append(x.grad.clone()))
        y.grad_fn.next_functions[0][0].register_hook(lambda *_: log.append("accumulator"))
        y.sum().backward()
        return log, x.grad, y.grad, y.retains_grad

    agree(program)


@pytest.mark.parametrize("viewed", [False, True])
def test_a_retained_gradient_follows_writes_and_hooks_do_not(viewed):
    def program(torch):
        x, log = leaf(torch), []
        y = (x * 2)[1] if viewed else x * 2
        y.retain_grad()
        if not viewed:
            y.register_hook(lambda grad: log.append(grad.clone()))
        y.mul_(3)
        y.sum().backward()
        return log, y.grad, x.grad

    agree(program)


@pytest.mark.parametrize("mode", ["all", "any"])
def test_multi_grad_hook(mode):
    def program(torch):
        a, b, log = leaf(torch), leaf(torch), []
        c = a * 2
        torch.autograd.graph.register_multi_grad_hook((a, b, c), log.append, mode=mode)
        c.sum().backward(retain_graph=True)
        (c * b).sum().backward(inputs=[b])
        return len(log), log[-1]

    agree(program)


def test_saved_tensors_hooks():
    def program(torch):
        x = leaf(torch)
        with torch.autograd.graph.saved_tensors_hooks(lambda t: [t.detach() * 2], lambda box: box[0]):
            y = x.sin().exp()
        return torch.autograd.grad(y.sum(), x)

    agree(program)


def checkpointing(torch):
    return importlib.import_module(f"{torch.__name__}.utils.checkpoint")


@pytest.mark.parametrize("reentrant, nested", list(itertools.product([False, True], repeat=2)))
def test_checkpoint_repeats_the_random_draws(reentrant, nested):
    def program(torch):
        x, weight, calls = leaf(torch), leaf(torch), []

        def inner(x):
            calls.append(1)
            return (x * weight * torch.rand_like(x)).sin()

        def outer(x, scale):
            return (checkpoint(inner, x.cos(), use_reentrant=reentrant) if nested else inner(x)).exp() * scale

        checkpoint = checkpointing(torch).checkpoint
        torch.manual_seed(0)
        checkpoint(outer, x, 2, use_reentrant=reentrant).sum().backward()
        return x.grad, weight.grad, torch.rand(2), len(calls)

    agree(program)


def test_checkpoint_sequential_has_second_derivatives():
    def program(torch, x):
        return checkpointing(torch).checkpoint_sequential([torch.sin, torch.exp] * 3, 3, x, use_reentrant=False)

    crosscheck(program, X, gradients=2, raises=False)


def test_checkpoint_runs_again_under_the_same_autocast():
    def gradient(wrap):
        x = leaf(bt).float().detach().requires_grad_()
        with bt.autocast("cpu", bt.float16):
            y = wrap(lambda x: (x @ x.T).sin(), x)
        return bt.autograd.grad(y.sum(), x)[0].tolist()

    checkpoint = checkpointing(bt).checkpoint
    assert gradient(lambda f, x: checkpoint(f, x, use_reentrant=False)) == gradient(lambda f, x: f(x))


def test_checkpoint_notices_a_different_second_run():
    sizes = iter([2, 3])
    y = checkpointing(bt).checkpoint(lambda x: x[: next(sizes)].sin(), leaf(bt), use_reentrant=False)
    with pytest.raises(checkpointing(bt).CheckpointError):
        y.sum().backward()
