"""The Module protocol: members, hooks, state, conversion and containers."""

import copy
import gc
import pickle
import weakref
from collections import OrderedDict

import pytest

import bt
from bt import nn
from bt.compat import crosscheck


def check(fn, *inputs):
    return crosscheck(fn, *inputs, seed=0, gradients=0, raises=False)


def network(torch):
    nn = torch.nn
    net = nn.Sequential(OrderedDict(first=nn.Linear(3, 3), inner=nn.Sequential(nn.Linear(3, 3), nn.Flatten(0))))
    net.inner[0].weight = net.first.weight
    net.register_buffer("count", torch.tensor(3))
    net.scratch = nn.Buffer(torch.ones(2), persistent=False)
    return net


def test_members_and_repr():
    def describe(torch):
        net, nn = network(torch), torch.nn
        held = nn.ModuleDict({"b": nn.ModuleList([net, net, nn.Identity()]), "a": nn.Bilinear(1, 2, 3, bias=False)})
        held["list"] = nn.ParameterList([torch.ones(2, 3), "text"])
        held["dict"] = nn.ParameterDict({"z": torch.ones(1), "y": nn.Parameter(torch.ones(2))})
        listings = held.named_parameters(), held.named_parameters(remove_duplicate=False), held.named_buffers()
        state = held.state_dict()
        return (
            repr(held),
            [list(each) for each in listings],
            list(dict(held.named_modules())),
            list(state.items()),
            list(state._metadata.items()),
        )

    check(describe)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda torch, net: setattr(net.first, "weight", torch.ones(3, 3)),
        lambda torch, net: setattr(net, "first", 3),
        lambda torch, net: setattr(net, "count", 3),
        lambda torch, net: net.register_buffer("first", None),
        lambda torch, net: net.add_module("a.b", None),
        lambda torch, net: net.get_parameter("count"),
        lambda torch, net: net.set_submodule("inner.7", net.first, strict=True),
        lambda torch, net: net.to(torch.int32),
        lambda torch, net: net.to("meta").to("cpu"),
        lambda torch, net: net.load_state_dict({}),
        lambda torch, net: net.load_state_dict({"first.bias": torch.ones(1)}, strict=False),
        lambda torch, net: net[2],
        lambda torch, net: torch.nn.Module()(1),
    ],
)
def test_misuse(misuse):
    crosscheck(lambda torch: misuse(torch, network(torch)), raises=True)


def test_lookup_follows_direct_edits():
    class Layer(nn.Linear):
        pass

    layer = Layer(1, 1)
    layer._parameters["weight"] = other = bt.ones(1)
    assert layer.weight is other
    layer._parameters = OrderedDict(renamed=other)
    assert layer.renamed is other
    assert not hasattr(layer, "weight")
    Layer.__getattr__ = lambda self, name: name
    assert layer.renamed == "renamed"


def test_a_module_is_freed_without_the_collector():
    gc.disable()
    try:
        reference = weakref.ref(network(bt))
        assert reference() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("input_grad", [False, True])
@pytest.mark.filterwarnings("ignore:Full backward hook")
def test_hooks(input_grad):
    def run(torch):
        net, seen = network(torch), []
        net.first.register_forward_pre_hook(lambda _, args: args[0] * 2)
        net.first.register_forward_pre_hook(
            lambda _, args, kwargs: ((args[0] + 1,), kwargs), prepend=True, with_kwargs=True
        )
        net.first.register_forward_hook(lambda _, args, output: output.sin())
        net.first.register_forward_hook(lambda *_: 1 / 0).remove()
        net.first.register_full_backward_hook(lambda _, inward, outward: seen.append((inward, outward)))
        net.inner.register_full_backward_pre_hook(lambda _, grads: (grads[0] * 3,))
        net.inner.register_full_backward_hook(lambda _, inward, outward: (inward[0] + 1,))
        input = torch.rand(2, 3, requires_grad=input_grad)
        with torch.nn.modules.module.register_module_forward_hook(
            lambda module, *_: seen.append(type(module).__name__)
        ):
            net(input).square().sum().backward()
        return seen, input.grad, [parameter.grad for parameter in net.parameters()]

    check(run)


def test_a_hook_can_run_after_a_failure():
    layer, seen = nn.Linear(2, 2), []
    layer.register_forward_hook(lambda _, args, output: seen.append(output), always_call=True)
    with pytest.raises(RuntimeError):
        layer(bt.ones(3))
    assert seen == [None]


@pytest.mark.parametrize("assign", [False, True])
def test_loading(assign):
    def load(torch):
        class Counter(torch.nn.Module):
            def get_extra_state(self):
                return self.value

            def set_extra_state(self, state):
                self.value = state

        net = network(torch).append(Counter())
        state = {"first.bias": torch.ones(3).double(), "first.x": 1, "nowhere.y": 2, "2._extra_state": 5}
        return tuple(net.load_state_dict(state, strict=False, assign=assign)), dict(net.state_dict())

    check(load)


def test_conversion_keeps_parameters_and_ties():
    net = network(bt)
    weight = net.first.weight
    net(bt.ones(3)).sum().backward()
    net.to("cpu", bt.float64)
    assert (weight.dtype, weight.grad.dtype, net.scratch.dtype, net.count.dtype) == (*[bt.float64] * 3, bt.int64)
    assert net.to("meta").to_empty(device="cpu").inner[0].weight is weight
    assert not weight.is_meta


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_copies(duplicate):
    net = network(bt).append(nn.LazyLinear(2))
    twin = duplicate(net)
    assert twin.first.weight is twin.inner[0].weight is not net.first.weight
    assert bt.equal(twin.first.weight, net.first.weight)
    assert twin(bt.ones(3)).shape == (2,)
    assert (type(twin[2]), type(net[2])) == (nn.Linear, nn.LazyLinear)


def test_a_lazy_module_loads_its_shapes():
    source, lazy = nn.Linear(3, 2), nn.LazyLinear(2)
    with pytest.raises(ValueError, match="no elements yet"):
        nn.init.normal_(lazy.weight)
    lazy.load_state_dict(source.state_dict())
    assert bt.equal(lazy(bt.ones(3)), source(bt.ones(3)))
    assert lazy.in_features == 3


@pytest.mark.parametrize("kind", ["Sequential", "ModuleList"])
def test_sequences(kind):
    def edit(torch):
        layers = getattr(torch.nn, kind)().extend([torch.nn.Flatten(start) for start in range(5)])
        layers.insert(1, torch.nn.Identity())
        del layers[2:4]
        layers[-1] = layers.pop(0)
        return repr(layers + layers), repr(layers[1:])

    check(edit)


def test_a_subclass_can_wrap_the_call():
    class Doubled(nn.Identity):
        def _call_impl(self, input):
            return 2 * super()._call_impl(input)

    assert Doubled()(3) == 6
