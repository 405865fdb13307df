"""The gradients of convolutions, as functions of their own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bt._core.tensor import Tensor
from bt._ops.convolution import Window, convolve, correlate, plan
from bt._ops.spatial import Ints, named, per_axis


def _window(
    rank: int, images: Sequence[int], weight: Sequence[int], grad: Tensor, settings: Any, groups: int
) -> Window:
    if len(images) != rank + 2 or len(weight) != rank + 2:
        raise RuntimeError(f"expected {rank + 2}D input and weight, but got {list(images)} and {list(weight)}")
    stride, padding, dilation = map(per_axis, settings, [rank] * 3, ("stride", "padding", "dilation"))
    shape, window = plan(tuple(images), tuple(weight), stride, padding, dilation, groups, None)
    if grad.shape != shape:
        raise RuntimeError(f"expected grad_output of size {list(shape)}, but got {list(grad.shape)}")
    return window


def _declare(rank: int) -> tuple[Any, Any]:
    def of_input(
        input_size: Sequence[int],
        weight: Tensor,
        grad_output: Tensor,
        stride: Ints = 1,
        padding: Ints = 0,
        dilation: Ints = 1,
        groups: int = 1,
    ) -> Tensor:
        """The gradient of a convolution's input."""
        window = _window(rank, input_size, weight.shape, grad_output, (stride, padding, dilation), groups)
        return convolve(grad_output, weight, None, tuple(input_size), window, True)

    def of_weight(
        input: Tensor,
        weight_size: Sequence[int],
        grad_output: Tensor,
        stride: Ints = 1,
        padding: Ints = 0,
        dilation: Ints = 1,
        groups: int = 1,
    ) -> Tensor:
        """The gradient of a convolution's weight."""
        window = _window(rank, input.shape, weight_size, grad_output, (stride, padding, dilation), groups)
        return correlate(input, grad_output, tuple(weight_size), window)

    return named(of_input, f"conv{rank}d_input"), named(of_weight, f"conv{rank}d_weight")


conv1d_input, conv1d_weight = _declare(1)
conv2d_input, conv2d_weight = _declare(2)
conv3d_input, conv3d_weight = _declare(3)
