"""Pooling and unpooling. Each kind is written once, for any number of spatial axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf, prod
from typing import Any

from bt._core.dtypes import DTYPES
from bt._core.tensor import Tensor
from bt._ops import pooling
from bt._ops.pooling import adaptive_avg_pool1d, avg_pool1d, check_images, read_window
from bt._ops.ranges import arange
from bt._ops.spatial import Ints, Sizes, check_tensor, in_format_of, named, per_axis

__all__ = ["adaptive_avg_pool1d", "avg_pool1d"]

Pool = Callable[..., Any]


def _exported(name: str, make: Callable[..., Pool], ranks: Sequence[int], *options: Any) -> list[Pool]:
    """One function for each rank, which goes in the name's braces."""
    pools = [named(make(rank, *options), name.format(rank)) for rank in ranks]
    __all__.extend(pool.__name__ for pool in pools)
    return pools


def _max_pool(rank: int, indexed: bool) -> Pool:
    def pool(
        input: Tensor,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        dilation: Ints = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        """The greatest value in each window, and optionally its position in its plane. A NaN is the greatest."""
        window = read_window(rank, kernel_size, stride, padding, dilation)
        return pooling.max_pool(rank, input, window, ceil_mode, indexed or return_indices)

    return pool


def _adaptive_max_pool(rank: int, indexed: bool) -> Pool:
    def pool(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
        """Max pooling over the windows that give this size, in which None keeps the input's."""
        return pooling.adaptive_max_pool(rank, input, output_size, indexed or return_indices)

    return pool


def _avg_pool(rank: int) -> Pool:
    def pool(
        input: Tensor,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        """The mean of each window, or its sum over `divisor_override`."""
        window = read_window(rank, kernel_size, stride, padding)
        return pooling.avg_pool(rank, input, window, ceil_mode, count_include_pad, divisor_override)

    return pool


def _adaptive_avg_pool(rank: int) -> Pool:
    def pool(input: Tensor, output_size: Any) -> Tensor:
        """Average pooling over the windows that give this size, in which None keeps the input's."""
        return pooling.adaptive_avg_pool(rank, input, output_size)

    return pool


def _lp_pool(rank: int) -> Pool:
    def pool(
        input: Tensor, norm_type: float, kernel_size: Ints, stride: Ints | None = None, ceil_mode: bool = False
    ) -> Tensor:
        """The root of the sum of each window's powers."""
        window = read_window(rank, kernel_size, stride, 0)
        if norm_type == 0:
            raise ValueError("norm_type must be a non-zero value")
        if abs(norm_type) == inf:
            sign = 1 if norm_type > 0 else -1
            return pooling.max_pool(rank, input.abs() * sign, window, ceil_mode, False) * sign
        means = pooling.avg_pool(rank, input.pow(norm_type), window, ceil_mode, True, None)
        # The root's slope is infinite at zero, where the gradient is taken to be zero.
        return (means.where(means != 0, 0) * prod(window[0])).pow(1 / norm_type)

    return pool


def _fractional_starts(samples: Tensor, length: int, count: int, taps: int) -> Tensor:
    """Where each plane's windows start along one axis, given a number in [0, 1) for each plane."""
    spacing = samples.new_full((), length - taps) / max(count - 1, 1)
    steps = arange(count, dtype=samples.dtype, device=samples.device)
    starts = ((steps + samples) * spacing).long() - (samples * spacing).long()
    starts[..., -1] = length - taps
    return starts


def _fractional_maxima(input: Tensor, kernel: Sizes, size: Sizes, samples: Tensor) -> tuple[Tensor, Tensor]:
    rank, planes = len(size), input.shape[:2]
    corners, taps = input.new_zeros((*planes, 1), dtype=DTYPES["int64"]), input.new_zeros(1, dtype=DTYPES["int64"])
    for axis, (length, count, width) in enumerate(zip(input.shape[2:], size, kernel, strict=True)):
        if count < 1 or width < 1 or count + width - (rank == 2) > length:
            raise RuntimeError(f"fractional_max_pool{rank}d: {count} windows of {width} do not fit a size of {length}")
        # PyTorch gives the first sample to the last axis in two dimensions, and to the first in three.
        starts = _fractional_starts(samples[..., 1 - axis if rank == 2 else axis, None], length, count, width)
        corners = (corners[..., None] * length + starts[..., None, :]).flatten(2)
        taps = (taps[:, None] * length + arange(width, device=input.device)).flatten()
    windows = input.detach().flatten(2).gather(2, (corners[..., None] + taps).flatten(2))
    indices = corners + taps[windows.unflatten(2, (corners.shape[2], len(taps))).argmax(-1)]
    return input.flatten(2).gather(2, indices).view(*planes, *size), indices.view(*planes, *size)


def _fractional_max_pool(rank: int, indexed: bool) -> Pool:
    def pool(
        input: Tensor,
        kernel_size: Ints,
        output_size: Ints | None = None,
        output_ratio: float | Sequence[float] | None = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> Any:
        """Max pooling over windows at random intervals, to a size or to a share of the input's."""
        check_images(input, rank, "fractional_max_pool")
        if output_size is None:
            if output_ratio is None:
                raise ValueError(f"fractional_max_pool{rank}d requires either an output_size or an output_ratio")
            ratios = output_ratio if isinstance(output_ratio, Sequence) else [output_ratio] * rank
            output_size = [int(length * ratio) for length, ratio in zip(input.shape[-rank:], ratios, strict=True)]
        images = input if input.ndim == rank + 2 else input.unsqueeze(0)
        shape = (*images.shape[:2], rank)
        samples = images.new_empty(shape).uniform_() if _random_samples is None else _random_samples.detach()
        if samples.dtype is not input.dtype or samples.ndim != 3 or samples[: shape[0]].shape != shape:
            raise RuntimeError(f"expected _random_samples of the input's dtype and of size {list(shape)}")
        kernel, size = per_axis(kernel_size, rank, "kernel_size"), per_axis(output_size, rank, "output_size")
        results = _fractional_maxima(images, kernel, size, samples[: shape[0]])
        values, indices = results if images is input else [result.squeeze(0) for result in results]
        return (values, indices) if indexed or return_indices else values

    return pool


def _unpooled_size(pooled: Sizes, window: pooling.Window, wanted: Sequence[int] | None) -> Sizes:
    kernel, stride, padding, _ = window
    if min(*kernel, *stride) < 1:
        raise RuntimeError(f"kernel size and stride should be greater than zero, but got {kernel} and {stride}")
    usual = tuple([(count - 1) * stride[i] + kernel[i] - 2 * padding[i] for i, count in enumerate(pooled)])
    if wanted is None:
        return usual
    size = tuple(wanted[2:] if len(wanted) == len(pooled) + 2 else wanted)
    if len(size) != len(pooled):
        raise ValueError(f"output_size should have {len(pooled)} or {len(pooled) + 2} elements, but has {len(size)}")
    if any(abs(length - near) >= step for length, near, step in zip(size, usual, stride, strict=True)):
        raise ValueError(f"invalid output_size {list(size)}: it must be within one stride of {list(usual)}")
    return size


def _max_unpool(rank: int) -> Pool:
    def unpool(
        input: Tensor,
        indices: Tensor,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        output_size: Sequence[int] | None = None,
    ) -> Tensor:
        """Puts pooled values back at their indices, among zeros."""
        check_images(input, rank, "max_unpool")
        check_tensor(indices, "indices")
        if indices.shape != input.shape or indices.dtype is not DTYPES["int64"]:
            raise RuntimeError(f"expected int64 indices of size {list(input.shape)}, but got {list(indices.shape)}")
        size = _unpooled_size(input.shape[-rank:], read_window(rank, kernel_size, stride, padding), output_size)
        if min(size) < 0:
            raise ValueError(f"max_unpool{rank}d: the output size {list(size)} is negative")
        planes = input.new_zeros(*input.shape[:-rank], prod(size))
        result = planes.scatter_(-1, indices.flatten(-rank), input.flatten(-rank)).unflatten(-1, size)
        return in_format_of(result, input) if rank == 2 else result

    return unpool


max_pool1d, max_pool2d, max_pool3d = _exported("max_pool{}d", _max_pool, (1, 2, 3), False)
max_pool1d_with_indices, max_pool2d_with_indices, max_pool3d_with_indices = _exported(
    "max_pool{}d_with_indices", _max_pool, (1, 2, 3), True
)
adaptive_max_pool1d, adaptive_max_pool2d, adaptive_max_pool3d = _exported(
    "adaptive_max_pool{}d", _adaptive_max_pool, (1, 2, 3), False
)
adaptive_max_pool1d_with_indices, adaptive_max_pool2d_with_indices, adaptive_max_pool3d_with_indices = _exported(
    "adaptive_max_pool{}d_with_indices", _adaptive_max_pool, (1, 2, 3), True
)
fractional_max_pool2d, fractional_max_pool3d = _exported("fractional_max_pool{}d", _fractional_max_pool, (2, 3), False)
fractional_max_pool2d_with_indices, fractional_max_pool3d_with_indices = _exported(
    "fractional_max_pool{}d_with_indices", _fractional_max_pool, (2, 3), True
)
avg_pool2d, avg_pool3d = _exported("avg_pool{}d", _avg_pool, (2, 3))
adaptive_avg_pool2d, adaptive_avg_pool3d = _exported("adaptive_avg_pool{}d", _adaptive_avg_pool, (2, 3))
lp_pool1d, lp_pool2d, lp_pool3d = _exported("lp_pool{}d", _lp_pool, (1, 2, 3))
max_unpool1d, max_unpool2d, max_unpool3d = _exported("max_unpool{}d", _max_unpool, (1, 2, 3))
