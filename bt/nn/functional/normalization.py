"""The normalisation layers as functions."""

from __future__ import annotations

import math
from collections.abc import Sequence

from bt._core.tensor import Tensor
from bt._ops import channel_norm
from bt._ops.joining import cat
from bt._ops.layer_norm import layer_norm, rms_norm

__all__ = ["batch_norm", "group_norm", "instance_norm", "layer_norm", "local_response_norm", "rms_norm"]


def _check_several(sizes: Sequence[int], what: str, input: Tensor) -> None:
    if math.prod(sizes) == 1:
        raise ValueError(f"Expected more than 1 {what} when training, got input size {input.shape}")


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardises each channel: in training by the batch's statistics, which update the running ones."""
    if training:
        _check_several((input.shape[0], *input.shape[2:]), "value per channel", input)
    if eps < 0 or training and eps == 0:
        raise ValueError(f"batch_norm eps must be positive in training and never negative, but got {eps}")
    return channel_norm.batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps, False)


def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardises each channel of each sample, by its own statistics or by the running ones."""
    if use_input_stats:
        _check_several(input.shape[2:], "spatial element", input)
    return channel_norm.instance_norm(
        input, weight, bias, running_mean, running_var, use_input_stats, momentum, eps, False
    )


def group_norm(
    input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """Standardises each group of channels in each sample, then scales and shifts each channel."""
    if input.ndim >= 2:
        _check_several((input.shape[0] * input.shape[1] // num_groups, *input.shape[2:]), "value per channel", input)
    return channel_norm.group_norm(input, num_groups, weight, bias, eps)


def local_response_norm(input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> Tensor:
    """Divides by `(k + alpha * m) ** beta`, where m is the mean square over `size` neighbouring channels."""
    if input.ndim < 3:
        raise ValueError(f"Expected 3D or higher dimensionality input (got {input.ndim} dimensions)")
    if size < 1:
        raise RuntimeError(f"size must be greater than zero, but got {size}")
    if input.numel() == 0:
        return input
    margin = input.new_zeros(input.shape[0], size // 2, *input.shape[2:])
    squares = cat([margin, input * input, margin], 1)
    total = sum((squares.narrow(1, start, input.shape[1]) for start in range(1, size)), squares[:, : input.shape[1]])
    means = total / size if input.is_floating_point() else total // size
    return input / (means * alpha + k).pow(beta)
