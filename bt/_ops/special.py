"""The error, gamma and Bessel functions that have names outside `bt.special`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import bt._core.kernels.special  # noqa: F401  (lists its formulas)
import bt._core.kernels.transcendental  # noqa: F401  (lists its formulas)
from bt._core.interop import as_array, from_array
from bt._core.tensor import Tensor
from bt._ops.declare import FUNCTIONS, not_differentiable, pointwise, public, selector
from bt._ops.fused import scaled_product
from bt._ops.scipy_extra import scipy_module

REAL = {"floating": True, "kinds": "f"}
ERF_SLOPE = 2 / math.sqrt(math.pi)


def through_scipy(compute: Callable[..., Any], *operands: Tensor) -> Tensor:
    """`compute(scipy.special, *arrays)` in float64. SciPy's loops may take the GIL, so they are not borrowed."""
    with np.errstate(all="ignore"):
        return from_array(compute(scipy_module("special"), *[as_array(operand.double()) for operand in operands]))


@public(inplace=True)
@pointwise(input=lambda grad, input: scaled_product(grad, (-input * input).exp(), ERF_SLOPE), **REAL)
def erf(input: Tensor) -> Any:
    """The error function."""


@public(inplace=True)
@pointwise(input=lambda grad, input: scaled_product(grad, (-input * input).exp(), -ERF_SLOPE), **REAL)
def erfc(input: Tensor) -> Any:
    """`1 - erf(input)`, accurate where that is small."""


@public(inplace=True)
@pointwise(input=lambda grad, result: scaled_product(grad, (result * result).exp(), 1 / ERF_SLOPE), **REAL)
def erfinv(input: Tensor) -> Any:
    """The inverse of `erf`."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad * input.digamma(), **REAL)
def lgamma(input: Tensor) -> Any:
    """The logarithm of the gamma function's magnitude."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad * input.polygamma(1), **REAL)
def digamma(input: Tensor) -> Any:
    """The derivative of `lgamma`."""


@pointwise(input=lambda grad, input, n: grad * input.polygamma(n + 1), settings=1, **REAL)
def _polygamma(input: Tensor, n: int) -> Any: ...


@public(function=False, inplace=True)
@selector
def polygamma(self: Tensor, n: int) -> Any:
    """The nth derivative of `digamma`."""
    if not isinstance(n, (int, np.integer)):
        raise TypeError(f"polygamma(): n must be an int, not {type(n).__name__}")
    if n < 0:
        raise RuntimeError("polygamma(n, x) does not support negative n.")
    return (_polygamma, self, n) if n else (digamma, self)


@selector
def _polygamma_function(n: int, input: Tensor) -> Any:
    """The nth derivative of `digamma`."""
    return polygamma.function(input, n)


_polygamma_function.__name__ = _polygamma_function.__qualname__ = "polygamma"
_polygamma_function.__module__ = "bt"
FUNCTIONS["polygamma"] = _polygamma_function


@public(inplace=True)
def mvlgamma(input: Tensor, p: int) -> Tensor:
    """The logarithm of the multivariate gamma function of dimension `p`."""
    if p < 1:
        raise RuntimeError("p has to be greater than or equal to 1")
    if input.dtype.name == "bool":
        raise RuntimeError("The input tensor may not be a boolean tensor.")
    shifted = input.unsqueeze(-1) - from_array(np.arange(p)).to(input.dtype) / 2
    return lgamma(shifted).sum(-1) + p * (p - 1) * math.log(math.pi) / 4


def _gamma_density(shape: Tensor, x: Tensor) -> Tensor:
    return ((shape - 1) * x.log() - x - lgamma(shape)).exp()


@public(inplace=True)
@pointwise(
    input=not_differentiable("igamma: input"),
    other=lambda grad, input, other: grad * _gamma_density(input, other),
    kinds="f",
    body=True,
)
def igamma(input: Tensor, other: Tensor) -> Any:
    """The regularised lower incomplete gamma function. Needs SciPy."""
    return through_scipy(lambda scipy, shape, x: scipy.gammainc(shape, x), input, other)


@public(inplace=True)
@pointwise(
    input=not_differentiable("igammac: input"),
    other=lambda grad, input, other: -grad * _gamma_density(input, other),
    kinds="f",
    body=True,
)
def igammac(input: Tensor, other: Tensor) -> Any:
    """The regularised upper incomplete gamma function. Needs SciPy."""
    return through_scipy(lambda scipy, shape, x: scipy.gammaincc(shape, x), input, other)


def bessel_slope(input: Tensor, order0: Tensor, order1: Tensor) -> Tensor:
    """The derivative of `i1`, from the values of `i0` and `i1`."""
    zero = input == 0
    return (order0 - order1 / input.masked_fill(zero, 1)).masked_fill(zero, 0.5)


@pointwise(input=lambda grad, input, result: grad * bessel_slope(input, input.i0(), result), **REAL)
def i1(input: Tensor) -> Any:
    """The modified Bessel function of the first kind and order 1."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad * i1(input), **REAL)
def i0(input: Tensor) -> Any:
    """The modified Bessel function of the first kind and order 0."""
