"""Kullback-Leibler divergences between pairs of families."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import bt
from bt import Tensor
from bt.distributions.categorical import Categorical, OneHotCategorical
from bt.distributions.counts import Bernoulli, Binomial, Geometric, Poisson
from bt.distributions.derived import Independent, TransformedDistribution
from bt.distributions.distribution import Distribution, ExponentialFamily
from bt.distributions.gamma import Beta, Dirichlet, Exponential, Gamma, log_beta
from bt.distributions.location_scale import LOG_ROOT_TAU, Cauchy, Laplace, Normal, Uniform
from bt.distributions.multivariate import Gaussian, LowRankMultivariateNormal, whitened
from bt.distributions.parameters import _sum_rightmost
from bt.distributions.relaxed import ContinuousBernoulli
from bt.distributions.transformed_families import Gumbel, HalfNormal, Pareto
from bt.nn.functional.activation import logsigmoid

Divergence = Callable[[Any, Any], Tensor]
_KL_REGISTRY: dict[tuple[type, type], Divergence] = {}


def register_kl(type_p: type, type_q: type) -> Callable[[Divergence], Divergence]:
    """A decorator that makes a function the divergence for these classes and their subclasses."""
    if not isinstance(type_p, type) or not isinstance(type_q, type):
        raise TypeError(f"Expected two Distribution subclasses, but got {type_p} and {type_q}")

    def register(divergence: Divergence) -> Divergence:
        _KL_REGISTRY[type_p, type_q] = divergence
        _most_specific.cache_clear()
        return divergence

    return register


@cache
def _most_specific(type_p: type, type_q: type) -> Divergence:
    by_p = [(p, q) for p in type_p.__mro__ for q in type_q.__mro__ if (p, q) in _KL_REGISTRY]
    if not by_p:
        raise NotImplementedError(
            f"No KL(p || q) is implemented for p type {type_p.__name__} and q type {type_q.__name__}"
        )
    by_q = min(by_p, key=lambda pair: type_q.__mro__.index(pair[1]))
    if _KL_REGISTRY[by_q] is not _KL_REGISTRY[by_p[0]]:
        message = f"Ambiguous kl_divergence: please register_kl({by_p[0][0].__name__}, {by_q[1].__name__})"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return _KL_REGISTRY[by_p[0]]


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """The mean of `p.log_prob(x) - q.log_prob(x)` for `x` drawn from `p`."""
    families: tuple[type, type] = type(p), type(q)
    return _most_specific(*families)(p, q)


@register_kl(Normal, Normal)
def _normals(p: Normal, q: Normal) -> Tensor:
    ratio = p.scale / q.scale
    return (ratio.square() + ((p.loc - q.loc) / q.scale).square() - 1) / 2 - ratio.log()


def _weighted_log_ratio(p_probs: Tensor, q_probs: Tensor, log_ratio: Tensor) -> Tensor:
    return (p_probs * log_ratio.where(p_probs != 0, 0)).where((q_probs != 0) | (p_probs == 0), math.inf)


@register_kl(Categorical, Categorical)
@register_kl(OneHotCategorical, OneHotCategorical)
def _classes(p: Any, q: Any) -> Tensor:
    return _weighted_log_ratio(p.probs, q.probs, p.logits - q.logits).sum(-1)


@register_kl(Bernoulli, Bernoulli)
def _one_trial(p: Any, q: Any) -> Tensor:
    success = _weighted_log_ratio(p.probs, q.probs, logsigmoid(p.logits) - logsigmoid(q.logits))
    return success + _weighted_log_ratio(1 - p.probs, 1 - q.probs, logsigmoid(-p.logits) - logsigmoid(-q.logits))


@register_kl(Binomial, Binomial)
def _binomials(p: Binomial, q: Binomial) -> Tensor:
    if (p.total_count < q.total_count).any():
        raise NotImplementedError("KL between Binomials where q.total_count > p.total_count is not implemented")
    return (p.total_count * _one_trial(p, q)).where(p.total_count == q.total_count, math.inf)


@register_kl(Dirichlet, Dirichlet)
def _dirichlets(p: Dirichlet, q: Dirichlet) -> Tensor:
    shift = ((p.concentration - q.concentration) * p._mean_logs()).sum(-1)
    return shift + q._log_normalizer(q.concentration) - p._log_normalizer(p.concentration)


@register_kl(Laplace, Laplace)
def _laplaces(p: Laplace, q: Laplace) -> Tensor:
    gap = (p.loc - q.loc).abs()
    return (gap + p.scale * (-gap / p.scale).exp()) / q.scale - (p.scale / q.scale).log() - 1


@register_kl(Normal, Laplace)
def _normal_laplace(p: Normal, q: Laplace) -> Tensor:
    z = (p.loc - q.loc) / (p.scale * math.sqrt(2))
    mean_gap = p.scale * math.sqrt(2) * ((-z.square()).exp() / math.sqrt(math.pi) + z * z.erf())
    return mean_gap / q.scale + (2 * q.scale).log() - p.entropy()


@register_kl(Gaussian, Gaussian)
def _gaussians(p: Any, q: Any) -> Tensor:
    if p.event_shape != q.event_shape:
        raise ValueError("KL-divergence between Gaussians with different event shapes cannot be computed")
    if isinstance(p, LowRankMultivariateNormal) and isinstance(q, LowRankMultivariateNormal):
        explained = whitened(q._core, q._weighted)  # q's precision is diag(1 / cov_diag) less this, squared
        trace = (p.variance / q._diagonal - explained.square().sum(-2) * p._diagonal).sum(-1)
        trace = trace - (explained @ p._factor).square().sum((-2, -1))
    else:
        trace = whitened(q._unbroadcasted_scale_tril, p._unbroadcasted_scale_tril).square().sum((-2, -1))
    spread = trace + q._squared_distance(p.loc - q.loc) - p.event_shape[0]
    return spread / 2 + q._half_log_determinant() - p._half_log_determinant()


@register_kl(Independent, Independent)
def _independents(p: Independent, q: Independent) -> Tensor:
    if p.reinterpreted_batch_ndims != q.reinterpreted_batch_ndims:
        raise NotImplementedError("KL between Independents with different numbers of event axes is not implemented")
    return _sum_rightmost(kl_divergence(p.base_dist, q.base_dist), p.reinterpreted_batch_ndims)


@register_kl(HalfNormal, HalfNormal)
@register_kl(TransformedDistribution, TransformedDistribution)
def _equally_transformed(p: TransformedDistribution, q: TransformedDistribution) -> Tensor:
    if p.transforms != q.transforms or p.event_shape != q.event_shape:
        raise NotImplementedError("KL between distributions with different transforms is not implemented")
    return kl_divergence(p.base_dist, q.base_dist)


@register_kl(ExponentialFamily, ExponentialFamily)
def _bregman(p: ExponentialFamily, q: ExponentialFamily) -> Tensor:
    if type(p) is not type(q):
        raise NotImplementedError(f"KL between {type(p).__name__} and {type(q).__name__} is not implemented")
    natural, normalizer, moments = p._normalizer_and_moments()
    result = q._log_normalizer(*q._natural_params) - normalizer
    for ours, theirs, moment in zip(natural, q._natural_params, moments):
        result = result + _sum_rightmost((ours - theirs) * moment, len(p.event_shape))
    return result


def _infinite(p: Any, q: Any) -> Tensor:
    """For a `p` that reaches where `q` cannot."""
    return bt.full(bt.broadcast_shapes(p.batch_shape, q.batch_shape), math.inf, dtype=p.mean.dtype)


register_kl(Beta, Beta)(lambda p, q: _dirichlets(p._dirichlet, q._dirichlet))
register_kl(Poisson, Poisson)(lambda p, q: bt.xlogy(p.rate, p.rate) - bt.xlogy(p.rate, q.rate) + q.rate - p.rate)
register_kl(Cauchy, Cauchy)(
    lambda p, q: (((p.loc - q.loc).square() + (p.scale - q.scale).square()) / (4 * p.scale * q.scale)).log1p()
)

# The other divergences are a cross-entropy less an entropy, and each `q` needs only a few means under `p`.


def _mean_log(p: Any) -> Tensor:
    if isinstance(p, Gamma):
        return p.concentration.digamma() - p.rate.log()
    if isinstance(p, Exponential):
        return bt.ones_like(p.rate).digamma() - p.rate.log()
    if isinstance(p, Beta):
        return p._dirichlet._mean_logs()[..., 0]
    if isinstance(p, Pareto):
        return p.scale.log() + 1 / p.alpha
    return _mean_log_between(p.low, p.high)


def _mean_log_between(low: Tensor, high: Tensor) -> Tensor:
    return (bt.xlogy(high, high) - bt.xlogy(low, low)) / (high - low) - 1


def _log_mean_decay(p: Any, scale: Tensor) -> Tensor:
    """The logarithm of the mean of `exp(-x / scale)`."""
    if isinstance(p, Normal):
        return (p.scale / scale).square() / 2 - p.loc / scale
    if isinstance(p, Gumbel):
        return (p.scale / scale + 1).lgamma() - p.loc / scale
    if isinstance(p, Uniform):
        width = (p.high - p.low) / scale
        return (-(-width).expm1() / width).log() - p.low / scale
    return -getattr(p, "concentration", 1) * (1 / (p.rate * scale)).log1p()


def _against_gamma(p: Any, q: Gamma) -> Tensor:
    shape = q.concentration
    return q.rate * p.mean - (shape - 1) * _mean_log(p) + shape.lgamma() - shape * q.rate.log()


def _against_beta(p: Uniform, q: Beta) -> Tensor:
    a, b = q.concentration1, q.concentration0
    return log_beta(a, b) - (a - 1) * _mean_log(p) - (b - 1) * _mean_log_between(1 - p.high, 1 - p.low)


def _against_normal(p: Any, q: Normal) -> Tensor:
    return (p.variance + (p.mean - q.loc).square()) / (2 * q.variance) + q.scale.log() + LOG_ROOT_TAU


def _against_gumbel(p: Any, q: Gumbel) -> Tensor:
    return (p.mean - q.loc) / q.scale + (q.loc / q.scale + _log_mean_decay(p, q.scale)).exp() + q.scale.log()


def _ends(distribution: Any) -> tuple[Any, Any]:
    return distribution.support.lower_bound, distribution.support.upper_bound


def _register_cross_entropy(type_q: type, cross_entropy: Divergence, finite: list[type], infinite: list[type]) -> None:
    def divergence(p: Any, q: Any) -> Tensor:
        (p_low, p_high), (q_low, q_high) = _ends(p), _ends(q)
        covered = bt.as_tensor(p_low >= q_low) & bt.as_tensor(p_high <= q_high)
        return (cross_entropy(p, q) - p.entropy()).where(covered, math.inf)

    for type_p in finite:
        register_kl(type_p, type_q)(divergence)
    for type_p in infinite:
        register_kl(type_p, type_q)(_infinite)


_SIGNED: list[type] = [Normal, Laplace, Gumbel]
_POSITIVE: list[type] = [Exponential, Gamma, Pareto]
_BOUNDED: list[type] = [Uniform, Beta, ContinuousBernoulli]
_register_cross_entropy(Normal, _against_normal, [Laplace, Gumbel, *_POSITIVE, *_BOUNDED], [])
_register_cross_entropy(Gumbel, _against_gumbel, [Normal, Gumbel, Exponential, Gamma, Uniform], [])
_register_cross_entropy(Exponential, lambda p, q: q.rate * p.mean - q.rate.log(), _POSITIVE + _BOUNDED, _SIGNED)
_register_cross_entropy(Gamma, _against_gamma, [*_POSITIVE, Uniform, Beta], _SIGNED)
_register_cross_entropy(Beta, _against_beta, [Uniform], _SIGNED + _POSITIVE)
_register_cross_entropy(Uniform, lambda p, q: q.entropy(), _BOUNDED, _SIGNED + _POSITIVE)
_register_cross_entropy(
    ContinuousBernoulli, lambda p, q: q._log_integral() - p.mean * q.logits, _BOUNDED, _SIGNED + _POSITIVE
)
_register_cross_entropy(
    Pareto,
    lambda p, q: (q.alpha + 1) * _mean_log(p) - q.alpha * q.scale.log() - q.alpha.log(),
    [Pareto, Uniform],
    [*_SIGNED, Exponential, Gamma, Beta, ContinuousBernoulli],
)
_register_cross_entropy(Geometric, lambda p, q: -q._log_chance(1, p.mean), [Geometric], [])
_register_cross_entropy(Poisson, lambda p, q: q.rate - bt.xlogy(p.mean, q.rate), [Bernoulli], [])
register_kl(Poisson, Bernoulli)(_infinite)
register_kl(Poisson, Binomial)(_infinite)
