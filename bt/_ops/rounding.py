"""Rounding, and the parts and neighbours of floating-point numbers."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

import bt._core.kernels.division  # noqa: F401  (lists its formulas)
from bt._core.dtypes import DTYPES
from bt._core.interop import as_array, from_array
from bt._core.pointwise import result_type
from bt._core.tensor import Tensor
from bt._ops.arithmetic import passed
from bt._ops.comparison import isfinite, isnan, where
from bt._ops.declare import Operand, pointwise, primitive, public, selector
from bt._ops.mutation import no_gradient
from bt._ops.operands import check_tensors
from bt._ops.results import result_tuple

_LARGEST = {
    "float16": 65504.0,
    "bfloat16": float.fromhex("0x1.fep127"),
    "float32": float.fromhex("0x1.fffffep127"),
    "float64": sys.float_info.max,
}
Frexp = result_tuple("frexp", "mantissa exponent")


def _to_integer(name: str, ufunc: np.ufunc, direction: str) -> Any:
    def rounded(input: Tensor) -> Tensor:
        return input  # only integers lack a loop

    rounded.__name__, rounded.__doc__ = name, f"Each element rounded {direction}."
    return pointwise(input=no_gradient, ufunc=ufunc, kinds="if", body=True)(rounded)


floor = public(inplace=True)(_to_integer("floor", np.floor, "down"))
ceil = public(inplace=True)(_to_integer("ceil", np.ceil, "up"))
trunc = public("fix", inplace=True)(_to_integer("trunc", np.trunc, "toward zero"))
_round = _to_integer("round", np.rint, "to the nearest integer")


@pointwise(input=no_gradient, kinds="f", settings=1, body=True, node_name="RoundBackward1")
def _round_to_places(input: Tensor, decimals: Tensor) -> Any:
    scale = 10.0 ** decimals.abs().double()
    return _round(input * scale) / scale if decimals > 0 else _round(input / scale) * scale


@public(inplace=True)
@selector
def round(input: Tensor, *, decimals: int = 0) -> Any:
    """Each element rounded to `decimals` places, with halves going to the even neighbour."""
    return (_round_to_places, input, decimals) if decimals else (_round, input)


@public(inplace=True)
@pointwise(input=passed, kinds="f", body=True)
def frac(input: Tensor) -> Any:
    """The fractional part of each element, with its sign."""
    return input - trunc(input)


@pointwise(input=lambda grad, input: grad * isfinite(input), settings=3, body=True)
def _nan_to_num(input: Tensor, nan: Tensor, posinf: Tensor, neginf: Tensor) -> Any:
    return _nan_to_num(input._view_as_real(), nan.real, posinf.real, neginf.real).contiguous()._view_as_complex()


@public(inplace=True)
@selector
def nan_to_num(input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    """Replaces NaN and the infinities, by default with zero and the dtype's extremes."""
    check_tensors("nan_to_num", input)
    largest = _LARGEST.get(input.dtype.to_real().name)
    if largest is None:
        return Tensor.clone, input
    return _nan_to_num, input, nan or 0.0, largest if posinf is None else posinf, -largest if neginf is None else neginf


@public(inplace=True)
@pointwise(
    input=lambda grad, input, result: grad * where(input == 0, 0, result / input),
    other=no_gradient,
    ufunc=np.copysign,
    floating=True,
    kinds="f",
)
def copysign(input: Tensor, other: Operand) -> Any:
    """The magnitude of `input` with the sign of `other`."""


_STEP_RULES = {"input": lambda grad, input, other: where(input != other, grad, 0), "other": no_gradient}


@pointwise(ufunc=np.nextafter, kinds="f", **_STEP_RULES)
def _nextafter(input: Tensor, other: Tensor) -> Any: ...


@primitive(node_name="NextafterBackward0", **_STEP_RULES)
def _next_half(input: Tensor, other: Tensor) -> Tensor:
    dtype = result_type(input, other)
    input, other = input.to(dtype), other.to(dtype)
    start = where(input == 0, copysign(input, other), input)
    outward = (input == 0) | ((input < other) == (input > 0))
    stepped = (start.view(DTYPES["int16"]) + where(outward, 1, -1).short()).view(dtype)
    return where(isnan(input) | isnan(other), input + other, where(input == other, other, stepped))


@public(inplace=True)
@selector
def nextafter(input: Tensor, other: Tensor) -> Any:
    """The number next to each element of `input`, in the direction of `other`."""
    check_tensors("nextafter", input, other)
    return _next_half if result_type(input, other).name in ("float16", "bfloat16") else _nextafter, input, other


@pointwise(
    input=lambda grad, other: grad.ldexp(other),
    other=lambda grad, result: grad * result * np.log(2),
    floating=True,
    holomorphic=True,
    body=True,
)
def _ldexp(input: Tensor, other: Tensor) -> Any:
    wide = DTYPES["complex128" if input.dtype.is_complex else "float64"]
    half = (
        (other.real.double() / 2).trunc().clamp(-1000, 1000)
    )  # the whole power may overflow where the result does not
    return input.to(wide) * half.exp2() * (other.to(wide) - half).exp2()


@public(inplace=True)
@selector
def ldexp(input: Tensor, other: Tensor) -> Any:
    """`input * 2 ** other`."""
    if not (isinstance(input, Tensor) and isinstance(other, Tensor)):
        raise TypeError("ldexp() takes two tensors")
    # PyTorch lays a float32 result out as a product with row-major powers.
    is_single = input.dtype.name == "float32" or not (input.is_floating_point() or input.is_complex())
    return _ldexp, input, other.contiguous() if is_single else other


@public()
@primitive(input=lambda grad, result: ldexp(grad, -result[1]), outputs=1)
def frexp(input: Tensor) -> Any:
    """Mantissas of magnitude in [0.5, 1), and the int32 exponents that `ldexp` takes to restore the input."""
    if not input.dtype.is_floating_point:
        raise RuntimeError("torch.frexp() only supports floating-point dtypes")
    mantissa, exponent = np.frexp(as_array(input.double()))
    return Frexp(from_array(mantissa, input.dtype), from_array(exponent, DTYPES["int32"]))
