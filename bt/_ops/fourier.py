"""The three discrete Fourier transforms that all the others are made of. Each one's gradient is its adjoint.

`power` scales a result by the signal's size to minus that power: 0, 1/2 or 1.
"""

from __future__ import annotations

import importlib
from functools import cache
from typing import Any

import numpy as np

from bt._core.dtypes import complex64, promote_types
from bt._core.interop import as_array
from bt._core.tensor import Tensor
from bt._ops.declare import primitive
from bt._ops.padding import constant_pad_nd

Axes = tuple[int, ...]  # distinct, and counted from the front


@cache
def _loop(name: str) -> Any:
    """The ufunc behind a function of `numpy.fft`. Those functions run unscaled float32 transforms in float64."""
    return getattr(importlib.import_module("numpy.fft._pocketfft_umath"), name)


def _run(name: str, source: Tensor, out: Tensor, axis: int, size: int, power: float) -> Tensor:
    if out.numel() and not out.is_meta:
        array = as_array(source)
        with np.errstate(all="ignore"):
            _loop(name)(array, array.real.dtype.type(size**-power), out=as_array(out), axes=[(axis,), (), (axis,)])
    return out


def _result_for(signal: Tensor, axes: Axes, last_size: int | None, dtype: Any) -> Tensor:
    """An empty result with the transformed axes innermost, and the last of them last if its size changes."""
    shape, strides, pinned = list(signal.shape), signal.stride(), None
    if last_size is not None:
        pinned = axes[-1]
        shape[pinned] = last_size
    if axes == (len(shape) - 1,) and signal.is_contiguous():
        return signal.new_empty(shape, dtype=dtype)
    order = sorted(range(len(shape)), key=lambda axis: (axis in axes, axis == pinned, -strides[axis]))
    dense = signal.new_empty([shape[axis] for axis in order], dtype=dtype)
    return dense.permute([order.index(axis) for axis in range(len(order))])


def _each_axis(source: Tensor, out: Tensor, axes: Axes, inverse: bool, power: float) -> Tensor:
    for axis in axes:
        source = _run("ifft" if inverse else "fft", source, out, axis, out.shape[axis], power)
    return source


def _complex_back(grad: Tensor, axes: Axes, inverse: bool, power: float) -> Tensor:
    return complex_transform(grad, axes, not inverse, power)


@primitive(signal=_complex_back, node_name="FftC2CBackward0")
def complex_transform(signal: Tensor, axes: Axes, inverse: bool, power: float) -> Tensor:
    """The whole spectrum of a real or complex signal."""
    dtype = promote_types(signal.dtype, complex64)
    return _each_axis(signal.to(dtype), _result_for(signal, axes, None, dtype), axes, inverse, power)


def resized(signal: Tensor, axis: int, size: int) -> Tensor:
    """Cuts an axis short, or lengthens it with zeros."""
    extra = size - signal.shape[axis]
    if extra > 0:
        return constant_pad_nd(signal, [0, 0] * (signal.ndim - 1 - axis) + [0, extra])
    return signal.narrow(axis, 0, size) if extra else signal


def _multiplicities(spectrum: Tensor, axis: int, size: int) -> Tensor:
    """For each bin of half a spectrum, 1 if it is its own mirror image and 2 if it stands for a pair."""
    weights = spectrum.real.new_full((size // 2 + 1,) + (1,) * (spectrum.ndim - 1 - axis), 1)
    weights[1 : (size + 1) // 2] = 2
    return weights


def _from_real_back(grad: Tensor, signal_shape: tuple[int, ...], axes: Axes, power: float) -> Tensor:
    size = signal_shape[axes[-1]]
    return to_real(grad * (1 / _multiplicities(grad, axes[-1], size)), axes, size, power)


@primitive(signal=_from_real_back, node_name="FftR2CBackward0")
def from_real(signal: Tensor, axes: Axes, power: float) -> Tensor:
    """The spectrum of a real signal, without the negative frequencies of the last axis."""
    size = signal.shape[axes[-1]]
    out = _result_for(signal, axes, size // 2 + 1, promote_types(signal.dtype, complex64))
    _run("rfft_n_odd" if size % 2 else "rfft_n_even", signal, out, axes[-1], size, power)
    return _each_axis(out, out, axes[:-1], False, power)


def _to_real_back(grad: Tensor, axes: Axes, size: int, power: float) -> Tensor:
    spectrum = from_real(grad, axes, power)
    return spectrum * _multiplicities(spectrum, axes[-1], size)


@primitive(spectrum=_to_real_back, node_name="FftC2RBackward0")
def to_real(spectrum: Tensor, axes: Axes, size: int, power: float) -> Tensor:
    """The real signal, `size` long on the last axis, that has these `size // 2 + 1` frequencies there."""
    out = _result_for(spectrum, axes, size, spectrum.real.dtype)
    if len(axes) > 1:
        spectrum = complex_transform(spectrum, axes[:-1], True, power)
    return _run("irfft", spectrum, out, axes[-1], size, power)
