"""Circular and hyperbolic functions and their inverses."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import bt._core.kernels.trigonometry  # noqa: F401  (lists its formulas)
from bt._core.tensor import Tensor
from bt._ops.comparison import where
from bt._ops.declare import pointwise, public, selector
from bt._ops.fused import fused_with, scaled_product
from bt._ops.transcendental import ANALYTIC


@public(inplace=True)
@pointwise(input=lambda grad, input: grad * input.cos(), ufunc=np.sin, **ANALYTIC)
def sin(input: Tensor) -> Any:
    """The sine of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, input: scaled_product(grad, sin(input), -1), ufunc=np.cos, **ANALYTIC)
def cos(input: Tensor) -> Any:
    """The cosine of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, result: grad * (1 + result * result), ufunc=np.tan, **ANALYTIC)
def tan(input: Tensor) -> Any:
    """The tangent of each element."""


@public("arcsin", inplace=True)
@pointwise(input=lambda grad, input: grad * (1 - input * input).rsqrt(), ufunc=np.arcsin, **ANALYTIC)
def asin(input: Tensor) -> Any:
    """The inverse sine of each element."""


@public("arccos", inplace=True)
@pointwise(input=lambda grad, input: -grad * (1 - input * input).rsqrt(), ufunc=np.arccos, **ANALYTIC)
def acos(input: Tensor) -> Any:
    """The inverse cosine of each element."""


@public("arctan", inplace=True)
@pointwise(input=lambda grad, input: grad / (input * input + 1), ufunc=np.arctan, **ANALYTIC)
def atan(input: Tensor) -> Any:
    """The inverse tangent of each element."""


def _over_squared_radius(value: Tensor, input: Tensor, other: Tensor) -> Tensor:
    squared = input * input + other * other
    return value * where(squared == 0, 0, 1 / squared)


@public("arctan2", inplace=True)
@pointwise(
    input=lambda grad, input, other: _over_squared_radius(grad * other, input, other),
    other=lambda grad, input, other: _over_squared_radius(-grad * input, input, other),
    ufunc=np.arctan2,
    floating=True,
    kinds="f",
)
def atan2(input: Tensor, other: Tensor) -> Any:
    """The angle of the point whose y is `input` and whose x is `other`."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad * input.cosh(), ufunc=np.sinh, **ANALYTIC)
def sinh(input: Tensor) -> Any:
    """The hyperbolic sine of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad * sinh(input), ufunc=np.cosh, **ANALYTIC)
def cosh(input: Tensor) -> Any:
    """The hyperbolic cosine of each element."""


@fused_with(
    grad=lambda grad, result: _tanh_backward(grad, result),  # type: ignore[has-type]
    result=lambda grad, grad_, result: scaled_product(grad * grad_, result, -2),
)
def _tanh_backward(grad: Tensor, result: Tensor) -> Tensor:
    return grad * (1 - result * result)


@public(inplace=True)
@pointwise(input=_tanh_backward, ufunc=np.tanh, **ANALYTIC)
def tanh(input: Tensor) -> Any:
    """The hyperbolic tangent of each element."""


@public("arcsinh", inplace=True)
@pointwise(input=lambda grad, input: grad * (input * input + 1).rsqrt(), ufunc=np.arcsinh, **ANALYTIC)
def asinh(input: Tensor) -> Any:
    """The inverse hyperbolic sine of each element."""


def _acosh_backward(grad: Tensor, input: Tensor) -> Tensor:
    if input.dtype.is_complex:  # two roots, so that the branch cut is acosh's own
        return grad * (input + 1).rsqrt() * (input - 1).rsqrt()
    return grad * (input * input - 1).rsqrt()


@public("arccosh", inplace=True)
@pointwise(input=_acosh_backward, ufunc=np.arccosh, **ANALYTIC)
def acosh(input: Tensor) -> Any:
    """The inverse hyperbolic cosine of each element."""


@public("arctanh", inplace=True)
@pointwise(input=lambda grad, input: grad / (1 - input * input), ufunc=np.arctanh, **ANALYTIC)
def atanh(input: Tensor) -> Any:
    """The inverse hyperbolic tangent of each element."""


def _sinc_backward(grad: Tensor, input: Tensor) -> Tensor:
    return where(input == 0, 0, grad * (cos(math.pi * input) - sinc(input)) / input)


@public(inplace=True)
@pointwise(input=_sinc_backward, body=True, **ANALYTIC)
def sinc(input: Tensor) -> Any:
    """`sin(pi * input) / (pi * input)`, and 1 at zero."""
    angle = math.pi * input
    return where(input == 0, 1, sin(angle) / angle)


@pointwise(input=lambda grad, factor: grad * factor, formula="mul", floating=True, kinds="f", refusal=RuntimeError)
def _convert_angle(input: Tensor, factor: float) -> Any: ...


@public(inplace=True)
@selector
def deg2rad(input: Tensor) -> Any:
    """Degrees as radians."""
    return _convert_angle, input, math.pi / 180


@public(inplace=True)
@selector
def rad2deg(input: Tensor) -> Any:
    """Radians as degrees."""
    return _convert_angle, input, 180 / math.pi
