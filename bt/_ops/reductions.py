"""Sums, means, products and truth tests."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt._core import reduction
from bt._core.dtypes import DType, bool_, float64, get_default_dtype, int64, uint8, uint64
from bt._core.interop import as_array, from_array
from bt._core.kernels.reduce import Fold
from bt._core.layout import wrap_dims
from bt._core.reduction import reduce
from bt._core.tensor import Tensor
from bt._ops.declare import Dims, method, primitive, public

SUM, PRODUCT, MAXIMUM, MINIMUM = map(int, (Fold.SUM, Fold.PRODUCT, Fold.MAXIMUM, Fold.MINIMUM))


def reduced_axes(dim: Dims, rank: int) -> tuple[int, ...]:
    """The axes that a reduction's `dim` names: all of them for None or an empty list."""
    return tuple(range(rank)) if dim is None or dim == () or dim == [] else wrap_dims(dim, rank)[:rank]


def is_inexact(dtype: DType) -> bool:
    return dtype.is_floating_point or dtype.is_complex


def accumulated(input: Tensor, dtype: DType | None) -> tuple[Tensor, DType]:
    """The input of a product or a scan, cast to `dtype` if there is one, and the dtype of the result."""
    if dtype is not None:
        return input.to(dtype), dtype
    return input, input.dtype if is_inexact(input.dtype) else int64


def with_axes_kept(reduced: Tensor, input_shape: tuple[int, ...], dim: Dims) -> Tensor:
    """A reduction's result or gradient, in a shape that broadcasts against its input."""
    if reduced.ndim in (0, len(input_shape)):
        return reduced
    axes = reduced_axes(dim, len(input_shape))
    return reduced.reshape([1 if axis in axes else size for axis, size in enumerate(input_shape)])


def _spread(grad: Tensor, input_shape: tuple[int, ...], dim: Dims) -> Tensor:
    return with_axes_kept(grad, input_shape, dim).expand(input_shape)


def _spread_evenly(grad: Tensor, input_shape: tuple[int, ...], dim: Dims) -> Tensor:
    return _spread(grad / (math.prod(input_shape) // (grad.numel() or 1)), input_shape, dim)


sum: Any = public()(primitive(input=_spread)(reduction.sum))
mean: Any = public()(primitive(input=_spread_evenly)(reduction.mean))
sum_to_size: Any = method(primitive(input=lambda grad, input_shape: grad.expand(input_shape))(reduction.sum_to_size))


@public()
def nansum(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """The sum, with NaN counted as zero."""
    if input.dtype.is_complex:
        raise RuntimeError("nansum does not support complex inputs")
    return sum(input.where(input == input, 0) if input.dtype.is_floating_point else input, dim, keepdim, dtype=dtype)


@public()
def nanmean(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """The mean of the elements that are not NaN."""
    if not is_inexact(input.dtype) or dtype is not None and not is_inexact(dtype):
        raise RuntimeError(f"nanmean(): the dtype must be floating point or complex, not {dtype or input.dtype}")
    return nansum(input, dim, keepdim, dtype=dtype) / sum(input == input, dim, keepdim)


def products_before(input: Tensor, dim: int) -> Tensor:
    """For each element, the product of those before it along an axis."""
    shifted = input.new_ones(input.shape)
    length = input.size(dim) - 1
    shifted.narrow(dim, 1, length).copy_(input.narrow(dim, 0, length))
    return shifted.cumprod(dim)


def _product_back(grad: Tensor, input: Tensor, result: Tensor, dim: int | None) -> Tensor:
    grad, result = with_axes_kept(grad, input.shape, dim), with_axes_kept(result, input.shape, dim)
    if input.numel() <= 1:
        return grad.expand(input.shape)
    if all(result / result == 1) and not input.dtype.is_complex:  # no zero, and no overflow
        return grad * (result / input)
    line, axis = (input.reshape(-1), 0) if dim is None else (input, dim)
    line = line.to(result.dtype)
    others = products_before(line, axis) * products_before(line.flip(axis), axis).flip(axis)
    return grad * others.reshape(input.shape)


@public()
@primitive(input=_product_back, holomorphic=True)
def prod(input: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """The product of all elements, or along an axis. Integers and bools are multiplied as int64."""
    if isinstance(dim, (tuple, list)):
        raise TypeError("prod() takes one dim, not a list of them")
    input, dtype = accumulated(input, dtype)
    if dtype.is_complex and not input.is_meta:
        return from_array(np.prod(as_array(input), reduced_axes(dim, input.ndim), keepdims=keepdim)).contiguous()
    return reduce(PRODUCT, input, dim, keepdim, dtype)


def _truth(fold: int, input: Tensor, dim: Dims, keepdim: bool) -> Tensor:
    dtype = uint8 if input.dtype is uint8 else bool_
    flags = input if input.dtype is bool_ else input != 0
    if dim == () or dim == []:
        return flags.to(dtype, copy=True)
    if not input.numel():
        fold = SUM if fold == MAXIMUM else PRODUCT  # these have the identities that the extremes lack
    return reduce(fold, flags, dim, keepdim, dtype)


@public()
def all(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether every element is non-zero, over the whole tensor or along some axes."""
    return _truth(MINIMUM, input, dim, keepdim)


@public()
def any(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether some element is non-zero, over the whole tensor or along some axes."""
    return _truth(MAXIMUM, input, dim, keepdim)


@public()
def count_nonzero(input: Tensor, dim: Dims = None) -> Tensor:
    """How many elements are not zero, over the whole tensor or along some axes."""
    return sum(input if input.dtype is bool_ else input != 0, dim)


def _softmax_back(grad: Tensor, input: Tensor, result: Tensor, dim: Dims) -> Tensor:
    return with_axes_kept(grad, input.shape, dim) * (input - with_axes_kept(result, input.shape, dim)).exp()


@public()
@primitive(input=_softmax_back, holomorphic=True)
def logsumexp(input: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    """`log(sum(exp(input)))` along some axes, without overflow."""
    if not is_inexact(input.dtype):
        input = input.to(get_default_dtype())
    if not input.numel():
        return sum(input, dim, keepdim).log()
    peaks = reduce(MAXIMUM, input.real, dim, True)
    peaks = peaks.where(peaks - peaks == 0, 0)
    totals = sum((input - peaks).exp_(), dim, keepdim)
    return totals.log_().add_(peaks.view(totals.shape))


@public()
@primitive()
def hash_tensor(input: Tensor, dim: Dims = (), *, keepdim: bool = False, mode: int = 0) -> Tensor:
    """The exclusive or of the elements' bits, each widened to 64, as uint64."""
    if mode != 0:
        raise RuntimeError(f"Unknown hash_tensor mode: {mode}")
    if input.dtype.is_complex:
        raise NotImplementedError(f"hash_tensor is not implemented for {input.dtype}")
    shape = reduce(MAXIMUM, input.to("meta"), dim, keepdim).shape  # like the extremes, it refuses empty axes
    words = as_array(input.to(float64 if input.dtype.is_floating_point else int64).view(uint64))
    hashes = from_array(np.bitwise_xor.reduce(words, axis=reduced_axes(dim, input.ndim))).contiguous()
    return hashes.view(shape)
