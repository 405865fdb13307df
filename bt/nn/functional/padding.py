"""Padding with a constant, or with the tensor's own elements."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from operator import index

import numpy as np

from bt._core.tensor import Tensor
from bt._ops.padding import constant_pad_nd
from bt._ops.resampling import AxisMap, select
from bt._ops.spatial import Sizes, check_tensor, in_format_of

__all__ = ["pad"]


def _extension(mode: str, length: int, before: int, after: int) -> AxisMap:
    if length + before + after < (mode != "circular"):
        raise RuntimeError(f"padding ({before}, {after}) leaves nothing of a dimension of size {length}")
    positions = np.arange(-before, length + after)
    if mode == "replicate":
        return AxisMap.selecting(positions.clip(0, length - 1), length)
    if mode == "reflect":
        if max(before, after) >= length:
            raise RuntimeError(
                "Padding size should be less than the corresponding input dimension, but got padding "
                f"({before}, {after}) for a size of {length}"
            )
        return AxisMap.selecting(length - 1 - abs(length - 1 - abs(positions)), length)
    if max(before, after) > length:
        raise RuntimeError("Padding value causes wrapping around more than once.")
    start, kept = max(-before, 0), length + min(before, 0) + min(after, 0)  # it wraps around what cropping leaves
    if kept < 1 and len(positions):
        raise RuntimeError(f"padding ({before}, {after}) leaves nothing to wrap around in a size of {length}")
    return AxisMap.selecting(start + (positions - start) % max(kept, 1), length)


@lru_cache(maxsize=256)
def _extensions(mode: str, shape: Sizes, pad: Sizes) -> list[AxisMap]:
    rank = len(pad) // 2
    if len(pad) % 2 or rank > len(shape):
        raise RuntimeError("Padding length must be even, and at most twice the number of dimensions")
    if mode not in ("reflect", "replicate", "circular"):
        raise NotImplementedError(f"Unrecognised padding mode {mode}")
    if not 1 <= rank <= 3 or len(shape) - rank not in (1, 2):
        raise NotImplementedError(
            f"{mode} padding extends 1 to 3 dimensions of a tensor with one or two more, but got padding of length "
            f"{len(pad)} for {len(shape)} dimensions"
        )
    if 0 in shape[-rank - (mode != "circular") :]:
        raise RuntimeError(f"{mode} padding expects only the batch to be empty, but got input of size {list(shape)}")
    return [_extension(mode, shape[-1 - i], pad[2 * i], pad[2 * i + 1]) for i in reversed(range(rank))]


def pad(input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Tensor:
    """Extends the last axes, from the last backwards, by a count before and a count after. Negative counts crop.

    The mode is "constant", "reflect", "replicate" or "circular".
    """
    if mode == "constant":
        return constant_pad_nd(input, pad, 0 if value is None else value)
    check_tensor(input, "input")
    if value:
        raise RuntimeError(f'Padding mode "{mode}" doesn\'t take in value argument')
    result = select(input, _extensions(mode, input.shape, tuple(map(index, pad))))
    if mode == "circular":
        return result.contiguous()
    return in_format_of(result, input) if input.ndim == 4 and len(pad) == 6 else result
