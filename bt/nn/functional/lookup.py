"""Look-ups in a table of vectors, alone or pooled in bags."""

from __future__ import annotations

from bt._core.dtypes import int32, int64
from bt._core.tensor import Tensor
from bt._ops.embedding import embedding as look_up
from bt._ops.embedding import embedding_renorm_
from bt._ops.joining import cat
from bt._ops.ranges import arange

__all__ = ["embedding", "embedding_bag"]


def padding_row(padding_idx: int, rows: int) -> int:
    """The row that a padding index names, which may count from the end."""
    if not -rows <= padding_idx < rows:
        raise AssertionError("Padding_idx must be within num_embeddings")
    return padding_idx % rows


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The row of `weight` at each index. With `max_norm`, those rows are first shrunk to it in place."""
    padding = -1 if padding_idx is None else padding_row(padding_idx, weight.size(0))
    if max_norm is not None:
        embedding_renorm_(weight.detach(), input, max_norm, norm_type)
    return look_up(weight, input, padding, scale_grad_by_freq, sparse)


def _bag_sizes(input: Tensor, offsets: Tensor | None, include_last_offset: bool) -> Tensor:
    if input.ndim not in (1, 2):
        raise ValueError(f"input has to be 1D or 2D Tensor, but got Tensor of dimension {input.ndim}")
    if input.ndim == 2:
        if offsets is not None:
            raise ValueError("if input is 2D, then offsets has to be None, as each row is a bag")
        return input.new_full(input.shape[:1], input.shape[1], dtype=int64)
    if offsets is None or offsets.ndim != 1:
        raise ValueError("offsets has to be a 1D Tensor")
    if offsets.dtype not in (int32, int64) or include_last_offset and not len(offsets):
        raise RuntimeError("offsets must be int32 or int64, and not empty with include_last_offset")
    edges = offsets if include_last_offset else cat([offsets, offsets.new_full((1,), len(input))])
    sizes = (edges[1:] - edges[:-1]).long()
    if len(offsets) and (int(edges[0]) != 0 or int(edges[-1]) > len(input) or bool((sizes < 0).any())):
        raise RuntimeError(f"offsets must start at 0, never decrease, and not exceed the input's length {len(input)}")
    return sizes


def _bag_maxima(rows: Tensor, bags: Tensor, count: int) -> Tensor:
    """Of equal rows the first is picked, and takes the whole gradient. An empty bag picks an added row of zeros."""
    values, shape = rows.detach(), (count, rows.shape[1])
    slots = bags.unsqueeze(1).expand(rows.shape)
    maxima = values.new_zeros(shape).scatter_reduce_(0, slots, values, "amax", include_self=False)
    positions = arange(len(rows)).unsqueeze(1).where((values == maxima[bags]) | values.isnan(), len(rows))
    firsts = bags.new_full(shape, len(rows)).scatter_reduce_(0, slots, positions, "amin")
    return cat([rows, rows.new_zeros(1, shape[1])]).gather(0, firsts)


def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    """The sum, mean or maximum of the rows in each bag: a row of a 2-D input, or a run that starts at an offset."""
    if mode not in ("sum", "mean", "max"):
        raise ValueError("mode has to be one of sum, mean or max")
    if mode == "max" and (scale_grad_by_freq or sparse):
        raise ValueError("max mode supports neither scale_grad_by_freq nor sparse gradients")
    if weight.ndim != 2:
        raise ValueError(f"weight has to be a 2D Tensor, but got Tensor of dimension {weight.ndim}")
    if per_sample_weights is not None and per_sample_weights.shape != input.shape:
        raise ValueError(f"per_sample_weights {per_sample_weights.shape} must have the input's shape {input.shape}")
    if per_sample_weights is not None and mode != "sum":
        raise NotImplementedError(f"per_sample_weights is only supported for mode='sum' (got mode='{mode}')")
    sizes = _bag_sizes(input, offsets, include_last_offset)
    bags = sizes.repeat_interleave()
    members: slice | Tensor = slice(len(bags))
    indices = input.reshape(-1)
    if padding_idx is not None:
        members = (indices[members] != padding_row(padding_idx, len(weight))).nonzero().view(-1)
        bags = bags[members]
        sizes = bags.bincount(minlength=len(sizes))
    rows = embedding(indices[members], weight, None, max_norm, norm_type, scale_grad_by_freq, sparse)
    if mode == "max":
        return _bag_maxima(rows, bags, len(sizes))
    rows = rows.float() if rows.dtype.itemsize < 4 else rows
    if per_sample_weights is not None:
        rows = rows * per_sample_weights.reshape(-1, 1)[members]
    sums = rows.new_zeros(len(sizes), rows.shape[1]).index_add_(0, bags, rows)
    return (sums if mode == "sum" else sums / sizes.clamp(min=1).unsqueeze(1)).to(weight.dtype)
