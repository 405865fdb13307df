"""Sums, products, signs and interpolation."""

from __future__ import annotations

from typing import Any

import numpy as np

import bt._core.kernels.arithmetic  # noqa: F401  (lists its formulas)
from bt._core.operators import InPlace
from bt._core.pointwise import result_type
from bt._core.tensor import Tensor
from bt._ops.comparison import where
from bt._ops.declare import Number, Operand, pointwise, public, selector
from bt._ops.fused import scaled_product
from bt._ops.mutation import no_gradient
from bt._ops.operands import check_tensors


def passed(grad: Tensor) -> Tensor:
    return grad


@public(inplace=True)
@selector
def add(input: Operand, other: Operand, *, alpha: Number = 1) -> Any:
    """`input + alpha * other`."""
    return (_add, input, other) if type(alpha) is int and alpha == 1 else _scaled(input, other, alpha)


@public("subtract", inplace=True)
@selector
def sub(input: Operand, other: Operand, *, alpha: Number = 1) -> Any:
    """`input - alpha * other`."""
    if type(alpha) is int and alpha == 1:
        return _sub, input, other
    if result_type(input, other).name == "bool":
        raise RuntimeError("Subtraction, the `-` operator, with two bool tensors is not supported.")
    return _scaled(input, other, -alpha)


@pointwise(
    input=passed, other=passed, formula="add", ufunc=np.add, commutes=True, takes_numbers=True, node_name="AddBackward0"
)
def _add(input: Operand, other: Operand) -> Any: ...


@pointwise(
    input=passed,
    other=lambda grad: -grad,
    formula="sub",
    ufunc=np.subtract,
    takes_numbers=True,
    kinds="ifc",
    refusal=RuntimeError,
    node_name="SubBackward0",
)
def _sub(input: Operand, other: Operand) -> Any: ...


@pointwise(
    input=passed,
    other=lambda grad, alpha: grad * alpha,
    formula="add_scaled",
    settings=1,
    takes_numbers=True,
    node_name="AddBackward0",
)
def _add_scaled(input: Operand, other: Operand, alpha: Number) -> Any: ...


def _scaled(input: Operand, other: Operand, alpha: Number) -> tuple[Any, ...]:
    if type(alpha) is float and type(input) is Tensor and input.dtype.is_floating_point and type(other) is Tensor:
        if other.dtype is input.dtype:
            return _add_scaled, input, other, alpha
    if isinstance(alpha, Tensor):
        alpha = alpha.item()
    dtype = result_type(input, other)
    if isinstance(alpha, bool) and dtype.name != "bool":
        raise RuntimeError("Boolean alpha only supported for Boolean results.")
    if dtype.is_complex:
        return _add, input, other * alpha
    if isinstance(alpha, complex) or isinstance(alpha, float) and not dtype.is_floating_point:
        raise RuntimeError(f"For {dtype} input tensors, argument alpha must not be a {type(alpha).__name__} number.")
    return _add_scaled, input, other, alpha


@public("multiply", inplace=True, infix="mul")
@pointwise(
    input=lambda grad, other: grad * other,
    other=lambda grad, input: grad * input,
    ufunc=np.multiply,
    commutes=True,
    takes_numbers=True,
    holomorphic=True,
)
def mul(input: Operand, other: Operand) -> Any:
    """`input * other`."""


@public(method=False)
@selector
def rsub(input: Tensor, other: Operand, *, alpha: Number = 1) -> Any:
    """`other - alpha * input`."""
    check_tensors("rsub", input)
    return sub.function(other, input, alpha=alpha)


@public("negative", inplace=True)
@pointwise(input=lambda grad: -grad, ufunc=np.negative, kinds="ifc", refusal=RuntimeError)
def neg(input: Tensor) -> Any:
    """`-input`."""


@public()
def positive(input: Tensor) -> Tensor:
    """The tensor itself."""
    if input.dtype.name == "bool":
        raise RuntimeError("The `+` operator, on a bool tensor is not supported.")
    return input


@public(inplace=True)
@pointwise(input=no_gradient, kinds="bif")
def sign(input: Tensor) -> Any:
    """-1, 0 or 1, by the sign of each element."""


def _sgn_backward(grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
    if not input.dtype.is_complex:
        return no_gradient(grad)
    return where(input == 0, 0, (grad - grad.conj() * result * result) / (2 * abs(input)))


@public(inplace=True)
@pointwise(input=_sgn_backward, formula="sign", body=True)
def sgn(input: Tensor) -> Any:
    """Each element over its magnitude, or zero: `sign`, extended to complex numbers."""
    return where(input == 0, 0, input / abs(input))


@public("absolute")
@pointwise(input=lambda grad, input: grad * sgn(input), ufunc=np.absolute, kinds="ifc")
def abs(input: Tensor) -> Any:
    """The magnitude of each element."""


_abs_in_place = InPlace(abs, "abs_")


@public("absolute_")
def abs_(input: Tensor) -> Tensor:
    """`abs` in place, which a complex tensor cannot hold."""
    if input.dtype.is_complex:
        raise RuntimeError("In-place abs is not supported for complex tensors.")
    return _abs_in_place(input)


@pointwise(
    input=passed,
    tensor1=lambda grad, tensor2, value: scaled_product(grad, tensor2, value),
    tensor2=lambda grad, tensor1, value: scaled_product(grad, tensor1, value),
    kinds="ifc",
    settings=1,
    bounded=True,
    body=True,
    holomorphic=True,
)
def _addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, value: Number) -> Any:
    return input + value * tensor1 * tensor2


@public(inplace=True)
@selector
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Any:
    """`input + value * tensor1 * tensor2`."""
    return _addcmul, input, tensor1, tensor2, value


@pointwise(
    input=passed,
    tensor1=lambda grad, tensor2, value: grad * (value / tensor2),
    tensor2=lambda grad, tensor1, tensor2, value: scaled_product(grad, tensor1 / tensor2 / tensor2, -value),
    kinds="fc",
    settings=1,
    bounded=True,
    body=True,
    holomorphic=True,
    refusal=RuntimeError,
)
def _addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, value: Number) -> Any:
    return input + value * tensor1 / tensor2


@public(inplace=True)
@selector
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Any:
    """`input + value * tensor1 / tensor2`."""
    return _addcdiv, input, tensor1, tensor2, value


@public(inplace=True)
@pointwise(
    input=lambda grad, weight: grad * (1 - weight),
    end=lambda grad, weight: grad * weight,
    weight=lambda grad, input, end: grad * (end - input),
    kinds="fc",
    body=True,
    holomorphic=True,
)
def lerp(input: Tensor, end: Tensor, weight: Operand) -> Any:
    """`input + weight * (end - input)`, exact at both ends."""
    return where(abs(weight) < 0.5, input + weight * (end - input), end - (1 - weight) * (end - input))


# The infix forms have no `alpha`, so they skip the choice.
public(function=False, method=False, inplace=True, infix="add")(_add)
public(function=False, method=False, inplace=True, infix="sub")(_sub)
Tensor.__neg__, Tensor.__pos__, Tensor.__abs__ = neg, positive, abs
