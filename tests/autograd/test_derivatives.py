"""`grad`, `backward`, `autograd.functional`, the gradient checks and anomaly detection."""

import numpy as np
import pytest

import bt
from bt.autograd import gradcheck, gradgradcheck
from bt.compat import crosscheck

A, B, V = np.random.default_rng(0).normal(size=(3, 2, 3))


def test_options_of_grad_and_backward():
    def program(torch):
        a, unused = torch.tensor(A, requires_grad=True), torch.tensor(B, requires_grad=True)
        middle = a.sin()
        y, grad = middle * middle, torch.autograd.grad
        found = [grad(y.sum(), (a, unused), retain_graph=True, materialize_grads=True)]
        found += [grad(y.sum(), (middle, unused), retain_graph=True, allow_unused=True)]
        found += [grad(y, a, torch.tensor(np.stack([B, V])), retain_graph=True, is_grads_batched=True)]
        found += [grad(y.sum(), torch.autograd.graph.get_gradient_edge(middle), retain_graph=True)]
        y.sum().backward(inputs=[middle])
        return found, middle.grad, a.grad

    crosscheck(program, gradients=0, strides=False, raises=False)


@pytest.mark.parametrize("create_graph", [False, True])
@pytest.mark.parametrize("name", ["vjp", "jvp", "vhp", "hvp", "jacobian", "hessian"])
def test_functional(name, create_graph):
    def program(torch, a, b, v):
        scalar = name in ("vhp", "hvp", "hessian")
        func = (lambda a, b: (a.sin() * b * b).sum()) if scalar else (lambda a, b: (a.sin() * b, b.exp()))
        vectors = [(v, v * 2)] if len(name) == 3 else []
        derivative = getattr(torch.autograd.functional, name)
        single = derivative(lambda a: func(a, b.detach()) if scalar else a.exp(), a, *[v][: len(vectors)])
        return derivative(func, (a, b), *vectors, create_graph=create_graph), single

    crosscheck(program, A, B, V, strides=False, raises=False, gradients=int(create_graph))


def test_strict_refuses_an_unused_input():
    def program(torch, a, b):
        return torch.autograd.functional.jacobian(lambda a, b: a * 2, (a, b), strict=True)

    crosscheck(program, A, B, raises=True)


class WrongSquare(bt.autograd.Function):
    @staticmethod
    def forward(ctx, x, wrong_order):
        ctx.save_for_backward(x)
        ctx.wrong_order = wrong_order
        return x * x

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        return grad * (3 * x if ctx.wrong_order == 1 else 2 * x.detach()), None


@pytest.mark.parametrize("fast_mode", [False, True])
@pytest.mark.parametrize("check, order", [(gradcheck, 1), (gradgradcheck, 2)])
def test_gradient_checks_tell_right_from_wrong(check, order, fast_mode):
    x, z = bt.tensor(A, requires_grad=True), bt.tensor(A + 1j * B, requires_grad=True)
    assert check(lambda x, z: (x.sin() * z, (z * z.conj()).real), (x, z), fast_mode=fast_mode)
    assert not check(WrongSquare.apply, (x, order), fast_mode=fast_mode, raise_exception=False)
    with pytest.raises(RuntimeError, match="mismatch"):
        check(WrongSquare.apply, (x, order), fast_mode=fast_mode)
    assert x.tolist() == A.tolist() and x.grad is None


def test_anomaly_detection_names_the_forward_line():
    x = bt.zeros(2, requires_grad=True)
    with bt.autograd.set_detect_anomaly(True):
        y = x / x  # the culprit
        with pytest.raises(RuntimeError, match="DivBackward0' returned nan"), pytest.warns(match="the culprit"):
            y.sum().backward()
    assert not bt.is_anomaly_enabled()
