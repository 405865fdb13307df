"""Views that are defined by their strides: any layout, and sliding windows."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core import views as fronts
from bt._core.interop import from_numpy
from bt._core.layout import int_tuple, wrap_dim
from bt._core.tensor import Tensor
from bt._ops.declare import method, primitive, public


def _cells(sizes: tuple[int, ...], strides: tuple[int, ...], offset: int) -> Tensor:
    """The storage position of each element, in row-major order."""
    positions = np.array([offset])
    for size, step in zip(sizes, strides):
        positions = np.add.outer(positions, np.arange(size) * step).ravel()
    return from_numpy(positions)


def repeats_cells(sizes: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    reach = 1
    for step, size in sorted(zip(strides, sizes)):
        if size > 1 and step < reach:
            return True
        reach += (size - 1) * step
    return False


def _restrided_back(grad: Tensor, source: tuple[Any, ...], stride: tuple[int, ...], offset: int) -> Tensor:
    """Adds the gradient up by storage cell, and shares each cell's among the input elements that show it."""
    sizes, strides, start = source
    if not grad.numel() or 0 in sizes:
        return grad.new_zeros(sizes)
    low = min(start, offset)
    ends = [at + sum((n - 1) * step for n, step in zip(*axes)) for *axes, at in (source, (grad.shape, stride, offset))]
    cells = grad.new_zeros(max(ends) + 1 - low)
    if repeats_cells(grad.shape, stride):
        cells.index_put_((_cells(grad.shape, stride, offset - low),), grad.reshape(-1), accumulate=True)
    else:
        as_strided(cells, grad.shape, stride, offset - low).copy_(grad)
    if repeats_cells(sizes, strides):
        shown = np.bincount(_cells(sizes, strides, start - low).numpy(), minlength=len(cells))
        cells = cells / from_numpy(np.maximum(shown, 1))
    return as_strided(cells, sizes, strides, start - low)


@primitive(input=_restrided_back, node_name="AsStridedBackward0")
def _restride(input: Tensor, source: tuple[Any, ...], size: Any, stride: tuple[int, ...], offset: int) -> Tensor:
    return fronts.restride(input, size, stride, offset, input.dtype)


@public()
def as_strided(input: Tensor, size: Any, stride: Any, storage_offset: int | None = None) -> Tensor:
    """A view with any sizes, strides and offset that stay within the storage."""
    offset = input.storage_offset()
    source = (input.shape, input.stride(), offset)
    return _restride(input, source, size, int_tuple(stride), offset if storage_offset is None else storage_offset)


def _unfolded_back(grad: Tensor, input_shape: tuple[int, ...], dimension: int, size: int, step: int) -> Tensor:
    if not input_shape:
        return grad.sum()
    whole, axis = grad.new_zeros(input_shape), wrap_dim(dimension, len(input_shape))
    if step >= size:
        unfold(whole, axis, size, step).copy_(grad)
        return whole
    positions = _cells((grad.shape[axis], size), (step, 1), 0)
    return whole.index_add_(axis, positions, grad.movedim(-1, axis + 1).flatten(axis, axis + 1))


@method
@primitive(input=_unfolded_back)
def unfold(input: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """A view of the windows of `size` positions that start every `step` along an axis. A new last axis spans each."""
    axis = wrap_dim(dimension, input.ndim)
    sizes, strides = list(input.shape), list(input.stride())
    length, stride = (sizes[axis], strides[axis]) if sizes else (1, 1)
    if not 0 <= size <= length:
        raise RuntimeError(f"maximum size for tensor at dimension {axis} is {length} but size is {size}")
    if step <= 0:
        raise RuntimeError(f"step is {step} but must be > 0")
    if sizes:
        sizes[axis], strides[axis] = (length - size) // step + 1, stride * step
    return fronts.restride(input, (*sizes, size), (*strides, stride), input.storage_offset(), input.dtype)
