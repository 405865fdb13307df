"""Turns the databases' references to PyTorch (functions, lambdas, layers, options) into the tested library's own."""

import builtins
import dataclasses
import functools
import types
from contextlib import ExitStack, contextmanager
from unittest import mock

import torch
from bt.compat.checker.bridge import PerLibrary, freeze, map_leaves, thaw
from torch.testing._internal.opinfo.core import OpInfo

_NAMESPACES = ("nn.functional", "", "linalg", "fft", "special", "Tensor")
_LAYERS_GIVEN_AS_ARGUMENTS = (torch.nn.PairwiseDistance, torch.nn.TransformerEncoderLayer)


class OutOfScope(Exception):
    """A sample that needs sparse tensors, complex32 or more than 64 axes."""


@functools.cache
def resolve(library, path):
    return functools.reduce(getattr, filter(None, path.split(".")), library)


@functools.cache
def _public_paths():
    paths = {}
    for namespace in _NAMESPACES:
        holder = resolve(torch, namespace)
        members = {name: getattr(holder, name) for name in dir(holder)} if namespace == "Tensor" else vars(holder)
        for name, member in members.items():
            if callable(member) and (not name.startswith("_") or name.endswith("__")):
                # Holding the member keeps its id from being reused.
                paths.setdefault(id(member), (f"{namespace}.{name}", member))
    return paths


def is_test_code(fn):
    return isinstance(fn, types.FunctionType) and fn.__module__.startswith("torch.testing.")


def is_random(fn):
    return is_test_code(fn) and "wrapper_set_seed" in fn.__code__.co_names


def _global_names(code):
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _global_names(constant)


@functools.cache
def _rebind_function(fn, library):
    names = {name: fn.__globals__[name] for name in _global_names(fn.__code__) if name in fn.__globals__}
    scope = {
        name: _Deferred(value, library) if callable(value) else rebind(value, library) for name, value in names.items()
    }
    # The cross-checker seeds both libraries itself.
    scope["wrapper_set_seed"] = lambda op, *args, **kwargs: op(*args, **kwargs)
    scope["__builtins__"] = builtins
    cells = tuple(types.CellType(rebind(cell.cell_contents, library)) for cell in fn.__closure__ or ())
    copy = types.FunctionType(fn.__code__, scope, fn.__name__, rebind(fn.__defaults__, library), cells)
    copy.__kwdefaults__ = fn.__kwdefaults__
    return copy


class _Deferred:
    """A global that is rebound when called, as a code object's names mix attributes with globals."""

    def __init__(self, value, library):
        self.value, self.library = value, library

    def __call__(self, *args, **kwargs):
        return rebind(self.value, self.library)(*args, **kwargs)


def rebind(value, library):
    """The counterpart of `value` in `library`. Anything of PyTorch's that has none is an error, never passed on."""
    if value is None:
        return None
    if isinstance(value, types.ModuleType) and value.__name__.partition(".")[0] == "torch":
        return resolve(library, value.__name__.removeprefix("torch"))
    if is_test_code(value):
        return _rebind_function(value, library)
    if id(value) in _public_paths():
        return resolve(library, _public_paths()[id(value)][0])
    if isinstance(value, functools.partial):
        return functools.partial(*rebind((value.func, *value.args), library), **rebind(value.keywords, library))
    if isinstance(value, torch.nn.Module):
        args, kwargs = rebind(value.built_with, library)
        library.manual_seed(0)
        return getattr(library.nn, type(value).__name__)(*args, **kwargs)
    if isinstance(value, OpInfo):
        return types.SimpleNamespace(name=value.name)
    if dataclasses.is_dataclass(value):
        return getattr(library.nn, type(value).__name__)(**rebind(dataclasses.asdict(value), library))
    if callable(value):
        raise LookupError(f"the run does not know bt's counterpart of {value!r}")
    return thaw(freeze_sample(value), library)[0]


def freeze_sample(value):
    def prepare(leaf):
        is_tensor = isinstance(leaf, torch.Tensor)
        if is_tensor and (leaf.layout != torch.strided or leaf.dtype == torch.complex32 or leaf.dim() > 64):
            raise OutOfScope
        if leaf is torch.complex32 or (isinstance(leaf, torch.layout) and leaf != torch.strided):
            raise OutOfScope
        if not is_tensor and (callable(leaf) or dataclasses.is_dataclass(leaf)):
            return PerLibrary(functools.partial(rebind, leaf), getattr(leaf, "__name__", type(leaf).__name__))
        return leaf

    return freeze(map_leaves(prepare, value), (torch,))


@contextmanager
def recording_layers():
    """Have layers that samples pass as arguments remember how they were built."""

    def recording(build):
        def build_and_record(self, *args, **kwargs):
            build(self, *args, **kwargs)
            self.built_with = args, kwargs

        return build_and_record

    with ExitStack() as stack:
        for layer in _LAYERS_GIVEN_AS_ARGUMENTS:
            stack.enter_context(mock.patch.object(layer, "__init__", recording(layer.__init__)))
        yield
