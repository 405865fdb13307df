"""Pointwise arithmetic."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core.kernels import arithmetic  # noqa: F401  (lists its formulas)
from bt._core.pointwise import result_type
from bt._core.tensor import Tensor
from bt._ops.declare import Number, Operand, pointwise, public, selector
from bt._ops.mutation import no_gradient


def passed(grad: Tensor) -> Tensor:
    return grad


@public(inplace=True)
@selector
def add(input: Operand, other: Operand, *, alpha: Number = 1) -> Any:
    """`input + alpha * other`."""
    return (_add, input, other) if alpha == 1 else _scaled(input, other, alpha)


@public("subtract", inplace=True)
@selector
def sub(input: Operand, other: Operand, *, alpha: Number = 1) -> Any:
    """`input - alpha * other`."""
    return (_sub, input, other) if alpha == 1 else _scaled(input, other, -alpha)


@pointwise(input=passed, other=passed, formula="add", ufunc=np.add, node_name="AddBackward0")
def _add(input: Operand, other: Operand) -> Any: ...


@pointwise(
    input=passed,
    other=lambda grad: -grad,
    formula="sub",
    ufunc=np.subtract,
    kinds="ifc",
    refusal=RuntimeError,
    node_name="SubBackward0",
)
def _sub(input: Operand, other: Operand) -> Any: ...


@pointwise(
    input=passed, other=lambda grad, alpha: grad * alpha, formula="add_scaled", settings=1, node_name="AddBackward0"
)
def _add_scaled(input: Operand, other: Operand, alpha: Number) -> Any: ...


def _scaled(input: Operand, other: Operand, alpha: Number) -> tuple[Any, ...]:
    dtype = result_type(input, other)
    if dtype.is_complex:
        return _add, input, other * alpha
    if isinstance(alpha, complex) or isinstance(alpha, float) and not dtype.is_floating_point:
        raise RuntimeError(f"For {dtype} input tensors, argument alpha must not be a {type(alpha).__name__} number.")
    return _add_scaled, input, other, alpha


@public("multiply", inplace=True, infix="mul")
@pointwise(
    input=lambda grad, other: grad * other, other=lambda grad, input: grad * input, ufunc=np.multiply, holomorphic=True
)
def mul(input: Operand, other: Operand) -> Any:
    """`input * other`."""


@public("div", "divide", inplace=True, infix="truediv")
@pointwise(
    input=lambda grad, other: grad / other,
    other=lambda grad, input, other: -grad * (input / other / other),
    formula="div",
    ufunc=np.true_divide,
    floating=True,
    holomorphic=True,
    node_name="DivBackward0",
)
def true_divide(input: Operand, other: Operand) -> Any:
    """`input / other`, in floating point."""


@public("negative", inplace=True)
@pointwise(input=lambda grad: -grad, ufunc=np.negative, kinds="ifc")
def neg(input: Tensor) -> Any:
    """`-input`."""


@public(inplace=True)
@pointwise(input=no_gradient, kinds="bif")
def sign(input: Tensor) -> Any:
    """-1, 0 or 1, by the sign of each element."""


@public("absolute", inplace=True)
@pointwise(input=lambda grad, input: grad * input.sign(), ufunc=np.absolute, kinds="ifc")
def abs(input: Tensor) -> Any:
    """The magnitude of each element."""


@pointwise(input=lambda grad: grad.conj(), ufunc=np.conjugate, node_name="ConjBackward0")
def _conj(input: Tensor) -> Any: ...


@public()
def conj(input: Tensor) -> Tensor:
    """The complex conjugate. A complex tensor is copied; a real one is returned as it is."""
    return _conj(input) if input.dtype.is_complex else input


# The infix forms have no `alpha`, so they skip the choice.
public(function=False, method=False, inplace=True, infix="add")(_add)
public(function=False, method=False, inplace=True, infix="sub")(_sub)
Tensor.__neg__, Tensor.__abs__ = neg, abs
