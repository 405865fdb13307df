"""Quotients and remainders."""

from __future__ import annotations

from typing import Any

import numpy as np

import bt._core.kernels.division  # noqa: F401  (lists its formulas)
from bt._core.tensor import Tensor
from bt._ops.arithmetic import passed
from bt._ops.declare import Operand, not_differentiable, pointwise, public, selector
from bt._ops.fused import fused, scaled_product
from bt._ops.mutation import no_gradient


@fused
def _div_backward(grad: Tensor, input: Operand, other: Tensor) -> Tensor:
    return -grad * (input / other / other)


@public(inplace=True, infix="truediv")
@pointwise(
    input=lambda grad, other: grad / other,
    other=_div_backward,
    formula="div",
    ufunc=np.true_divide,
    takes_numbers=True,
    floating=True,
    holomorphic=True,
    node_name="DivBackward0",
)
def true_divide(input: Operand, other: Operand) -> Any:
    """`input / other`, in floating point."""


_ROUNDED = {
    "input": no_gradient,
    "other": no_gradient,
    "kinds": "if",
    "divides": True,
    "takes_numbers": True,
    "node_name": "DivBackward1",
}


@pointwise(formula="floor_divide", ufunc=np.floor_divide, **_ROUNDED)
def _div_floor(input: Operand, other: Operand) -> Any: ...


@pointwise(body=True, **_ROUNDED)
def _div_trunc(input: Tensor, other: Tensor) -> Any:
    return (input / other).trunc_()


_DIVISIONS = {None: true_divide, "floor": _div_floor, "trunc": _div_trunc}


@public("divide", inplace=True)
@selector
def div(input: Operand, other: Operand, *, rounding_mode: str | None = None) -> Any:
    """`input / other`, in floating point, or rounded down ("floor") or toward zero ("trunc")."""
    if rounding_mode not in _DIVISIONS:
        raise RuntimeError(
            f"div expected rounding_mode to be one of None, 'trunc', or 'floor' but found {rounding_mode!r}"
        )
    return _DIVISIONS[rounding_mode], input, other


@public(inplace=True, infix="floordiv")
@pointwise(
    input=not_differentiable("floor_divide"),
    other=not_differentiable("floor_divide"),
    ufunc=np.floor_divide,
    takes_numbers=True,
    kinds="if",
    divides=True,
)
def floor_divide(input: Operand, other: Operand) -> Any:
    """`input // other`: the quotient, rounded down."""


@public(inplace=True, infix="mod")
@pointwise(
    input=passed,
    other=lambda grad, input, other: -grad * _div_floor(input, other),
    ufunc=np.remainder,
    kinds="if",
    divides=True,
)
def remainder(input: Operand, other: Operand) -> Any:
    """`input % other`, which has the sign of `other`."""


@public(inplace=True)
@pointwise(
    input=passed,
    other=lambda grad, input, other: -grad * _div_trunc(input, other),
    ufunc=np.fmod,
    kinds="if",
    divides=True,
)
def fmod(input: Tensor, other: Operand) -> Any:
    """The remainder that has the sign of `input`."""


@public(inplace=True)
@pointwise(
    input=lambda grad, result: scaled_product(grad, result * result, -1), floating=True, holomorphic=True, body=True
)
def reciprocal(input: Tensor) -> Any:
    """`1 / input`."""
    return 1 / input


@public(inplace=True)
@pointwise(ufunc=np.gcd, kinds="i")
def gcd(input: Tensor, other: Tensor) -> Any:
    """The greatest common divisor."""


@public(inplace=True)
@pointwise(kinds="i", body=True)
def lcm(input: Tensor, other: Tensor) -> Any:
    """The least common multiple."""
    divisor = gcd(input, other)
    return (_div_trunc(input, divisor + (divisor == 0)) * other).abs_()


Tensor.__div__, Tensor.__rdiv__, Tensor.__idiv__ = Tensor.__truediv__, Tensor.__rtruediv__, Tensor.__itruediv__
