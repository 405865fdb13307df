"""Storage replay: a record of reads, writes and adds that can be applied to any tensor."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from bt._core.dtypes import DType, int64, uint8
from bt._core.interop import from_data
from bt._core.kernels.replay import Action
from bt._core.modes import is_grad_enabled
from bt._core.replay import check_indices, read_at, replay_at
from bt._core.tensor import Tensor, note_write
from bt._ops.declare import FUNCTIONS
from bt._ops.joining import cat

READ, WRITE, ADD, MIXED = map(int, (Action.READ, Action.WRITE, Action.ADD, Action.MIXED))
NAMES = {READ: "read", WRITE: "write", ADD: "add"}


class Call(NamedTuple):
    """One call of `write`, `add` or `read`: an int and a number, or 1-D slots and values that broadcast to them."""

    action: int
    slots: Any
    values: Any


class Batch(NamedTuple):
    """What one run of the kernel takes: a call with tensors, or neighbouring calls with numbers."""

    action: int
    slots: Tensor
    values: Tensor
    actions: Tensor | None = None


class History:
    """A sequence of operations on numbered slots. It copies what it is given, and takes no part in autograd.

    `len()` and slices count the calls. Slots are row-major positions, and negative ones count from the end.
    """

    __module__ = "bt"

    def __init__(self) -> None:
        self._calls: list[Call] = []
        self._batches: dict[DType, list[Batch]] = {}

    def write(self, index: Any, value: Any) -> None:
        """Sets a slot to a value, or each of a tensor of slots to its value, in order."""
        self._record(WRITE, index, value)

    def add(self, index: Any, value: Any) -> None:
        """Adds a value to a slot, or to each of a tensor of slots its value, in order."""
        self._record(ADD, index, value)

    def read(self, index: Any) -> None:
        """Notes what a slot, or each of a tensor of slots, holds at this point."""
        self._record(READ, index, 0)

    def __len__(self) -> int:
        return len(self._calls)

    def __getitem__(self, key: int | slice) -> History:
        part = History()
        part._calls = self._calls[key] if isinstance(key, slice) else [self._calls[key]]
        return part

    def __repr__(self) -> str:
        return f"<History of {len(self)} calls>"

    def replay(self, tensor: Tensor) -> Tensor:
        """Applies the operations to a tensor in place, and returns what the reads saw as one 1-D tensor.

        Values are converted to the tensor's dtype. If any slot is out of range, nothing is written.
        """
        if not isinstance(tensor, Tensor):
            raise TypeError(f"replay() needs a Tensor, not {type(tensor).__name__}")
        if tensor.dtype not in self._batches:
            self._batches = {tensor.dtype: list(self._batched(tensor.dtype))}
        batches = self._batches[tensor.dtype]
        writes = any(call.action != READ for call in self._calls)
        if writes and tensor.requires_grad and is_grad_enabled():
            raise RuntimeError("autograd cannot record a replay: use no_grad(), or a tensor that needs no gradient")
        try:
            for batch in batches:
                check_indices(batch.slots, tensor.numel(), True)
        except IndexError:
            raise self._out_of_range(tensor.numel()) from None
        target = tensor.detach()
        cells = target.contiguous().view(-1)
        seen = [found for batch in batches if (found := _apply(batch, cells)) is not None]
        if writes and not target.is_contiguous():
            target.copy_(cells.view(target.shape))
        elif writes:
            note_write(target)
        return seen[0] if len(seen) == 1 else cat(seen or [cells[:0]])

    def _record(self, action: int, index: Any, value: Any) -> None:
        if type(index) is not int or type(value) not in (int, float, complex, bool):
            slots = from_data(index)
            if slots.numel() and (
                slots.dtype.is_floating_point or slots.dtype.is_complex or slots.dtype.name == "bool"
            ):
                raise TypeError(f"slots must be integers, not {slots.dtype}")
            values = _exact(value)
            index = slots.to(int64).reshape(-1)
            value = values.view(()) if values.numel() == 1 else values.expand(slots.shape).reshape(-1)
        elif not -(2**63) <= index < 2**63:
            raise IndexError(f"operation {len(self)} ({NAMES[action]}): index {index} does not fit in 64 bits")
        self._calls.append(Call(action, index, value))
        self._batches = {}

    def _batched(self, dtype: DType) -> Iterator[Batch]:
        for numbers, calls in groupby(self._calls, lambda call: type(call.slots) is int):
            if numbers:
                actions, slots, values = zip(*calls)
                yield Batch(MIXED, from_data(slots, int64), from_data(values, dtype), from_data(actions, uint8))
            else:
                yield from (Batch(call.action, call.slots, call.values.to(dtype)) for call in calls)

    def _out_of_range(self, size: int) -> IndexError:
        return next(
            IndexError(f"operation {number} ({NAMES[call.action]}): index {slot} is out of range for {size} elements")
            for number, call in enumerate(self._calls)
            for slot in from_data(call.slots).view(-1).tolist()
            if not -size <= slot < size
        )


def _exact(value: Any) -> Tensor:
    """A copy of the values that has not rounded Python floats to the default dtype."""
    values = from_data(value)
    if hasattr(value, "dtype") or not (values.dtype.is_floating_point or values.dtype.is_complex):
        return values
    return from_data(value, complex if values.dtype.is_complex else float)


def _apply(batch: Batch, cells: Tensor) -> Tensor | None:
    if batch.action == READ:
        return read_at(cells, 0, batch.slots, True)
    if batch.actions is None:
        replay_at(batch.action, cells, 0, batch.slots, batch.values, True, checked_already=True)
        return None
    values = batch.values.clone()  # the reads land in it
    replay_at(MIXED, cells, 0, batch.slots, values, True, actions=batch.actions, checked_already=True)
    return values[batch.actions == READ]


FUNCTIONS["History"] = History
