"""Dropout of elements or whole channels, with the masks that PyTorch draws."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bt._core.kernels.dropout  # noqa: F401  (lists its formulas)
from bt._core.dtypes import bool_
from bt._core.tensor import Tensor, allocate, allocate_like
from bt._ops.declare import function, pointwise

SELU_FLOOR = 1.7580993408473766  # the negated limit of SELU: what alpha dropout puts in place of a dropped element


def _thinned_gradient(grad: Tensor, kept: Tensor, scale: float) -> Tensor:
    return _thinned(kept, grad, scale)


@pointwise(input=_thinned_gradient, masks=1, settings=1, kinds="f", formula="thinned")
def _thinned(kept: Tensor, input: Tensor, scale: float) -> Any:
    """input * (kept * scale), which saves one byte an element for its gradient."""


def _draw(input: Tensor, p: float, channels: bool) -> Tensor:
    if not channels:
        return allocate_like(input, bool_).bernoulli_(1 - p)
    if input.ndim < 2:
        raise RuntimeError("Feature dropout requires at least 2 dimensions in the input")
    return allocate((*input.shape[:2], *[1] * (input.ndim - 2)), bool_, input.is_meta).bernoulli_(1 - p)


def _zeroed(input: Tensor, kept: Tensor, p: float) -> Tensor:
    if kept.shape != input.shape:
        return input * (kept.to(input.dtype) * (1 / (1 - p)))
    return _thinned(kept, input, 1 / (1 - p))


def _saturated(input: Tensor, kept: Tensor, p: float) -> Tensor:
    scale = ((SELU_FLOOR**2 * p + 1) * (1 - p)) ** -0.5
    return _thinned(kept, input, scale) + (kept.to(input.dtype) + (p - 1)) * (SELU_FLOOR * scale)


def _dropped(input: Tensor, p: float, train: bool, channels: bool, apply: Callable[..., Tensor]) -> Tensor:
    if not 0 <= p <= 1:
        raise RuntimeError(f"dropout probability has to be between 0 and 1, but got {p}")
    if p == 0 or not train or input.numel() == 0:
        return input
    if p == 1:
        return input * input.new_zeros(())
    if not input.dtype.is_floating_point:
        raise RuntimeError(f"dropout needs a floating point input, not {input.dtype}")
    return apply(input, _draw(input, p, channels), p)


@function
def dropout(input: Tensor, p: float, train: bool) -> Tensor:
    """In training, zeroes each element with probability p, and scales the rest to keep the mean."""
    return _dropped(input, p, train, False, _zeroed)


@function
def feature_dropout(input: Tensor, p: float, train: bool) -> Tensor:
    """Dropout of whole channels."""
    return _dropped(input, p, train, True, _zeroed)


@function
def alpha_dropout(input: Tensor, p: float, train: bool) -> Tensor:
    """Dropout that keeps both the mean and the variance of SELU activations."""
    return _dropped(input, p, train, False, _saturated)


@function
def feature_alpha_dropout(input: Tensor, p: float, train: bool) -> Tensor:
    """Alpha dropout of whole channels."""
    return _dropped(input, p, train, True, _saturated)


def _in_place(operator: Any) -> Any:
    def form(input: Tensor, p: float, train: bool) -> Tensor:
        result = operator(input, p, train)
        return input if result is input else input.copy_(result)

    form.__name__, form.__doc__ = f"{operator.__name__}_", f"`{operator.__name__}` in place."
    return function(form)


dropout_, feature_dropout_ = _in_place(dropout), _in_place(feature_dropout)
alpha_dropout_, feature_alpha_dropout_ = _in_place(alpha_dropout), _in_place(feature_alpha_dropout)


@function
def native_dropout(input: Tensor, p: float, train: bool | None) -> tuple[Tensor, Tensor]:
    """`dropout`, with the mask of the elements that it kept."""
    if train is False:
        return input.clone(), allocate_like(input, bool_).fill_(True)
    kept = _draw(input, p, False)
    return _thinned(kept, input, 0 if p == 1 else 1 / (1 - p)), kept
