"""The three discrete Fourier transforms that all the others are made of. Each one's gradient is its adjoint.

`power` scales a result by the signal's size to minus that power: 0, 1/2 or 1.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from bt._core.interop import as_array, from_array
from bt._core.tensor import Tensor
from bt._ops.declare import primitive
from bt._ops.padding import constant_pad_nd

Axes = tuple[int, ...]  # distinct, and counted from the front
FORWARD_NORMS: dict[float, Any] = {0: "backward", 0.5: "ortho", 1: "forward"}  # NumPy's names for the powers


def _along(signal: Tensor, axes: Axes, pinned: int, transform: Callable[[np.ndarray], np.ndarray]) -> Tensor:
    """Transforms an array whose last axes are these, and gives a result in which they lie innermost.

    The axes otherwise keep their order in memory, except that the last `pinned` stay last.
    """
    strides, free = signal.stride(), len(axes) - pinned
    order = sorted(
        (axis for axis in range(len(strides)) if axis not in axes[free:]),
        key=lambda axis: (axis in axes, -strides[axis]),
    )
    order += axes[free:]
    with np.errstate(all="ignore"):
        result = from_array(transform(as_array(signal).transpose(order))).contiguous()
    return result if order == sorted(order) else result.permute([order.index(axis) for axis in range(len(order))])


def _each_axis(array: np.ndarray, axes: range, inverse: bool, power: float) -> np.ndarray:
    for axis in axes:
        if inverse:
            array = np.fft.ifft(array, None, axis, FORWARD_NORMS[1 - power])
        else:
            array = np.fft.fft(array, None, axis, FORWARD_NORMS[power])
    return array


@primitive(
    signal=lambda grad, axes, inverse, power: complex_transform(grad, axes, not inverse, power),
    node_name="FftC2CBackward0",
)
def complex_transform(signal: Tensor, axes: Axes, inverse: bool, power: float) -> Tensor:
    """The whole spectrum of a real or complex signal."""
    return _along(signal, axes, 0, lambda array: _each_axis(array, range(-1, -len(axes) - 1, -1), inverse, power))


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

    def transform(array: np.ndarray) -> np.ndarray:
        return _each_axis(np.fft.rfft(array, None, -1, FORWARD_NORMS[power]), range(-len(axes), -1), False, power)

    return _along(signal, axes, 1, transform)


def _to_real_back(grad: Tensor, axes: Axes, size: int, power: float) -> Tensor:
    spectrum = from_real(grad, axes, power)
    return spectrum * _multiplicities(spectrum, axes[-1], size)


@primitive(spectrum=_to_real_back, node_name="FftC2RBackward0")
def to_real(spectrum: Tensor, axes: Axes, size: int, power: float) -> Tensor:
    """The real signal, `size` long on the last axis, that has these `size // 2 + 1` frequencies there."""

    def transform(array: np.ndarray) -> np.ndarray:
        return np.fft.irfft(_each_axis(array, range(-len(axes), -1), True, power), size, -1, FORWARD_NORMS[1 - power])

    return _along(spectrum, axes, 1, transform)
