"""Convolutions, and the sliding blocks that they are sums over."""

from __future__ import annotations

from bt._core.convolution import move_blocks
from bt._core.dtypes import DTYPES
from bt._core.tensor import Tensor
from bt._ops import complex_numbers
from bt._ops.convolution import (
    Window,
    conv1d,
    conv2d,
    conv3d,
    conv_tbc,
    conv_transpose1d,
    conv_transpose2d,
    conv_transpose3d,
)
from bt._ops.declare import primitive
from bt._ops.spatial import Ints, Sizes, check_tensor, per_axis

__all__ = [
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_tbc",
    "conv_transpose1d",
    "conv_transpose2d",
    "conv_transpose3d",
    "fold",
    "unfold",
]


def _move_back(grad: Tensor, shape: Sizes, kernel: Sizes, counts: Sizes, window: Window, folds: bool) -> Tensor:
    return _move(grad, shape, kernel, counts, window, not folds)


@primitive(input=_move_back, node_name="Im2ColBackward0")
def _move(input: Tensor, shape: Sizes, kernel: Sizes, counts: Sizes, window: Window, folds: bool) -> Tensor:
    if input.is_complex():
        parts = [move_blocks(part, shape, kernel, counts, window, folds) for part in (input.real, input.imag)]
        return complex_numbers.complex(*parts)
    if input.dtype is DTYPES["bool"]:
        return move_blocks(input.float(), shape, kernel, counts, window, folds).bool()
    return move_blocks(input, shape, kernel, counts, window, folds)


def _blocks(size: Sizes, kernel_size: Ints, dilation: Ints, padding: Ints, stride: Ints) -> tuple[Sizes, Sizes, Window]:
    """The kernel, the number of blocks along each axis, and the window."""
    kernel, gaps = per_axis(kernel_size, 2, "kernel_size"), per_axis(dilation, 2, "dilation")
    margins, steps = per_axis(padding, 2, "padding"), per_axis(stride, 2, "stride")
    settings = f"kernel_size={kernel}, dilation={gaps}, padding={margins}, stride={steps}"
    if min(*kernel, *gaps, *steps) < 1 or min(margins) < 0:
        raise RuntimeError(f"padding should be non-negative and the others greater than zero, but got {settings}")
    counts = tuple([(size[i] + 2 * margins[i] - gaps[i] * (kernel[i] - 1) - 1) // steps[i] + 1 for i in range(2)])
    if min(counts) < 1:
        raise RuntimeError(f"no sliding block fits an image of size {tuple(size)} with {settings}")
    return kernel, counts, (steps, margins, gaps, 1)


def _is_batch(name: str, input: Tensor, rank: int) -> bool:
    check_tensor(input, "input")
    if input.ndim - rank not in (0, 1) or 0 in input.shape[-rank:]:
        raise RuntimeError(
            f"{name}: expected a {rank}D or {rank + 1}D tensor with non-zero size in all but the batch dimension, "
            f"but got {list(input.shape)}"
        )
    return input.ndim > rank


def unfold(input: Tensor, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> Tensor:
    """Copies each sliding block of an image to a column."""
    if not _is_batch("unfold", input, 3):
        return unfold(input.unsqueeze(0), kernel_size, dilation, padding, stride).squeeze(0)
    return _move(input, input.shape, *_blocks(input.shape[2:], kernel_size, dilation, padding, stride), False)


def fold(
    input: Tensor, output_size: Ints, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1
) -> Tensor:
    """Adds columns onto the sliding blocks of an image: the transpose of `unfold`."""
    if not _is_batch("fold", input, 2):
        return fold(input.unsqueeze(0), output_size, kernel_size, dilation, padding, stride).squeeze(0)
    size = per_axis(output_size, 2, "output_size")
    kernel, counts, window = _blocks(size, kernel_size, dilation, padding, stride)
    channels, rest = divmod(input.shape[1], kernel[0] * kernel[1])
    if rest or input.shape[2] != counts[0] * counts[1]:
        raise RuntimeError(
            f"fold: expected a multiple of {kernel[0]} * {kernel[1]} rows and {counts[0]} * {counts[1]} columns, "
            f"but got input of size {list(input.shape)}"
        )
    return _move(input, (input.shape[0], channels, *size), kernel, counts, window, True)
