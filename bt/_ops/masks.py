"""Operators that find, take or replace the elements where a mask is true."""

from __future__ import annotations

import math
from typing import Any

import bt._core.masks as fronts
from bt._core.dtypes import bool_, int64
from bt._core.operators import InPlace
from bt._core.outputs import separate_out
from bt._core.tensor import Tensor
from bt._ops.declare import method, primitive, public
from bt._ops.devices import contiguous_format
from bt._ops.padding import padded
from bt._ops.views import broadcast_tensors


@public()
def argwhere(input: Tensor) -> Tensor:
    """The coordinates of the nonzero elements, a row for each."""
    return fronts.coordinates(input).t()


@public()
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    """The coordinates of the nonzero elements: a row for each, or with `as_tuple` a vector for each axis."""
    if as_tuple:
        return fronts.coordinates(input if input.ndim else input[None]).unbind()
    return fronts.coordinates(input).t()


@public()
def nonzero_static(input: Tensor, *, size: int, fill_value: int = -1) -> Tensor:
    """`nonzero` cut or padded to `size` rows."""
    if size < 0:
        raise RuntimeError("nonzero_static: 'size' must be an non-negative integer")
    found = argwhere(input)[:size]
    rows = input.new_full((size, input.ndim), fill_value, dtype=int64)
    rows[: len(found)] = found
    return rows


@primitive(
    input=lambda grad, input_shape, mask: unpack_(grad.new_zeros(input_shape), mask, grad, True),
    node_name="IndexBackward0",
)
def pack(input: Tensor, mask: Tensor) -> Tensor:
    """The slices that a mask of the leading axes selects."""
    return fronts.pack(input, mask)


def spread_mask(mask: Tensor, rank: int) -> Tensor:
    """A mask of the leading axes, in a shape that broadcasts over the others."""
    return mask if mask.ndim == rank else mask[(..., *[None] * (rank - mask.ndim))]


def _unpacked_back(grad: Tensor, mask: Tensor, source_shape: Any) -> Tensor:
    used = pack(grad, mask).reshape(-1)
    unused = math.prod(source_shape) - len(used)
    return (padded(used, ((0, 0, unused),), 0) if unused else used).view(source_shape)


@primitive(
    input=lambda grad, mask: grad.masked_fill(spread_mask(mask, grad.ndim), 0),
    source=_unpacked_back,
    mutates=True,
    node_name="MaskedScatterBackward0",
)
def _unpack(input: Tensor, mask: Tensor, source: Tensor, exact: bool) -> None:
    if not input.is_meta:
        fronts.unpack(input, mask, source, exact)


unpack_: Any = InPlace(_unpack, "masked_scatter_")


def _check_bool(name: str, mask: Tensor) -> None:
    if mask.dtype is not bool_:
        raise RuntimeError(f"{name} only supports boolean masks, but got mask with dtype {mask.dtype}")


@public()
@separate_out
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """A vector of the elements where a mask is true, after broadcasting both."""
    _check_bool("masked_select", mask)
    return pack(input, mask) if input.shape == mask.shape else pack(*broadcast_tensors(input, mask))


@method
def masked_scatter_(self: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """Overwrites the elements where a mask is true with those of `source`, in order."""
    _check_bool("masked_scatter_", mask)
    return unpack_(self, mask.expand(self.shape), source, False)


@public()
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """A copy whose elements, where a mask is true, are those of `source` in order."""
    return masked_scatter_(broadcast_tensors(input, mask)[0].clone(memory_format=contiguous_format), mask, source)
