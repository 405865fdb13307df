"""Linear maps that act on each spatial axis by itself. Interpolation, average pooling and padding are made of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from bt._core.interop import from_array
from bt._core.pooling import SparseRows
from bt._core.tensor import Tensor
from bt._core.views import has_channels_last
from bt._ops.declare import primitive
from bt._ops.spatial import in_format_of


class AxisMap:
    """A sparse matrix of `shape` (outputs, inputs), from the row, column and weight of each entry, row by row."""

    def __init__(self, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, shape: tuple[int, int]) -> None:
        self.rows, self.columns, self.weights, self.shape = rows, columns, weights, shape
        starts = np.searchsorted(rows, np.arange(shape[0] + 1))
        self.matrix = SparseRows(from_array(starts), from_array(columns), from_array(weights), shape[1])

    @classmethod
    def of_taps(cls, columns: np.ndarray, weights: Any, inputs: int, used: Any = True) -> AxisMap:
        """From a table with a line of taps for each output, of which only those `used` count."""
        columns, weights, used = np.broadcast_arrays(columns, weights, used)
        return cls(used.nonzero()[0], columns[used].astype(np.int64), weights[used], (len(columns), inputs))

    @classmethod
    def selecting(cls, columns: np.ndarray, inputs: int) -> AxisMap:
        """The map that copies one input to each output."""
        return cls.of_taps(columns[:, None], 1.0, inputs)

    @cached_property
    def transposed(self) -> AxisMap:
        order = np.argsort(self.columns, kind="stable")
        return AxisMap(self.columns[order], self.rows[order], self.weights[order], (self.shape[1], self.shape[0]))


@lru_cache(maxsize=256)
def _passes(maps: tuple[AxisMap, ...], channels_last: bool) -> list[tuple[SparseRows, int, SparseRows | None]]:
    """Each pass's matrix and axis, and the matrix for the axis before if the pass takes that too."""
    axes = list(enumerate(maps, -len(maps) - channels_last))
    passes: list[tuple[SparseRows, int, SparseRows | None]] = []
    if len(maps) > 1 and maps[-1].matrix.selects and maps[-2].matrix.selects:
        passes, axes = [(maps[-1].matrix, axes[-1][0], maps[-2].matrix)], axes[:-2]
    # The last axis is the dearest, so its turn comes when the tensor is smallest.
    shrinking = [(each.matrix, axis, None) for axis, each in axes if each.shape[0] < each.shape[1]]
    growing = [(each.matrix, axis, None) for axis, each in axes if each.shape[0] >= each.shape[1]]
    return [*passes, *shrinking, *growing[::-1]]


@lru_cache(maxsize=64)
def _merged(outer: AxisMap, inner: AxisMap) -> AxisMap:
    """Two maps that only select, as one on their flattened axes."""
    columns = np.add.outer(outer.columns * inner.shape[1], inner.columns)
    return AxisMap.selecting(columns.ravel(), outer.shape[1] * inner.shape[1])


def _resample_back(grad: Tensor, maps: Sequence[AxisMap]) -> Tensor:
    return resample(grad, [each.transposed for each in maps])


@primitive(input=_resample_back)
def resample(input: Tensor, maps: Sequence[AxisMap]) -> Tensor:
    """Applies a map to each of the last axes of real floats."""
    if len(maps) == 3 and input.numel() > 4096 and input.is_contiguous() and not has_channels_last(input):
        if all(each.matrix.selects for each in maps):  # then one pass does
            planes = resample(input.flatten(0, -4).flatten(1, 2), [_merged(maps[0], maps[1]), maps[2]])
            return planes.view(*input.shape[:-3], *[each.shape[0] for each in maps])
    channels_last = has_channels_last(input) and input.ndim == len(maps) + 2
    result, dtype = input.movedim(1, -1) if channels_last else input, input.dtype
    is_narrow = dtype.itemsize < 4 and dtype.is_floating_point
    if is_narrow:
        result = result.float()  # so that it is rounded once
    for matrix, axis, before in _passes(tuple(maps), channels_last):
        result = matrix.along(result, axis, before)
    if is_narrow:
        result = result.to(dtype)
    return result.movedim(-1, 1) if channels_last else result


def select(input: Tensor, maps: Sequence[AxisMap]) -> Tensor:
    """`resample` for maps that only copy, and so suit any dtype."""
    if input.dtype.is_floating_point:
        return resample(input, maps)
    result = input
    for axis, each in enumerate(maps, -len(maps)):
        result = result.index_select(axis, from_array(each.columns))
    return in_format_of(result, input) if input.ndim == len(maps) + 2 else result
