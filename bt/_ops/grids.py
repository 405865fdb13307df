"""Interpolation at arbitrary points, and the affine grids of points that it is mostly used with."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any

from bt._core.grids import sample, sample_gradients
from bt._core.modes import is_grad_enabled
from bt._core.tensor import Tensor
from bt._ops.declare import function, primitive, public
from bt._ops.joining import stack
from bt._ops.padding import constant_pad_nd
from bt._ops.ranges import linspace
from bt._ops.recomputation import recorded_gradients
from bt._ops.spatial import check_tensor

Modes = tuple[int, int, bool]

MODES = ("bilinear", "nearest", "bicubic")
PADDING_MODES = ("zeros", "border", "reflection")


def _folded_in(places: Tensor, length: int, padding: str, corners: bool) -> Tensor:
    """Brings pixel coordinates inside the image, unless the padding is zeros. The border passes no gradient."""
    if padding == "zeros":
        return places
    low, span = (0, length - 1) if corners else (-0.5, length)
    if padding == "reflection" and span:
        offsets = (places - low).abs().fmod(2 * span)
        places = offsets.where(offsets < span, 2 * span - offsets) + low
    return places.where(places > 0, 0).masked_fill(places >= length - 1, length - 1)


def _cubic_weights(fraction: Tensor) -> list[Tensor]:
    rest = 1 - fraction
    inner = [(1.25 * x - 2.25) * x * x + 1 for x in (fraction, rest)]
    return [-0.75 * fraction * rest * rest, *inner, -0.75 * rest * fraction * fraction]


def _taps(points: Tensor, length: int, mode: str, padding: str, corners: bool) -> list[tuple[Tensor, Tensor]]:
    """Along one axis: each pixel that the points draw on, with its weight. Those outside have the index `length`."""
    places = (points + 1) * ((length - 1) / 2) if corners else (points + 1) * (length / 2) - 0.5
    if mode == "bicubic":
        start = places.detach().floor()
        pixels = [_folded_in(start + step, length, padding, corners) for step in range(-1, 3)]
        weights = _cubic_weights(places - start)
    elif mode == "nearest":
        pixels = [_folded_in(places.detach(), length, padding, corners).round()]
        weights = [places.where(places.new_zeros((), dtype=bool), 1)]  # so that the grid has a gradient, of zero
    else:
        places = _folded_in(places, length, padding, corners)
        start = places.detach().floor()
        pixels, weights = [start, start + 1], [start + 1 - places, places - start]
    indices = [pixel.where((pixel >= 0) & (pixel < length), length).long() for pixel in pixels]
    return list(zip(indices, weights, strict=True))


def _sample_by_gathering(input: Tensor, grid: Tensor, modes: Modes) -> Tensor:
    """The same in operators, for second derivatives."""
    mode, padding, corners = MODES[modes[0]], PADDING_MODES[modes[1]], modes[2]
    size, points = input.shape[2:], grid.flatten(1, -2).unsqueeze(1)
    planes = constant_pad_nd(input, (0, 1) * len(size)).flatten(2)
    axes = [_taps(points[..., -1 - axis], length, mode, padding, corners) for axis, length in enumerate(size)]
    result: Any = 0
    for corner in product(*axes):
        position: Any = 0
        for (index, _), length in zip(corner, size, strict=True):
            position = position * (length + 1) + index
        values = planes.gather(2, position.expand(-1, input.shape[1], -1))
        result = result + values * prod(weight for _, weight in corner)
    return result.unflatten(2, grid.shape[1:-1]).contiguous()


def _gradients(grad: Tensor, input: Tensor, grid: Tensor, modes: Modes, needs: list[bool]) -> Any:
    if is_grad_enabled():
        return recorded_gradients(partial(_sample_by_gathering, modes=modes), (input, grid), needs, (grad,))
    return sample_gradients(grad, input, grid, modes, needs[0])


@primitive(joint=(("input", "grid"), _gradients), node_name="GridSampler2DBackward0")
def _sample(input: Tensor, grid: Tensor, modes: Modes) -> Tensor:
    return sample(input, grid, modes)


@public("grid_sampler_2d", "grid_sampler_3d", method=False)
def grid_sampler(
    input: Tensor, grid: Tensor, interpolation_mode: int, padding_mode: int, align_corners: bool
) -> Tensor:
    """`nn.functional.grid_sample`, with its modes given by number."""
    check_tensor(input, "input")
    check_tensor(grid, "grid")
    rank = input.ndim - 2
    if rank not in (2, 3) or grid.ndim != input.ndim or grid.shape[-1] != rank or grid.shape[0] != input.shape[0]:
        raise RuntimeError(
            "grid_sampler(): expected (N, C, H, W) input and a (N, H, W, 2) grid, or their 5D forms, but got "
            f"{list(input.shape)} and {list(grid.shape)}"
        )
    if interpolation_mode not in range(5 - rank) or padding_mode not in range(3):
        raise RuntimeError(f"grid_sampler(): no {rank}D modes numbered {interpolation_mode} and {padding_mode}")
    if 0 in input.shape[2:] or grid.dtype is not input.dtype:
        raise RuntimeError("grid_sampler(): expected non-empty spatial dimensions, and a grid of the input's dtype")
    if not input.is_floating_point():
        raise NotImplementedError(f"grid_sampler() is not implemented for {input.dtype}")
    modes = interpolation_mode, padding_mode, bool(align_corners)
    if input.dtype.itemsize < 4:
        return _sample(input.float(), grid.float(), modes).to(input.dtype)
    return _sample(input, grid, modes)


@function
def affine_grid_generator(theta: Tensor, size: Sequence[int], align_corners: bool) -> Tensor:
    """`nn.functional.affine_grid` without its checks."""
    lengths, axes = tuple(size[2:]), []
    for axis, length in enumerate(lengths):
        places = linspace(-1, 1, length, dtype=theta.dtype, device=theta.device)
        if not align_corners or length == 1:
            places = places * (length - 1) / length
        axes.append(places.view(-1, *[1] * (len(lengths) - 1 - axis)).expand(lengths))
    points = stack([*axes[::-1], theta.new_ones(()).expand(lengths)], -1).flatten(0, -2)
    return (points @ theta.mT).contiguous().view(size[0], *lengths, len(lengths))
