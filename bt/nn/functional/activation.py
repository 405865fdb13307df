"""The pointwise activations."""

from __future__ import annotations

import math

from bt._core.operators import InPlace, Operator
from bt._core.tensor import Tensor
from bt._ops import activation as ops
from bt._ops.activation import hardshrink, prelu, softplus

__all__ = [
    "celu", "celu_", "elu", "elu_", "gelu", "glu", "hardshrink", "hardsigmoid", "hardswish", "hardtanh", "hardtanh_",
    "leaky_relu", "leaky_relu_", "logsigmoid", "mish", "prelu", "relu", "relu6", "relu_", "rrelu", "rrelu_", "selu",
    "selu_", "sigmoid", "silu", "softplus", "softshrink", "softsign", "tanh", "tanhshrink", "threshold", "threshold_",
]  # fmt: skip

celu_ = InPlace(ops.celu, "celu_")
elu_ = InPlace(ops.elu, "elu_")
hardtanh_ = InPlace(ops.hardtanh, "hardtanh_")
leaky_relu_ = InPlace(ops.overwriting_leaky_relu, "leaky_relu_")
relu_ = InPlace(ops.relu, "relu_")
rrelu_ = InPlace(ops.rrelu, "rrelu_")
selu_ = InPlace(ops.selu, "selu_")
threshold_ = InPlace(ops.threshold, "threshold_")
_hardsigmoid_ = InPlace(ops.hardsigmoid, "hardsigmoid_")
_hardswish_ = InPlace(ops.hardswish, "hardswish_")
_mish_ = InPlace(ops.mish, "mish_")
_silu_ = InPlace(ops.silu, "silu_")


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Each element, or zero if it is negative."""
    return relu_(input) if inplace else ops.relu(input)


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """Each element clamped to [0, 6]."""
    return (hardtanh_ if inplace else ops.hardtanh)(input, 0, 6)


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Each element, times `negative_slope` if it is negative."""
    return (leaky_relu_ if inplace else ops.leaky_relu)(input, negative_slope)


def rrelu(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, inplace: bool = False
) -> Tensor:
    """`leaky_relu` with slopes drawn from `[lower, upper]` in training, and otherwise their mean."""
    return (rrelu_ if inplace else ops.rrelu)(input, lower, upper, training)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """Each element, or `value` if it is at most `threshold`."""
    return (threshold_ if inplace else ops.threshold)(input, threshold, value)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """Each element clamped to `[min_val, max_val]`."""
    if min_val > max_val:
        raise ValueError("min_val cannot be greater than max_val")
    if not input.dtype.is_signed and int(min_val) < 0:
        raise RuntimeError("cannot do hardtanh on an unsigned type with negative limits")
    return (hardtanh_ if inplace else ops.hardtanh)(input, min_val, max_val)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Each element, or `alpha * expm1(input)` if it is negative."""
    return (elu_ if inplace else ops.elu)(input, alpha, 1.0, 1.0)


def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """The ELU whose constants keep activations at zero mean and unit variance."""
    return (selu_ if inplace else ops.selu)(input)


def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Each element, or `alpha * expm1(input / alpha)` if it is negative."""
    return (celu_ if inplace else ops.celu)(input, alpha)


@Operator
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """Each element times the normal distribution function at it, or with "tanh" the usual approximation of that."""
    if approximate == "none":
        return ops.gelu(input)
    if approximate == "tanh":
        return ops.tanh_gelu(input)
    raise RuntimeError("approximate argument must be either none or tanh.")


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * sigmoid(input)`."""
    return _silu_(input) if inplace else ops.silu(input)


def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * tanh(softplus(input))`."""
    return _mish_(input) if inplace else ops.mish(input)


def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    """`relu6(input + 3) / 6`."""
    return _hardsigmoid_(input) if inplace else ops.hardsigmoid(input)


def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * hardsigmoid(input)`."""
    return _hardswish_(input) if inplace else ops.hardswish(input)


@Operator
def logsigmoid(input: Tensor) -> Tensor:
    """`log(sigmoid(input))`, finite for every finite input."""
    return softplus(input, -1.0, math.inf).contiguous()


@Operator
def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Each element moved `lambd` toward zero, and no further."""
    if not 0 <= lambd < math.inf:
        raise RuntimeError(f"lambda must be finite and at least 0, but is {lambd}")
    return ops.softshrink(input, lambd)


def softsign(input: Tensor) -> Tensor:
    """`input / (1 + |input|)`."""
    return input / (input.abs() + 1)


def tanhshrink(input: Tensor) -> Tensor:
    """`input - tanh(input)`."""
    return input - input.tanh()


def tanh(input: Tensor) -> Tensor:
    """The hyperbolic tangent of each element."""
    return input.tanh()


def sigmoid(input: Tensor) -> Tensor:
    """`1 / (1 + exp(-input))`."""
    return input.sigmoid()


def glu(input: Tensor, dim: int = -1) -> Tensor:
    """The first half along an axis, times the sigmoid of the second half."""
    if input.ndim == 0:
        raise RuntimeError("glu does not support scalars because halving size must be even")
    if not input.dtype.is_floating_point:
        raise NotImplementedError(f"glu is not implemented for {input.dtype}")
    half, odd = divmod(input.size(dim), 2)
    if odd:
        raise RuntimeError(f"Halving dimension must be even, but dimension {dim} is size {input.size(dim)}")
    value, gate = input.split([half, half], dim)
    return value * gate.sigmoid()
