"""Orthogonal polynomials, by their three-term recurrences. They have no gradients."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from bt._core.interop import as_array, from_array
from bt._core.tensor import Tensor
from bt._ops.declare import pointwise
from bt._ops.special import REAL

__all__ = [
    "chebyshev_polynomial_t", "chebyshev_polynomial_u", "chebyshev_polynomial_v", "chebyshev_polynomial_w",
    "hermite_polynomial_h", "hermite_polynomial_he", "laguerre_polynomial_l", "legendre_polynomial_p",
    "shifted_chebyshev_polynomial_t", "shifted_chebyshev_polynomial_u", "shifted_chebyshev_polynomial_v",
    "shifted_chebyshev_polynomial_w",
]  # fmt: skip

MOST_DEGREE = 1 << 20  # each degree is a pass over the elements
Step = Callable[[np.ndarray, int, np.ndarray, np.ndarray], np.ndarray]  # P[k + 1] from x, k, P[k] and P[k - 1]


def _climb(x: np.ndarray, degree: np.ndarray, first: Callable[[np.ndarray], np.ndarray], step: Step) -> np.ndarray:
    """Takes each element up to its own degree, or until it overflows. A negative degree gives zero."""
    if (degree > MOST_DEGREE).any():
        raise NotImplementedError(f"polynomials of a degree above {MOST_DEGREE} are not implemented")
    result = (degree == 0).astype(np.float64)
    (climbing,) = np.nonzero(degree > 0)
    x, degree = x[climbing], degree[climbing]
    previous, current, k = np.ones_like(x), first(x), 1
    while len(climbing):
        done = (degree == k) | np.isnan(current)
        if done.any():
            result[climbing[done]] = current[done]
            climbing, x, degree, previous, current = (
                array[~done] for array in (climbing, x, degree, previous, current)
            )
        previous, current, k = current, step(x, k, current, previous), k + 1
    return result


def _family(name: str, first: Callable[[np.ndarray], np.ndarray], step: Step, description: str) -> Any:
    def evaluate(x: Any, n: Any) -> Tensor:
        points, degrees = np.broadcast_arrays(as_array(x.double()), as_array(n.long()))
        with np.errstate(all="ignore"):
            return from_array(_climb(points.ravel(), degrees.ravel(), first, step).reshape(points.shape))

    evaluate.__name__, evaluate.__doc__ = name, f"The {description} of degree `n`, at `x`."
    return pointwise(body=True, **REAL)(evaluate)


def _chebyshev(letter: str, slope: int, offset: int) -> tuple[Any, Any]:
    """The polynomials on [-1, 1] that start from `slope * x + offset`, and the same moved to [0, 1]."""
    name, description = f"chebyshev_polynomial_{letter}", f"Chebyshev polynomial {letter.upper()}"
    plain = _family(name, lambda x: slope * x + offset, lambda x, k, p, q: 2 * x * p - q, description)
    shifted = _family(
        f"shifted_{name}",
        lambda x: slope * (2 * x - 1) + offset,
        lambda x, k, p, q: (4 * x - 2) * p - q,
        f"shifted {description}",
    )
    return plain, shifted


chebyshev_polynomial_t, shifted_chebyshev_polynomial_t = _chebyshev("t", 1, 0)
chebyshev_polynomial_u, shifted_chebyshev_polynomial_u = _chebyshev("u", 2, 0)
chebyshev_polynomial_v, shifted_chebyshev_polynomial_v = _chebyshev("v", 2, -1)
chebyshev_polynomial_w, shifted_chebyshev_polynomial_w = _chebyshev("w", 2, 1)
hermite_polynomial_h = _family(
    "hermite_polynomial_h", lambda x: 2 * x, lambda x, k, p, q: 2 * (x * p - k * q), "physicists' Hermite polynomial"
)
hermite_polynomial_he = _family(
    "hermite_polynomial_he", lambda x: x, lambda x, k, p, q: x * p - k * q, "probabilists' Hermite polynomial"
)
laguerre_polynomial_l = _family(
    "laguerre_polynomial_l",
    lambda x: 1 - x,
    lambda x, k, p, q: ((2 * k + 1 - x) * p - k * q) / (k + 1),
    "Laguerre polynomial",
)
legendre_polynomial_p = _family(
    "legendre_polynomial_p",
    lambda x: x,
    lambda x, k, p, q: ((2 * k + 1) * x * p - k * q) / (k + 1),
    "Legendre polynomial",
)
