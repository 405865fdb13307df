"""How modes and tensor subclasses take over operator calls: the `__torch_function__` protocol.

Each thread has a stack of modes. A call goes to the top one, which is off the stack while it handles the call, so what
it calls reaches the modes below it, then the arguments' classes, and last the operator itself.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from typing import Any

from bt._core.modes import Mode, get_modes, switch_mode
from bt._core.operators import register_overriding_type, set_interceptor
from bt._core.tensor import Tensor, detached, view_as_class
from bt._ops.declare import primitive

INTERCEPT_ALL, IGNORE_SUBCLASSES = int(Mode.INTERCEPT_ALL), int(Mode.IGNORE_SUBCLASSES)


class _Stack(threading.local):
    modes: tuple[Any, ...] = ()


_stack = _Stack()


def active_modes() -> tuple[Any, ...]:
    """This thread's modes, the innermost last."""
    return _stack.modes


def set_active_modes(modes: tuple[Any, ...]) -> None:
    _stack.modes = modes
    switch_mode(INTERCEPT_ALL, bool(modes))


def without_subclasses(func: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls a function with instances of subclasses acting as plain tensors."""
    before = switch_mode(IGNORE_SUBCLASSES, True)
    try:
        return func(*args, **kwargs)
    finally:
        switch_mode(IGNORE_SUBCLASSES, before)


class _Disabled:
    def __call__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return without_subclasses(func, *args, **(kwargs or {}))


# The `__torch_function__` of a subclass that operators treat as a plain tensor, at full speed.
disabled_torch_function: Any = _Disabled()


def overrides(cls: type) -> bool:
    """Whether instances of a class take over the calls that they are passed to."""
    handler = getattr(cls, "__torch_function__", disabled_torch_function)
    return cls is not Tensor and handler is not disabled_torch_function


def overriding_arguments(values: Iterable[Any]) -> list[Any]:
    """One argument of each overriding class, from left to right but with subclasses before their bases."""
    found: list[Any] = []
    for value in () if get_modes() & IGNORE_SUBCLASSES else values:
        for item in value if type(value) in (list, tuple) else (value,):
            cls = type(item)
            if overrides(cls) and all(cls is not type(other) for other in found):
                bases = (place for place, other in enumerate(found) if issubclass(cls, type(other)))
                found.insert(next(bases, len(found)), item)
    return found


def dispatch(func: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], relevant: Any = None) -> Any:
    """Offers a call to the top mode, then to each overriding argument (of those `relevant`, if given)."""
    handlers = overriding_arguments((*args, *kwargs.values()) if relevant is None else relevant)
    types, modes = tuple(map(type, handlers)), _stack.modes
    if modes:
        set_active_modes(modes[:-1])
        try:
            result = modes[-1].__torch_function__(func, types, args, kwargs)
        finally:
            set_active_modes(modes)
        if result is not NotImplemented:
            return result
    elif not handlers:  # a class opted out after it was registered
        return without_subclasses(func, *args, **kwargs)
    for handler in handlers:
        result = handler.__torch_function__(func, types, args, kwargs)
        if result is not NotImplemented:
            return result
    if func.__name__.startswith("__"):  # Python goes on to the other operand's method
        return NotImplemented
    raise TypeError(f"no implementation found for 'torch.{func.__name__}' on types that override it: {list(types)}")


_alias = primitive(input=lambda grad: grad, node_name="AliasBackward0")(view_as_class)


def as_subclass(self: Tensor, cls: type) -> Any:
    """A view of the tensor as an instance of `cls`, through which gradients flow."""
    return without_subclasses(_alias, self, cls)


def _make_subclass(cls: type, data: Tensor, require_grad: bool = False) -> Any:
    """A leaf of class `cls` that shares the elements of `data`."""
    leaf = detached(data, cls)
    leaf.requires_grad = bool(require_grad)
    return leaf


def _as_class(result: Any, cls: type) -> Any:
    if isinstance(result, Tensor):
        return result if isinstance(result, cls) else as_subclass(result, cls)
    if isinstance(result, tuple | list) and any(isinstance(item, Tensor | tuple | list) for item in result):
        return getattr(result, "_make", type(result))([_as_class(item, cls) for item in result])
    return result


def _keep_class(cls: type, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
    """Runs the function as on plain tensors, and gives the tensors that it returns this class."""
    if not all(issubclass(cls, other) for other in types):
        return NotImplemented
    return _as_class(without_subclasses(func, *args, **(kwargs or {})), cls)


def _register_subclass(cls: type, **keywords: Any) -> None:
    super(Tensor, cls).__init_subclass__(**keywords)
    if overrides(cls):
        register_overriding_type(cls)


Tensor.as_subclass, Tensor._make_subclass = as_subclass, staticmethod(_make_subclass)
Tensor.__torch_function__, Tensor.__init_subclass__ = classmethod(_keep_class), classmethod(_register_subclass)
set_interceptor(dispatch)
