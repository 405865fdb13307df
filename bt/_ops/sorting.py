"""Sorting, and values picked by their place in order. NaN is the greatest value, and ties keep their order."""

from __future__ import annotations

import math
from typing import Any

from bt._core.dtypes import bool_, float32, float64, int64
from bt._core.kernels.order import Pick
from bt._core.layout import wrap_dim
from bt._core.ordering import pick
from bt._core.outputs import separate_out
from bt._core.tensor import Tensor, allocate_like
from bt._ops.declare import primitive, public, selector
from bt._ops.extremes import chosen_back, picked_back
from bt._ops.results import result_tuple

LEADING = int(Pick.LEADING)
Sort, TopK, KthValue, Mode = (result_tuple(name, "values indices") for name in ("sort", "topk", "kthvalue", "mode"))


def _refuse_bool(name: str, input: Tensor) -> None:
    if input.dtype is bool_:
        raise NotImplementedError(f"{name} is not implemented for {input.dtype}")


@public()
@primitive(input=picked_back, outputs=1)
def sort(input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = False) -> Any:
    """The elements in order along an axis, and where they came from. The sort is always stable."""
    results = pick(LEADING, input, dim, None, descending)
    if not input.is_contiguous():
        results = [allocate_like(input, result.dtype).copy_(result) for result in results]
    return Sort._make(results)


@public()
@primitive()
def argsort(input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Tensor:
    """The positions that put the elements in order along an axis. The sort is always stable."""
    return sort(input, dim, descending)[1]


@public()
def msort(input: Tensor) -> Tensor:
    """The elements in order along the first axis."""
    return sort(input, 0)[0]


@public()
@primitive(input=picked_back, outputs=1)
def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    """The `k` largest or smallest elements along an axis, and their positions. They always come sorted."""
    _refuse_bool("topk", input)
    return TopK._make(pick(LEADING, input, dim, k, largest))


@public()
@separate_out
@primitive(input=picked_back, outputs=1)
def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    """The `k`-th smallest element along an axis, counted from 1, and its position."""
    _refuse_bool("kthvalue", input)
    return KthValue._make(pick(Pick.RANKED, input, dim, k, False, keepdim))


@public()
@primitive(input=picked_back, outputs=1)
def mode(input: Tensor, dim: int = -1, keepdim: bool = False) -> Any:
    """The least of the most frequent values along an axis, and its last position."""
    return Mode._make(pick(Pick.MODE, input, dim, None, False, keepdim))


def _median(kind: int, name: str, doc: str) -> Any:
    pair = result_tuple(name, "values indices")

    @primitive(input=chosen_back, node_name=f"{name.title()}Backward0")
    def overall(input: Tensor) -> Tensor:
        if not input.numel():
            return input.new_full((), math.nan, dtype=float64).to(input.dtype)
        return pick(kind, input.reshape(-1), 0, None, False, False)[0]

    @primitive(input=picked_back, outputs=1, node_name=f"{name.title()}Backward1")
    def along(input: Tensor, dim: int, keepdim: bool) -> Any:
        return pair._make(pick(kind, input, dim, None, False, keepdim))

    def choose(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
        _refuse_bool(name, input)
        return (overall, input) if dim is None else (along, input, dim, keepdim)

    choose.__name__, choose.__doc__ = name, f"{doc} Along an axis, it comes with its position."
    return public()(selector(choose))


median = _median(Pick.MEDIAN, "median", "The lower middle element, or NaN if there is one.")
nanmedian = _median(Pick.NAN_MEDIAN, "nanmedian", "The lower middle element among those that are not NaN.")

_ROUNDINGS = {"linear": "floor", "midpoint": "floor", "lower": "floor", "higher": "ceil", "nearest": "round"}


def _checked_levels(input: Tensor, q: Tensor | float, interpolation: str) -> Tensor:
    if input.dtype is not float32 and input.dtype is not float64 or not input.numel():
        raise RuntimeError("quantile() input tensor must be non-empty, and either float or double")
    if interpolation not in _ROUNDINGS:
        raise RuntimeError(f"quantile() interpolation must be one of {', '.join(_ROUNDINGS)}, not {interpolation}")
    levels = q if isinstance(q, Tensor) else input.new_full((), q)
    if levels.ndim > 1 or levels.dtype is not input.dtype:
        raise RuntimeError("quantile() q must be a scalar or 1D tensor, of the input's dtype")
    if not ((levels >= 0) & (levels <= 1)).all():
        raise RuntimeError("quantile() q values must be in the range [0, 1]")
    return levels


def _quantile(input: Tensor, q: Any, dim: int | None, keepdim: bool, interpolation: str, skip_nan: bool) -> Tensor:
    levels = _checked_levels(input, q, interpolation)
    if dim is None or not input.ndim:
        wrap_dim(dim or 0, input.ndim)
        rows = input.reshape(*[1] * (input.ndim if keepdim else 0), -1)
    else:
        rows = input.unsqueeze(-1).transpose(wrap_dim(dim, input.ndim), -1)
        rows = rows if keepdim else rows.squeeze(wrap_dim(dim, input.ndim))
    ordered, last = sort(rows.contiguous())[0], rows.size(-1) - 1
    missing = (ordered != ordered).sum(-1, True)
    fractions = levels.reshape(-1).to(float64 if last >= 2**24 else input.dtype)  # float32 cannot count further
    if skip_nan:
        places = fractions * (last - missing).clamp(min=0)
    else:
        places = (fractions * last).where(missing == 0, last)
    rounded = getattr(places.detach(), _ROUNDINGS[interpolation])()
    result = ordered.gather(-1, rounded.to(int64))
    if interpolation in ("linear", "midpoint"):
        weight = (places - rounded).to(input.dtype) if interpolation == "linear" else 0.5
        result = result.lerp(ordered.gather(-1, places.ceil().to(int64)), weight)
    return result.movedim(-1, 0) if levels.ndim else result.squeeze(-1)


@public()
def quantile(
    input: Tensor, q: Tensor | float, dim: int | None = None, keepdim: bool = False, *, interpolation: str = "linear"
) -> Tensor:
    """The values below which the fractions `q` of the elements lie. Several fractions make a new first axis."""
    return _quantile(input, q, dim, keepdim, interpolation, False)


@public()
def nanquantile(
    input: Tensor, q: Tensor | float, dim: int | None = None, keepdim: bool = False, *, interpolation: str = "linear"
) -> Tensor:
    """As `quantile`, among the elements that are not NaN."""
    return _quantile(input, q, dim, keepdim, interpolation, True)
