"""Subscripts: `tensor[key]`, read and written."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bt._core import views as fronts
from bt._core.copying import fill
from bt._core.dtypes import bool_, int32, int64, uint8
from bt._core.interop import as_array, from_array, from_data, from_numpy
from bt._core.kernels.replay import Action
from bt._core.layout import broadcast_shapes
from bt._core.operators import InPlace
from bt._core.replay import check_indices, read_at, replay_at
from bt._core.tensor import Tensor, allocate
from bt._ops.comparison import where
from bt._ops.declare import Operand, method, primitive, public, selector

Indices = Sequence[Tensor | None]  # for the leading axes: positions, or None to take the whole axis
WHOLE = slice(None)


def _selected_back(grad: Tensor, input_shape: tuple[int, ...], key: Any) -> Tensor:
    whole = grad.new_zeros(input_shape)
    _basic(whole, key).copy_(grad)
    return whole


_basic = primitive(input=_selected_back, node_name="SelectBackward0")(fronts.basic_index)


class Slots(NamedTuple):
    """Several indexed axes seen as one, which is what the replay kernel takes."""

    tensor: Tensor
    axis: int
    positions: Tensor  # 1-D
    shape: tuple[int, ...]  # of the elements selected


def slots_of(tensor: Tensor, indices: Indices) -> Slots:
    """Checks the indices. Their axes stay in place if they are neighbours, and otherwise come first."""
    indexed = {axis: index for axis, index in enumerate(indices) if index is not None}
    sizes, strides, axis = list(tensor.shape), list(tensor.stride()), min(indexed)
    try:
        shape = broadcast_shapes(*[index.shape for index in indexed.values()])
    except RuntimeError:
        shapes = ", ".join(str(list(index.shape)) for index in indexed.values())
        raise IndexError(
            f"shape mismatch: indexing tensors could not be broadcast together with shapes {shapes}"
        ) from None
    unit = math.gcd(*[strides[at] for at in indexed]) or 1
    positions, span = None, 1
    for at, index in indexed.items():
        index = index.to(int64)
        if 0 not in shape and check_indices(index, sizes[at], True, at):
            index = where(index < 0, index + sizes[at], index)
        step = strides[at] // unit
        positions = (index if step == 1 else index * step) if positions is None else positions.add(index, alpha=step)
        span = span + (sizes[at] - 1) * step if sizes[at] and span else 0
    for at in reversed(indexed):
        del sizes[at], strides[at]
    axis = axis if max(indexed) - axis == len(indexed) - 1 else 0
    selected = (*sizes[:axis], *shape, *sizes[axis:])
    sizes.insert(axis, span)
    strides.insert(axis, unit)
    merged = fronts.restride(tensor, sizes, strides, tensor.storage_offset(), tensor.dtype)
    return Slots(merged, axis, fronts.reshape(positions, -1), selected)


def _gathered_back(grad: Tensor, input_shape: tuple[int, ...], indices: Indices) -> Tensor:
    return _put_(grad.new_zeros(input_shape), indices, grad, True)


@primitive(input=_gathered_back, node_name="IndexBackward0")
def _take(input: Tensor, indices: Indices) -> Tensor:
    if len(indices) == 1 and indices[0] is not None and indices[0].ndim == 1:
        return read_at(input, 0, indices[0], True)
    slots = slots_of(input, indices)
    return fronts.view(read_at(slots.tensor, slots.axis, slots.positions), slots.shape)


def last_writes(slots: int, positions: Tensor) -> Tensor:
    """For each of a row of writes, whether no later one goes to the same slot."""
    order = from_numpy(np.arange(len(positions)))
    return read_at(replay_at(Action.WRITE, allocate(slots, int64), 0, positions, order), 0, positions) == order


def _written_back(grad: Tensor, indices: Indices, accumulate: bool) -> Tensor:
    taken = _take(grad, indices)
    if accumulate:
        return taken
    slots = slots_of(allocate(grad.shape, bool_), indices)
    after = slots.tensor.ndim - slots.axis - 1
    survives = last_writes(slots.tensor.shape[slots.axis], slots.positions)
    return where(survives.view(*taken.shape[slots.axis : taken.ndim - after], *[1] * after, 1)[..., 0], taken, 0)


@primitive(
    input=lambda grad, indices, accumulate: grad if accumulate else _put(grad, indices, grad.new_zeros(()), False),
    values=_written_back,
    mutates=True,
    node_name="IndexPutBackward0",
)
def _put(input: Tensor, indices: Indices, values: Tensor, accumulate: bool) -> None:
    if any(step == 0 and size > 1 for size, step in zip(input.shape, input.stride())) and input.numel():
        raise RuntimeError(
            "unsupported operation: more than one element of the written-to tensor refers to a single memory location"
        )
    slots = slots_of(input, indices)
    if values.numel() != 1 or values.ndim > len(slots.shape):
        try:
            values = fronts.expand(values, slots.shape)
        except RuntimeError:
            raise RuntimeError(
                f"shape mismatch: value tensor of shape {list(values.shape)} cannot be broadcast to indexing result "
                f"of shape {list(slots.shape)}"
            ) from None
        sizes = list(slots.tensor.shape)
        sizes[slots.axis] = len(slots.positions)
        values = fronts.reshape(values, sizes)
    else:
        values = fronts.view(values, ())
    action = Action.ADD if accumulate else Action.WRITE
    replay_at(action, slots.tensor, slots.axis, slots.positions, values, checked_already=True)


_put_ = InPlace(_put, "index_put_")


def mask_positions(mask: Tensor) -> list[Tensor]:
    """For each axis of a mask, the coordinates of its true elements."""
    return [from_array(coordinates) for coordinates in np.nonzero(as_array(mask))]


def with_masks_expanded(tensor: Tensor, items: Indices) -> list[Tensor | None]:
    indices: list[Tensor | None] = []
    for index in items:
        if index is None or index.dtype is int64 or index.dtype is int32:
            indices.append(index)
        elif index.dtype is not bool_ and index.dtype is not uint8:
            raise IndexError("tensors used as indices must be long, int, byte or bool tensors")
        elif index.shape != tensor.shape[len(indices) : len(indices) + index.ndim]:
            raise IndexError(
                f"The shape of the mask {list(index.shape)} at index {len(indices)} does not match the shape of the "
                f"indexed tensor {list(tensor.shape)}"
            )
        else:
            indices += mask_positions(index)
    if len(indices) > tensor.ndim:
        raise IndexError(f"too many indices for tensor of dimension {tensor.ndim}")
    return indices


def _as_item(item: Any) -> Any:
    """One part of a subscript as a basic index, a bool, or a tensor with at least one axis."""
    if isinstance(item, bool | np.bool_):
        return bool(item)
    if not isinstance(item, Tensor):
        if fronts.is_basic(item) and type(item) is not tuple:
            return item
        if not isinstance(item, Sequence | np.ndarray) or isinstance(item, str):
            if hasattr(item, "__index__"):
                return item.__index__()
            raise IndexError(
                f"only integers, slices, ellipsis, None and tensors are valid indices (got {type(item).__name__})"
            )
        item = from_array(item) if isinstance(item, np.ndarray) else from_data(item)
        item = item if item.dtype is bool_ or item.dtype is uint8 else item.to(int64)
    if item.ndim or item.dtype.is_floating_point or item.dtype.is_complex:
        return item
    return bool(item) if item.dtype is bool_ or item.dtype is uint8 else item.item()


def _axes_taken(item: Any) -> int:
    if isinstance(item, Tensor):
        return item.ndim if item.dtype is bool_ or item.dtype is uint8 else 1
    return item is not None and item is not Ellipsis and type(item) is not bool


def parse(tensor: Tensor, key: Any) -> tuple[Tensor, list[Tensor | None]]:
    """Applies the basic part of a subscript. Returns that view, and the tensor indices that are left for it."""
    if type(key) is list and len(key) < 32 and any(_nests(item) for item in key):
        key = tuple(key)  # as in old NumPy, a short list of sequences or slices stands for a tuple
    items = [_as_item(item) for item in (key if isinstance(key, tuple) else (key,))]
    skipped = tensor.ndim - sum(map(_axes_taken, items))
    basic: list[Any] = []
    indices: list[Tensor | None] = []
    for item in items:
        if isinstance(item, Tensor):
            basic += [WHOLE] * _axes_taken(item)
            indices.append(item)
        elif type(item) is bool:
            basic.append(None)
            indices.append(from_data([0] * item, int64))
        else:
            basic.append(item)
            indices += [None] * (skipped if item is Ellipsis else item is None or type(item) is slice)
            skipped = 0 if item is Ellipsis else skipped
    while indices and indices[-1] is None:
        indices.pop()
    if skipped < 0 or not indices or any(item != WHOLE and item is not Ellipsis for item in basic):
        tensor = _basic(tensor, tuple(basic))
    return tensor, with_masks_expanded(tensor, indices)


def _nests(item: Any) -> bool:
    return isinstance(item, Tensor | list | tuple | range | slice | np.ndarray) or item is None or item is Ellipsis


@method
@selector
def __getitem__(self: Tensor, key: Any) -> Any:
    if fronts.is_basic(key):
        return _basic, self, key
    if type(key) is Tensor and key.dtype is int64 and key.ndim and self.ndim:
        return _take, self, (key,)
    view, indices = parse(self, key)
    return (_take, view, indices) if indices else (_basic, view, ...)


@method
def __setitem__(self: Tensor, key: Any, value: Operand) -> None:
    view, indices = (_basic(self, key), []) if fronts.is_basic(key) else parse(self, key)
    if not isinstance(value, Tensor):
        if isinstance(value, list | tuple | np.ndarray):
            raise TypeError(f"can't assign a {type(value).__name__} to a tensor: convert it to a tensor first")
        if not indices:
            view.fill_(value)
            return
        value = fill(allocate((), view.dtype), value)
    while value.ndim > (1 if indices else view.ndim) and value.shape[0] == 1:
        value = value.squeeze(0)
    if indices:
        _put_(view, indices, value.to(view.dtype) if value.ndim == 0 else value, False)
    else:
        view.copy_(value)


@public(inplace=True)
@selector
def index_put(input: Tensor, indices: Indices, values: Tensor, accumulate: bool = False) -> Any:
    """`input[indices] = values`, or `+=`. Repeated indices act in order: the last write wins, and adds add up."""
    if all(index is None for index in indices):
        raise RuntimeError("index_put needs at least one index")
    return _put, input, with_masks_expanded(input, indices), values, accumulate
