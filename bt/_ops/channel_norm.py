"""Batch, group and instance normalisation, which differ in the elements that share a mean and a variance."""

from __future__ import annotations

import math
from typing import Any

from bt._core.modes import is_grad_enabled
from bt._core.standardize import blend, inverse_deviations, moments, products, rescaled
from bt._core.tensor import Tensor
from bt._ops.declare import function, primitive
from bt._ops.layer_norm import (
    check_parameter_dtypes,
    is_channels_last,
    normalized_rows,
    scaled_and_shifted,
    standardized,
)
from bt._ops.recomputation import recorded_gradients

Triple = tuple[Tensor, Tensor, Tensor]


class _Planes:
    """Sees an input as (batch, channel, position), or as (batch and position, channel, 1) if the channels lie last."""

    __slots__ = ("column", "count", "folded", "moved", "shape")

    def __init__(self, input: Tensor) -> None:
        self.shape = shape = tuple(input.shape)
        batch, channels, inner = shape[0], shape[1], math.prod(shape[2:])
        self.column = channels, 1
        self.moved, self.count = is_channels_last(input), batch * inner
        self.folded = (self.count, channels, 1) if self.moved else (batch, channels, inner)

    def fold(self, tensor: Tensor) -> Tensor:
        if self.moved:
            return tensor.movedim(1, -1).reshape(self.folded)
        return tensor if len(self.shape) == 3 else tensor.reshape(self.folded)

    def unfold(self, tensor: Tensor) -> Tensor:
        if self.moved:
            return tensor.view(self.shape[0], *self.shape[2:], self.shape[1]).movedim(-1, 1)
        return tensor if len(self.shape) == 3 else tensor.view(self.shape)

    def spread(self, parameter: Any) -> Any:
        return None if parameter is None else parameter.view(self.column)


def _gradients(
    grad: Tensor,
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    statistics: tuple[Tensor, Tensor],
    planes: _Planes,
    eps: float | None,
    needs: list[bool],
) -> Any:
    mean, scale = statistics
    if is_grad_enabled():

        def steps(input: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
            folded = planes.fold(input)
            standard = (folded - mean) * scale if eps is None else standardized(folded, (0, 2), eps)
            return planes.unfold(scaled_and_shifted(standard, planes.spread(weight), planes.spread(bias)))

        return recorded_gradients(steps, (input, weight, bias), needs, (grad,))
    x, upstream, gains = planes.fold(input), planes.fold(grad).contiguous(), planes.spread(weight)
    plain, weighted = products(x, upstream, mean)
    weighted *= scale
    grads: list[Tensor | None] = [None, None, None]
    for position, sums in ((1, weighted), (2, plain)):
        if needs[position]:
            grads[position] = sums.view(input.shape[1])
    if not needs[0]:
        return grads
    gain = scale if gains is None else scale * gains
    if eps is None:
        grads[0] = planes.unfold(rescaled(upstream, 0, gain, 0))
    else:
        share = gain * (-1 / (planes.count or 1))
        grads[0] = planes.unfold(rescaled(x, mean, weighted * share * scale, plain * share, upstream, gain))
    return grads


@primitive(joint=(("input", "weight", "bias"), _gradients), node_name="NativeBatchNormBackward0")
def _normalize(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    statistics: tuple[Tensor, Tensor],
    planes: _Planes,
    eps: float | None,
    residue: Tensor | None,
) -> Tensor:
    """`eps` is None if the statistics are constants, and not the input's own. `residue` corrects the mean."""
    mean, scale = statistics
    gain = scale if weight is None else scale * planes.spread(weight)
    shift = 0 if bias is None else bias
    if residue is not None:
        shift = (0 if bias is None else planes.spread(bias)) - residue * gain
    return planes.unfold(rescaled(planes.fold(input), mean, gain, shift))


def _check_channels(input: Tensor, **vectors: Tensor | None) -> None:
    if input.ndim < 2:
        raise RuntimeError(f"expected an input of at least 2 dimensions, but got {input.ndim}")
    if not input.dtype.is_floating_point:
        raise NotImplementedError(f"normalisation is not implemented for {input.dtype}")
    channels, dtype = input.size(1), input.dtype
    for name, vector in vectors.items():
        if vector is not None and vector.numel() != channels:
            raise RuntimeError(f"{name} should contain {channels} elements not {vector.numel()}")
        if vector is not None and vector.dtype is not dtype:
            check_parameter_dtypes(input, vector)


def _unbiasing(count: int) -> float:
    return count / (count - 1) if count > 1 else math.nan


def _batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Triple:
    _check_channels(input, running_mean=running_mean, running_var=running_var, weight=weight, bias=bias)
    if (running_mean is None) != (running_var is None):
        raise ValueError("running_mean and running_var must either both be None or neither be None")
    planes, residue = _Planes(input), None
    if training:
        input = input if planes.moved else input.contiguous()
        mean, variance, residue = moments(planes.fold(input.detach()))
        if planes.count:
            blend(running_mean, mean, momentum)
            blend(running_var, variance, momentum, _unbiasing(planes.count))
    elif running_mean is None or running_var is None:
        raise RuntimeError("running_mean must be defined in evaluation mode")
    elif is_grad_enabled() and (running_mean.requires_grad or running_var.requires_grad):
        raise RuntimeError("batch_norm is not differentiable with respect to its running statistics")
    else:
        mean, variance = planes.spread(running_mean).clone(), running_var
    scale = inverse_deviations(variance, eps)
    return _normalize(input, weight, bias, (mean, scale), planes, eps if training else None, residue), mean, scale


@function
def batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> Tensor:
    """Standardises each channel: in training by the batch's statistics, which update the running ones."""
    if input.ndim == 1 and not input.numel():
        return input.clone()
    return _batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps)[0]


@function
def native_batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Triple:
    """`batch_norm`, with the batch's means and reciprocal deviations, which are empty outside training."""
    out, mean, scale = _batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps)
    dtype, count = (input if weight is None else weight).dtype, None if training else 0
    return out, mean.view(-1)[:count].to(dtype), scale.view(-1)[:count].to(dtype)


def _group_norm(input: Tensor, groups: int, weight: Tensor | None, bias: Tensor | None, eps: float) -> Triple:
    _check_channels(input, weight=weight, bias=bias)
    if groups <= 0 or input.shape[1] % groups:
        raise RuntimeError(
            f"Expected number of channels in input to be divisible by num_groups, but got input of shape "
            f"{list(input.shape)} and num_groups={groups}"
        )
    return normalized_rows(input, (input.shape[1],), groups, weight, bias, eps)


@function
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enabled: bool = True,
) -> Tensor:
    """Standardises each group of channels in each sample, then scales and shifts each channel."""
    out = _group_norm(input, num_groups, weight, bias, eps)[0]
    return out.movedim(1, -1).contiguous().movedim(-1, 1) if is_channels_last(input) else out


@function
def native_group_norm(
    input: Tensor, weight: Tensor | None, bias: Tensor | None, N: int, C: int, HxW: int, group: int, eps: float
) -> Triple:
    """`group_norm` of N samples, C channels and HxW positions, with the means and the reciprocal deviations."""
    out, mean, scale = _group_norm(input.reshape(N, C, HxW), group, weight, bias, eps)
    dtype = (input if weight is None else weight).dtype
    return out.view(input.shape), mean.view(N, group).to(dtype), scale.view(N, group).to(dtype)


@function
def instance_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    use_input_stats: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> Tensor:
    """Standardises each channel of each sample, by its own statistics or by the running ones."""
    if not use_input_stats:
        return _batch_norm(input.contiguous(), weight, bias, running_mean, running_var, False, momentum, eps)[0]
    _check_channels(input, running_mean=running_mean, running_var=running_var)
    out, mean, scale = _group_norm(input, input.shape[1] or 1, weight, bias, eps)
    if input.numel() and (running_mean is not None or running_var is not None):
        variance = (scale.square().reciprocal() - eps).clamp(min=0).view(input.shape[:2])
        blend(running_mean, mean.view(input.shape[:2]).mean(0), momentum)
        blend(running_var, variance.mean(0), momentum, _unbiasing(math.prod(input.shape[2:])))
    return out
