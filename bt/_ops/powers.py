"""Powers and roots."""

from __future__ import annotations

from typing import Any

import numpy as np

import bt._core.kernels.transcendental  # noqa: F401  (lists its formulas)
from bt._core.dtypes import DTYPES, DType
from bt._core.pointwise import result_type
from bt._core.tensor import Tensor
from bt._ops.comparison import where
from bt._ops.declare import Operand, method, pointwise, public, selector
from bt._ops.fused import scaled_product
from bt._ops.operands import as_operand_of


def _base_gradient(grad: Tensor, input: Tensor, exponent: Operand) -> Tensor:
    if not isinstance(exponent, Tensor):
        return scaled_product(grad, input ** (exponent - 1), exponent) if exponent else grad.new_zeros(grad.shape)
    exponent = exponent.to(grad.dtype)
    return where(exponent == 0, 0, scaled_product(grad, input ** (exponent - 1), exponent))


def _exponent_gradient(grad: Tensor, input: Operand, exponent: Tensor, result: Tensor) -> Tensor:
    base = as_operand_of(grad, input)
    vanishes = (base == 0) & (exponent.real >= 0)
    if exponent.dtype.is_complex:
        vanishes &= exponent.imag == 0
    return grad * where(vanishes, 0, result * base.log())


@pointwise(input=_base_gradient, exponent=_exponent_gradient, ufunc=np.power, holomorphic=True)
def _pow(input: Operand, exponent: Operand) -> Any: ...


@pointwise(
    input=lambda grad, input: scaled_product(grad, input, 2),
    ufunc=np.square,
    holomorphic=True,
    node_name="PowBackward0",
)
def _square(input: Tensor) -> Any: ...


def _fixed_power(exponent: float, **loop: Any) -> Any:
    @pointwise(input=lambda grad, input: _base_gradient(grad, input, exponent), node_name="PowBackward0", **loop)
    def power(input: Tensor) -> Any: ...

    return power


_FORMULAS = {3: "cube", 0.5: "sqrt", -0.5: "rsqrt", -1: "reciprocal", -2: "inverse_square"}
_FIXED_POWERS: dict[Any, Any] = {
    exponent: _fixed_power(exponent, formula=formula) for exponent, formula in _FORMULAS.items()
}
_FIXED_POWERS |= {1: _fixed_power(1, ufunc=np.positive), 2: _square}


@public(inplace=True, infix="pow")
@selector
def pow(input: Operand, exponent: Operand) -> Any:
    """`input ** exponent`."""
    if isinstance(exponent, (int, float, np.integer)) and isinstance(input, Tensor):
        if input.dtype.is_floating_point:
            if exponent in _FIXED_POWERS:
                return _FIXED_POWERS[exponent], input
        elif exponent < 0 and not (isinstance(exponent, float) or input.dtype.is_complex):
            raise RuntimeError("Integers to negative integer powers are not allowed.")
    return _pow, input, exponent


@public(inplace=True)
@selector
def square(input: Tensor) -> Any:
    """`input ** 2`."""
    return (_pow, input, 2) if isinstance(input, Tensor) and input.dtype.name == "bool" else (_square, input)


def _double_precision(input: Operand, exponent: Operand, out: Tensor | None) -> DType:
    dtype = DTYPES["complex128" if result_type(input, exponent).is_complex else "float64"]
    if out is not None and out.dtype is not dtype:
        raise RuntimeError(f"float_power writes {dtype.name}, but the output has dtype {out.dtype.name}")
    return dtype


@public()
def float_power(input: Operand, exponent: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input ** exponent` in double precision."""
    dtype = _double_precision(input, exponent, out)
    return pow(*[value.to(dtype) if isinstance(value, Tensor) else value for value in (input, exponent)], out=out)


@method
def float_power_(self: Tensor, exponent: Operand) -> Tensor:
    """`float_power` in place, which needs a tensor in double precision."""
    _double_precision(self, exponent, self)
    return self.pow_(exponent)


@public(inplace=True)
@pointwise(input=lambda grad, result: grad / (2 * result), ufunc=np.sqrt, floating=True, holomorphic=True)
def sqrt(input: Tensor) -> Any:
    """The square root of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, result: scaled_product(grad, result**3, -0.5), floating=True, holomorphic=True, body=True)
def rsqrt(input: Tensor) -> Any:
    """`1 / sqrt(input)`."""
    return 1 / sqrt(input)


@public(inplace=True)
@pointwise(
    input=lambda grad, input, result: grad * (input / result),
    other=lambda grad, other, result: grad * (other / result),
    ufunc=np.hypot,
    kinds="f",
)
def hypot(input: Tensor, other: Tensor) -> Any:
    """`sqrt(input ** 2 + other ** 2)`, without overflow on the way."""
