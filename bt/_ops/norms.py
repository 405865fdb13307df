"""Vector norms, which overflow only where their result does."""

from __future__ import annotations

import importlib
import math
from typing import Any

from bt._core.dtypes import DType, float32, float64, promote_types
from bt._core.kernels.reduce import Fold
from bt._core.layout import wrap_dim
from bt._core.operators import Operator
from bt._core.reduction import euclidean_norm, reduce
from bt._core.tensor import Tensor
from bt._ops.declare import Dims, function, primitive, public
from bt._ops.extremes import shared_among
from bt._ops.reductions import MAXIMUM, MINIMUM, is_inexact, reduced_axes, with_axes_kept

MAGNITUDES = int(Fold.MAGNITUDES)


def _norm_back(grad: Tensor, input: Tensor, result: Tensor, ord: float, dim: Dims) -> Tensor | None:
    if ord == 0:
        return None
    grad, result = with_axes_kept(grad, input.shape, dim), with_axes_kept(result, input.shape, dim)
    if ord == 1:
        return grad * input.sign()
    if math.isinf(ord):
        return shared_among((input.abs() == result) | (input != input), grad, dim) * input.sign()
    if ord == 2:
        return input / result.where(result != 0, math.inf) * grad
    ratios = (input.abs() / result.where(result != 0, 1)).where(input != 0, 1)
    return input.sign() * ratios.pow(ord - 1) * grad.where(result != 0, 0)


def _scaled_norm(input: Tensor, ord: float, dim: Dims, keepdim: bool) -> Tensor:
    """Divides by the magnitude that dominates, so that no power leaves the dtype's range."""
    magnitudes = input.abs().to(promote_types(input.dtype, float32))
    scale = reduce(MAXIMUM if ord > 0 else MINIMUM, magnitudes, dim, True)
    scale = scale.where(scale / scale == 1, 1)
    result = magnitudes.div_(scale).pow_(ord).sum(dim, keepdim).pow_(1 / ord)
    return result.mul_(scale.view(result.shape)).to(input.dtype)


def _squares_fit(norms: Tensor) -> bool:
    if norms.numel() == 1:
        return bool(1e-140 < norms.item() < math.inf)
    return bool(reduce(MINIMUM, norms).item() > 1e-140 and reduce(MAXIMUM, norms).item() < math.inf)


@primitive(input=_norm_back, node_name="LinalgVectorNormBackward0")
def _real_norm(input: Tensor, ord: float, dim: Dims, keepdim: bool) -> Tensor:
    if ord == 2:
        result = euclidean_norm(input, dim, keepdim)
        if input.dtype is not float64 or not input.numel() or input.is_meta or _squares_fit(result):
            return result
    if ord == 1 or not input.numel():
        return reduce(MAGNITUDES, input, dim, keepdim)
    if ord == 0:
        return (input != 0).sum(dim, keepdim).to(input.dtype)
    if math.isinf(ord):
        return reduce(MAXIMUM if ord > 0 else MINIMUM, input.abs(), dim, keepdim)
    return _scaled_norm(input, ord, dim, keepdim)


@Operator
def vector_norm(
    x: Tensor, ord: float = 2, dim: Dims = None, keepdim: bool = False, *, dtype: DType | None = None
) -> Tensor:
    """`sum(abs(x) ** ord) ** (1 / ord)` over some axes. Order 0 counts non-zeros; infinite ones give the extremes."""
    if not is_inexact(x.dtype):
        raise RuntimeError(f"linalg.vector_norm: Expected a floating point or complex tensor as input. Got {x.dtype}")
    if isinstance(ord, complex):
        raise RuntimeError("linalg.vector_norm: Expected a non-complex scalar as the order of norm.")
    if dtype is not None:
        if dtype.is_complex != x.dtype.is_complex or promote_types(x.dtype, dtype) is not dtype:
            raise RuntimeError(f"linalg.vector_norm: {x.dtype} cannot be converted to {dtype} without narrowing")
        x = x.to(dtype)
    if (ord < 0 or ord == math.inf) and any(x.size(axis) == 0 for axis in reduced_axes(dim, x.ndim)):
        raise RuntimeError(f"linalg.vector_norm cannot compute the {ord} norm of no elements: it has no identity")
    if x.dtype.itemsize < 4 and ord not in (
        0,
        1,
        2,
        math.inf,
        -math.inf,
    ):  # powers would magnify a rounded norm's error
        return _real_norm(x.float(), float(ord), dim, keepdim).to(x.dtype)
    return _real_norm(x.abs() if x.dtype.is_complex else x, float(ord), dim, keepdim)


@public()
def norm(input: Tensor, p: Any = "fro", dim: Any = None, keepdim: bool = False, dtype: DType | None = None) -> Tensor:
    """The vector norm of order `p`, the Frobenius norm ("fro") or the nuclear norm ("nuc"), over some axes."""
    if p == "nuc":
        if dim is None and input.ndim != 2:
            raise RuntimeError(f"the nuclear norm needs a matrix or two dims, but the input has {input.ndim} axes")
        matrix_norm = importlib.import_module("bt.linalg").matrix_norm
        return matrix_norm(input, "nuc", (0, 1) if dim is None else dim, keepdim, dtype=dtype)
    if isinstance(p, str) and p != "fro":
        raise RuntimeError(f"norm() takes a number, 'fro' or 'nuc' as p, not '{p}'")
    return vector_norm(input, 2 if p is None or p == "fro" else p, dim, keepdim, dtype=dtype)


@function
def frobenius_norm(input: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    """The root of the sum of squared magnitudes over some axes."""
    return vector_norm(input, 2, dim, keepdim)


@function
def nuclear_norm(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """The sum of singular values."""
    return norm(input, "nuc", dim, keepdim)


@function
def norm_except_dim(v: Tensor, pow: int = 2, dim: int = 0) -> Tensor:
    """The norm of each slice along an axis, shaped to broadcast against `v`. A `dim` of -1 gives the whole norm."""
    if dim == -1:
        return vector_norm(v, pow)
    return _slice_norms(v, pow, dim)


def _slice_norms(input: Tensor, p: float, dim: int) -> Tensor:
    others = [axis for axis in range(input.ndim) if axis != wrap_dim(dim, input.ndim)]
    return vector_norm(input, p, others, True) if others else vector_norm(input.unsqueeze(-1), p, -1)


@public()
def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """The norm of `input - other`."""
    return vector_norm(input - other, p)


@public(inplace=True)
def renorm(input: Tensor, p: float, dim: int, maxnorm: float) -> Tensor:
    """Scales down each slice along an axis whose norm is above `maxnorm`."""
    if isinstance(p, complex) or isinstance(maxnorm, complex) or not p > 0 or not maxnorm >= 0:
        raise RuntimeError(f"renorm: needs a real p > 0 and a real maxnorm >= 0, but got {p} and {maxnorm}")
    if input.ndim < 2:
        raise RuntimeError(f"renorm: input needs at least 2 dimensions, got {input.ndim} dimensions")
    norms = _slice_norms(input.to(promote_types(input.dtype, float32)), p, dim)
    return (input * (maxnorm / (norms + 1e-7)).where(norms > maxnorm, 1)).to(input.dtype).contiguous()
