"""Families of numbers that a location shifts and a scale stretches."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Tensor
from bt.distributions import constraints
from bt.distributions.distribution import Distribution, ExponentialFamily, Shape
from bt.distributions.gamma import Chi2, log_beta

LOG_ROOT_TAU = math.log(math.tau) / 2


class LocationScale(Distribution):
    """A distribution that peaks at `loc`, and whose width is in proportion to `scale`."""

    arg_constraints: Any = {"loc": constraints.real, "scale": constraints.positive}
    has_rsample, support = True, constraints.real
    mode = property(lambda self: self.loc)
    loc: Tensor
    scale: Tensor

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, loc=loc, scale=scale)

    def _standardized(self, value: Tensor) -> Tensor:
        return (self._checked(value) - self.loc) / self.scale

    def _blank(self, sample_shape: Shape) -> Tensor:
        return self.loc.new_empty((*sample_shape, *self._batch_shape))


class Normal(LocationScale, ExponentialFamily):
    """The Gaussian with mean `loc` and standard deviation `scale`."""

    mean = property(lambda self: self.loc)
    stddev = property(lambda self: self.scale)
    variance = property(lambda self: self.scale.square())

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self._blank(sample_shape).normal_().mul_(self.scale.detach()).add_(self.loc.detach())

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self._blank(sample_shape).normal_() * self.scale + self.loc

    def log_prob(self, value: Tensor) -> Tensor:
        return (-LOG_ROOT_TAU - self.scale.log()).sub(self._standardized(value).square(), alpha=0.5)

    def cdf(self, value: Tensor) -> Tensor:
        return (self._standardized(value) * -math.sqrt(0.5)).erfc() / 2

    def icdf(self, value: Tensor) -> Tensor:
        return (2 * value - 1).erfinv() * math.sqrt(2) * self.scale + self.loc

    def entropy(self) -> Tensor:
        return self.scale.log() + (LOG_ROOT_TAU + 0.5)


class Cauchy(LocationScale):
    """The distribution of the ratio of two normal draws, with median `loc` and half width `scale`."""

    mean = property(lambda self: self.loc.new_full(self._batch_shape, math.nan))
    variance = property(lambda self: self.loc.new_full(self._batch_shape, math.inf))

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self._blank(sample_shape).cauchy_() * self.scale + self.loc

    def log_prob(self, value: Tensor) -> Tensor:
        return -(self._standardized(value).square().log1p() + (self.scale * math.pi).log())

    def cdf(self, value: Tensor) -> Tensor:
        return 0.5 + self._standardized(value).atan() / math.pi

    def icdf(self, value: Tensor) -> Tensor:
        return ((value - 0.5) * math.pi).tan() * self.scale + self.loc

    def entropy(self) -> Tensor:
        return (self.scale * (4 * math.pi)).log()


class Laplace(LocationScale):
    """Two exponential tails that meet at `loc`."""

    mean = property(lambda self: self.loc)
    stddev = property(lambda self: self.scale * math.sqrt(2))
    variance = property(lambda self: self.scale.square() * 2)

    def _at_signed_mass(self, mass: Tensor) -> Tensor:
        return self.loc - (-mass.abs()).log1p() * mass.sign() * self.scale

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self._at_signed_mass(self._blank(sample_shape).uniform_(bt.finfo(self.loc.dtype).eps - 1, 1))

    def log_prob(self, value: Tensor) -> Tensor:
        return -(self._standardized(value).abs() + (self.scale * 2).log())

    def cdf(self, value: Tensor) -> Tensor:
        z = self._standardized(value)
        return (1 - (-z.abs()).expm1() * z.sign()) / 2

    def icdf(self, value: Tensor) -> Tensor:
        return self._at_signed_mass(2 * value - 1)

    def entropy(self) -> Tensor:
        return (self.scale * 2).log() + 1


class StudentT(LocationScale):
    """Student's t with `df` degrees of freedom."""

    arg_constraints = {"df": constraints.positive, **LocationScale.arg_constraints}
    mean = property(lambda self: self.loc.where(self.df > 1, math.nan))
    df: Tensor

    def __init__(self, df: Any, loc: Any = 0.0, scale: Any = 1.0, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, df=df, loc=loc, scale=scale)

    @property
    def variance(self) -> Tensor:
        finite = self.scale.square() * self.df / (self.df - 2).where(self.df > 2, 1)
        return finite.where(self.df > 2, math.inf).where(self.df > 1, math.nan)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        normal = self._blank(sample_shape).normal_()
        return normal * (Chi2(self.df, False).rsample(sample_shape) / self.df).rsqrt() * self.scale + self.loc

    def _log_width(self) -> Tensor:
        return self.scale.log() + self.df.log() / 2 + log_beta(self.df / 2, self.df.new_full((), 0.5))

    def log_prob(self, value: Tensor) -> Tensor:
        return (self._standardized(value).square() / self.df).log1p() * (self.df + 1) / -2 - self._log_width()

    def entropy(self) -> Tensor:
        half = (self.df + 1) / 2
        return half * (half.digamma() - (self.df / 2).digamma()) + self._log_width()


class GeneralizedPareto(LocationScale):
    """The excess over a threshold `loc`. The tail is heavy for a positive `concentration`, and ends for a negative."""

    arg_constraints = {**LocationScale.arg_constraints, "concentration": constraints.real}
    concentration: Tensor

    def __init__(self, loc: Any, scale: Any, concentration: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, loc=loc, scale=scale, concentration=concentration)

    @constraints.dependent_property(is_discrete=False, event_dim=0)
    def support(self) -> Any:  # type: ignore[override]
        end = (self.loc - self.scale / self.concentration).where(self.concentration < 0, math.inf)
        return constraints.interval(self.loc, end)

    @property
    def mean(self) -> Tensor:
        exists = self.concentration < 1
        return (self.loc + self.scale / (1 - self.concentration).where(exists, 1)).where(exists, math.nan)

    @property
    def variance(self) -> Tensor:
        exists = self.concentration < 0.5
        shape = self.concentration.where(exists, 0)
        return ((self.scale / (1 - shape)).square() / (1 - 2 * shape)).where(exists, math.nan)

    def _bent(self, bend: Any, x: Tensor) -> Tensor:
        """`bend(concentration * x) / concentration`, which tends to `x` as the concentration vanishes."""
        curved = self.concentration.abs() > 1e-8
        shape = self.concentration.where(curved, 1)
        return (bend(shape * x.where(curved, 0)) / shape).where(curved, x)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(self._blank(sample_shape).uniform_())

    def log_survival_function(self, value: Tensor) -> Tensor:
        """`log(1 - cdf(value))`."""
        return -self._bent(bt.log1p, self._standardized(value))

    def log_cdf(self, value: Tensor) -> Tensor:
        """`log(cdf(value))`."""
        return self.cdf(value).log()

    def log_prob(self, value: Tensor) -> Tensor:
        return self.log_survival_function(value) * (self.concentration + 1) - self.scale.log()

    def cdf(self, value: Tensor) -> Tensor:
        return -self.log_survival_function(value).expm1()

    def icdf(self, value: Tensor) -> Tensor:
        return self._bent(bt.expm1, -(-value).log1p()) * self.scale + self.loc

    def entropy(self) -> Tensor:
        return self.scale.log() + self.concentration + 1


class Uniform(Distribution):
    """Every number from `low` up to `high`, equally likely."""

    has_rsample = True
    arg_constraints = property(
        lambda self: {"low": constraints.less_than(self.high), "high": constraints.greater_than(self.low)}
    )
    support = constraints.dependent_property(
        lambda self: constraints.interval(self.low, self.high), is_discrete=False, event_dim=0
    )
    mean = property(lambda self: (self.low + self.high) / 2)
    mode = property(lambda self: self.high * math.nan)
    stddev = property(lambda self: (self.high - self.low) / math.sqrt(12))
    variance = property(lambda self: (self.high - self.low).square() / 12)
    low: Tensor
    high: Tensor

    def __init__(self, low: Any, high: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, low=low, high=high)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(bt.rand(self._extended_shape(sample_shape), dtype=self.low.dtype))

    def log_prob(self, value: Tensor) -> Tensor:
        inside = (self._checked(value) >= self.low) & (value < self.high)
        return inside.to(self.low.dtype).log() - self.entropy()

    def cdf(self, value: Tensor) -> Tensor:
        return ((self._checked(value) - self.low) / (self.high - self.low)).clamp(0, 1)

    def icdf(self, value: Tensor) -> Tensor:
        return (self.high - self.low) * value + self.low

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()
