"""Counts of values in bins. Counts are exact, and weights are added in float64."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bt._core.dtypes import bool_, float32, float64, int64, promote_types
from bt._core.interop import from_array
from bt._core.ordering import search, tally
from bt._core.tensor import Tensor
from bt._ops.declare import function, not_differentiable, primitive, public
from bt._ops.reductions import is_inexact
from bt._ops.results import result_tuple

Histogram, HistogramDD = result_tuple("histogram", "hist bin_edges"), result_tuple("histogramdd", "hist bin_edges")


@public()
@primitive(weights=not_differentiable("bincount"))
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each non-negative integer occurs, or the sum of its weights."""
    if minlength < 0:
        raise RuntimeError("minlength should be >= 0")
    if is_inexact(input.dtype) or input.dtype is bool_:
        raise NotImplementedError(f"bincount is not implemented for {input.dtype}")
    if input.shape == (0,):
        return input.new_zeros(minlength, dtype=int64)
    if input.ndim != 1 or input.amin().item() < 0:
        raise RuntimeError("bincount only supports 1-d non-negative integral inputs.")
    if weights is not None and weights.shape != input.shape:
        raise RuntimeError("weights should be 1-d and have the same length as input")
    bins = max(input.amax().item() + 1, minlength)
    if bins >= 2**63:
        raise RuntimeError("maximum value of input overflowed: no tensor can have that many bins")
    totals = tally(input, bins, weights)
    return totals.to(float32) if weights is not None and weights.dtype is float32 else totals


def _outer_edges(values: Tensor, bins: int, limits: Sequence[float] | None, margin: float) -> tuple[float, float]:
    """The limits, or else the extremes of the values, moved apart by a margin if they are equal."""
    if not values.dtype.is_floating_point:
        raise NotImplementedError(f"histograms are not implemented for {values.dtype}")
    if bins <= 0:
        raise RuntimeError(f"bins must be > 0, but got {bins}")
    low, high = limits or ((values.amin().item(), values.amax().item()) if values.numel() else (0, 1))
    if not -math.inf < low <= high < math.inf:
        raise RuntimeError(f"the histogram's range [{low}, {high}] must be finite, and its min not above its max")
    return (low, high) if low < high else (low - margin, high + margin)


@public()
@primitive(input=not_differentiable("histc"))
def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """Counts in bins of equal width from `min` to `max`, or over the data's range if these are equal."""
    low, high = _outer_edges(input, bins, (min, max) if min != max or not input.numel() else None, 1)
    values = input.to(promote_types(input.dtype, float32))
    if (high - low) * bins > 1e38:
        values = values.to(float64)
    places = (values - low).mul_(bins).div_(high - low).clamp_(max=bins - 1)
    return tally(places.where((values >= low) & (values <= high), -1), bins).to(input.dtype)


def _edges(values: Tensor, bins: Tensor | int, limits: Sequence[float] | None) -> Tensor:
    if not isinstance(bins, Tensor):
        return from_array(np.linspace(*_outer_edges(values, bins, limits, 0.5), bins + 1), values.dtype)
    if limits is not None:
        raise TypeError("a histogram takes either bin edges or a range")
    if bins.ndim != 1 or bins.numel() < 2 or bins.dtype is not values.dtype:
        raise RuntimeError(f"bin edges must be a 1-D {values.dtype} tensor with at least 2 elements")
    return bins


@function
@primitive(input=not_differentiable("histogramdd"), outputs=1)
def histogramdd(
    input: Tensor, bins: Any, range: Sequence[float] | None = None, weight: Tensor | None = None, density: bool = False
) -> Any:
    """Counts of points, whose coordinates lie along the last axis, in a grid of bins; and the grid's edges."""
    if input.ndim < 2:
        raise RuntimeError(f"histogramdd: input tensor should have at least 2 dimensions, but got {input.ndim}")
    columns = input.flatten(0, -2).unbind(1)
    bins = bins if isinstance(bins, tuple | list) else [bins] * len(columns)
    if len(bins) != len(columns) or range is not None and len(range) != 2 * len(columns):
        raise RuntimeError(f"histogramdd: {len(columns)} coordinates need as many bins, and twice as many limits")
    if weight is not None and (weight.dtype is not input.dtype or weight.shape != input.shape[:-1]):
        raise RuntimeError("histogramdd: weight must have the input's dtype, and one element for each point")
    labels, grid = input.new_zeros(math.prod(input.shape[:-1]), dtype=int64), []
    for axis, column in enumerate(columns):
        edges = _edges(column, bins[axis], range and range[2 * axis : 2 * axis + 2])
        inside = (column >= edges[0]) & (column <= edges[-1])
        # A label that is negative once stays so.
        labels = (labels * (len(edges) - 1) + search(edges[1:-1], column, input.dtype, True)).where(inside, -1)
        grid.append(edges)
    shape = [len(edges) - 1 for edges in grid]
    hist = tally(labels, math.prod(shape), weight).to(float64).view(shape)
    if density:
        hist /= hist.sum()
        for axis, edges in enumerate(grid):
            hist.transpose(axis, -1).div_(edges[1:] - edges[:-1])
    return HistogramDD(hist.to(input.dtype), tuple(grid))


@public()
def histogram(
    input: Tensor,
    bins: Tensor | int = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Any:
    """Counts in bins, which are given by their number or their edges; and the edges. The last bin includes its end."""
    hist, grid = histogramdd(
        input.reshape(-1, 1), [bins], range, None if weight is None else weight.reshape(-1), density
    )
    return Histogram(hist, grid[0].clone())
