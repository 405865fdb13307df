"""The forms of dropout."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from bt._core.tensor import Tensor
from bt._ops import dropout as operators

__all__ = ["alpha_dropout", "dropout", "dropout1d", "dropout2d", "dropout3d", "feature_alpha_dropout"]


def checked_probability(p: float) -> float:
    """A dropout probability, if it is one."""
    if not 0 <= p <= 1:
        raise ValueError(f"the dropout probability must lie from 0 to 1, not at {p}")
    return p


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """In training, zeroes each element with probability p, and scales the rest to keep the mean."""
    return (operators.dropout_ if inplace else operators.dropout)(input, checked_probability(p), training)


def alpha_dropout(input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False) -> Tensor:
    """Dropout that keeps both the mean and the variance of SELU activations."""
    return (operators.alpha_dropout_ if inplace else operators.alpha_dropout)(input, checked_probability(p), training)


def feature_alpha_dropout(input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False) -> Tensor:
    """Alpha dropout of whole channels."""
    operator = operators.feature_alpha_dropout_ if inplace else operators.feature_alpha_dropout
    return operator(input, checked_probability(p), training)


def _drop_channels(input: Tensor, p: float, training: bool, inplace: bool, batched: bool) -> Tensor:
    operator: Callable[..., Tensor] = operators.feature_dropout_ if inplace else operators.feature_dropout
    result = operator(input if batched else input.unsqueeze(0), checked_probability(p), training)
    return input if inplace else result if batched else result.squeeze(0)


def dropout1d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Dropout of whole channels of a signal, or of a batch of them."""
    if input.ndim not in (2, 3):
        raise RuntimeError(f"dropout1d: Expected 2D or 3D input, but received a {input.ndim}D input.")
    return _drop_channels(input, p, training, inplace, input.ndim == 3)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Dropout of whole channels of a batch of images."""
    if input.ndim != 4:
        warnings.warn(f"dropout2d: a {input.ndim}-D input is taken to start with a batch axis.", stacklevel=2)
    return _drop_channels(input, p, training, inplace, True)


def dropout3d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Dropout of whole channels of a volume, or of a batch of them."""
    if input.ndim not in (4, 5):
        warnings.warn(f"dropout3d: a {input.ndim}-D input is taken to have no batch axis.", stacklevel=2)
    return _drop_channels(input, p, training, inplace, input.ndim == 5)
