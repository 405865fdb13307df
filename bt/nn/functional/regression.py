"""Losses between predicted and observed values."""

from __future__ import annotations

import math
import warnings

from bt._core.layout import broadcast_shapes
from bt._core.tensor import Tensor
from bt._ops.losses import checked_reduction, huber, reduced, squared_error
from bt._ops.similarity import kl_div as divergence
from bt._ops.similarity import poisson_nll_loss as poisson_loss
from bt.nn._reduction import chosen, get_enum

__all__ = ["gaussian_nll_loss", "huber_loss", "kl_div", "l1_loss", "mse_loss", "poisson_nll_loss", "smooth_l1_loss"]


def _paired(input: Tensor, target: Tensor, weight: Tensor | None = None) -> tuple[Tensor, Tensor]:
    if input.shape != target.shape:
        warnings.warn(
            f"Using a target size ({target.shape}) that is different to the input size ({input.shape}). "
            "They will broadcast, which is rarely what is meant.",
            stacklevel=3,
        )
        shape = broadcast_shapes(input.shape, target.shape)
        input, target = input.expand(shape), target.expand(shape)
    if weight is not None and weight.shape != input.shape:
        raise ValueError("Weights and input must have the same size.")
    return input, target


def _check_real(name: str, input: Tensor, target: Tensor) -> None:
    if not (input.dtype.is_floating_point or target.dtype.is_floating_point) or input.is_complex():
        raise NotImplementedError(f"{name} is not implemented for {input.dtype}")


def _weighted_reduction(losses: Tensor, weight: Tensor | None, reduction: str) -> Tensor:
    if weight is None:
        return reduced(losses, reduction)
    return (losses * weight).sum() / weight.sum() if reduction == "mean" else reduced(losses * weight, reduction)


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The squared differences."""
    input, target = _paired(input, target, weight)
    _check_real("mse_loss", input, target)
    reduction = checked_reduction(chosen(size_average, reduce, reduction))
    if weight is None and reduction != "none":
        return squared_error(input, target, reduction == "mean")
    difference = input - target
    return _weighted_reduction(
        difference.square() if difference.requires_grad else difference.square_(), weight, reduction
    )


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The absolute differences."""
    input, target = _paired(input, target, weight)
    return _weighted_reduction((input - target).abs(), weight, chosen(size_average, reduce, reduction))


def huber_loss(
    input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0, weight: Tensor | None = None
) -> Tensor:
    """Half the squared difference up to `delta`, and linear with slope `delta` beyond."""
    if delta <= 0:
        raise RuntimeError("huber_loss does not support non-positive values for delta.")
    input, target = _paired(input, target, weight)
    _check_real("huber_loss", input, target)
    losses = huber(input, target, delta)
    return reduced(losses if weight is None else losses * weight, reduction)


def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """The absolute difference, rounded into a parabola below `beta`."""
    if beta < 0:
        raise RuntimeError("smooth_l1_loss does not support negative values for beta.")
    input, target = _paired(input, target)
    reduction = chosen(size_average, reduce, reduction)
    if beta == 0:
        return l1_loss(input, target, reduction=reduction)
    _check_real("smooth_l1_loss", input, target)
    loss = reduced(huber(input, target, beta), reduction)
    return loss if beta == 1 else loss / beta


def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """The terms of the Kullback-Leibler divergence of the target from the log-probabilities in `input`."""
    reduction = chosen(size_average, reduce, reduction)
    if reduction == "batchmean":
        total = divergence(input, target, get_enum("sum"), log_target=log_target)
        return total / input.shape[0] if input.ndim else total
    if reduction == "mean":
        warnings.warn("reduction='mean' also divides by the support's size: 'batchmean' gives the KL.", stacklevel=2)
    return divergence(input, target, get_enum(reduction), log_target=log_target)


def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: bool | None = None,
    eps: float = 1e-8,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-likelihood of Poisson counts. `full` adds Stirling's approximation of the constant term."""
    return poisson_loss(input, target, log_input, full, eps, get_enum(chosen(size_average, reduce, reduction)))


def gaussian_nll_loss(
    input: Tensor, target: Tensor, var: Tensor | float, full: bool = False, eps: float = 1e-6, reduction: str = "mean"
) -> Tensor:
    """Minus the log-likelihood of normal samples, whose variance is held above `eps`. `full` adds the constant."""
    if bool((var < 0).any()) if isinstance(var, Tensor) else var < 0:
        raise ValueError("var has negative entry/entries")
    variance = var if isinstance(var, Tensor) else input.new_full((), var).expand(input.shape)
    if variance.shape != input.shape and variance.shape == input.shape[:-1]:
        variance = variance.unsqueeze(-1)
    stretched = [size for size, full_size in zip(variance.shape, input.shape, strict=False) if size != full_size]
    if variance.ndim != input.ndim or stretched not in ([], [1]):
        raise ValueError("var is of incorrect size")
    if input.is_floating_point() and input.dtype.itemsize < 4 and target.dtype is variance.dtype is input.dtype:
        # The two terms of the variance's gradient cancel, so they must not be rounded apart.
        return gaussian_nll_loss(input.float(), target.float(), variance.float(), full, eps, reduction).to(input.dtype)
    floored = variance.clone()
    floored.detach().clamp_(min=eps)  # the floor leaves the gradient alone
    losses = 0.5 * (floored.log() + (input - target).square() / floored)
    return reduced(losses + 0.5 * math.log(2 * math.pi) if full else losses, reduction)
