"""Exponentials, logarithms and the logistic function."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import bt._core.kernels.transcendental  # noqa: F401  (lists its formulas)
from bt._core.tensor import Tensor
from bt._ops.comparison import where
from bt._ops.declare import Operand, pointwise, public, selector
from bt._ops.fused import fused, fused_with, scaled_product

LOG_2 = math.log(2)
ANALYTIC = {"floating": True, "holomorphic": True}


@public(inplace=True)
@pointwise(input=lambda grad, result: grad * result, ufunc=np.exp, **ANALYTIC)
def exp(input: Tensor) -> Any:
    """e to the power of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, result: scaled_product(grad, result, LOG_2), ufunc=np.exp2, **ANALYTIC)
def exp2(input: Tensor) -> Any:
    """2 to the power of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, result: grad * (result + 1), ufunc=np.expm1, **ANALYTIC)
def expm1(input: Tensor) -> Any:
    """`exp(input) - 1`, accurate near zero."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad / input, ufunc=np.log, **ANALYTIC)
def log(input: Tensor) -> Any:
    """The natural logarithm of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad / (input * LOG_2), ufunc=np.log2, **ANALYTIC)
def log2(input: Tensor) -> Any:
    """The logarithm of each element to base 2."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad / (input * math.log(10)), ufunc=np.log10, **ANALYTIC)
def log10(input: Tensor) -> Any:
    """The logarithm of each element to base 10."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad / (input + 1), body=True, **ANALYTIC)
def log1p(input: Tensor) -> Any:
    """`log(1 + input)`, accurate near zero."""
    whole = input + 1
    return where(input.abs() < 0.5, where(whole == 1, input, log(whole) * (input / (whole - 1))), log(whole))


@fused
def _logaddexp_backward(grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
    return grad * (input - other).sigmoid()


@public()
@pointwise(
    input=_logaddexp_backward,
    other=lambda grad, input, other: _logaddexp_backward(grad, other, input),
    kinds="fc",
    holomorphic=True,
    body=True,
)
def logaddexp(input: Tensor, other: Tensor) -> Any:
    """`log(exp(input) + exp(other))`, without overflow on the way."""
    ascending = input.real < other.real
    low, high = where(ascending, input, other), where(ascending, other, input)
    return where(low.real == -math.inf, high, high + log1p(exp(low - high)))


@public()
@pointwise(
    input=lambda grad, input, other: grad * ((input - other) * LOG_2).sigmoid(),
    other=lambda grad, input, other: grad * ((other - input) * LOG_2).sigmoid(),
    ufunc=np.logaddexp2,
    kinds="f",
)
def logaddexp2(input: Tensor, other: Tensor) -> Any:
    """`log2(2 ** input + 2 ** other)`, without overflow on the way."""


@public(inplace=True)
@pointwise(
    input=lambda grad, input, other: where((input == 0) & (other <= 0), 0, grad.xlogy(other)),
    other=lambda grad, input, other: grad * input / other,
    floating=True,
    kinds="f",
)
def xlogy(input: Operand, other: Operand) -> Any:
    """`input * log(other)`, but zero where `input` is zero and `other` is not NaN."""


@fused_with(
    grad=lambda grad, result: _sigmoid_backward(grad, result),  # type: ignore[has-type]
    result=lambda grad, grad_, result: scaled_product(grad * grad_, result - 0.5, -2),
)
def _sigmoid_backward(grad: Tensor, result: Tensor) -> Tensor:
    return grad * (1 - result) * result


@public(inplace=True)
@pointwise(input=_sigmoid_backward, body=True, **ANALYTIC)
def sigmoid(input: Tensor) -> Any:
    """The logistic function, `1 / (1 + exp(-input))`."""
    return 1 / (1 + exp(-input))


def _logit_backward(grad: Tensor, input: Tensor, eps: float) -> Tensor:
    inside = (input >= max(eps, 0)) & (input <= 1 - max(eps, 0))
    return where(inside, grad / (input * (1 - input)), math.nan if eps < 0 else 0)


@pointwise(input=_logit_backward, floating=True, kinds="f", settings=1, body=True)
def _logit(input: Tensor, eps: Tensor) -> Any:
    if eps >= 0:
        input = where(input < eps, eps, input.clamp_max(1 - eps))
    return log(input / (1 - input))


@public(inplace=True)
@selector
def logit(input: Tensor, eps: float | None = None) -> Any:
    """The inverse of `sigmoid`, of the input clamped to `[eps, 1 - eps]` if `eps` is given."""
    return _logit, input, -1.0 if eps is None else eps
