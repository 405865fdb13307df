"""Variances, covariances and correlations."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from typing import Any

from bt._core.dtypes import float32, float64, promote_types
from bt._core.reduction import moments
from bt._core.tensor import Tensor
from bt._ops.declare import Dims, primitive, public
from bt._ops.reductions import is_inexact, with_axes_kept
from bt._ops.views import view_as_complex, view_as_real


def _deviation_back(grad: Tensor, input: Tensor, dim: Dims, correction: float) -> Tensor:
    """The gradient of half the variance."""
    freedom = input.numel() // (grad.numel() or 1) - correction
    scale = with_axes_kept(grad, input.shape, dim) * (1 / freedom if freedom > 0 else math.inf)
    return (input - input.mean(dim, True)) * scale


def _std_back(grad: Tensor, input: Tensor, result: Tensor, dim: Dims, correction: float) -> Tensor:
    return _deviation_back(grad / result.where(result != 0, math.inf), input, dim, correction)


@primitive(input=lambda grad, input, dim, correction: _deviation_back(grad * 2, input, dim, correction))
def _var(input: Tensor, dim: Dims, keepdim: bool, correction: float) -> Tensor:
    if input.dtype.is_complex:
        return _var(input.real, dim, keepdim, correction) + _var(input.imag, dim, keepdim, correction)
    return moments(input, dim, keepdim, correction, False)[0]


@primitive(input=_std_back)
def _std(input: Tensor, dim: Dims, keepdim: bool, correction: float) -> Tensor:
    if input.dtype.is_complex:
        return _var(input, dim, keepdim, correction).sqrt()
    return moments(input, dim, keepdim, correction, True)[0]


def _warn_of_no_freedom(name: str) -> None:
    message = f"{name}(): degrees of freedom is <= 0. The correction should be less than the number of observations."
    warnings.warn(message, stacklevel=3)


def _spread_measure(name: str, measure: Callable[..., Tensor], doc: str, with_mean: bool = False) -> Any:
    def spread(
        input: Tensor,
        dim: Dims = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Any:
        if type(dim) is bool:
            dim, unbiased = None, dim
        if correction is None:
            correction = 1 if unbiased is None else unbiased
        elif unbiased is not None:
            raise TypeError(f"{name}() takes either unbiased or correction")
        if not is_inexact(input.dtype):
            raise RuntimeError(f"{name} only supports floating point and complex dtypes, not {input.dtype}")
        result = measure(input, dim, keepdim, correction)
        if input.numel() <= correction * result.numel() and result.numel():
            _warn_of_no_freedom(name)
        return (result, input.mean(dim, keepdim)) if with_mean else result

    spread.__name__, spread.__doc__ = name, f"{doc} Squares are divided by their count less `correction`, by default 1."
    return public(method=not with_mean)(spread)


var = _spread_measure("var", _var, "The variance of all elements, or along some axes.")
std = _spread_measure("std", _std, "The standard deviation of all elements, or along some axes.")
var_mean = _spread_measure("var_mean", _var, "The variance and the mean.", with_mean=True)
std_mean = _spread_measure("std_mean", _std, "The standard deviation and the mean.", with_mean=True)


def _check_weights(name: str, weights: Tensor, observations: int, floating: bool) -> None:
    if weights.ndim > 1 or weights.numel() != observations:
        raise RuntimeError(f"cov(): {name} must hold one weight for each of the {observations} observations")
    if weights.dtype.is_floating_point != floating or weights.dtype.is_complex or weights.dtype.name == "bool":
        raise RuntimeError(f"cov(): {name} must be {'floating point' if floating else 'integral'}, not {weights.dtype}")
    if (weights < 0).any():
        raise RuntimeError(f"cov(): {name} cannot be negative")


@public()
def cov(
    input: Tensor, *, correction: int = 1, fweights: Tensor | None = None, aweights: Tensor | None = None
) -> Tensor:
    """The covariance matrix of the rows. `fweights` repeat the columns, and `aweights` rate their importance."""
    if input.ndim > 2 or input.dtype.name == "bool":
        raise RuntimeError(f"cov(): expected numbers in two or fewer dimensions, got {input.ndim}-D {input.dtype}")
    rows = input if input.ndim == 2 else input.reshape(1, input.numel())
    weights, total = None, rows.size(1)
    for name, given in (("fweights", fweights), ("aweights", aweights)):
        if given is not None:
            _check_weights(name, given, rows.size(1), name == "aweights")
            weights = given if weights is None else weights * given
    if weights is not None:
        total = weights.sum()
        if rows.size(1) and total == 0:
            raise RuntimeError("cov(): weights sum to zero, can't be normalized")
    if aweights is not None and aweights.requires_grad and aweights.dtype is rows.dtype.to_real() is float32:
        # The weights' gradient is a difference of nearly equal terms.
        wide = rows.to(promote_types(rows.dtype, float64))
        result = cov(wide, correction=correction, fweights=fweights, aweights=aweights.double())
        return result.to(rows.dtype)
    centered = rows - (rows if weights is None else rows * weights).sum(1, True) / total
    freedom = total - (correction * (weights * aweights).sum() / total if aweights is not None else correction)
    if freedom <= 0:
        _warn_of_no_freedom("cov")
        freedom = 0
    weighted = centered if weights is None else centered * weights
    return (centered.to(weighted.dtype) @ weighted.t().conj() / freedom).squeeze()


@public()
def corrcoef(input: Tensor) -> Tensor:
    """Pearson's correlation of each pair of rows."""
    covariance = cov(input)
    if not covariance.ndim:
        return covariance / covariance
    deviations = covariance.diagonal().real.sqrt()
    correlation = covariance / deviations.unsqueeze(1) / deviations
    if correlation.dtype.is_complex:
        return view_as_complex(view_as_real(correlation).clamp(-1, 1))
    return correlation.clamp(-1, 1)
