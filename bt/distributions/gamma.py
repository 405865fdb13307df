"""The gamma distribution, and those that are ratios of its samples."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Tensor
from bt.distributions import constraints
from bt.distributions._dirichlet_draws import draw_dirichlet
from bt.distributions.distribution import Distribution, ExponentialFamily, Shape
from bt.distributions.parameters import (
    lazy_property,
)


def log_beta(a: Any, b: Any) -> Tensor:
    """The logarithm of Euler's beta function."""
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


def _kept_positive(draws: Tensor) -> Tensor:
    """Lifts draws that underflowed to zero, and leaves their gradient as it is."""
    draws.detach().clamp_(min=bt.finfo(draws.dtype).tiny)
    return draws


class Exponential(ExponentialFamily):
    """The wait for an event that occurs at an average `rate`."""

    arg_constraints: Any = {"rate": constraints.positive}
    has_rsample, support = True, constraints.nonnegative
    mean = stddev = property(lambda self: 1 / self.rate)
    mode = property(lambda self: bt.zeros_like(self.rate))
    variance = property(lambda self: self.rate**-2)
    rate: Tensor

    def __init__(self, rate: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, rate=rate)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.rate.new_empty(self._extended_shape(sample_shape)).exponential_() / self.rate

    def log_prob(self, value: Tensor) -> Tensor:
        return self.rate.log() - self._checked(value) * self.rate

    def cdf(self, value: Tensor) -> Tensor:
        return -(self._checked(value) * -self.rate).expm1()

    def icdf(self, value: Tensor) -> Tensor:
        return (-value).log1p() / -self.rate

    def entropy(self) -> Tensor:
        return 1 - self.rate.log()


class Gamma(ExponentialFamily):
    """The gamma distribution with shape `concentration` and inverse scale `rate`."""

    arg_constraints: Any = {"concentration": constraints.positive, "rate": constraints.positive}
    has_rsample, support = True, constraints.nonnegative
    mean = property(lambda self: self.concentration / self.rate)
    mode = property(lambda self: (self.concentration - 1).clamp(min=0) / self.rate)
    variance = property(lambda self: self.mean / self.rate)
    concentration: Tensor
    rate: Tensor

    def __init__(self, concentration: Any, rate: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, concentration=concentration, rate=rate)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        draws = bt._standard_gamma(self.concentration.expand(self._extended_shape(sample_shape)))
        return _kept_positive(draws / self.rate)

    def log_prob(self, value: Tensor) -> Tensor:
        value, shape = self._checked(bt.as_tensor(value, dtype=self.rate.dtype)), self.concentration
        return bt.xlogy(shape - 1, value) - value * self.rate + (bt.xlogy(shape, self.rate) - shape.lgamma())

    def cdf(self, value: Tensor) -> Tensor:
        return bt.igamma(self.concentration, self._checked(value) * self.rate)

    def entropy(self) -> Tensor:
        shape = self.concentration
        return shape + shape.lgamma() - (shape - 1) * shape.digamma() - self.rate.log()


class Chi2(Gamma):
    """The sum of the squares of `df` standard normal draws."""

    arg_constraints = {"df": constraints.positive}
    _batched = ("concentration", "rate")
    df = property(lambda self: 2 * self.concentration)

    def __init__(self, df: Any, validate_args: bool | None = None) -> None:
        super().__init__(df / 2, 0.5, validate_args)


class Dirichlet(ExponentialFamily):
    """A distribution of probability vectors."""

    arg_constraints: Any = {"concentration": constraints.independent(constraints.positive, 1)}
    has_rsample, support = True, constraints.simplex
    mean = property(lambda self: self.concentration / self.concentration.sum(-1, True))
    variance = property(lambda self: self.mean * (1 - self.mean) / (self.concentration.sum(-1, True) + 1))

    def __init__(self, concentration: Tensor, validate_args: bool | None = None) -> None:
        if not concentration.ndim:
            raise ValueError("`concentration` parameter must be at least one-dimensional.")
        self.concentration = concentration
        super().__init__(concentration.shape[:-1], concentration.shape[-1:], validate_args)

    @property
    def mode(self) -> Tensor:
        excess = (self.concentration - 1).clamp(min=0)
        corner = self.concentration.argmax(-1, True) == bt.arange(self._event_shape[0])
        excess = excess.where((self.concentration >= 1).any(-1, True), corner)
        return excess / excess.sum(-1, True)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return draw_dirichlet(self.concentration.expand(self._extended_shape(sample_shape)))

    def _log_normalizer(self, concentration: Tensor) -> Tensor:
        return concentration.lgamma().sum(-1) - concentration.sum(-1).lgamma()

    def _mean_logs(self) -> Tensor:
        return self.concentration.digamma() - self.concentration.sum(-1, True).digamma()

    def log_prob(self, value: Tensor) -> Tensor:
        return bt.xlogy(self.concentration - 1, self._checked(value)).sum(-1) - self._log_normalizer(self.concentration)

    def entropy(self) -> Tensor:
        return self._log_normalizer(self.concentration) - ((self.concentration - 1) * self._mean_logs()).sum(-1)


class Beta(ExponentialFamily):
    """A distribution of probabilities, which `concentration1` pulls towards 1 and `concentration0` towards 0."""

    arg_constraints: Any = {"concentration1": constraints.positive, "concentration0": constraints.positive}
    has_rsample, support = True, constraints.unit_interval
    mean = property(lambda self: self.concentration1 / (self.concentration1 + self.concentration0))
    mode = property(lambda self: self._dirichlet.mode[..., 0])
    variance = property(lambda self: self._dirichlet.variance[..., 0])
    concentration1: Tensor
    concentration0: Tensor

    def __init__(self, concentration1: Any, concentration0: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, concentration1=concentration1, concentration0=concentration0)

    @lazy_property
    def _dirichlet(self) -> Dirichlet:
        return Dirichlet(bt.stack([self.concentration1, self.concentration0], -1), False)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self._dirichlet.rsample(sample_shape)[..., 0]

    def log_prob(self, value: Tensor) -> Tensor:
        ones, zeros = self.concentration1, self.concentration0
        return bt.xlogy(ones - 1, self._checked(value)) + bt.xlogy(zeros - 1, 1 - value) - log_beta(ones, zeros)

    def entropy(self) -> Tensor:
        return self._dirichlet.entropy()


class FisherSnedecor(Distribution):
    """The ratio of two chi-squared draws, each divided by its degrees of freedom."""

    arg_constraints: Any = {"df1": constraints.positive, "df2": constraints.positive}
    has_rsample, support = True, constraints.positive
    mean = property(lambda self: self.df2 / (self.df2 - 2).where(self.df2 > 2, math.nan))
    mode = property(lambda self: ((1 - 2 / self.df1) / (1 + 2 / self.df2)).where(self.df1 > 2, math.nan))
    df1: Tensor
    df2: Tensor

    def __init__(self, df1: Any, df2: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, df1=df1, df2=df2)

    @property
    def variance(self) -> Tensor:
        spare = (self.df2 - 4).where(self.df2 > 4, math.nan)
        return 2 * self.mean.square() * (self.df1 + self.df2 - 2) / (self.df1 * spare)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        above, below = (Gamma(df / 2, df, False).rsample(sample_shape) for df in (self.df1, self.df2))
        return _kept_positive(above / below)

    def log_prob(self, value: Tensor) -> Tensor:
        a, b, odds = self.df1 / 2, self.df2 / 2, self._checked(value) * (self.df1 / self.df2)
        return a * odds.log() - (a + b) * odds.log1p() - value.log() - log_beta(a, b)
