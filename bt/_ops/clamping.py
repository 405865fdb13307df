"""The greater or lesser of two elements, and clamps."""

from __future__ import annotations

from math import inf
from typing import Any

import numpy as np

from bt._core.dtypes import DTYPES
from bt._core.tensor import Tensor
from bt._ops.comparison import isnan, where
from bt._ops.declare import Operand, not_differentiable, pointwise, public, selector
from bt._ops.fused import fused
from bt._ops.operands import check_tensors

_UINT8 = DTYPES["uint8"]
_NUMBERS = (float, int)


@fused
def _maximum_backward(grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
    return where(input < other, 0, where(input == other, grad / 2, grad))


def _swapped_backward(grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
    return _maximum_backward(grad, other, input)


@public()
@pointwise(input=_maximum_backward, other=_swapped_backward, ufunc=np.maximum, kinds="bif", refusal=RuntimeError)
def maximum(input: Tensor, other: Tensor) -> Any:
    """The greater of each pair, or NaN if either is. A tie shares the gradient."""


@public()
@pointwise(input=_swapped_backward, other=_maximum_backward, ufunc=np.minimum, kinds="bif", refusal=RuntimeError)
def minimum(input: Tensor, other: Tensor) -> Any:
    """The lesser of each pair, or NaN if either is. A tie shares the gradient."""


@public()
@pointwise(
    input=lambda grad, input, other: where((input >= other) | isnan(other), grad, 0),
    other=lambda grad, input, other: where((input >= other) | isnan(other), 0, grad),
    ufunc=np.fmax,
    kinds="bif",
)
def fmax(input: Tensor, other: Tensor) -> Any:
    """The greater of each pair, passing over NaN."""


@public()
@pointwise(
    input=lambda grad, input, other: where((input <= other) | isnan(other), grad, 0),
    other=lambda grad, input, other: where((input <= other) | isnan(other), 0, grad),
    ufunc=np.fmin,
    kinds="bif",
)
def fmin(input: Tensor, other: Tensor) -> Any:
    """The lesser of each pair, passing over NaN."""


@pointwise(fused=True, comparison=True)
def _clamp_backward(grad: Tensor, input: Tensor, min: Operand, max: Operand) -> Tensor:
    return where((input >= min) & (input <= max), grad, 0)


@pointwise(
    input=lambda grad, input, min, max: _clamp_backward(grad, input, min, max),
    min=lambda grad, input, min, max: where((input < min) & (min < max), grad, 0),
    max=lambda grad, input, min, max: where((input > max) | (max < min), grad, 0),
    kinds="if",
    bounded=True,
    node_name="ClampBackward1",
)
def _clamp(input: Tensor, min: Operand, max: Operand) -> Any: ...


@pointwise(
    input=lambda grad, input, min, max: _clamp_backward(grad, input, min, max), bounded=True, node_name="ClampBackward1"
)
def _clamp_between(input: Tensor, min: float, max: float) -> Any: ...


@pointwise(
    input=lambda grad, input, min: _clamp_backward(grad, input, min, inf),
    min=lambda grad, input, min: where(input < min, grad, 0),
    formula="maximum",
    ufunc=np.maximum,
    kinds="bif",
    bounded=True,
)
def _clamp_min(input: Tensor, min: Operand) -> Any: ...


@pointwise(
    input=lambda grad, input, max: _clamp_backward(grad, input, -inf, max),
    max=lambda grad, input, max: where(input > max, grad, 0),
    formula="minimum",
    ufunc=np.minimum,
    kinds="bif",
    bounded=True,
)
def _clamp_max(input: Tensor, max: Operand) -> Any: ...


@public("clip", inplace=True)
@selector
def clamp(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Any:
    """Each element brought up to `min`, and then down to `max`."""
    if not isinstance(input, Tensor):
        raise TypeError(f"clamp(): input must be a Tensor, not {type(input).__name__}")
    if min is None and max is None:
        raise RuntimeError("torch.clamp: At least one of 'min' or 'max' must not be None")
    low, high = -inf if min is None else min, inf if max is None else max
    if input.dtype.is_floating_point and isinstance(low, _NUMBERS) and isinstance(high, _NUMBERS) and low <= high:
        return _clamp_between, input, low, high
    if input.dtype is _UINT8 and type(min) is int and min < 0:  # it would wrap around to a high bound
        min = 0
    if max is None:
        return _clamp_min, input, min
    return (_clamp_max, input, max) if min is None else (_clamp, input, min, max)


@public(inplace=True)
@selector
def clamp_min(input: Tensor, min: Operand) -> Any:
    """Each element brought up to `min`."""
    return clamp.function(input, min, None)


@public(inplace=True)
@selector
def clamp_max(input: Tensor, max: Operand) -> Any:
    """Each element brought down to `max`."""
    return clamp.function(input, None, max)


@pointwise(
    input=not_differentiable("heaviside"),
    values=not_differentiable("heaviside"),
    kinds="bif",
    body=True,
    refusal=RuntimeError,
)
def _heaviside(input: Tensor, values: Tensor) -> Any:
    return where(input == 0, values, input > 0)


@public(inplace=True)
@selector
def heaviside(input: Tensor, values: Tensor) -> Any:
    """The step function: 0 below zero, 1 above, and `values` at zero."""
    check_tensors("heaviside", input, values)
    if input.dtype is not values.dtype:
        raise RuntimeError(f"heaviside needs tensors of one dtype, not {input.dtype} and {values.dtype}")
    return _heaviside, input, values
