"""Subscripts: `tensor[key]`, read and written."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import bt._core.subscripts as subscripts
from bt._core import views as fronts
from bt._core.copying import copy_into, fill
from bt._core.dtypes import bool_
from bt._core.operators import InPlace
from bt._core.shortcuts import shortcut
from bt._core.slots import Slots, put, take
from bt._core.tensor import Tensor, allocate
from bt._ops.declare import Operand, method, primitive, public, selector
from bt._ops.masks import pack, spread_mask, unpack_
from bt._ops.padding import padded
from bt._ops.scattering import last_writes

Indices = Sequence[Tensor | None]  # for the leading axes: positions, or None to take the whole axis
NUMBERS = (int, float, complex, np.number, np.bool_)
LARGE = 16384  # elements from which it pays to zero only what lies around a slice


def _margins(shape: tuple[int, ...], key: Any) -> list[tuple[int, int, int]] | None:
    """What a key cuts from each axis, if it has nothing but slices with a step of 1 and an ellipsis."""
    margins, axis = [], 0
    items = key if type(key) is tuple else (key,)
    if items.count(...) > 1:
        return None
    for item in items:
        if item is ...:
            axis += len(shape) - len(items) + 1
        elif type(item) is slice and item.step is None:
            start, stop, _ = item.indices(shape[axis])
            margins.append((axis, start, shape[axis] - max(start, stop)))
            axis += 1
        else:
            return None
    return margins


@primitive(values=lambda grad, key: grad[key], node_name="SliceBackwardBackward0")
def _embedded(values: Tensor, shape: tuple[int, ...], key: Any) -> Tensor:
    """The adjoint of a basic subscript: zeros, with the values where it points."""
    if values.numel() == math.prod(shape):
        return fronts.reshape(values, shape)
    if values.numel() >= LARGE and (margins := _margins(shape, key)):
        return padded(values, margins, 0)
    whole = values.new_zeros(shape)
    copy_into(subscripts.basic_index(whole, key), values)
    return whole


def _selected_back(grad: Tensor, input_shape: tuple[int, ...], key: Any) -> Tensor:
    return _embedded(grad, input_shape, key)


VIEWS = {
    step: primitive(input=_selected_back, node_name=f"{step.title()}Backward0")(subscripts.basic_index)
    for step in ("select", "slice", "unsqueeze", "alias")
}


def _gathered_back(grad: Tensor, input_shape: tuple[int, ...], indices: Indices) -> Tensor:
    return _put_(grad.new_zeros(input_shape), indices, grad, True)


_take = primitive(input=_gathered_back, node_name="IndexBackward0")(take)


def _written_back(grad: Tensor, indices: Indices, accumulate: bool) -> Tensor:
    taken = _take(grad, indices)
    if accumulate or not taken.numel():
        return taken
    slots = Slots(allocate(grad.shape, bool_), indices)
    after = slots.tensor.ndim - slots.axis - 1
    survives = last_writes((slots.tensor.shape[slots.axis],), 0, slots.positions)
    return taken.masked_fill(~survives.view([*taken.shape[slots.axis : taken.ndim - after], *[1] * after]), 0)


_put: Any = primitive(
    input=lambda grad, indices, accumulate: grad if accumulate else _put(grad, indices, grad.new_zeros(()), False),
    values=_written_back,
    mutates=True,
    node_name="IndexPutBackward0",
)(put)
_put_ = InPlace(_put, "index_put_")


READERS = {**VIEWS, "mask": pack, "indices": _take}


@method
@shortcut("read", VIEWS)
@selector
def __getitem__(self: Tensor, key: Any) -> Any:
    kind, view, rest = subscripts.parse(self, key)
    return READERS[kind], view, rest


def _without_leading_ones(value: Tensor, rank: int) -> Tensor:
    while value.ndim > rank and len(value) == 1:
        value = value.squeeze(0)
    return value


def _write_masked(view: Tensor, mask: Tensor, value: Operand) -> None:
    if not isinstance(value, Tensor):
        view.masked_fill_(spread_mask(mask, view.ndim), value)
        return
    value = _without_leading_ones(value, 0)
    if not value.ndim:
        view.masked_fill_(spread_mask(mask, view.ndim), value.to(view.dtype))
    elif value.ndim == view.ndim - mask.ndim + 1 and tuple(value.shape)[1:] == tuple(view.shape)[mask.ndim :]:
        unpack_(view, mask, value, True)
    else:
        _put_(view, subscripts.with_masks_expanded(view, (mask,)), value, False)


@method
@shortcut("write")
def __setitem__(self: Tensor, key: Any, value: Any) -> None:
    is_tensor = isinstance(value, Tensor)
    if not is_tensor and not isinstance(value, NUMBERS):
        raise TypeError(f"can't assign a {type(value).__name__} to a tensor: convert it to a tensor first")
    kind, view, rest = subscripts.parse(self, key)
    if kind == "mask":
        _write_masked(view, rest, value)
    elif kind == "indices":
        if not is_tensor:
            value = fill(view.new_empty(()), value)
        elif value.ndim != 1:
            value = _without_leading_ones(value, 1) if value.ndim else value.to(view.dtype)
        _put_(view, rest, value, False)
    elif is_tensor:
        window = view[rest]
        window.copy_(_without_leading_ones(value, window.ndim))
    else:
        view[rest].fill_(value)


@method
def __delitem__(self: Tensor, key: Any) -> None:
    raise TypeError("Tensor does not support deleting items")


@public(inplace=True)
@selector
def index_put(input: Tensor, indices: Indices, values: Tensor, accumulate: bool = False) -> Any:
    """`input[indices] = values`, or `+=`. Repeated indices act in order: the last write wins, and adds add up."""
    if not isinstance(indices, tuple | list):
        raise TypeError(f"index_put(): indices must be a tuple of Tensors, not {type(indices).__name__}")
    return _put, input, subscripts.with_masks_expanded(input, indices), values, accumulate
