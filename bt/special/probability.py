"""The normal distribution function and its relatives, entropy terms, and the zeta function."""

from __future__ import annotations

import math
from typing import Any

from bt._core.tensor import Tensor
from bt._ops.comparison import isnan, where
from bt._ops.declare import Operand, not_differentiable, pointwise
from bt._ops.operands import as_operand_of
from bt._ops.special import ERF_SLOPE, REAL

__all__ = ["entr", "erfcx", "log_ndtr", "ndtr", "ndtri", "xlog1py", "zeta"]

_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@pointwise(input=lambda grad, input: grad * (-0.5 * input * input).exp() / _ROOT_TWO_PI, **REAL)
def ndtr(input: Tensor) -> Any:
    """The standard normal distribution function."""


@pointwise(input=lambda grad, result: grad * (0.5 * result * result).exp() * _ROOT_TWO_PI, **REAL)
def ndtri(input: Tensor) -> Any:
    """The inverse of `ndtr`."""


@pointwise(input=lambda grad, input, result: grad * (-0.5 * input * input - result).exp() / _ROOT_TWO_PI, **REAL)
def log_ndtr(input: Tensor) -> Any:
    """`log(ndtr(input))`, accurate in both tails."""


@pointwise(input=lambda grad, input, result: grad * (2 * input * result - ERF_SLOPE), **REAL)
def erfcx(input: Tensor) -> Any:
    """`exp(input ** 2) * erfc(input)`, without overflow on the way."""


@pointwise(input=lambda grad, input: grad * (-1 - input.log()), body=True, **REAL)
def entr(input: Tensor) -> Any:
    """`-input * log(input)`: zero at zero, and minus infinity below it."""
    return where(input < 0, -math.inf, -input.xlogy(input))


@pointwise(
    input=lambda grad, input, other: where((input == 0) & (other <= -1), 0, grad * as_operand_of(grad, other).log1p()),
    other=lambda grad, input, other: grad * input / (other + 1),
    body=True,
    **REAL,
)
def xlog1py(input: Any, other: Any) -> Any:
    """`input * log1p(other)`, but zero where `input` is zero and `other` is not NaN."""
    return where((input == 0) & ~isnan(other), 0, input * other.log1p())


def _zeta_backward(grad: Tensor, input: Operand, other: Tensor) -> Tensor:
    return -grad * input * zeta(input + 1, other)


@pointwise(input=not_differentiable("zeta"), other=_zeta_backward, **REAL)
def zeta(input: Operand, other: Operand) -> Any:
    """The Hurwitz zeta function: the sum of `(k + other) ** -input` over all natural numbers k."""
