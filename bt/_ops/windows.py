"""Tapering windows. Each is a shape on [-1, 1], sampled in float64."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import index
from typing import Any

import numpy as np

from bt._core.dtypes import DType, get_default_dtype
from bt._core.interop import from_array
from bt._core.tensor import Tensor
from bt._ops.declare import function
from bt._ops.factories import placed

Shape = Callable[[np.ndarray], np.ndarray]


def sampled(shape: Shape, length: int, periodic: bool, dtype: DType | None = None, **options: Any) -> Tensor:
    """A periodic window is the symmetric one of one more point, without its last."""
    dtype = dtype or get_default_dtype()
    if index(length) < 0 or not (dtype.is_floating_point or dtype.is_complex):
        raise RuntimeError(f"a window needs a length >= 0 and a floating point dtype, but got {length} and {dtype}")
    span = length if periodic else length - 1
    with np.errstate(all="ignore"):
        values = shape((2 * np.arange(length) - span) / span) if length > 1 else np.ones(length)
    return placed(from_array(values, dtype), **options)


def cosine_sum(weights: Sequence[float]) -> Shape:
    """The shape with these weights on the cosines of 0, 1, 2, ... turns."""
    return lambda x: sum((float(weight) * np.cos(turns * np.pi * x) for turns, weight in enumerate(weights)), 0 * x)


@function
def hamming_window(
    window_length: int, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46, **options: Any
) -> Tensor:
    """A cosine of amplitude `beta`, raised by `alpha`."""
    return sampled(cosine_sum((alpha, beta)), window_length, periodic, **options)


@function
def hann_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """A raised cosine that falls to zero."""
    return sampled(cosine_sum((0.5, 0.5)), window_length, periodic, **options)


@function
def blackman_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """Blackman's sum of three cosines."""
    return sampled(cosine_sum((0.42, 0.5, 0.08)), window_length, periodic, **options)


@function
def bartlett_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """A triangle."""
    return sampled(lambda x: 1 - np.abs(x), window_length, periodic, **options)


@function
def kaiser_window(window_length: int, periodic: bool = True, beta: float = 12.0, **options: Any) -> Tensor:
    """Kaiser's window, which narrows as `beta` grows."""
    beta = float(beta)
    return sampled(lambda x: np.i0(beta * np.sqrt(1 - x * x)) / np.i0(beta), window_length, periodic, **options)
