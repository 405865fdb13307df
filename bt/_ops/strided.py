"""Views that are defined by their strides: any layout, sliding windows, and the parts of complex numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core import views as fronts
from bt._core.dtypes import DType
from bt._core.interop import from_numpy
from bt._core.layout import int_tuple, wrap_dim
from bt._core.tensor import Tensor
from bt._ops.declare import attribute, function, method, primitive, public
from bt._ops.devices import contiguous_format


def _cells(sizes: tuple[int, ...], strides: tuple[int, ...], offset: int) -> Tensor:
    """The storage position of each element, in row-major order."""
    positions = np.array([offset])
    for size, step in zip(sizes, strides):
        positions = np.add.outer(positions, np.arange(size) * step).ravel()
    return from_numpy(positions)


def _repeats_cells(sizes: tuple[int, ...], strides: tuple[int, ...]) -> bool:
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
    if _repeats_cells(grad.shape, stride):
        cells.index_put_((_cells(grad.shape, stride, offset - low),), grad.reshape(-1), accumulate=True)
    else:
        as_strided(cells, grad.shape, stride, offset - low).copy_(grad)
    if _repeats_cells(sizes, strides):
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


@function
@primitive(input=lambda grad: view_as_complex(grad.clone(memory_format=contiguous_format)))
def view_as_real(input: Tensor) -> Tensor:
    """A complex tensor's parts, as a real view with a last axis of size 2."""
    if not input.dtype.is_complex:
        raise RuntimeError("view_as_real is only supported for complex tensors")
    strides = (*(2 * step for step in input.stride()), 1)
    return fronts.restride(input, (*input.shape, 2), strides, 2 * input.storage_offset(), input.dtype.to_real())


@function
@primitive(input=lambda grad: view_as_real(grad))
def view_as_complex(input: Tensor) -> Tensor:
    """A real tensor whose last axis holds pairs, as a complex view."""
    dtype: DType = input.dtype.to_complex()
    if dtype.to_real() is not input.dtype:
        raise RuntimeError(f"view_as_complex needs half, float or double, not {input.dtype}")
    sizes, strides, offset = input.shape, input.stride(), input.storage_offset()
    odd = offset % 2 or any(step % 2 and size != 1 for size, step in zip(sizes[:-1], strides))
    if sizes[-1:] != (2,) or strides[-1] != 1 or odd:
        raise RuntimeError("view_as_complex needs a contiguous last axis of size 2, and even strides and offset")
    return fronts.restride(input, sizes[:-1], [step // 2 for step in strides[:-1]], offset // 2, dtype)


@function
@attribute
def real(input: Tensor) -> Tensor:
    """The real parts, as a view."""
    return view_as_real(input)[..., 0] if input.dtype.is_complex else input


@function
@attribute
def imag(input: Tensor) -> Tensor:
    """The imaginary parts, as a view."""
    if not input.dtype.is_complex:
        raise RuntimeError("imag is not implemented for tensors with non-complex dtypes.")
    return view_as_real(input)[..., 1]


Tensor._view_as_real, Tensor._view_as_complex = view_as_real, view_as_complex
