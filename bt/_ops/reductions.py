"""Sums, means and extremes."""

from __future__ import annotations

import math
from typing import Any

from bt._core import reduction
from bt._core.dtypes import DType, int64
from bt._core.kernels.reduce import Fold
from bt._core.layout import wrap_dims
from bt._core.reduction import reduce
from bt._core.tensor import Tensor
from bt._ops.declare import Dims, method, primitive, public

SUM = int(Fold.SUM)


def reduced_axes(dim: Dims, rank: int) -> tuple[int, ...]:
    """The axes that a reduction's `dim` names: all of them for None or an empty list."""
    return tuple(range(rank)) if dim is None or dim == () or dim == [] else wrap_dims(dim, rank)[:rank]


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


@public()
@primitive(input=_spread)
def sum(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """The sum of all elements, or along some axes. Integers and bools are summed as int64."""
    if dtype is not None:
        return reduce(SUM, input.to(dtype), dim, keepdim)
    return reduce(SUM, input, dim, keepdim, None if input.dtype.is_floating_point or input.dtype.is_complex else int64)


@public()
@primitive(input=_spread_evenly)
def mean(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """The mean of all elements, or along some axes."""
    if dtype is not None:
        input = input.to(dtype)
    if not (input.dtype.is_floating_point or input.dtype.is_complex):
        raise RuntimeError(f"mean(): the dtype must be floating point or complex, not {input.dtype}")
    return reduce(SUM, input, dim, keepdim, None, 0)


sum_to_size: Any = method(primitive(input=lambda grad, input_shape: grad.expand(input_shape))(reduction.sum_to_size))
