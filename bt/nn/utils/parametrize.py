"""Making a module's tensor a function of other tensors, computed whenever it is read."""

from __future__ import annotations

import contextlib
import copy
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.nn.modules.container import ModuleDict, ModuleList
from bt.nn.modules.module import Module
from bt.nn.parameter import Parameter


class _Cache(threading.local):
    values: dict[tuple[Module, str], Tensor] | None = None


_cache = _Cache()


@contextlib.contextmanager
def cached() -> Iterator[None]:
    """Computes each parametrized tensor only once within the block."""
    outer = _cache.values
    _cache.values = {} if outer is None else outer
    try:
        yield
    finally:
        _cache.values = outer


def _check_alike(result: Any, model: Tensor) -> None:
    if not isinstance(result, Tensor):
        raise ValueError(f"a parametrization must return a tensor, not {type(result).__name__}")
    if (result.dtype, result.shape) != (model.dtype, model.shape):
        raise ValueError(
            f"without unsafe=True, a parametrization may not turn {model.dtype} of {model.shape} "
            f"into {result.dtype} of {result.shape}"
        )


@bt.no_grad()
def _inverted(steps: Sequence[Module], value: Any, optional: bool) -> Any:
    for step in reversed(steps):
        if hasattr(step, "right_inverse"):
            with contextlib.suppress(*([NotImplementedError] if optional else [])):
                value = step.right_inverse(value)
        elif not optional:
            raise RuntimeError(f"parametrization {type(step).__name__} does not implement right_inverse")
    return value


class ParametrizationList(ModuleList):
    """A chain of functions, and what the first one takes: `original`, or `original0`, `original1` and so on."""

    def __init__(self, modules: Sequence[Module], original: Tensor, unsafe: bool = False) -> None:
        if not modules:
            raise ValueError("ParametrizationList requires one or more modules")
        super().__init__(modules)
        before, sources = original.detach(), _inverted(modules, original, optional=True)
        self.unsafe, self.is_tensor = unsafe, isinstance(sources, Tensor)
        self.ntensors = 1 if self.is_tensor else len(sources)
        for name, source in zip(self._source_names(), [sources] if self.is_tensor else sources):
            if not isinstance(source, Tensor) or self.is_tensor and source.dtype != original.dtype:
                raise ValueError("right_inverse must return a tensor of the same dtype, or a sequence of tensors")
            if self.is_tensor:  # the object stays the same, for optimizers that already hold it
                original.data, source = source, original
            elif isinstance(original, Parameter):
                source = Parameter(source, original.requires_grad)
            (self.register_parameter if isinstance(original, Parameter) else self.register_buffer)(name, source)
        try:
            if not unsafe:
                _check_alike(self(), before)
        except Exception:
            original.data = before
            raise

    def _source_names(self) -> list[str]:
        return ["original"] if self.is_tensor else [f"original{number}" for number in range(self.ntensors)]

    def right_inverse(self, value: Tensor) -> None:
        """Sets the originals so that the chain gives `value`."""
        sources = _inverted(list(self), value, optional=False)
        pairs = list(
            zip(
                [getattr(self, name) for name in self._source_names()],
                [sources] if self.is_tensor else sources,
                strict=True,
            )
        )
        if any(original.dtype != source.dtype for original, source in pairs):
            raise ValueError("right_inverse may not change the dtype of the originals")
        for original, source in pairs:
            original.data = source

    def forward(self) -> Tensor:
        first, *rest = self
        value = first(*(getattr(self, name) for name in self._source_names()))
        for step in rest:
            value = step(value)
        return value


def _refuse_pickling(module: Module) -> None:
    raise RuntimeError("a parametrized module can only be saved through its state_dict()")


def _deep_copy(module: Module, memo: dict[int, Any]) -> Module:
    cls = type(module)  # the twin needs a class of its own, or removing a parametrization would affect both
    twin: Module = object.__new__(type(cls.__name__, cls.__bases__, dict(vars(cls))))
    memo[id(module)] = twin
    vars(twin).update(copy.deepcopy(vars(module), memo))
    return twin


def _computed_property(name: str) -> property:
    def read(module: Module) -> Tensor:
        values = {} if _cache.values is None else _cache.values
        if (module, name) not in values:
            values[module, name] = module.parametrizations[name]()
        return values[module, name]

    return property(read, lambda module, value: module.parametrizations[name].right_inverse(value))


def is_parametrized(module: Module, tensor_name: str | None = None) -> bool:
    """Whether the named tensor of a module is parametrized, or with no name any of them."""
    chains = getattr(module, "parametrizations", None)
    return isinstance(chains, ModuleDict) and (len(chains) > 0 if tensor_name is None else tensor_name in chains)


def type_before_parametrizations(module: Module) -> type:
    """The class that a module had before it was parametrized."""
    return type(module).__bases__[0] if is_parametrized(module) else type(module)


def register_parametrization(
    module: Module, tensor_name: str, parametrization: Module, *, unsafe: bool = False
) -> Module:
    """Makes reading `module.<tensor_name>` give `parametrization` of what it gave before."""
    parametrization.train(module.training)
    if is_parametrized(module, tensor_name):
        chain = module.parametrizations[tensor_name]
        if not unsafe:
            current = chain()
            _check_alike(parametrization(current), current)
            _check_alike(_inverted([parametrization], current, optional=True), current)
        chain.append(parametrization).unsafe |= unsafe
        return module
    if tensor_name not in module._parameters and tensor_name not in module._buffers:
        raise ValueError(f"{type(module).__name__} has no parameter or buffer named '{tensor_name}'")
    chain = ParametrizationList([parametrization], getattr(module, tensor_name), unsafe)
    delattr(module, tensor_name)
    if not is_parametrized(module):
        methods = {"__getstate__": _refuse_pickling, "__deepcopy__": getattr(type(module), "__deepcopy__", _deep_copy)}
        module.__class__ = type(f"Parametrized{type(module).__name__}", (type(module),), methods)
        module.parametrizations = ModuleDict()
    setattr(type(module), tensor_name, _computed_property(tensor_name))
    module.parametrizations[tensor_name] = chain
    return module


def remove_parametrizations(module: Module, tensor_name: str, leave_parametrized: bool = True) -> Module:
    """Makes a tensor plain again, with its current value or, unless `leave_parametrized`, its original."""
    if not is_parametrized(module, tensor_name):
        raise ValueError(f"{type(module).__name__} has no parametrization on '{tensor_name}'")
    chain = module.parametrizations[tensor_name]
    if not (chain.is_tensor or leave_parametrized):
        raise ValueError("a tensor that is computed from several has no one original to go back to")
    if chain.is_tensor:
        plain = chain.original
        if leave_parametrized:
            plain.data = chain()
    else:
        plain = Parameter(chain(), chain.original0.requires_grad) if isinstance(chain.original0, Parameter) else chain()
    delattr(type(module), tensor_name)
    del module.parametrizations[tensor_name]
    (module.register_parameter if isinstance(plain, Parameter) else module.register_buffer)(tensor_name, plain)
    if not module.parametrizations:
        del module.parametrizations
        module.__class__ = type(module).__bases__[0]
    return module


def transfer_parametrizations_and_params(
    from_module: Module, to_module: Module, tensor_name: str | None = None
) -> Module:
    """Gives one module the parametrizations of another, sharing their originals."""
    for name in (
        ([tensor_name] if tensor_name else list(from_module.parametrizations)) if is_parametrized(from_module) else ()
    ):
        chain = from_module.parametrizations[name]
        if not hasattr(to_module, name):
            setattr(to_module, name, Parameter(chain()))
        for step in chain:
            register_parametrization(to_module, name, step)
        for source in chain._source_names():
            setattr(to_module.parametrizations[name], source, getattr(chain, source))
    return to_module
