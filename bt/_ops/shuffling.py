"""Operators that trade channels for pixels, or reorder channels."""

from __future__ import annotations

from operator import index

from bt._core.tensor import Tensor
from bt._ops.declare import public
from bt._ops.devices import contiguous_format
from bt._ops.spatial import check_tensor, in_format_of


def _check(name: str, input: Tensor, factor: int) -> None:
    check_tensor(input, "input")
    if input.ndim < 3:
        raise RuntimeError(f"{name} expects input to have at least 3 dimensions, but it has {input.ndim}")
    if index(factor) < 1:
        raise RuntimeError(f"{name} expects a positive factor, but got {factor}")


def _copied(view: Tensor, shape: tuple[int, ...], input: Tensor) -> Tensor:
    return in_format_of(view.clone(memory_format=contiguous_format).view(shape), input)


@public(method=False)
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Spreads each run of `upscale_factor ** 2` channels over a square of pixels."""
    side = upscale_factor
    _check("pixel_shuffle", input, side)
    *batch, depth, height, width = input.shape
    if depth % side**2:
        raise RuntimeError(f"pixel_shuffle expects the {depth} channels to be divisible by {side**2}")
    squares = input.unflatten(-3, (depth // side**2, side, side)).movedim((-4, -3), (-3, -1))
    return _copied(squares, (*batch, depth // side**2, height * side, width * side), input)


@public(method=False)
def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    """Turns each square of pixels into channels: the inverse of `pixel_shuffle`."""
    side = downscale_factor
    _check("pixel_unshuffle", input, side)
    *batch, depth, height, width = input.shape
    if height % side or width % side:
        raise RuntimeError(f"pixel_unshuffle expects height {height} and width {width} to be divisible by {side}")
    squares = input.view(*batch, depth, height // side, side, width // side, side).movedim((-3, -1), (-4, -3))
    return _copied(squares, (*batch, depth * side**2, height // side, width // side), input)


@public("native_channel_shuffle", method=False)
def channel_shuffle(input: Tensor, groups: int) -> Tensor:
    """Cuts the channels into groups, and deals them out one from each group in turn."""
    _check("channel_shuffle", input, groups)
    if input.shape[1] % groups:
        raise RuntimeError(f"Number of channels must be divisible by groups. Got {input.shape[1]} and {groups}.")
    return _copied(input.unflatten(1, (groups, input.shape[1] // groups)).transpose(1, 2), input.shape, input)
