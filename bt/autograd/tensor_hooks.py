"""The methods by which a tensor watches, changes or keeps its gradient."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from bt._core.graph import edge_to
from bt._core.hooks import Hooks, RemovableHandle
from bt._core.tensor import Tensor
from bt._ops.declare import attribute, method


def _hooks_of(tensor: Tensor) -> Hooks:
    if not tensor.requires_grad:
        raise RuntimeError("cannot register a hook on a tensor that doesn't require gradient")
    if not tensor.is_leaf:
        return edge_to(tensor).ensure_hooks()
    if tensor._hooks is None:  # a leaf's node comes and goes with each graph
        tensor._hooks = Hooks()
    return tensor._hooks


@method
def register_hook(self: Tensor, hook: Callable[[Tensor], Tensor | None]) -> RemovableHandle:
    """Calls `hook(grad)` whenever this tensor's gradient is complete. It may return a replacement."""
    return _hooks_of(self).add("gradient", hook)


@method
def register_post_accumulate_grad_hook(self: Tensor, hook: Callable[[Tensor], None]) -> RemovableHandle:
    """Calls `hook(self)` whenever a backward pass has updated this leaf's `grad`."""
    if not self.is_leaf:
        raise RuntimeError("post accumulate grad hooks cannot be registered on non-leaf tensors")
    return _hooks_of(self).add("accumulated", hook)


@method
def retain_grad(self: Tensor) -> None:
    """Makes backward passes fill this tensor's `grad`, even if it is no leaf."""
    if not self.requires_grad:
        raise RuntimeError("can't retain_grad on Tensor that has requires_grad=False")
    if not self.is_leaf:
        _hooks_of(self).retained = weakref.ref(self)


@attribute
def retains_grad(self: Tensor) -> bool:
    """Whether `retain_grad` has taken effect on this tensor."""
    hooks: Any = None if self.is_leaf else edge_to(self).hooks
    return hooks is not None and hooks.retained is not None
