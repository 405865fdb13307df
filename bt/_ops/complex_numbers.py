"""Making, conjugating and taking apart complex numbers. Conjugation is never lazy: it copies."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt._core.tensor import Tensor
from bt._ops.comparison import isnan, where
from bt._ops.declare import function, pointwise, primitive, public
from bt._ops.factories import empty_like, ones_like
from bt._ops.mutation import no_gradient
from bt._ops.operands import check_tensors


@pointwise(input=lambda grad: grad.conj(), ufunc=np.conjugate, node_name="ConjBackward0")
def _conj(input: Tensor) -> Any: ...


@public()
def conj(input: Tensor) -> Tensor:
    """The complex conjugate. A complex tensor is copied; a real one is returned as it is."""
    return _conj(input) if input.dtype.is_complex else input


@public()
def conj_physical(input: Tensor) -> Tensor:
    """The same as `conj`."""
    return conj(input)


@public()
def conj_physical_(input: Tensor) -> Tensor:
    """Conjugates in place."""
    return input.copy_(_conj(input)) if input.dtype.is_complex else input


@public("resolve_neg")
def resolve_conj(input: Tensor) -> Tensor:
    """The tensor itself, as no conjugation or negation is ever pending."""
    return input


@public("is_neg")
def is_conj(input: Tensor) -> bool:
    """False, as no conjugation or negation is ever pending."""
    return False


def _check_parts(name: str, first: Tensor, second: Tensor) -> None:
    check_tensors(name, first, second)
    if first.dtype.name == second.dtype.name == "float16":
        raise NotImplementedError(f"{name}() of float16 parts needs complex32, which is not implemented")
    if first.dtype.name not in ("float32", "float64") or first.dtype is not second.dtype:
        raise RuntimeError(f"Expected two float32 or two float64 tensors, but got {first.dtype} and {second.dtype}")


@primitive(real=lambda grad: grad.real, imag=lambda grad: grad.imag)
def _complex(real: Tensor, imag: Tensor) -> Tensor:
    result = empty_like(real == imag, dtype=real.dtype.to_complex())  # the layout of any pointwise result
    result.real.copy_(real)
    result.imag.copy_(imag)
    return result


@function
def complex(real: Tensor, imag: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Complex numbers from their real and imaginary parts."""
    _check_parts("complex", real, imag)
    if out is not None and out.dtype is not real.dtype.to_complex():
        raise RuntimeError(f"complex() writes {real.dtype.to_complex()}, but `out` has dtype {out.dtype}")
    return _complex(real, imag, out=out)


@function
@primitive(
    abs=lambda grad, result: (grad.conj() * result.sgn()).real,
    angle=lambda grad, result: -(grad.conj() * result).imag,
)
def polar(abs: Tensor, angle: Tensor) -> Tensor:
    """Complex numbers from their magnitudes and angles."""
    _check_parts("polar", abs, angle)
    return _complex(abs * angle.cos(), abs * angle.sin())


@pointwise(input=no_gradient, floating=True, body=True, node_name="AngleBackward0")
def _real_angle(input: Tensor) -> Any:
    return where(isnan(input), input, (input < 0).to(input.dtype) * math.pi)


@public()
def angle(input: Tensor) -> Tensor:
    """The angle of each element in the complex plane, in radians."""
    return input.imag.atan2(input.real).contiguous() if input.dtype.is_complex else _real_angle(input)


@public()
def isreal(input: Tensor) -> Tensor:
    """Whether each element has no imaginary part."""
    return input.imag == 0 if input.dtype.is_complex else ones_like(input, dtype=bool)
