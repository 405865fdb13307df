"""Normalisation within each sample: over the last axes, or over groups of channels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from bt._core.dtypes import float32
from bt._core.modes import is_grad_enabled
from bt._core.standardize import row_gradients, standardized_rows
from bt._core.tensor import Tensor, allocate_like
from bt._core.views import is_dense_channels_last
from bt._ops.declare import function, primitive
from bt._ops.recomputation import recorded_gradients


def standardized(input: Tensor, axes: Sequence[int], eps: float, centered: bool = True) -> Tensor:
    """Zero mean and unit variance over some axes, in plain operators."""
    offsets = input - input.mean(axes, True) if centered else input
    return offsets * ((offsets * offsets).mean(axes, True) + eps).rsqrt()


def scaled_and_shifted(input: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
    """input * weight + bias, where either may be missing."""
    input = input if weight is None else input * weight
    return input if bias is None else input + bias


def is_channels_last(input: Tensor) -> bool:
    """Whether images or volumes are dense with their channels innermost, and not also row-major."""
    return not input.is_contiguous() and input.ndim in (4, 5) and is_dense_channels_last(input)


def check_parameter_dtypes(input: Tensor, *parameters: Tensor | None) -> None:
    """Parameters have the input's dtype, or float32 beside an input of half precision."""
    for parameter in parameters:
        if parameter is not None and parameter.dtype is not input.dtype:
            if parameter.dtype is not float32 or input.dtype.itemsize != 2:
                raise RuntimeError(f"mixed dtype: the input has {input.dtype}, but a parameter has {parameter.dtype}")


def _gradients(
    grad: Tensor,
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    statistics: tuple[Tensor, Tensor],
    shape: tuple[int, ...],
    groups: int,
    eps: float,
    centered: bool,
    needs: list[bool],
) -> Any:
    if is_grad_enabled():

        def steps(input: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
            if groups:
                standard = standardized(input.unflatten(1, (groups, -1)).flatten(2), (2,), eps).view(input.shape)
                return scaled_and_shifted(standard.movedim(1, -1), weight, bias).movedim(-1, 1)
            return scaled_and_shifted(standardized(input, tuple(range(-len(shape), 0)), eps, centered), weight, bias)

        return recorded_gradients(steps, (input, weight, bias), needs, (grad,))
    input_grad, partials = row_gradients(grad, input, len(shape), groups, weight, *statistics, centered, any(needs[1:]))
    if partials is None:
        return input_grad, None, None
    totals = partials.view(-1 if partials.numel() else 0, 2, *shape).sum(0)
    return input_grad, totals[0].clone() if needs[1] else None, totals[1].clone() if needs[2] else None


@primitive(joint=(("input", "weight", "bias"), _gradients), node_name="NativeLayerNormBackward0")
def _record(
    computed: tuple[Tensor],
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    statistics: tuple[Tensor, Tensor],
    shape: tuple[int, ...],
    groups: int,
    eps: float,
    centered: bool,
) -> Tensor:
    return computed[0]


def _checked_shape(input: Tensor, normalized_shape: Sequence[int], *parameters: Tensor | None) -> tuple[int, ...]:
    shape = tuple(normalized_shape)
    if not shape:
        raise RuntimeError("Expected normalized_shape to be at least 1-dimensional")
    if input.shape[-len(shape) :] != shape:
        raise RuntimeError(
            f"Given normalized_shape={list(shape)}, expected an input that ends so, but got size {list(input.shape)}"
        )
    for parameter in parameters:
        if parameter is not None and parameter.shape != shape:
            raise RuntimeError(f"Expected a weight and a bias of shape {list(shape)}, got {list(parameter.shape)}")
    return shape


def normalized_rows(
    input: Tensor, shape: tuple[int, ...], groups: int, weight: Tensor | None, bias: Tensor | None, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    """Layer norm, or with `groups` group norm, and the means and reciprocal deviations. `shape` is the weight's."""
    out, mean, scale = standardized_rows(input, len(shape), groups, weight, bias, eps, True)
    check_parameter_dtypes(input, weight, bias)
    return _record((out,), input, weight, bias, (mean, scale), shape, groups, eps, True), mean, scale


@function
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enable: bool = True,
) -> Tensor:
    """Gives the last axes zero mean and unit variance, then scales and shifts each element."""
    return normalized_rows(input, _checked_shape(input, normalized_shape, weight, bias), 0, weight, bias, eps)[0]


@function
def native_layer_norm(
    input: Tensor, normalized_shape: Sequence[int], weight: Tensor | None, bias: Tensor | None, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    """`layer_norm`, with the means and the reciprocal deviations."""
    out, mean, scale = normalized_rows(
        input, _checked_shape(input, normalized_shape, weight, bias), 0, weight, bias, eps
    )
    shape = (*input.shape[: -len(normalized_shape)], *[1] * len(normalized_shape))
    dtype = (input if weight is None else weight).dtype
    return out, mean.view(shape).to(dtype), scale.view(shape).to(dtype)


@function
def rms_norm(
    input: Tensor, normalized_shape: Sequence[int], weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    """Divides by the root mean square of the last axes, then scales each element."""
    shape = _checked_shape(input, normalized_shape, weight)
    if eps is None:
        eps = math.ldexp(1, -52 if input.dtype.to_real().itemsize == 8 else -23)
    if input.dtype.is_complex:
        out = input * ((input * input).mean(tuple(range(-len(shape), 0)), True) + eps).rsqrt()
        return scaled_and_shifted(out, weight, None).contiguous()
    out, mean, scale = standardized_rows(input, len(shape), 0, weight, None, eps, False)
    if is_channels_last(input):  # PyTorch keeps that layout here, though not in layer_norm
        out = allocate_like(input).copy_(out)
    return _record((out,), input, weight, None, (mean, scale), shape, 0, eps, False)
