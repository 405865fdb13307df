"""Resizing of images, one axis at a time.

Coordinates are worked out in the input's own precision, so that they round to the same pixels as PyTorch's do.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import index
from typing import Any

import numpy as np

from bt._core.dtypes import DTYPES
from bt._core.tensor import Tensor
from bt._ops.pooling import adaptive_avg_pool
from bt._ops.resampling import AxisMap, resample, select
from bt._ops.spatial import Ints, Sizes, check_tensor, in_format_of

__all__ = ["interpolate", "upsample", "upsample_bilinear", "upsample_nearest"]

Factors = float | Sequence[float]

_SMOOTH_RANKS = {"linear": 1, "bilinear": 2, "bicubic": 2, "lanczos": 2, "trilinear": 3}
_RADII = {"bicubic": 2, "lanczos": 3}  # of the filters wider than one pixel


def _filter(mode: str, distances: np.ndarray, antialias: bool) -> np.ndarray:
    x = abs(distances)
    if mode == "lanczos":
        return np.where(x < 3, np.sinc(x) * np.sinc(x / 3), 0)
    if mode == "bicubic":  # Keys' kernel, with the slope that Pillow uses or the one that OpenCV does
        slope = -0.5 if antialias else -0.75
        inner, outer = ((slope + 2) * x - slope - 3) * x * x + 1, slope * (x - 1) * (x - 2) ** 2
        return np.where(x < 1, inner, np.where(x < 2, outer, 0))
    return np.maximum(1 - x, 0)


def _spacing(length: int, count: int, factor: float | None, real: Any) -> Any:
    """The distance between outputs, in input pixels."""
    return real(1 / factor) if factor else real(length) / real(count)


def _nearest(exact: bool, length: int, count: int, factor: float | None, shortcut: bool) -> AxisMap:
    if shortcut and not exact and count in (length, 2 * length):
        factor = None
    positions = np.arange(count, dtype=np.float32) + np.float32(0.5 * exact)
    sources = np.floor(positions * _spacing(length, count, factor, np.float32))
    return AxisMap.selecting(np.minimum(sources.astype(np.int64), length - 1), length)


def _smooth(
    mode: str, length: int, count: int, factor: float | None, corners: bool, antialias: bool, real: Any
) -> AxisMap:
    spacing = real(length - 1) / real(count - 1) if corners and count > 1 else real(0)
    spacing = spacing if corners else _spacing(length, count, factor, real)
    radius, positions = _RADII.get(mode, 1), np.arange(count, dtype=np.float64)[:, None]
    if antialias:
        centres, stretch = (float(spacing) * (positions + 0.5)).astype(real), max(float(spacing), 1)
        reach = radius * stretch
        columns = np.maximum(centres - reach + 0.5, 0).astype(np.int64) + np.arange(2 * int(np.ceil(reach)) + 1)
        used = columns < np.minimum((centres + reach + 0.5).astype(np.int64), length)
        weights = _filter(mode, (columns - centres + 0.5) / stretch, True) * used
        totals = weights.sum(1, keepdims=True)
        return AxisMap.of_taps(columns, weights / np.where(totals, totals, 1), length, used)
    if count == length and radius == 1:
        return AxisMap.selecting(np.arange(count), length)
    centres = (float(spacing) * positions if corners else float(spacing) * (positions + 0.5) - 0.5).astype(real)
    centres = centres.clip(0, length - 1) if radius == 1 else centres
    columns = np.floor(centres).astype(np.int64) + np.arange(1 - radius, 1 + radius)
    return AxisMap.of_taps(columns.clip(0, length - 1), _filter(mode, columns - centres, False), length)


def _for_each_axis(value: Any, rank: int, name: str) -> Sequence[Any]:
    if not isinstance(value, tuple | list):
        return [value] * rank
    if len(value) != rank:
        raise ValueError(f"{name} must have a value for each of the {rank} spatial dimensions, but got {list(value)}")
    return value


def _target(old: Sizes, size: Ints | None, scale_factor: Factors | None, recompute: bool | None) -> tuple[Sizes, Any]:
    """The output's size, and each axis's scale factor where that, not the sizes, sets the spacing."""
    if (size is None) == (scale_factor is None):
        raise ValueError("exactly one of size or scale_factor should be defined")
    if size is not None:
        if recompute:
            raise ValueError("recompute_scale_factor is not meaningful with an explicit size.")
        return tuple(_for_each_axis(size, len(old), "size")), [None] * len(old)
    factors = _for_each_axis(scale_factor, len(old), "scale_factor")
    new = tuple([int(length * factor) for length, factor in zip(old, factors, strict=True)])
    return new, [None] * len(old) if recompute else factors


def _check_mode(mode: str, rank: int, align_corners: bool | None, antialias: bool) -> None:
    if mode in ("nearest", "nearest-exact", "area") and align_corners is not None:
        raise ValueError(f"align_corners can only be set with the interpolating modes: {' | '.join(_SMOOTH_RANKS)}")
    if antialias and (rank != 2 or _SMOOTH_RANKS.get(mode) != 2):
        raise ValueError("antialias needs a 4-D input and the mode bilinear, bicubic or lanczos")
    if not 1 <= rank <= 3 or mode not in ("nearest", "nearest-exact", "area", *_SMOOTH_RANKS):
        raise NotImplementedError(f"interpolate takes 3D to 5D input in a known mode, but got {rank + 2}D and {mode}")
    if _SMOOTH_RANKS.get(mode, rank) != rank:
        raise NotImplementedError(f"Got {rank + 2}D input, but {mode} mode needs {_SMOOTH_RANKS[mode] + 2}D input")
    if mode == "lanczos" and (align_corners or not antialias):
        raise ValueError("lanczos mode needs antialias=True and align_corners=False")


def _in_fixed_point(exact: AxisMap) -> AxisMap:
    """The weights as PyTorch rounds them for bytes: to 16-bit integers, scaled by a power of two."""
    unit = 2.0 ** min(15 - np.frexp(exact.weights.max() + 2.0**-16)[1], 22)
    weights = np.trunc(exact.weights * unit + np.copysign(0.5, exact.weights)) / unit
    return AxisMap(exact.rows, exact.columns, weights, exact.shape)


def _resample_bytes(input: Tensor, maps: list[AxisMap]) -> Tensor:
    """Rounds to bytes after each pass, the width first."""
    result = input.float()
    for axis in (3, 2):
        result = _in_fixed_point(maps[axis - 2]).matrix.along(result, axis).add_(0.5).floor_().clamp_(0, 255)
    return in_format_of(result.to(input.dtype), input)


def _hashable(value: Any, number: Callable[[Any], Any]) -> Any:
    if value is None:
        return None
    return tuple(map(number, value)) if isinstance(value, (tuple, list)) else number(value)


@lru_cache(maxsize=256)
def _plan(
    shape: Sizes,
    dtype: Any,
    size: Any,
    factor: Any,
    mode: str,
    corners: bool | None,
    recompute: bool | None,
    antialias: bool,
) -> tuple[Sizes, list[AxisMap]]:
    """The new size of an image of this shape, and the map for each axis."""
    old = shape[1:]
    new, factors = _target(old, size, factor, recompute)
    _check_mode(mode, len(old), corners, antialias)
    if mode == "area":
        return new, []
    if min(*shape, *new) < 1:
        raise RuntimeError(f"Input and output sizes should be greater than 0, but got {list(shape)} and {list(new)}")
    is_bytes = dtype is DTYPES["uint8"]
    if not dtype.is_floating_point and not (is_bytes and _SMOOTH_RANKS.get(mode, 2) == 2):
        raise NotImplementedError(f"{mode} interpolation is not implemented for {dtype}")
    axes = zip(old, new, factors, strict=True)
    if mode not in _SMOOTH_RANKS:
        return new, [_nearest(mode == "nearest-exact", *axis, len(old) == 2) for axis in axes]
    real = np.float64 if is_bytes or dtype.itemsize == 8 else np.float32
    return new, [_smooth(mode, *axis, bool(corners), bool(antialias), real) for axis in axes]


def interpolate(
    input: Tensor,
    size: Ints | None = None,
    scale_factor: Factors | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Resizes a batch of images to a size, or by a factor.

    The mode is "nearest", "nearest-exact", "area", "linear", "bilinear", "trilinear", "bicubic" or "lanczos".
    `antialias` widens the filter when shrinking, and `align_corners` maps the corner pixels' centres onto each other.
    """
    check_tensor(input, "input")
    size_key, factor_key = _hashable(size, index), _hashable(scale_factor, float)
    new, maps = _plan(
        input.shape[1:], input.dtype, size_key, factor_key, mode, align_corners, recompute_scale_factor, antialias
    )
    if mode == "area":
        return adaptive_avg_pool(len(new), input, new)
    if input.dtype is not DTYPES["uint8"]:
        return resample(input, maps)
    return _resample_bytes(input, maps) if mode in _SMOOTH_RANKS else select(input, maps)


def _warn_of_old_name(name: str) -> None:
    warnings.warn(f"`nn.functional.{name}` is deprecated. Use `nn.functional.interpolate` instead.", stacklevel=3)


def upsample(
    input: Tensor,
    size: Ints | None = None,
    scale_factor: Factors | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    """The old name of `interpolate`."""
    _warn_of_old_name("upsample")
    return interpolate(input, size, scale_factor, mode, align_corners)


def upsample_nearest(input: Tensor, size: Ints | None = None, scale_factor: Factors | None = None) -> Tensor:
    """The old name of nearest-neighbour `interpolate`."""
    _warn_of_old_name("upsample_nearest")
    return interpolate(input, size, scale_factor)


def upsample_bilinear(input: Tensor, size: Ints | None = None, scale_factor: Factors | None = None) -> Tensor:
    """The old name of bilinear `interpolate` with aligned corners."""
    _warn_of_old_name("upsample_bilinear")
    return interpolate(input, size, scale_factor, "bilinear", True)
