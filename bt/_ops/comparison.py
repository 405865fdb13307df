"""Comparisons, predicates and selection."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import bt._core.kernels.arithmetic  # noqa: F401  (lists its formulas)
from bt._core.dtypes import DTYPES
from bt._core.interop import as_array, from_array
from bt._core.operators import Infix, Operator
from bt._core.pointwise import all_true
from bt._core.tensor import Tensor, detached
from bt._ops.declare import Operand, function, method, pointwise, public, selector

_UINT8 = DTYPES["uint8"]


def _comparison(name: str, alias: str | None, symbol: str, **options: Any) -> Any:
    def compare(input: Tensor, other: Operand) -> Any: ...

    compare.__name__, compare.__doc__ = name, f"`input {symbol} other`, as a bool tensor."
    operator = public(*filter(None, [alias]), inplace=True)(pointwise(comparison=True, **options)(compare))
    setattr(Tensor, f"__{name}__", Infix(operator, f"__{name}__"))
    return operator


eq = _comparison("eq", None, "==", ufunc=np.equal)
ne = _comparison("ne", "not_equal", "!=", ufunc=np.not_equal)
lt = _comparison("lt", "less", "<", ufunc=np.less, kinds="bif")
le = _comparison("le", "less_equal", "<=", ufunc=np.less_equal, kinds="bif")
gt = _comparison("gt", "greater", ">", ufunc=np.greater, kinds="bif")
ge = _comparison("ge", "greater_equal", ">=", ufunc=np.greater_equal, kinds="bif")


@public()
@pointwise(ufunc=np.isnan, comparison=True)
def isnan(input: Tensor) -> Any:
    """Whether each element is NaN."""


@public()
@pointwise(ufunc=np.isinf, comparison=True)
def isinf(input: Tensor) -> Any:
    """Whether each element is infinite."""


@public()
@pointwise(ufunc=np.isfinite, comparison=True)
def isfinite(input: Tensor) -> Any:
    """Whether each element is neither infinite nor NaN."""


def _real(name: str, input: Tensor) -> Tensor:
    if input.dtype.is_complex:
        raise RuntimeError(f"{name} does not support complex inputs.")
    return input


@public()
@selector
def isposinf(input: Tensor) -> Any:
    """Whether each element is positive infinity."""
    return eq, _real("isposinf", input), math.inf


@public()
@selector
def isneginf(input: Tensor) -> Any:
    """Whether each element is negative infinity."""
    return eq, _real("isneginf", input), -math.inf


@pointwise(ufunc=np.signbit)
def _signbit(input: Tensor) -> Any: ...


@public()
@selector
def signbit(input: Tensor) -> Any:
    """Whether each element has its sign bit set, as -0.0 has."""
    return (_signbit, input) if input.dtype.is_floating_point else (lt, _real("signbit", input), 0)


@public()
def isclose(input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    """Whether the elements are equal, or finite with `|input - other| <= atol + rtol * |other|`."""
    input, other = detached(input), detached(other)
    if input.dtype is not other.dtype:
        raise RuntimeError(f"{input.dtype.name} did not match {other.dtype.name}")
    for name, tolerance in ("rtol", rtol), ("atol", atol):
        if not tolerance >= 0:
            raise RuntimeError(f"{name} must be greater than or equal to zero, but got {tolerance}")
    close = input == other
    if equal_nan:
        close |= isnan(input) & isnan(other)
    if rtol or atol:
        if not (input.dtype.is_floating_point or input.dtype.is_complex):
            input, other = input.double(), other.double()
        error = (input - other).abs()
        close |= (error <= other.abs().mul_(rtol).add_(atol)).bitwise_and_(isfinite(error))
    return close


@public()
def allclose(input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds for every element."""
    return all_true(isclose(input, other, rtol, atol, equal_nan))


@public()
def equal(input: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same shape and elements. NaN equals nothing."""
    if not (isinstance(input, Tensor) and isinstance(other, Tensor)):
        raise TypeError(f"equal() compares two tensors, not {type(input).__name__} and {type(other).__name__}")
    if input.shape != other.shape:
        return False
    if input.numel() > 4096 and input.is_contiguous() and other.is_contiguous():  # most that differ do so at once
        if not all_true(eq(input.view(-1)[:64], other.view(-1)[:64])):
            return False
    return all_true(eq(input, other))


def _where_true(grad: Tensor, condition: Tensor) -> Tensor:
    return where(condition, grad, 0)


def _where_false(grad: Tensor, condition: Tensor) -> Tensor:
    return where(condition, 0, grad)


@pointwise(
    input=_where_true,
    other=_where_false,
    masks=1,
    body=True,
)
def where(condition: Tensor, input: Operand, other: Operand) -> Any:
    """`input` where the condition holds, and `other` elsewhere."""
    return from_array(np.where(as_array(condition), as_array(input), as_array(other)))


@Operator
def _true_indices(condition: Tensor) -> tuple[Tensor, ...]:
    return condition.nonzero(as_tuple=True)


def _publish_where(select: Any) -> None:
    @function
    @selector
    def where(condition: Tensor, input: Operand | None = None, other: Operand | None = None) -> Any:
        """`input` where the condition holds and `other` elsewhere, or with neither, the indices where it holds."""
        if not isinstance(condition, Tensor):
            raise TypeError(f"where(): condition must be a Tensor, not {type(condition).__name__}")
        if input is None and other is None:
            return _true_indices, condition
        return select, condition.bool() if condition.dtype is _UINT8 else condition, input, other

    def as_method(self: Tensor, condition: Tensor, other: Operand) -> Tensor:
        """The tensor where the condition holds, and `other` elsewhere."""
        return where(condition, self, other)

    as_method.__name__ = "where"
    method(as_method)


_publish_where(where)


@pointwise(
    input=lambda grad, mask: grad.masked_fill(mask, 0),
    value=lambda grad, mask: where(mask, grad, 0),
    masks=1,
    settings=1,
    bounded=True,
    contiguous=True,
    body=True,
)
def _masked_fill(mask: Tensor, input: Tensor, value: Operand) -> Any:
    return where(mask, value, input)


@public(inplace=True)
@selector
def masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Any:
    """The tensor with a number, or a 0-d tensor, wherever the mask holds."""
    if not (isinstance(input, Tensor) and isinstance(mask, Tensor)):
        raise TypeError(f"masked_fill() takes two tensors, not {type(input).__name__} and {type(mask).__name__}")
    if isinstance(value, Tensor):
        if value.ndim:
            raise RuntimeError(
                f"masked_fill only supports a 0-dimensional value tensor, but got {value.ndim} dimensions"
            )
        if not (value.requires_grad or value.is_meta):
            value = value.item()
    return _masked_fill, mask, input, value
