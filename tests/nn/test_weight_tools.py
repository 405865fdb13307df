"""nn.utils: clipping, parametrizations, pruning and functional calls."""

import copy
import importlib
import math

import pytest

import bt
from bt.compat import crosscheck

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


def check(fn):
    return crosscheck(fn, seed=0, gradients=0, raises=False, strides=False)


@pytest.mark.parametrize("order", [1, 2, math.inf])
@pytest.mark.parametrize("limit", [0.5, 1e9])
@pytest.mark.parametrize("dtypes", [("float32", "float32"), ("float64", "float64"), ("float32", "complex64")])
def test_clipping(order, limit, dtypes):
    def clip(torch):
        parameters = [torch.zeros(size, dtype=getattr(torch, dtype)) for size, dtype in zip((9001, 3), dtypes)]
        for parameter in parameters:
            parameter.grad = torch.rand_like(parameter)
        return torch.nn.utils.clip_grad_norm_(parameters, limit, order), [parameter.grad for parameter in parameters]

    check(clip)


def test_the_total_norm_does_not_overflow():
    assert bt.nn.utils.get_total_norm([bt.tensor([3e20]), bt.tensor([4e20])]).item() == pytest.approx(5e20)
    with pytest.raises(RuntimeError, match="non-finite"):
        bt.nn.utils.get_total_norm(bt.tensor([math.nan]), error_if_nonfinite=True)


def trained(torch, layer):
    optimizer = torch.optim.SGD(layer.parameters(), lr=0.1)
    for _ in range(2):
        optimizer.zero_grad()
        layer(torch.rand(2, layer.in_features, dtype=torch.float64)).sin().sum().backward()
        optimizer.step()
    return [(name, tensor.clone()) for name, tensor in layer.state_dict().items()]


@pytest.mark.parametrize("shape", [(3, 5), (4, 4), (5, 3)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("weight_norm", {}),
        ("weight_norm", {"dim": None}),
        ("spectral_norm", {}),
        ("orthogonal", {}),
        ("orthogonal", {"orthogonal_map": "cayley"}),
        ("orthogonal", {"orthogonal_map": "householder", "use_trivialization": False}),
    ],
)
def test_parametrizations(shape, name, options):
    def run(torch):
        layer = getattr(torch.nn.utils.parametrizations, name)(torch.nn.Linear(*shape).double(), **options)
        state, text = trained(torch, layer), repr(layer)
        return (
            state,
            text,
            dict(torch.nn.utils.parametrize.remove_parametrizations(layer, "weight").state_dict()),
            repr(layer),
        )

    check(run)


def test_a_parametrized_copy_is_independent():
    layer = bt.nn.utils.parametrizations.weight_norm(bt.nn.Linear(2, 2))
    twin = bt.nn.utils.parametrize.remove_parametrizations(copy.deepcopy(layer), "weight")
    assert bt.equal(layer.weight, twin.weight)
    with bt.nn.utils.parametrize.cached():
        assert layer.weight is layer.weight


@pytest.mark.parametrize("name", ["weight_norm", "spectral_norm"])
def test_norms_by_hook(name):
    def run(torch):
        layer = getattr(torch.nn.utils, name)(torch.nn.Linear(3, 4).double())
        return trained(torch, layer), dict(getattr(torch.nn.utils, f"remove_{name}")(layer).state_dict())

    check(run)


@pytest.mark.parametrize(
    "apply",
    [
        lambda prune, layer: prune.l1_unstructured(layer, "weight", 0.3),
        lambda prune, layer: prune.random_unstructured(layer, "weight", 4),
        lambda prune, layer: prune.ln_structured(layer, "weight", 2, n=2, dim=1),
        lambda prune, layer: prune.random_structured(layer, "weight", 0.3, dim=0),
        lambda prune, layer: prune.global_unstructured(
            [(layer, "weight"), (layer, "bias")], prune.L1Unstructured, amount=0.4
        ),
    ],
)
def test_pruning_twice(apply):
    def run(torch):
        prune, layer = importlib.import_module(f"{torch.__name__}.nn.utils.prune"), torch.nn.Linear(7, 6).double()
        apply(prune, layer)
        apply(prune, layer)
        return trained(torch, layer), dict(prune.remove(layer, "weight").state_dict())

    check(run)


def test_vectors_and_functional_calls():
    def run(torch):
        tools, layer = torch.nn.utils, torch.nn.utils.skip_init(torch.nn.Linear, 2, 2)
        tools.vector_to_parameters(torch.rand(6), layer.parameters())
        twice = torch.nn.Sequential(layer, layer)
        result = tools.stateless.functional_call(twice, {"0.bias": torch.ones(2)}, torch.rand(2))
        return result, torch.cat([layer.weight.flatten()]), tools.parameters_to_vector([layer.weight])

    check(run)


def test_fusion():
    layer, norm, input = bt.nn.Linear(3, 4), bt.nn.BatchNorm1d(4), bt.rand(5, 3)
    norm(layer(input))
    fused = bt.nn.utils.fuse_linear_bn_eval(layer.eval(), norm.eval())
    assert bt.allclose(fused(input), norm(layer(input)), atol=1e-5)
