"""Discrete Fourier transforms.

`n` or `s` cuts or pads the signal along `dim` first. `norm` says which direction divides by the signal's size:
"backward" (the default), "forward", or "ortho" for its root in both.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from bt._core.dtypes import DType, complex64, get_default_dtype, promote_types
from bt._core.interop import from_array
from bt._core.layout import wrap_dim
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.factories import placed
from bt._ops.fourier import Axes, complex_transform, from_real, resized, to_real

Ints = int | Sequence[int] | None
FORWARD_POWERS = {None: 0, "backward": 0, "ortho": 0.5, "forward": 1}


def _power(norm: str | None, inverse: bool) -> float:
    if norm not in FORWARD_POWERS:
        raise RuntimeError(f'Invalid normalization mode: "{norm}"')
    return 1 - FORWARD_POWERS[norm] if inverse else FORWARD_POWERS[norm]


def _listed(values: Any) -> Any:
    return values if values is None or isinstance(values, tuple | list) else (values,)


def _prepared(input: Tensor, s: Ints, dim: Ints, is_half: bool = False) -> tuple[Tensor, Axes, int]:
    """The input at its size, the axes, and the signal's length on the last. `is_half` if it holds half a spectrum."""
    dtype, rank, sizes, dims = input.dtype, input.ndim, _listed(s), _listed(dim)
    if not (dtype.is_floating_point or dtype.is_complex):
        input = input.to(get_default_dtype())
    elif dtype.itemsize < (8 if dtype.is_complex else 4):
        raise NotImplementedError(f"Fourier transforms are not implemented for {dtype}")
    if dims is None:
        if len(sizes or ()) > rank:
            raise RuntimeError(f"Got a shape with {len(sizes)} values but the input only has {rank} dimensions.")
        dims = range(0 if sizes is None else rank - len(sizes), rank)
    if dims and not rank:
        raise IndexError("a Fourier transform needs a dimension, but the tensor has none")
    axes = tuple([wrap_dim(axis, rank) for axis in dims])
    if len(set(axes)) < len(axes) or (sizes is not None and len(sizes) != len(axes)):
        raise RuntimeError(f"FFT dims must be unique, and as many as the sizes, but got dim={dim} and s={s}")
    size = 0
    for axis, size in zip(axes, sizes or (-1,) * len(axes)):
        halved = is_half and axis == axes[-1]
        if size == -1:
            size = 2 * (input.shape[axis] - 1) if halved else input.shape[axis]
        if size < 1:
            raise RuntimeError(f"Invalid number of data points ({size}) specified")
        input = resized(input, axis, size // 2 + 1 if halved else size)
    return input, axes, size


def _complex(input: Tensor, s: Ints, dim: Ints, norm: str | None, inverse: bool) -> Tensor:
    signal, axes, _ = _prepared(input, s, dim)
    if not axes:
        return signal.to(promote_types(signal.dtype, complex64), copy=True)
    return complex_transform(signal, axes, inverse, _power(norm, inverse))


def _from_real(input: Tensor, s: Ints, dim: Ints, norm: str | None, inverse: bool) -> Tensor:
    signal, axes, _ = _prepared(input, s, dim)
    if signal.dtype.is_complex or not axes:
        raise RuntimeError(f"this transform needs a real input and an axis, but got {input.dtype} and dim={dim}")
    power = _power(norm, inverse)
    if not inverse:
        return from_real(signal, axes, power)
    half = from_real(signal, axes[-1:], power).conj()
    return complex_transform(half, axes[:-1], True, power) if axes[:-1] else half


def _to_real(input: Tensor, s: Ints, dim: Ints, norm: str | None, inverse: bool) -> Tensor:
    spectrum, axes, size = _prepared(input, s, dim, True)
    if not axes:
        raise RuntimeError("this transform needs at least one axis")
    spectrum = spectrum.to(promote_types(spectrum.dtype, complex64))
    return to_real(spectrum if inverse else spectrum.conj(), axes, size, _power(norm, inverse))


def _family(name: str, transform: Any, inverse: bool, summary: str) -> tuple[Any, ...]:
    """The forms of a transform for one axis, two, and any number."""

    def one(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
        if n is not None and n < 1:
            raise RuntimeError(f"Invalid number of data points ({n}) specified")
        return transform(input, n, (dim,), norm, inverse)

    def two(input: Tensor, s: Ints = None, dim: Ints = (-2, -1), norm: str | None = None) -> Tensor:
        return transform(input, s, dim, norm, inverse)

    def many(input: Tensor, s: Ints = None, dim: Ints = None, norm: str | None = None) -> Tensor:
        return transform(input, s, dim, norm, inverse)

    for form, suffix, extent in ((one, "", "one axis"), (two, "2", "two axes"), (many, "n", "several axes, or all")):
        form.__name__, form.__doc__ = name + suffix, f"{summary}, along {extent}."
    return Operator(one), Operator(two), Operator(many)


fft, fft2, fftn = _family("fft", _complex, False, "The spectrum of a signal")
ifft, ifft2, ifftn = _family("ifft", _complex, True, "The signal that has this spectrum")
rfft, rfft2, rfftn = _family("rfft", _from_real, False, "The non-negative half of a real signal's spectrum")
irfft, irfft2, irfftn = _family("irfft", _to_real, True, "The real signal that has this half of a spectrum")
hfft, hfft2, hfftn = _family("hfft", _to_real, False, "The real spectrum of a Hermitian signal, given by half")
ihfft, ihfft2, ihfftn = _family("ihfft", _from_real, True, "Half the Hermitian signal that has this real spectrum")


def _frequencies(cycles: np.ndarray, n: int, d: float, dtype: DType | None, options: dict[str, Any]) -> Tensor:
    dtype = dtype or get_default_dtype()
    if n < 0 or not (dtype.is_floating_point or dtype.is_complex):
        raise RuntimeError(f"frequencies need n >= 0 and a floating point or complex dtype, but got {n} and {dtype}")
    with np.errstate(all="ignore"):
        return placed(from_array(cycles / (n * float(d)), dtype), **options)


@Operator
def fftfreq(n: int, d: float = 1.0, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """The frequency of each bin of `fft`, for `n` samples that lie `d` apart."""
    return _frequencies(np.r_[: (n + 1) // 2, -(n // 2) : 0], n, d, dtype, options)


@Operator
def rfftfreq(n: int, d: float = 1.0, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """The frequency of each bin of `rfft`, for `n` samples that lie `d` apart."""
    return _frequencies(np.arange(n // 2 + 1), n, d, dtype, options)


def _shifted(input: Tensor, dim: Ints, direction: int) -> Tensor:
    dims = list(range(input.ndim) if dim is None else _listed(dim))
    return input.roll([direction * (input.size(axis) // 2) for axis in dims], dims)


@Operator
def fftshift(input: Tensor, dim: Ints = None) -> Tensor:
    """Rolls the zero frequency to the middle of some axes, or of all."""
    return _shifted(input, dim, 1)


@Operator
def ifftshift(input: Tensor, dim: Ints = None) -> Tensor:
    """Undoes `fftshift`."""
    return _shifted(input, dim, -1)
