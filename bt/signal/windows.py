"""Windows of `M` points: symmetric with `sym`, for filter design, and otherwise periodic, for spectra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from bt._core.dtypes import float32, float64, get_default_dtype
from bt._core.interop import from_array
from bt._core.tensor import Tensor
from bt._ops.factories import placed
from bt._ops.windows import bartlett_window, blackman_window, cosine_sum, kaiser_window, sampled

__all__ = [
    "bartlett",
    "blackman",
    "cosine",
    "exponential",
    "gaussian",
    "general_cosine",
    "general_hamming",
    "hamming",
    "hann",
    "kaiser",
    "nuttall",
]


def _check(M: int, options: dict[str, Any]) -> None:
    dtype, layout = options.get("dtype") or get_default_dtype(), options.get("layout", "torch.strided")
    if M < 0:
        raise ValueError(f"a window requires a non-negative length, but got M={M}")
    if dtype not in (float32, float64) or str(layout) != "torch.strided":
        raise ValueError(f"a window must be strided and float32 or float64, not {layout} and {dtype}")


def _half_span(M: int, sym: bool) -> float:
    return (M - 1 if sym or M < 2 else M) / 2


def general_cosine(M: int, *, a: Sequence[float], sym: bool = True, **options: Any) -> Tensor:
    """A sum of cosines of rising frequency, with the weights `a`."""
    _check(M, options)
    if M > 1 and not len(a):
        raise ValueError("the weights of a cosine window cannot be empty")
    return sampled(cosine_sum(a), M, not sym, **options)


def general_hamming(M: int, *, alpha: float = 0.54, sym: bool = True, **options: Any) -> Tensor:
    """A cosine that is raised by `alpha` and peaks at 1."""
    return general_cosine(M, a=(alpha, 1 - alpha), sym=sym, **options)


def hamming(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """A cosine raised by 0.54."""
    return general_hamming(M, sym=sym, **options)


def hann(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """A raised cosine that falls to zero."""
    return general_hamming(M, alpha=0.5, sym=sym, **options)


def nuttall(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Nuttall's sum of four cosines, with the lowest side lobes."""
    return general_cosine(M, a=(0.3635819, 0.4891775, 0.1365995, 0.0106411), sym=sym, **options)


def blackman(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Blackman's sum of three cosines."""
    _check(M, options)
    return blackman_window(M, not sym, **options)


def bartlett(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """A triangle."""
    _check(M, options)
    return bartlett_window(M, not sym, **options)


def kaiser(M: int, *, beta: float = 12.0, sym: bool = True, **options: Any) -> Tensor:
    """Kaiser's window, which narrows as `beta` grows."""
    _check(M, options)
    if beta < 0:
        raise ValueError(f"beta must be non-negative, but got {beta}")
    return kaiser_window(M, not sym, beta, **options)


def cosine(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Half a turn of a cosine, which reaches zero half a point beyond each end."""
    _check(M, options)
    half = _half_span(M, sym)
    return sampled(lambda x: np.cos(np.pi * x * half / (2 * half + 1)), M, not sym, **options)


def gaussian(M: int, *, std: float = 1.0, sym: bool = True, **options: Any) -> Tensor:
    """A bell with a standard deviation of `std` points."""
    _check(M, options)
    if std <= 0:
        raise ValueError(f"the standard deviation must be positive, but got {std}")
    return sampled(lambda x: np.exp(-0.5 * (x * _half_span(M, sym) / std) ** 2), M, not sym, **options)


def exponential(M: int, *, center: float | None = None, tau: float = 1.0, sym: bool = True, **options: Any) -> Tensor:
    """Falls by a factor of e every `tau` points from `center`, which is by default the middle."""
    _check(M, options)
    if tau <= 0 or (sym and center is not None):
        raise ValueError(f"tau must be positive, and a symmetric window takes no center, but got {tau} and {center}")
    distances = np.abs(np.arange(M) - (_half_span(M, sym) if center is None else center))
    return placed(from_array(np.exp(-distances / tau), options.pop("dtype", None) or get_default_dtype()), **options)
