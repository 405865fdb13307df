"""Everything that is fuzzed, each under the expression that gives it."""

import importlib
import inspect
import operator

import bt

from .values import NAMES

# Not `distributed`, `multiprocessing` or `utils.data`, whose arguments are addresses and numbers of processes.
NAMESPACES = """bt bt.nn.functional bt.linalg bt.fft bt.special bt.signal.windows bt.nn.init bt.nn.grad bt.nn.utils
    bt.nn.utils.rnn bt.autograd bt.autograd.functional bt.random bt.nn bt.optim""".split()
INSTANCES = {
    "bt.Generator()": bt.Generator,
    "bt.UntypedStorage(16)": bt.UntypedStorage,
    "bt.FloatStorage(4)": bt.TypedStorage,
    "bt.Size([2, 3])": bt.Size,
}
_INHERITED = set(dir(object)) - {"__eq__", "__lt__", "__repr__", "__format__", "__reduce_ex__", "__new__", "__init__"}


def layer(cls):
    """Builds a module from all the arguments but the first, which are the (args, kwargs) to call it with."""
    return lambda inputs, *args, **kwargs: cls(*args, **kwargs)(*inputs[0], **inputs[1])


def optimizer(cls):
    """Takes two steps. Before the second, the states and maybe the parameter become another tensor."""

    def step(input, other, index: int = 0, **kwargs):
        parameter = bt.nn.Parameter(input)
        parameter.grad, stepper = input.detach(), cls([parameter], **kwargs)
        stepper.step(lambda: 1.0)
        state = stepper.state[parameter]
        holder = [*state, parameter, parameter.grad][index]
        (state[holder] if isinstance(holder, str) else holder).data = other
        stepper.step(lambda: 1.0)

    return step


def attribute(name):
    def read_and_write(input, *other):
        getattr(input, name)
        for value in other:
            setattr(input, name, value)
        return input + 1

    return read_and_write


def method(instance, name):
    return lambda *args, **kwargs: operator.methodcaller(name, *args, **kwargs)(eval(instance, NAMES))


NAMES |= {function.__name__: function for function in (layer, optimizer, attribute, method)}


def _parameters(function):
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return list(inspect.signature(lambda *args: None).parameters.values())


def targets():
    """(the name of its valid calls, its parameters) by expression."""
    found, seen = {}, set()
    for space in NAMESPACES:
        for name, value in sorted(vars(importlib.import_module(space)).items()):
            if name.startswith("_") or not callable(value) or id(value) in seen:
                continue
            seen.add(id(value))
            path, parameters = f"{space}.{name}", _parameters(value)
            if isinstance(value, type) and issubclass(value, bt.nn.Module):
                found[f"layer({path})"] = name, _parameters(layer(value))[:1] + parameters
            elif isinstance(value, type) and issubclass(value, bt.optim.Optimizer):
                found[f"optimizer({path})"] = name, _parameters(optimizer(value))[:3] + parameters[1:]
            elif (getattr(value, "__module__", None) or "bt").startswith("bt"):
                found[path] = name, parameters
    for name in sorted(set(dir(bt.Tensor)) - _INHERITED):
        value = getattr(bt.Tensor, name)
        if not callable(value):
            found[f"attribute({name!r})"] = name, _parameters(attribute(name))
        elif id(value) not in seen:
            seen.add(id(value))
            found[f"bt.Tensor.{name}"] = name, _parameters(value)
    for instance, cls in INSTANCES.items():
        for name in sorted(set(dir(cls)) - _INHERITED):
            if callable(getattr(cls, name)):
                found[f"method({instance!r}, {name!r})"] = "", _parameters(getattr(cls, name))[1:]
    return found
