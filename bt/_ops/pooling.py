"""Max and average pooling, over fixed or adaptive windows, in one to three dimensions."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from bt._core import pooling as fronts
from bt._core.dtypes import DTYPES
from bt._core.interop import from_array
from bt._core.modes import is_grad_enabled
from bt._core.tensor import Tensor
from bt._core.views import has_channels_last
from bt._ops.declare import function, primitive
from bt._ops.resampling import AxisMap, resample
from bt._ops.spatial import Ints, Sizes, check_tensor, in_format_of, named, per_axis

Window = tuple[Sizes, Sizes, Sizes, Sizes]  # kernel, stride, padding, dilation


def check_images(input: Tensor, rank: int, name: str) -> None:
    """Requires an image or a batch of them, of which only the batch may be empty."""
    check_tensor(input, "input")
    _image_size(input.shape, rank, name)


@lru_cache(maxsize=1024)
def _image_size(shape: Sizes, rank: int, name: str) -> Sizes:
    if len(shape) - rank not in (1, 2) or 0 in shape[-rank - 1 :]:
        raise RuntimeError(
            f"{name}{rank}d: expected a {rank + 1}D or {rank + 2}D tensor with non-zero size in all but the batch "
            f"dimension, but got {list(shape)}"
        )
    return tuple(shape[-rank:])


@lru_cache(maxsize=256)
def _square_window(rank: int, taps: int, stride: int, padding: int, dilation: int) -> Window:
    return (taps,) * rank, (stride,) * rank, (padding,) * rank, (dilation,) * rank


def read_window(rank: int, kernel_size: Ints, stride: Ints | None, padding: Ints, dilation: Ints = 1) -> Window:
    """With no stride, the windows lie side by side."""
    if type(kernel_size) is type(padding) is type(dilation) is int and (stride is None or type(stride) is int):
        return _square_window(rank, kernel_size, kernel_size if stride is None else stride, padding, dilation)
    kernel = per_axis(kernel_size, rank, "kernel_size")
    steps = kernel if stride is None or stride in ((), []) else per_axis(stride, rank, "stride")
    return kernel, steps, per_axis(padding, rank, "padding"), per_axis(dilation, rank, "dilation")


@lru_cache(maxsize=1024)
def _pooled_size(size: Sizes, window: Window, ceil_mode: bool) -> Sizes:
    counts = []
    for length, taps, stride, padding, dilation in zip(size, *window, strict=True):
        if min(taps, stride, dilation) < 1:
            raise RuntimeError(
                f"kernel size, stride and dilation should be greater than zero, but got {taps}, {stride}, {dilation}"
            )
        if not 0 <= padding <= taps // 2:
            raise RuntimeError(
                f"pad should be from 0 to half of kernel size, but got pad={padding}, kernel size={taps}"
            )
        slack = length + 2 * padding - dilation * (taps - 1) - 1
        count = (slack + (stride - 1 if ceil_mode else 0)) // stride + 1
        counts.append(count - (ceil_mode and (count - 1) * stride >= length + padding))
    if min(counts) < 1:
        raise RuntimeError(
            f"Given input size: {list(size)}. Calculated output size: {counts}. Output size is too small"
        )
    return tuple(counts)


def _values_at(planes: Tensor, indices: Tensor) -> Tensor:
    return planes.flatten(2).gather(2, indices.flatten(2).long()).view(indices.shape)


@primitive(values=lambda grad, indices: _values_at(grad, indices), node_name="MaxPool2DWithIndicesBackwardBackward0")
def _sums_at(values: Tensor, indices: Tensor, size: Sizes) -> Tensor:
    return fronts.sums_at(values, indices, size)


@primitive(
    input=lambda grad, result_indices, input_shape: _sums_at(grad, result_indices, tuple(input_shape[2:])),
    outputs=1,
    node_name="MaxPool2DWithIndicesBackward0",
)
def _indexed_maxima(input: Tensor, size: Sizes, window: Window | None) -> tuple[Tensor, Tensor]:
    return fronts.maxima(input, size, window, True)


def maxima(input: Tensor, size: Sizes, window: Window | None, return_indices: bool) -> Any:
    """Max pooling to a size, over adaptive windows if none is given."""
    batched = input.ndim == len(size) + 2
    images = input if batched else input.unsqueeze(0)
    if return_indices or (input.requires_grad and is_grad_enabled()):
        values, indices = _indexed_maxima(images, size, window)
    else:
        values, indices = fronts.maxima(images, size, window, False)
    if batched and not return_indices:
        return values if input.is_contiguous() else in_format_of(values, input)
    results = (values, indices.long()) if return_indices else (values,)
    if not batched:
        results = tuple([result.squeeze(0).contiguous() for result in results])
    elif not input.is_contiguous():
        results = tuple([in_format_of(result, input) for result in results])
    return results if return_indices else results[0]


def max_pool(rank: int, input: Tensor, window: Window, ceil_mode: bool, return_indices: bool) -> Any:
    """The greatest value in each window, and optionally its position in its plane."""
    check_tensor(input, "input")
    size = _pooled_size(_image_size(input.shape, rank, "max_pool"), window, bool(ceil_mode))
    return maxima(input, size, window, return_indices)


def _adaptive_size(input: Tensor, rank: int, output_size: Any, name: str) -> Sizes:
    check_tensor(input, "input")
    if rank > 1 and isinstance(output_size, (tuple, list)) and input.ndim <= len(output_size):
        raise ValueError(f"Input dimension should be at least {len(output_size) + 1}")
    if input.ndim - rank not in (1, 2) or 0 in input.shape[-rank:]:
        raise RuntimeError(
            f"{name}{rank}d: expected a {rank + 1}D or {rank + 2}D tensor with non-zero spatial sizes, but got "
            f"{list(input.shape)}"
        )
    if isinstance(output_size, (tuple, list)):
        if len(output_size) != rank:
            raise RuntimeError(f"{name}{rank}d: output_size must have {rank} elements, but got {list(output_size)}")
        output_size = [old if new is None else new for old, new in zip(input.shape[-rank:], output_size, strict=True)]
    size = per_axis(output_size, rank, "output_size")
    if min(size) < 0:
        raise RuntimeError(f"{name}{rank}d: elements of output_size must be at least 0, but got {list(size)}")
    return size


def adaptive_max_pool(rank: int, input: Tensor, output_size: Any, return_indices: bool) -> Any:
    """The greatest value in each of the windows that cut the input into `output_size` parts."""
    size = _adaptive_size(input, rank, output_size, "adaptive_max_pool")
    check_images(input, rank, "adaptive_max_pool")
    if not input.is_floating_point():
        raise NotImplementedError(f"adaptive_max_pool{rank}d is not implemented for {input.dtype}")
    return maxima(input.contiguous() if rank == 3 else input, size, None, return_indices)


def _summing(starts: np.ndarray, ends: np.ndarray, divisors: Any, length: int) -> AxisMap:
    columns = starts[:, None] + np.arange((ends - starts).max(initial=0))
    return AxisMap.of_taps(columns, 1 / np.reshape(divisors, (-1, 1)), length, columns < ends[:, None])


def _averaged_spans(length: int, count: int, taps: int, stride: int, padding: int, *, with_padding: bool) -> Any:
    """Where each window starts and ends within the image, and how many cells it counts."""
    starts = np.arange(count) * stride - padding
    ends = np.minimum(starts + taps, length + padding)
    inside = np.maximum(starts, 0), np.minimum(ends, length)
    return *inside, ends - starts if with_padding else inside[1] - inside[0]


@lru_cache(maxsize=256)
def _averaging(size: Sizes, window: Window, ceil_mode: bool, with_padding: bool, divisor: int | None) -> list[AxisMap]:
    maps: list[AxisMap] = []
    for length, *axis in zip(size, _pooled_size(size, window, ceil_mode), *window[:3], strict=True):
        starts, ends, cells = _averaged_spans(length, *axis, with_padding=with_padding)
        maps.append(_summing(starts, ends, cells if divisor is None else 1 if maps else divisor, length))
    return maps


def _average_integers(
    input: Tensor, window: Window, ceil_mode: bool, with_padding: bool, divisor: int | None
) -> Tensor:
    """Sums each window exactly, as a difference of running sums."""
    size, sums, cells = input.shape[-len(window[0]) :], input, np.ones((), np.int64)
    axes = zip(size, _pooled_size(size, window, ceil_mode), *window[:3], strict=True)
    for dim, axis in enumerate(axes, -len(size)):
        starts, ends, counted = _averaged_spans(*axis, with_padding=with_padding)
        running, cells = sums.cumsum(dim), np.multiply.outer(cells, counted)
        sums = running.index_select(dim, from_array(ends - 1)) - (running - sums).index_select(dim, from_array(starts))
    return in_format_of(sums.div(divisor or from_array(cells), rounding_mode="trunc"), input)


def avg_pool(rank: int, input: Tensor, window: Window, ceil_mode: bool, with_padding: bool, divisor: int | None) -> Any:
    """The mean of each window, or its sum over a given divisor."""
    check_tensor(input, "input")
    size = _image_size(input.shape, rank, "avg_pool")
    if divisor == 0:
        raise RuntimeError("divisor must be not zero")
    input = input.contiguous() if rank == 3 else input  # PyTorch's volumes lose their memory format
    if input.dtype is DTYPES["int64"]:
        return _average_integers(input, window, bool(ceil_mode), with_padding, divisor)
    maps = _averaging(size, window, bool(ceil_mode), bool(with_padding), divisor)
    if size == window[0] and not any(window[2]) and divisor is None and input.is_floating_point():
        return _global_average(input, rank)
    return resample(input, maps)


def _global_average(input: Tensor, rank: int) -> Tensor:
    mean = input.mean(tuple(range(-rank, 0)), True)
    if input.ndim == rank + 2 and has_channels_last(input):
        return mean.as_strided(mean.shape, (mean.shape[1], 1, *[mean.shape[1]] * rank))
    return mean.contiguous()


@lru_cache(maxsize=256)
def _adaptive_averaging(length: int, count: int) -> AxisMap:
    positions = np.arange(count)
    starts, ends = positions * length // max(count, 1), -(-(positions + 1) * length // max(count, 1))
    return _summing(starts, ends, ends - starts, length)


def adaptive_avg_pool(rank: int, input: Tensor, output_size: Any) -> Tensor:
    """The mean of each of the windows that cut the input into `output_size` parts."""
    size = _adaptive_size(input, rank, output_size, "adaptive_avg_pool")
    if size == (1,) * rank:
        return _global_average(input, rank)
    return resample(
        input.contiguous() if rank == 3 else input, list(map(_adaptive_averaging, input.shape[-rank:], size))
    )


def _declare_max_pool(rank: int, return_indices: bool) -> None:
    def pool(
        input: Tensor,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        dilation: Ints = 1,
        ceil_mode: bool = False,
    ) -> Any:
        """The greatest value in each window."""
        window = read_window(rank, kernel_size, stride, padding, dilation)
        return max_pool(rank, input, window, ceil_mode, return_indices)

    function(named(pool, f"max_pool{rank}d{'_with_indices' if return_indices else ''}"))


for _rank, _return_indices in ((1, False), (1, True), (2, False), (3, False)):
    _declare_max_pool(_rank, _return_indices)


@function
def avg_pool1d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """The mean of each window along the last axis."""
    return avg_pool(1, input, read_window(1, kernel_size, stride, padding), ceil_mode, count_include_pad, None)


@function
def adaptive_avg_pool1d(input: Tensor, output_size: Ints) -> Tensor:
    """The means of `output_size` parts of the last axis."""
    return adaptive_avg_pool(1, input, output_size)


@function
def adaptive_max_pool1d(input: Tensor, output_size: Ints) -> tuple[Tensor, Tensor]:
    """The maxima of `output_size` parts of the last axis, and their positions."""
    return adaptive_max_pool(1, input, output_size, True)
