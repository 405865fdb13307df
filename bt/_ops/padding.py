"""Margins of a constant around a tensor."""

from __future__ import annotations

from collections.abc import Sequence

from bt._core import views as fronts
from bt._core.copying import copy_into, fill
from bt._core.layout import int_tuple
from bt._core.tensor import Tensor
from bt._ops.declare import Number, function, primitive
from bt._ops.devices import suggested_format

Margins = Sequence[tuple[int, int, int]]  # an axis, and the positions added before and after; negative ones are cut

# Below so many elements in all, or in each row that is kept, one fill of everything beats filling the margins.
SMALL, SHORT_ROW = 16384, 64


def _unpadded(grad: Tensor, margins: Margins) -> Tensor:
    return padded(grad, [(axis, -before, -after) for axis, before, after in margins], 0)


@primitive(input=_unpadded, node_name="ConstantPadNdBackward0")
def padded(input: Tensor, margins: Margins, value: Number) -> Tensor:
    """A copy with margins added or cut off."""
    shape, kept = list(input.shape), input
    for axis, before, after in margins:
        if before < 0 or after < 0:
            start = max(-before, 0)
            kept = fronts.narrow(kept, axis, min(start, shape[axis]), shape[axis] - start + min(after, 0))
        shape[axis] += before + after
    if all(before <= 0 and after <= 0 for _, before, after in margins):
        return kept.clone()
    whole = input.new_empty(shape) if input.is_contiguous() else _empty_in_format_of(input, shape)
    at_once = whole.numel() < SMALL or any(
        kept.shape[axis] * whole.stride(axis) < SHORT_ROW for axis, before, after in margins if before or after
    )
    inner = fill(whole, value) if at_once else whole
    for axis, before, after in margins:
        before, length, after = max(before, 0), kept.shape[axis], max(after, 0)
        if not at_once:
            fill(fronts.narrow(inner, axis, 0, before), value)
            fill(fronts.narrow(inner, axis, before + length, after), value)
        inner = fronts.narrow(inner, axis, before, length)
    copy_into(inner, kept)
    return whole


def _empty_in_format_of(input: Tensor, shape: list[int]) -> Tensor:
    return input.new_empty(shape, memory_format=suggested_format(input))


@function
def constant_pad_nd(input: Tensor, pad: Sequence[int], value: Number = 0) -> Tensor:
    """Adds margins of a constant. `pad` has a (before, after) pair for each axis from the last; negative ones cut."""
    amounts = int_tuple(pad)
    if len(amounts) % 2 or len(amounts) > 2 * input.ndim:
        raise RuntimeError(f"Length of pad must be even and at most {2 * input.ndim}, but it is {len(amounts)}")
    margins = list(zip(range(input.ndim - 1, -1, -1), amounts[::2], amounts[1::2]))
    return padded(input, margins, value.item() if isinstance(value, Tensor) else value)
