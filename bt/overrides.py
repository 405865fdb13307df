"""Ways for Python classes and modes to take over bt's functions, through `__torch_function__`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

import bt
from bt._core.modes import ModeBlock
from bt._core.tensor import Tensor
from bt._ops.interception import IGNORE_SUBCLASSES, active_modes, dispatch, overriding_arguments, set_active_modes


def has_torch_function(relevant_args: Iterable[Any]) -> bool:
    """Whether a mode, or the class of one of these arguments, would take over a call."""
    return bool(active_modes() or overriding_arguments(relevant_args))


def has_torch_function_variadic(*args: Any) -> bool:
    """`has_torch_function` for separate arguments."""
    return has_torch_function(args)


has_torch_function_unary = has_torch_function_variadic


def handle_torch_function(public_api: Any, relevant_args: Iterable[Any], *args: Any, **kwargs: Any) -> Any:
    """Offers the call `public_api(*args, **kwargs)` to the top mode and to the classes of the relevant arguments."""
    return dispatch(public_api, args, kwargs, relevant_args)


def wrap_torch_function(dispatcher: Callable[..., Iterable[Any]]) -> Callable[[Any], Any]:
    """A decorator that makes a function overridable. `dispatcher` picks the relevant ones from its arguments."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def overridable(*args: Any, **kwargs: Any) -> Any:
            relevant = tuple(dispatcher(*args, **kwargs))
            if has_torch_function(relevant):
                return dispatch(overridable, args, kwargs, relevant)
            return function(*args, **kwargs)

        return overridable

    return decorate


def is_tensor_like(inp: Any) -> bool:
    """Whether an object is a tensor or has `__torch_function__`."""
    return hasattr(type(inp), "__torch_function__")


def is_tensor_method_or_property(func: Any) -> bool:
    """Whether a function passed to `__torch_function__` is a method of `Tensor`."""
    return getattr(Tensor, getattr(func, "__name__", ""), None) is func


def resolve_name(f: Any) -> str | None:
    """The public name of a function passed to `__torch_function__`, such as "torch.add"."""
    name = getattr(f, "__name__", "")
    homes = {"torch": bt, "torch.Tensor": Tensor, "torch.nn.functional": bt.nn.functional}
    return next((f"{path}.{name}" for path, home in homes.items() if vars(home).get(name) is f), None)


def get_default_nowrap_functions() -> set[Any]:
    """The getters whose results a subclass should leave as they are."""
    return {Tensor._base.__get__, Tensor.grad.__get__}


class TorchFunctionMode:
    """Inside `with mode:`, every operator call on this thread goes to the mode's `__torch_function__`."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __torch_function__")

    def __enter__(self) -> Any:
        set_active_modes((*active_modes(), self))
        return self

    def __exit__(self, *_: object) -> None:
        set_active_modes(active_modes()[:-1])


class BaseTorchFunctionMode(TorchFunctionMode):
    """A mode that passes every call on."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return func(*args, **(kwargs or {}))


class DisableTorchFunctionSubclass(ModeBlock):
    """Inside the block, instances of subclasses act as plain tensors."""

    _mask = _bits = IGNORE_SUBCLASSES
