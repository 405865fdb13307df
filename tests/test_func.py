"""Function transforms against PyTorch's."""

import numpy as np
import pytest

from bt.compat import crosscheck

RNG = np.random.default_rng(0)
X, W = RNG.normal(size=(5, 3, 4)), RNG.normal(size=(4, 4))

SAMPLE_FUNCTIONS = {
    "pointwise": lambda t, x, w: (x * w[0] + 1).tanh() ** 2 - x.sum(),
    "reductions": lambda t, x, w: (x.sum(0), x.mean(dim=-1, keepdim=True), x.var(), x.amax(), x.max(1), x.norm()),
    "views": lambda t, x, w: (x.view(-1), x.t(), x[1, ::2], x[:, None], x.flatten(), x[0].expand(2, 4), x.unbind()),
    "products": lambda t, x, w: (x @ w, w @ x[0], x[0] @ x[1], x @ x.T, t.outer(x[0], w[1]), x[0, 0].unsqueeze(0)),
    "joins": lambda t, x, w: (t.cat([x, w]), t.stack([x[0], w[0]], -1), x.split(2, 1), x.softmax(0)),
    "linear": lambda t, x, w: (t.nn.functional.linear(x, w, w[0]), t.nn.functional.linear(w, x, x[:, 0])),
    "no rule": lambda t, x, w: (x.flip(0), x.roll(1), x[[0, 2]], x.tril()),
    "in place": lambda t, x, w: (x * 2).add_(w[0]).relu_(),
    "constant": lambda t, x, w: {"w": w * 2},
}


@pytest.mark.parametrize("name", SAMPLE_FUNCTIONS)
def test_vmap(name):
    def mapped(torch, x, w):
        return torch.vmap(lambda x, w: SAMPLE_FUNCTIONS[name](torch, x, w), (0, None))(x, w)

    crosscheck(mapped, X, W, strides=False, aliasing=False, raises=False)


def scalar(x, w):
    return ((x @ w).sin() * x).sum()


TRANSFORMS = {
    "nested vmap": lambda f, x, w: f.vmap(f.vmap(lambda a, b: a.dot(b), (0, None)), (None, 1), 1)(x[0], w),
    "chunks": lambda f, x, w: f.vmap(lambda x: x @ w, 1, -1, chunk_size=2)(x),
    "grad": lambda f, x, w: f.grad_and_value(scalar, (0, 1))(x, w),
    "aux": lambda f, x, w: f.grad(lambda p: (scalar(p["x"], w), p["x"] * 2), has_aux=True)({"x": x}),
    "grad of grad": lambda f, x, w: f.grad(lambda w: f.grad(scalar)(x, w).square().sum())(w),
    "per-sample gradients": lambda f, x, w: f.vmap(f.grad(scalar, 1), (0, None))(x, w),
    "grad of vmap": lambda f, x, w: f.grad(lambda w: f.vmap(scalar, (0, None))(x, w).sum())(w),
    "vmap of a pullback": lambda f, x, w: f.vmap(f.vjp(lambda x: x.exp() @ w, x[0])[1])(x),
    "jvp": lambda f, x, w: f.jvp(lambda x, w: x.cos() @ w, (x, w), (x, w.T)),
    "jacrev": lambda f, x, w: f.jacrev(lambda x, w: (x.exp() @ w, x.sum()), (0, 1))(x[0], w),
    "jacfwd": lambda f, x, w: f.jacfwd(lambda v: (x * v).sin())(w[0]),
    "batched hessian": lambda f, x, w: f.vmap(f.hessian(scalar), (0, None))(x[:, 0], w),
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_transforms_compose(name):
    crosscheck(
        lambda torch, x, w: TRANSFORMS[name](torch.func, x, w), X, W, strides=False, aliasing=False, raises=False
    )


def test_an_ensemble_of_modules():
    def ensemble(torch, x):
        models = [torch.nn.Sequential(torch.nn.Linear(4, 6), torch.nn.ReLU()).double() for _ in range(3)]
        state = torch.func.stack_module_state(models)
        return torch.vmap(lambda *own: torch.func.functional_call(models[0], own, (x,)))(*state), state[0]

    crosscheck(ensemble, X, seed=0, strides=False, raises=False)


def test_a_custom_function_keeps_its_gradient_under_vmap():
    def mapped(torch, x):
        class Reversed(torch.autograd.Function):
            generate_vmap_rule = True
            forward = staticmethod(lambda x: x * 2)
            setup_context = staticmethod(lambda ctx, inputs, output: None)
            backward = staticmethod(lambda ctx, grad: -grad)

        return torch.vmap(Reversed.apply)(x)

    crosscheck(mapped, X, raises=False)


@pytest.mark.parametrize(
    "body", [lambda t, x: x * x.sum().item(), lambda t, x: x + t.rand(1), lambda t, x: t.zeros(3, 4).add_(x)]
)
def test_vmap_refuses_what_has_no_batched_meaning(body):
    crosscheck(lambda torch, x: torch.vmap(lambda x: body(torch, x))(x), X, raises=True)


@pytest.mark.parametrize("kind, distinct", [("same", 1), ("different", 5)])
def test_randomness(kind, distinct):
    def draws(torch, x):
        return len(set(torch.vmap(lambda x: torch.rand(()) + 0 * x.sum(), randomness=kind)(x).tolist()))

    assert crosscheck(draws, X) == distinct
