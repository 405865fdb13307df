"""The pointwise activations. `bt.nn.functional` gives them their `inplace` flags."""

from __future__ import annotations

import math
from typing import Any

import bt._core.kernels.activation  # noqa: F401  (lists its formulas)
from bt._core.dtypes import DTYPES
from bt._core.tensor import Tensor
from bt._ops.comparison import where
from bt._ops.declare import Operand, pointwise, public, selector
from bt._ops.fused import fused

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805
_GELU_SCALE, _GELU_CUBIC = math.sqrt(8 / math.pi), 0.044715


@fused
def _relu_backward(grad: Tensor, result: Tensor) -> Tensor:
    return where(result <= 0, 0, grad)


@public(inplace=True)
@pointwise(input=_relu_backward, kinds="if", refusal=RuntimeError)
def relu(input: Tensor) -> Any:
    """Each element, or zero if it is negative."""


@fused
def _leaky(grad: Tensor, input: Tensor, negative_slope: Operand) -> Tensor:
    return where(input > 0, grad, grad * negative_slope)


@pointwise(input=_leaky, kinds="f", settings=1)
def leaky_relu(input: Tensor, negative_slope: float = 0.01) -> Any:
    """Each element, times `negative_slope` if it is negative."""


@pointwise(
    input=lambda grad, result, negative_slope: _leaky(grad, result, negative_slope),
    formula="leaky_relu",
    kinds="f",
    settings=1,
    node_name="LeakyReluBackward1",
)
def _sign_keeping_leaky_relu(input: Tensor, negative_slope: float) -> Any: ...


@selector
def overwriting_leaky_relu(input: Tensor, negative_slope: float = 0.01) -> Any:
    """`leaky_relu` for use in place: it saves no copy of the input if the result tells the signs."""
    return _sign_keeping_leaky_relu if negative_slope >= 0 else leaky_relu, input, negative_slope


@pointwise(
    input=_leaky,
    negative_slope=lambda grad, input: where(input > 0, 0, grad * input),
    formula="leaky_relu",
    kinds="f",
)
def _prelu_kernel(input: Tensor, negative_slope: Tensor) -> Any: ...


@public()
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """`leaky_relu` with learnt slopes: one in all, or one for each channel along axis 1."""
    if input.dtype is not weight.dtype:
        raise RuntimeError(f"prelu: Type promoting not supported. Got {input.dtype} and {weight.dtype}")
    if weight.ndim > 1:
        raise RuntimeError(f"prelu: Expected `weight` to be a scalar or 1D tensor, but got: ndim = {weight.ndim}")
    if weight.numel() == 1:
        return _prelu_kernel(input, weight.reshape(()))
    if input.ndim == 0:
        raise RuntimeError("Not allow zero-dim input tensor.")
    channels = input.shape[1] if input.ndim > 1 else 1
    if weight.numel() != channels:
        raise RuntimeError(f"prelu has {weight.numel()} weights, but the input has {channels} channels")
    return _prelu_kernel(input, weight.reshape(channels, *[1] * (input.ndim - 2)))


@public(method=False, inplace=True)
def rrelu(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, generator: Any = None
) -> Tensor:
    """`leaky_relu` with slopes drawn from `[lower, upper]` in training, and otherwise their mean."""
    if not (math.isfinite(lower) and math.isfinite(upper) and lower <= upper):
        raise RuntimeError(f"rrelu needs finite bounds with lower <= upper, but got {lower} and {upper}")
    if not training:
        return leaky_relu(input, (lower + upper) / 2)
    if not input.dtype.is_floating_point:
        raise NotImplementedError(f"rrelu is not implemented for {input.dtype}")
    negative = input <= 0
    draws = input.new_empty(int(negative.sum()), dtype=DTYPES["float64"]).uniform_(lower, upper, generator=generator)
    return input.new_ones(input.shape).masked_scatter_(negative, draws.to(input.dtype)) * input


@fused
def _zero_outside(grad: Tensor, input: Tensor, min_val: float, max_val: float) -> Tensor:
    return where((input <= min_val) | (input >= max_val), 0, grad)


@public(method=False, inplace=True)
@pointwise(
    input=lambda grad, input, threshold: _zero_outside(grad, input, threshold, math.nan),
    kinds="if",
    settings=2,
    bounded=True,
)
def threshold(input: Tensor, threshold: float, value: float) -> Any:
    """Each element, or `value` if it is at most `threshold`."""


@pointwise(input=_zero_outside, formula="clamp", kinds="if", settings=2, bounded=True)
def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0) -> Any:
    """Each element clamped to a range, with no gradient at its ends."""


@fused
def _zero_inside(grad: Tensor, input: Tensor, lambd: float) -> Tensor:
    return where(input.abs() <= lambd, 0, grad)


@pointwise(value=_zero_inside, formula="zero_inside", kinds="f", settings=2)
def _hardshrink(value: Tensor, input: Tensor, lambd: float) -> Any: ...


@public()
@selector
def hardshrink(input: Tensor, lambd: float = 0.5) -> Any:
    """Each element, or zero if it is within `lambd` of zero."""
    return _hardshrink, input, input, lambd


@pointwise(input=_zero_inside, kinds="f", settings=1, bounded=True)
def softshrink(input: Tensor, lambd: float) -> Any: ...


@fused
def _elu_backward(grad: Tensor, input: Tensor, alpha: float, scale: float, input_scale: float) -> Tensor:
    slope = (where(input < 0, input, 0) * input_scale).exp() * (alpha * input_scale)
    return grad * scale * where(input > 0, 1, slope)


@pointwise(input=_elu_backward, kinds="f", settings=3)
def elu(input: Tensor, alpha: float = 1.0, scale: float = 1.0, input_scale: float = 1.0) -> Any:
    """`scale` times each element, or if it is negative, times `alpha * expm1(input_scale * input)`."""


@public(method=False, inplace=True)
@selector
def selu(input: Tensor) -> Any:
    """The ELU whose constants keep activations at zero mean and unit variance."""
    return elu, input, _SELU_ALPHA, _SELU_SCALE, 1.0


@public(method=False, inplace=True)
@selector
def celu(input: Tensor, alpha: float = 1.0) -> Any:
    """Each element, or `alpha * expm1(input / alpha)` if it is negative."""
    if alpha == 0:
        raise RuntimeError("ZeroDivisionError: alpha cannot be 0 for CELU")
    return elu, input, alpha, 1.0, 1 / alpha


@fused
def _gelu_backward(grad: Tensor, input: Tensor) -> Tensor:
    density = (-0.5 * input * input).exp() / math.sqrt(2 * math.pi)
    return grad * (0.5 + 0.5 * (input * math.sqrt(0.5)).erf() + input * density)


@pointwise(input=_gelu_backward, kinds="f")
def gelu(input: Tensor) -> Any: ...


@fused
def _tanh_gelu_backward(grad: Tensor, input: Tensor) -> Tensor:
    cubic = _GELU_CUBIC * input * input
    gate = (_GELU_SCALE * input * (1 + cubic)).sigmoid()
    return grad * gate * (1 + input * (1 - gate) * _GELU_SCALE * (1 + 3 * cubic))


@pointwise(input=_tanh_gelu_backward, kinds="f", node_name="GeluBackward0")
def tanh_gelu(input: Tensor) -> Any: ...


@fused
def _silu_backward(grad: Tensor, input: Tensor) -> Tensor:
    gate = input.sigmoid()
    return grad * gate * (1 + input * (1 - gate))


@pointwise(input=_silu_backward, kinds="fc", holomorphic=True, body=True)
def silu(input: Tensor) -> Any:
    return input * input.sigmoid()


@fused
def _softplus_backward(grad: Tensor, input: Tensor, beta: float, threshold: float) -> Tensor:
    scaled = input * beta
    return where(scaled > threshold, grad, grad * scaled.sigmoid())


@pointwise(input=_softplus_backward, kinds="f", settings=2)
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Any:
    """`log(1 + exp(beta * input)) / beta`, or the input itself where `beta * input` is above `threshold`."""


@fused
def _mish_backward(grad: Tensor, input: Tensor) -> Tensor:
    gate = softplus(input, 1.0, math.inf).tanh()
    return grad * (gate + input * input.sigmoid() * (1 - gate * gate))


@pointwise(input=_mish_backward, kinds="f")
def mish(input: Tensor) -> Any: ...


@pointwise(input=lambda grad, input: _zero_outside(grad / 6, input, -3.0, 3.0), kinds="f")
def hardsigmoid(input: Tensor) -> Any: ...


@fused
def _hardswish_backward(grad: Tensor, input: Tensor) -> Tensor:
    return where(input <= -3, 0, where(input >= 3, grad, grad * (input / 3 + 0.5)))


@pointwise(input=_hardswish_backward, kinds="f")
def hardswish(input: Tensor) -> Any: ...
