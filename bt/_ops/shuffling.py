"""Operators that trade channels for pixels, or reorder channels."""

from __future__ import annotations

from operator import index

from bt._core.tensor import Tensor
from bt._core.views import has_channels_last
from bt._ops.declare import public
from bt._ops.spatial import Sizes, check_tensor, in_format_of


def _checked_shape(name: str, input: Tensor, factor: int) -> Sizes:
    check_tensor(input, "input")
    if input.ndim < 3:
        raise RuntimeError(f"{name} expects input to have at least 3 dimensions, but it has {input.ndim}")
    if index(factor) < 1:
        raise RuntimeError(f"{name} expects a positive factor, but got {factor}")
    return tuple(input.shape)


def _shuffled(input: Tensor, parts: Sizes, order: Sizes, shape: Sizes) -> Tensor:
    """Cuts the axes into parts, reorders the last few of those, and merges them in a copy."""
    moved = input.view(parts).permute(tuple(range(len(parts) - len(order))) + order)
    result = (moved.clone() if moved.is_contiguous() else moved.contiguous()).view(shape)
    return in_format_of(result, input) if has_channels_last(input) else result


@public(method=False)
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Spreads each run of `upscale_factor ** 2` channels over a square of pixels."""
    side = upscale_factor
    shape = _checked_shape("pixel_shuffle", input, side)
    depth, height, width = shape[-3:]
    if depth % (side * side):
        raise RuntimeError(f"pixel_shuffle expects the {depth} channels to be divisible by {side * side}")
    planes = (*shape[:-3], depth // (side * side))
    parts = planes + (side, side, height, width)
    return _shuffled(input, parts, (-2, -4, -1, -3), planes + (height * side, width * side))


@public(method=False)
def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    """Turns each square of pixels into channels: the inverse of `pixel_shuffle`."""
    side = downscale_factor
    *batch, depth, height, width = _checked_shape("pixel_unshuffle", input, side)
    if height % side or width % side:
        raise RuntimeError(f"pixel_unshuffle expects height {height} and width {width} to be divisible by {side}")
    parts = (*batch, depth, height // side, side, width // side, side)
    return _shuffled(input, parts, (-3, -1, -4, -2), (*batch, depth * side * side, height // side, width // side))


@public("native_channel_shuffle", method=False)
def channel_shuffle(input: Tensor, groups: int) -> Tensor:
    """Cuts the channels into groups, and deals them out one from each group in turn."""
    shape = _checked_shape("channel_shuffle", input, groups)
    if shape[1] % groups:
        raise RuntimeError(f"Number of channels must be divisible by groups. Got {shape[1]} and {groups}.")
    parts = (shape[0], groups, shape[1] // groups, *shape[2:])
    return _shuffled(input, parts, (2, 1, *range(3, len(parts))), shape)
