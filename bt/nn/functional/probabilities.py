"""Softmax and its relatives."""

from __future__ import annotations

import warnings

from bt._core.dtypes import DType
from bt._core.tensor import Tensor, allocate

__all__ = ["gumbel_softmax", "log_softmax", "softmax", "softmin"]


def _implicit_axis(name: str, input: Tensor, stacklevel: int) -> int:
    warnings.warn(
        f"Implicit dimension choice for {name} has been deprecated: pass dim=X.", UserWarning, stacklevel=stacklevel
    )
    return 0 if input.ndim in (0, 1, 3) else 1


def softmax(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: DType | None = None) -> Tensor:
    """Exponentials, scaled so that they sum to one along an axis."""
    return input.softmax(_implicit_axis("softmax", input, _stacklevel) if dim is None else dim, dtype)


def log_softmax(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: DType | None = None) -> Tensor:
    """The logarithm of softmax, accurate even where softmax underflows."""
    return input.log_softmax(_implicit_axis("log_softmax", input, _stacklevel) if dim is None else dim, dtype)


def softmin(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: DType | None = None) -> Tensor:
    """The softmax of the negated input."""
    return (-input).softmax(_implicit_axis("softmin", input, _stacklevel) if dim is None else dim, dtype)


def gumbel_softmax(logits: Tensor, tau: float = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1) -> Tensor:
    """A relaxed categorical sample at temperature `tau`. A `hard` one is one-hot, with the relaxed one's gradient."""
    if eps != 1e-10:
        warnings.warn("`eps` parameter is deprecated and has no effect.", stacklevel=2)
    noise = allocate(logits.shape, logits.dtype, logits.is_meta).exponential_().log()
    relaxed = ((logits - noise) / tau).softmax(dim)
    if not hard:
        return relaxed
    return relaxed.new_zeros(relaxed.shape).scatter_(dim, relaxed.argmax(dim, True), 1.0) - relaxed.detach() + relaxed
