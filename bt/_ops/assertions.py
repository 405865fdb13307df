"""Assertions that libraries write as calls so that a compiler can follow them. Here they are checked at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from bt._core.tensor import Tensor
from bt._ops.declare import FUNCTIONS

Message = Callable[[], Any] | None


def _assert(condition: Any, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _check_with(error_type: type[Exception], cond: bool, message: Message = None) -> None:
    if not isinstance(cond, bool):
        raise TypeError(f"cond must be a bool, not {type(cond).__name__}")
    if not cond:
        raise error_type("a checked condition is false" if message is None else str(message()))


def _check_tensor_all_with(error_type: type[Exception], cond: Tensor, message: Message = None) -> None:
    if not isinstance(cond, Tensor) or cond.dtype.name != "bool":
        raise TypeError("cond must be a tensor of dtype bool")
    _check_with(error_type, bool(cond.all()), message)


FUNCTIONS.update(
    _assert=_assert,
    _check_with=_check_with,
    _check=partial(_check_with, RuntimeError),
    _check_index=partial(_check_with, IndexError),
    _check_type=partial(_check_with, TypeError),
    _check_value=partial(_check_with, ValueError),
    _check_tensor_all_with=_check_tensor_all_with,
    _check_tensor_all=partial(_check_tensor_all_with, RuntimeError),
)
