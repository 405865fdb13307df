"""Margins of a constant around a tensor."""

from __future__ import annotations

from collections.abc import Sequence

from bt._core import patterns
from bt._core.layout import int_tuple
from bt._core.tensor import Tensor
from bt._ops.declare import Number, function, primitive

Margins = Sequence[tuple[int, int, int]]  # an axis, and the positions added before and after; negative ones are cut


def _unpadded(grad: Tensor, margins: Margins) -> Tensor:
    return padded(grad, [(axis, -before, -after) for axis, before, after in margins], 0)


padded = primitive(input=_unpadded, node_name="ConstantPadNdBackward0")(patterns.padded)


@function
def constant_pad_nd(input: Tensor, pad: Sequence[int], value: Number = 0) -> Tensor:
    """Adds margins of a constant. `pad` has a (before, after) pair for each axis from the last; negative ones cut."""
    amounts = int_tuple(pad)
    if len(amounts) % 2 or len(amounts) > 2 * input.ndim:
        raise RuntimeError(f"Length of pad must be even and at most {2 * input.ndim}, but it is {len(amounts)}")
    margins = list(zip(range(input.ndim - 1, -1, -1), amounts[::2], amounts[1::2]))
    return padded(input, margins, value.item() if isinstance(value, Tensor) else value)
