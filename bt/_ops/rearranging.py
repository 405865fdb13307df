"""Copies that repeat, reverse or rotate a tensor's elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from bt._core import patterns
from bt._core import views as fronts
from bt._core.copying import copy_into, flipped
from bt._core.dtypes import int32, int64
from bt._core.interop import as_array, from_numpy
from bt._core.layout import int_tuple, wrap_dim, wrap_dims
from bt._core.tensor import Tensor
from bt._ops.declare import method, primitive, public
from bt._ops.devices import contiguous_format
from bt._ops.joining import cat


def _interleaved(first: Sequence[int], second: Sequence[int]) -> list[int]:
    """The sizes of two shapes, taken in turns."""
    return [size for pair in zip(first, second) for size in pair]


def _repeated_back(grad: Tensor, input_shape: tuple[int, ...], counts: Any, repeats: Any) -> Tensor:
    counts = int_tuple(counts or repeats)
    shape = (1,) * (len(counts) - len(input_shape)) + tuple(input_shape)
    copies = grad.reshape(_interleaved(counts, shape))
    return copies.sum_to_size(_interleaved([1] * len(shape), shape)).reshape(input_shape)


repeat = method(primitive(input=_repeated_back)(patterns.repeat))


@public()
def tile(input: Tensor, *counts: Any, dims: Sequence[int] | None = None) -> Tensor:
    """`repeat`, with the leading axes that have no count left as they are."""
    counts = int_tuple(counts or dims)
    return repeat(input, (1,) * (input.ndim - len(counts)) + counts)


def _repeated_positions(repeats: Tensor) -> Tensor:
    if repeats.dtype is not int64 and repeats.dtype is not int32:
        raise NotImplementedError(f"repeats must be int32 or int64, not {repeats.dtype}")
    if repeats.ndim != 1:
        raise RuntimeError("repeat_interleave only accept 1D vector as repeat")
    counts = as_array(repeats)
    if counts.size and counts.min() < 0:
        raise RuntimeError("repeats can not be negative")
    return from_numpy(np.repeat(np.arange(len(counts), dtype=counts.dtype), counts))


@primitive(
    input=lambda grad, input_shape, axis, count: grad.unflatten(axis, (input_shape[axis], count)).sum(axis + 1),
    node_name="RepeatInterleaveBackward0",
)
def _each_repeated(input: Tensor, axis: int, count: int) -> Tensor:
    shape = list(input.shape)
    shape.insert(axis + 1, count)
    return copy_into(input.new_empty(shape), input.unsqueeze(axis + 1)).flatten(axis, axis + 1)


@public()
def repeat_interleave(
    input: Tensor, repeats: Tensor | int | None = None, dim: int | None = None, *, output_size: int | None = None
) -> Tensor:
    """Each slice along an axis, or each element, repeated in place. Counts alone give their positions, repeated."""
    if dim is None and repeats is not None:
        input = input.reshape(-1)
    axis = wrap_dim(dim or 0, input.ndim)
    if isinstance(repeats, Tensor) and repeats.ndim <= 1 and repeats.numel() == 1:
        repeats = repeats.item()
    if repeats is None:
        result = _repeated_positions(input)
    elif isinstance(repeats, Tensor):
        if repeats.shape != (input.size(axis),):
            raise RuntimeError(f"repeats must have size 1 or {input.size(axis)}, but has shape {list(repeats.shape)}")
        result = input.index_select(axis, _repeated_positions(repeats))
    elif repeats < 0:
        raise RuntimeError("Repeats must be non-negative")
    else:
        result = _each_repeated(input, axis, repeats)
    if output_size is not None and output_size != result.shape[axis]:
        raise RuntimeError(
            f"repeat_interleave: Invalid output_size, expected {result.shape[axis]} but got {output_size}"
        )
    return result


@public()
@primitive(input=lambda grad, axes, dims: grad.flip(int_tuple(axes or dims)))
def flip(input: Tensor, *axes: Any, dims: Sequence[int] | None = None) -> Tensor:
    """A copy with the elements reversed along these axes."""
    return flipped(input, wrap_dims(int_tuple(axes or dims), input.ndim))


@public()
def fliplr(input: Tensor) -> Tensor:
    """A copy with the columns reversed."""
    if input.ndim < 2:
        raise RuntimeError("Input must be >= 2-d.")
    return flip(input, 1)


@public()
def flipud(input: Tensor) -> Tensor:
    """A copy with the rows reversed."""
    if input.ndim < 1:
        raise RuntimeError("Input must be >= 1-d.")
    return flip(input, 0)


@public()
def rot90(input: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    """A copy turned by `k` quarter turns, from the first of two axes towards the second."""
    if len(dims) != 2 or input.ndim < 2 or not all(-input.ndim <= dim < input.ndim for dim in dims):
        raise RuntimeError(f"rot90 needs two rotation dims of a tensor with {input.ndim} dims, but got {list(dims)}")
    first, second = wrap_dims(dims, input.ndim)
    if k % 2:
        return flip(input, second if k % 4 == 1 else first).transpose(first, second)
    return flip(input, dims) if k % 4 else input.clone(memory_format=contiguous_format)


@public()
@primitive(input=lambda grad, shifts, dims: grad.roll([-shift for shift in int_tuple(shifts)], dims))
def roll(input: Tensor, shifts: int | Sequence[int], dims: int | Sequence[int] | None = None) -> Tensor:
    """A copy shifted along axes, or as if flat. What leaves at one end comes back at the other."""
    amounts, axes = int_tuple(shifts), int_tuple(() if dims is None else dims)
    if not axes and len(amounts) == 1:
        return fronts.view(roll(fronts.reshape(input, -1), amounts, 0), input.shape)
    if not amounts or len(amounts) != len(axes):
        raise RuntimeError(f"shifts and dimensions must align. shifts: {len(amounts)}, dims:{len(axes)}")
    if not input.numel():
        return input.clone()
    for amount, axis in zip(amounts, axes):
        size = input.size(axis)
        input = cat(fronts.split_with_sizes(input, (size - amount % size, amount % size), axis)[::-1], axis)
    return input


@method
def __reversed__(self: Tensor) -> Tensor:
    return flip(self, 0) if self.ndim else self
