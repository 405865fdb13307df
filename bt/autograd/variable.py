"""`Variable`, which older programs wrap their tensors in."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

from bt._core.engine import running
from bt._core.tensor import Tensor, detached


class _Engine:
    @staticmethod
    def queue_callback(callback: Callable[[], Any]) -> None:
        """Calls a function when the backward pass that is running ends."""
        if running.backward_pass is None:
            raise RuntimeError("Final callbacks can only be installed during backward pass.")
        running.backward_pass.when_done(callback)


class _EveryTensor(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor)


class Variable(metaclass=_EveryTensor):
    """Gives a leaf tensor that shares the elements of `data`."""

    _execution_engine = _Engine()

    def __new__(cls, data: Tensor | None = None, requires_grad: bool = False, volatile: bool = False) -> Any:
        if volatile:
            warnings.warn("volatile was removed and has no effect: use `with torch.no_grad():`", stacklevel=2)
        return (Tensor() if data is None else detached(data)).requires_grad_(bool(requires_grad))
