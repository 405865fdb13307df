"""Searches in sorted sequences, membership, and distinct values."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt._core.dtypes import bfloat16, bool_, float16, float32, int32, int64
from bt._core.interop import as_array, from_array, from_data
from bt._core.kernels.replay import Action
from bt._core.layout import wrap_dim
from bt._core.ordering import runs, search, tally
from bt._core.pointwise import result_type
from bt._core.replay import replay_at
from bt._core.tensor import Tensor
from bt._ops.declare import Operand, function, not_differentiable, primitive, public
from bt._ops.sorting import sort


@function
@primitive()
def searchsorted(
    sorted_sequence: Tensor,
    input: Operand | None = None,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
    self: Operand | None = None,
) -> Tensor:
    """Where each value would enter a sorted row: before its equals, or with `right` after them."""
    values = input if self is None else self  # PyTorch's name for a number here
    if side not in (None, "left", "right") or side == "left" and right:
        raise RuntimeError(f"searchsorted(): side must be 'left' or 'right', and agree with right, but got '{side}'")
    if sorter is not None:
        if sorter.dtype is not int64 or sorter.shape != sorted_sequence.shape:
            raise RuntimeError("searchsorted(): sorter must be an int64 tensor of the sorted sequence's size")
        sorted_sequence = sorted_sequence.gather(-1, sorter)
    dtype = result_type(sorted_sequence, values)
    values = values if isinstance(values, Tensor) else from_data(values, dtype)
    places = search(sorted_sequence, values, dtype, right or side == "right")
    return places.to(int32) if out_int32 else places


@function
def bucketize(input: Operand, boundaries: Tensor, *, out_int32: bool = False, right: bool = False) -> Tensor:
    """The bucket of each value. A value on a boundary falls before it, or with `right` after it."""
    if boundaries.ndim != 1:
        raise RuntimeError(f"boundaries tensor must be 1 dimension, but got dim({boundaries.ndim})")
    return searchsorted(boundaries, input, out_int32=out_int32, right=right)


@function
@primitive()
def isin(elements: Any, test_elements: Any, *, assume_unique: bool = False, invert: bool = False) -> Tensor:
    """Whether each element is among the test elements, or with `invert` whether it is not."""
    dtype = result_type(elements, test_elements)
    if dtype is bool_ or dtype.is_complex:
        raise RuntimeError(f"Unsupported input type encountered for isin(): {dtype}")
    if not isinstance(test_elements, Tensor):
        return (elements != test_elements if invert else elements == test_elements).contiguous()
    elements = elements if isinstance(elements, Tensor) else from_data(elements, dtype)
    count = test_elements.numel()
    if count <= 8:
        found = (test_elements.reshape((count,) + (1,) * elements.ndim) == elements).any(0)
    else:
        table = _sorted_values(test_elements.reshape(-1).to(dtype))
        places = search(table[:-1], elements, dtype, False)
        found = table.index_select(0, places.view(-1)).view(elements.shape) == elements.to(dtype)
    return ~found if invert else found


def _for_numpy(input: Tensor) -> Any:
    return as_array(input.to(float32) if input.dtype is bfloat16 or input.dtype is float16 else input)


def _sorted_values(line: Tensor) -> Tensor:
    if line.dtype.is_complex:
        raise NotImplementedError(f"{line.dtype} has no order")
    return from_array(np.sort(_for_numpy(line), kind="stable" if line.dtype.itemsize == 1 else None), line.dtype)


def _runs(items: Tensor, with_inverse: bool) -> tuple[Tensor, Any, Any]:
    """Of the runs of equal slices along the first axis: their slices, the run of each slice, and their lengths."""
    differs = items[1:] != items[:-1]
    starts, inverse, counts = runs(differs if items.ndim == 1 else differs.flatten(1).any(1), len(items), with_inverse)
    return items.index_select(0, starts), inverse, counts


def _distinct_by_counting(line: Tensor, with_inverse: bool) -> tuple[Tensor, Any, Any] | None:
    """Integers in a narrow range need no sort."""
    if line.dtype.is_floating_point or line.dtype.is_complex or len(line) < 256:
        return None
    least, most = int(line.amin()), int(line.amax())
    if most - least > len(line) or most >= 2**63:
        return None
    labels = line.to(int64) - least if least else line.to(int64)
    counts = tally(labels, most - least + 1)
    present = from_array(np.flatnonzero(as_array(counts)))
    inverse = (counts > 0).cumsum(0).sub_(1).index_select(0, labels) if with_inverse else None
    return (present + least).to(line.dtype), inverse, counts.index_select(0, present)


def _order_of_rows(rows: Tensor) -> np.ndarray:
    """Long rows are sorted as strings of bytes that compare as their numbers do, which stops at a first difference."""
    dtype, width = rows.dtype, rows.size(1)
    if width <= 8 or dtype.is_complex or not dtype.is_signed:
        return np.lexsort(_for_numpy(rows).T[::-1])
    if dtype.is_floating_point:
        rows = rows if dtype.itemsize >= 4 else rows.float()
        rows = (rows + 0).nan_to_num_(math.nan, math.inf, -math.inf)  # one zero and one NaN
        rows = rows.view(int32 if rows.itemsize == 4 else int64)
    size = rows.itemsize
    sign = -(1 << 8 * size - 1)
    keys = rows ^ ((rows >> 8 * size - 1).bitwise_or_(sign) if dtype.is_floating_point else sign)
    return as_array(keys).astype(f">i{size}", order="C").view(f"S{width * size}").ravel().argsort(kind="stable")


def _distinct(items: Tensor, with_inverse: bool) -> tuple[Tensor, Any, Any]:
    if items.ndim > 1:
        order = from_array(_order_of_rows(items.flatten(1)) if items.numel() else np.arange(0))
        ordered = items.index_select(0, order)
    elif counted := _distinct_by_counting(items, with_inverse):
        return counted
    else:
        ordered, order = sort(items) if with_inverse else (_sorted_values(items), None)
    values, inverse, counts = _runs(ordered, with_inverse)
    return values, replay_at(Action.WRITE, inverse.clone(), 0, order, inverse) if with_inverse else None, counts


@primitive(input=not_differentiable("unique"), outputs=1)
def _unique(input: Tensor, group: Any, with_inverse: bool, with_counts: bool, dim: int | None) -> tuple[Tensor, ...]:
    if dim is None:
        values, inverse, counts = group(input.reshape(-1), with_inverse)
        inverse = inverse.view(input.shape) if with_inverse else None
    else:
        if not input.ndim:
            raise IndexError(f"Dimension specified as {dim} but tensor has no dimensions")
        if input.shape.count(0) > (input.size(dim) == 0):
            raise RuntimeError("There are 0 sized dimensions, and they aren't selected, so unique cannot be applied")
        axis = wrap_dim(dim, input.ndim)
        values, inverse, counts = group(input.movedim(axis, 0), with_inverse)
        values = values.movedim(0, axis)
    return values, *[inverse] * bool(with_inverse), *[counts] * bool(with_counts)


@public()
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct elements, or slices along an axis, in order; on request, which one each is, and their counts."""
    results = _unique(input, _distinct, return_inverse, return_counts, dim)
    return results if len(results) > 1 else results[0]


@public()
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    """As `unique`, but only neighbours that are equal are merged."""
    results = _unique(input, _runs, return_inverse, return_counts, dim)
    return results if len(results) > 1 else results[0]
