"""What the optimizer database misses: large sizes, threads, hooks and line searches."""

import pytest

import bt
from bt.compat import crosscheck
from tests.threads import assert_same_bits

FUSED = [
    ("SGD", {}),
    ("SGD", {"momentum": 0.9, "nesterov": True, "weight_decay": 0.1}),
    ("Adam", {"amsgrad": True, "maximize": True}),
    ("AdamW", {}),
    ("RMSprop", {"centered": True, "momentum": 0.5}),
]


def stepped(torch, name, options, dtype):
    torch.manual_seed(0)
    parameters = [torch.rand(shape, dtype=getattr(torch, dtype)) for shape in [(301, 257), (), (0,), (5, 3)]]
    parameters[-1] = parameters[-1].t()
    optimizer = getattr(torch.optim, name)(parameters, **options)
    for _ in range(3):
        for parameter in parameters:
            parameter.grad = torch.rand(parameter.shape, dtype=parameter.dtype) + 0.5
        optimizer.step()
    return parameters


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("name", "options"), FUSED)
def test_fused_steps(name, options, dtype):
    crosscheck(stepped, name, options, dtype, gradients=0, raises=False)
    assert_same_bits(lambda: stepped(bt, name, options, dtype))


def test_a_step_counts_as_a_write():
    weight = bt.ones(2, requires_grad=True)
    loss = (weight * weight).sum()
    loss.backward(retain_graph=True)
    bt.optim.SGD([weight]).step()
    with pytest.raises(RuntimeError, match="modified"):
        loss.backward()


def test_state_of_the_wrong_size_is_refused():
    weight = bt.ones(1000)
    weight.grad, optimizer = bt.ones(1000), bt.optim.Adam([weight])
    optimizer.step()
    optimizer.state[weight]["exp_avg"] = bt.ones(3)
    with pytest.raises(RuntimeError):
        optimizer.step()


def test_hooks_run_once_through_a_subclass():
    class Mine(bt.optim.SGD):
        def step(self, closure=None):
            return super().step(closure)

    bt.optim.SGD([bt.ones(1)])
    optimizer, seen = Mine([bt.ones(1)]), []
    optimizer.register_step_pre_hook(lambda *_: seen.append("before"))
    optimizer.register_step_post_hook(lambda *_: seen.append("after"))
    assert optimizer.step(lambda: 3) == 3
    assert seen == ["before", "after"]


@pytest.mark.parametrize(("name", "options"), FUSED)
def test_differentiable_steps(name, options):
    def run(start, grad):
        weight = start.clone()
        weight.grad = grad
        optimizer = getattr(bt.optim, name)([weight], lr=0.1, differentiable=True, **options)
        optimizer.step()
        optimizer.step()
        return weight

    assert bt.autograd.gradcheck(run, [bt.linspace(1, end, 3).double().requires_grad_() for end in (2, 3)])


@pytest.mark.parametrize("search", [None, "strong_wolfe"])
@pytest.mark.parametrize("rate", [1e-3, 1, 30])
def test_lbfgs_on_rosenbrock(search, rate):
    def run(torch):
        point = torch.tensor([-1.2, 1.0, 0.5], dtype=torch.float64, requires_grad=True)
        optimizer = torch.optim.LBFGS([point], lr=rate, max_iter=6, max_eval=30, history_size=3, line_search_fn=search)

        def closure():
            optimizer.zero_grad()
            loss = (100 * (point[1:] - point[:-1] ** 2) ** 2 + (1 - point[:-1]) ** 2).sum()
            loss.backward()
            return loss

        return (
            [optimizer.step(closure).detach() for _ in range(2)],
            point.detach(),
            optimizer.state[point]["func_evals"],
        )

    crosscheck(run, gradients=0, raises=False)
