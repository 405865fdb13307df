"""The diagonals and triangles of matrices."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core import views as fronts
from bt._core.copying import copy_into
from bt._core.dtypes import DType, int32, int64
from bt._core.interop import from_array
from bt._core.layout import wrap_dims
from bt._core.patterns import triangle_of
from bt._core.tensor import Tensor
from bt._ops.declare import Number, function, method, primitive, public
from bt._ops.factories import placed


def _diagonal_back(grad: Tensor, input_shape: tuple[int, ...], offset: int, dim1: int, dim2: int) -> Tensor:
    whole = grad.new_zeros(input_shape)
    diagonal(whole, offset, dim1, dim2).copy_(grad)
    return whole


diagonal = public()(primitive(input=_diagonal_back)(fronts.diagonal))


@public()
@primitive(input=lambda grad, offset, dim1, dim2: diagonal(grad, offset, dim1, dim2))
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Square matrices of zeros with the last axis of the input on a diagonal."""
    axes = wrap_dims((dim1, dim2), input.ndim + 1)
    *shape, length = input.shape
    for axis in sorted(axes):
        shape.insert(axis, length + abs(offset))
    matrices = input.new_zeros(shape)
    copy_into(diagonal(matrices, offset, *axes), input)
    return matrices


_diagonal_of = diagonal  # several operators have a parameter of that name


@public()
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """A matrix with a vector on a diagonal, or a copy of a matrix's diagonal."""
    if input.ndim not in (1, 2):
        raise RuntimeError(f"diag(): Supports 1D or 2D tensors. Got {input.ndim}D")
    return diag_embed(input, diagonal) if input.ndim == 1 else _diagonal_of(input, diagonal).clone()


@public()
def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    """A matrix with all the elements on a diagonal."""
    return diag_embed(input.reshape(-1), offset)


@method
def fill_diagonal_(self: Tensor, fill_value: Number, wrap: bool = False) -> Tensor:
    """Sets the elements whose indices are all equal. With `wrap`, a tall matrix starts again after a gap of a row."""
    if self.ndim < 2 or self.ndim > 2 and len(set(self.shape)) > 1:
        raise RuntimeError("fill_diagonal_ needs a matrix, or more dimensions that are all of equal length")
    self.as_strided((min(self.shape),), (sum(self.stride()),)).fill_(fill_value)
    if wrap and self.ndim == 2:
        rows, columns = self.shape
        cycles, rest = divmod(rows, columns + 1)
        strides = ((columns + 1) * self.stride(0), sum(self.stride()))
        self.as_strided((cycles, columns), strides).fill_(fill_value)
        diagonal(self[rows - rest :]).fill_(fill_value)
    return self


@public(inplace=True)
@primitive(input=lambda grad, diagonal: grad.tril(diagonal))
def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    """Each matrix with zeros above a diagonal."""
    return triangle_of(input, diagonal, False)


@public(inplace=True)
@primitive(input=lambda grad, diagonal: grad.triu(diagonal))
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """Each matrix with zeros below a diagonal."""
    return triangle_of(input, diagonal, True)


def _triangle_indices(row: int, col: int, offset: int, upper: bool, dtype: DType | None, options: Any) -> Tensor:
    if row < 0 or col < 0:
        raise RuntimeError(f"row and col must be non-negative, got {row} and {col}")
    if dtype not in (None, int32, int64):
        raise NotImplementedError(f"the indices of a triangle are not implemented for {dtype}")
    edges = np.clip(np.arange(row) + offset + (not upper), 0, col)
    lengths = col - edges if upper else edges
    starts = np.cumsum(lengths) - lengths - (edges if upper else 0)
    columns = np.arange(lengths.sum()) - np.repeat(starts, lengths)
    return placed(from_array(np.stack([np.repeat(np.arange(row), lengths), columns])).to(dtype, copy=True), **options)


@function
def tril_indices(row: int, col: int, offset: int = 0, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """The rows and the columns of the elements on and below a diagonal, as the two rows of a matrix."""
    return _triangle_indices(row, col, offset, False, dtype, options)


@function
def triu_indices(row: int, col: int, offset: int = 0, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """The rows and the columns of the elements on and above a diagonal, as the two rows of a matrix."""
    return _triangle_indices(row, col, offset, True, dtype, options)
