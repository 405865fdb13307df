"""Bessel and Airy functions. Only `i0e` and `i1e` have gradients."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bt._core.tensor import Tensor
from bt._ops.declare import pointwise
from bt._ops.special import REAL, bessel_slope, through_scipy

__all__ = [
    "airy_ai", "bessel_j0", "bessel_j1", "bessel_y0", "bessel_y1", "i0e", "i1e", "modified_bessel_i0",
    "modified_bessel_i1", "modified_bessel_k0", "modified_bessel_k1", "scaled_modified_bessel_k0",
    "scaled_modified_bessel_k1", "spherical_bessel_j0",
]  # fmt: skip


def _i0e_backward(grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
    return grad * (i1e(input) - input.sign() * result)


@pointwise(input=_i0e_backward, **REAL)
def i0e(input: Tensor) -> Any:
    """`exp(-|input|) * i0(input)`."""


def _i1e_backward(grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
    return grad * (bessel_slope(input, i0e(input), result) - input.sign() * result)


@pointwise(input=_i1e_backward, **REAL)
def i1e(input: Tensor) -> Any:
    """`exp(-|input|) * i1(input)`."""


@pointwise(formula="i0", **REAL)
def modified_bessel_i0(input: Tensor) -> Any:
    """The modified Bessel function of the first kind and order 0."""


@pointwise(formula="i1", **REAL)
def modified_bessel_i1(input: Tensor) -> Any:
    """The modified Bessel function of the first kind and order 1."""


@pointwise(body=True, **REAL)
def spherical_bessel_j0(input: Tensor) -> Any:
    """`sin(input) / input`, and its limits at zero and infinity."""
    return (input.sin() / input).masked_fill_(input == 0, 1).masked_fill_(input.isinf(), 0)


def _from_scipy(name: str, compute: Callable[..., Any], description: str) -> Any:
    def evaluate(input: Tensor) -> Tensor:
        return through_scipy(compute, input)

    evaluate.__name__, evaluate.__doc__ = name, f"The {description}. Needs SciPy."
    return pointwise(body=True, **REAL)(evaluate)


airy_ai = _from_scipy("airy_ai", lambda special, x: special.airy(x)[0], "Airy function Ai")
bessel_j0 = _from_scipy("bessel_j0", lambda special, x: special.j0(x), "Bessel function J0")
bessel_j1 = _from_scipy("bessel_j1", lambda special, x: special.j1(x), "Bessel function J1")
bessel_y0 = _from_scipy("bessel_y0", lambda special, x: special.y0(x), "Bessel function Y0")
bessel_y1 = _from_scipy("bessel_y1", lambda special, x: special.y1(x), "Bessel function Y1")
modified_bessel_k0 = _from_scipy("modified_bessel_k0", lambda special, x: special.k0(x), "modified Bessel function K0")
modified_bessel_k1 = _from_scipy("modified_bessel_k1", lambda special, x: special.k1(x), "modified Bessel function K1")
scaled_modified_bessel_k0 = _from_scipy(
    "scaled_modified_bessel_k0", lambda special, x: special.k0e(x), "modified Bessel function K0, times `exp(input)`"
)
scaled_modified_bessel_k1 = _from_scipy(
    "scaled_modified_bessel_k1", lambda special, x: special.k1e(x), "modified Bessel function K1, times `exp(input)`"
)
