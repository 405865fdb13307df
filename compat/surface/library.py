"""Operators defined in Python. Each runs its own function, and appears in `torch.ops`."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import bt
from bt import ops
from bt._absent import absent_class

Library = absent_class("library.Library", "define operators with custom_op")


class CustomOpDef:
    """A function that autograd treats as one step, with the backward registered for it."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self._name, self._function, self.default = name, function, self
        self.register_autograd(self._missing_backward)

    def _missing_backward(self, ctx: Any, *grads: Any) -> None:
        raise RuntimeError(f"Trying to backward through {self._name} but no autograd formula was registered.")

    def register_autograd(self, backward: Callable[..., Any], /, *, setup_context: Any = None) -> None:
        """Gives the operator its gradient."""

        def forward(ctx: Any, *inputs: Any) -> Any:
            output = self._function(*inputs)
            if setup_context is not None:
                setup_context(ctx, inputs, output)
            return output

        steps = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
        self._step: Any = type(self._name.replace("::", "_"), (bt.autograd.Function,), steps)

    def register_fake(self, function: Callable[..., Any], /) -> Callable[..., Any]:
        """Accepts the shape rule that a compiler would need."""
        return function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if kwargs:
            import inspect

            bound = inspect.signature(self._function).bind(*args, **kwargs)
            bound.apply_defaults()
            args = tuple(bound.arguments.values())
        return self._step.apply(*args)


def _named(op: str | CustomOpDef) -> CustomOpDef:
    if isinstance(op, CustomOpDef):
        return op
    namespace, _, name = op.partition("::")
    return getattr(getattr(ops, namespace), name)


def custom_op(name: str, fn: Any = None, /, *, mutates_args: Any, device_types: Any = None, **schema: Any) -> Any:
    """Declares a function as the operator `namespace::name`."""
    if fn is None:
        return lambda fn: custom_op(name, fn, mutates_args=mutates_args)
    namespace, _, short = name.partition("::")
    operator = CustomOpDef(name, fn)
    setattr(vars(ops).setdefault(namespace, SimpleNamespace()), short, operator)
    return operator


def register_fake(op: str | CustomOpDef, func: Any = None, /, **options: Any) -> Any:
    """Accepts the shape rule that a compiler would need."""
    return func or (lambda func: func)


def register_autograd(op: str | CustomOpDef, backward: Any, /, *, setup_context: Any = None, lib: Any = None) -> None:
    """Gives an operator its gradient."""
    _named(op).register_autograd(backward, setup_context=setup_context)
