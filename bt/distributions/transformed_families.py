"""Named families that are transforms of simpler ones."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Tensor
from bt.distributions import constraints
from bt.distributions.derived import TransformedDistribution
from bt.distributions.gamma import Exponential, Gamma, log_beta
from bt.distributions.location_scale import Cauchy, Normal, Uniform
from bt.distributions.parameters import (
    broadcast_all,
    euler_constant,
)
from bt.distributions.transforms import (
    AbsTransform,
    AffineTransform,
    ExpTransform,
    PowerTransform,
    StickBreakingTransform,
)


def of_base(name: str) -> Any:
    """A property that reads the base distribution's attribute."""
    return property(lambda self: getattr(self.base_dist, name))


class LogNormal(TransformedDistribution):
    """The exponential of a normal draw."""

    arg_constraints = Normal.arg_constraints
    support: Any = constraints.positive
    loc, scale = of_base("loc"), of_base("scale")
    mean = property(lambda self: (self.loc + self.scale.square() / 2).exp())
    mode = property(lambda self: (self.loc - self.scale.square()).exp())
    variance = property(lambda self: self.scale.square().expm1() * self.mean.square())

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        super().__init__(Normal(loc, scale, validate_args), ExpTransform(), validate_args)

    def entropy(self) -> Tensor:
        return self.loc + self.base_dist.entropy()


class LogisticNormal(TransformedDistribution):
    """A probability vector, made from a normal one with one element fewer by stick breaking."""

    arg_constraints = Normal.arg_constraints
    support: Any = constraints.simplex
    loc = property(lambda self: self.base_dist.base_dist.loc)
    scale = property(lambda self: self.base_dist.base_dist.scale)

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        normal = Normal(loc, scale, validate_args)
        super().__init__(normal if normal.batch_shape else normal.expand([1]), StickBreakingTransform(), validate_args)


class _Folded(TransformedDistribution):
    """The magnitude of a draw from a family that is symmetric about zero."""

    arg_constraints = {"scale": constraints.positive}
    support: Any = constraints.nonnegative
    scale = of_base("scale")
    mode = property(lambda self: bt.zeros_like(self.scale))
    _family: Any

    def __init__(self, scale: Any, validate_args: bool | None = None) -> None:
        super().__init__(self._family(0, scale, False), AbsTransform(), validate_args)

    def log_prob(self, value: Tensor) -> Tensor:
        value = self._checked(bt.as_tensor(value, dtype=self.scale.dtype))
        return (self.base_dist.log_prob(value) + math.log(2)).where(value >= 0, -math.inf)

    def cdf(self, value: Tensor) -> Tensor:
        return self.base_dist.cdf(self._checked(value)) * 2 - 1

    def icdf(self, prob: Tensor) -> Tensor:
        return self.base_dist.icdf((1 + prob) / 2)

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() - math.log(2)


class HalfNormal(_Folded):
    """The magnitude of a normal draw with mean zero."""

    _family = Normal
    mean = property(lambda self: self.scale * math.sqrt(2 / math.pi))
    variance = property(lambda self: self.scale.square() * (1 - 2 / math.pi))


class HalfCauchy(_Folded):
    """The magnitude of a Cauchy draw with median zero."""

    _family = Cauchy
    mean = variance = of_base("variance")  # both are infinite


class InverseGamma(TransformedDistribution):
    """The reciprocal of a gamma draw."""

    arg_constraints = Gamma.arg_constraints
    support: Any = constraints.positive
    concentration, rate = of_base("concentration"), of_base("rate")
    mean = property(lambda self: (self.rate / (self.concentration - 1)).where(self.concentration > 1, math.inf))
    mode = property(lambda self: self.rate / (self.concentration + 1))

    def __init__(self, concentration: Any, rate: Any, validate_args: bool | None = None) -> None:
        gamma = Gamma(concentration, rate, validate_args)
        super().__init__(gamma, PowerTransform(gamma.rate.new_full((), -1)), validate_args)

    @property
    def variance(self) -> Tensor:
        shape = self.concentration
        return ((self.rate / (shape - 1)).square() / (shape - 2)).where(shape > 2, math.inf)

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() - 2 * (self.concentration.digamma() - self.rate.log())


class Gumbel(TransformedDistribution):
    """The limit of the maximum of many light-tailed draws."""

    arg_constraints = Normal.arg_constraints
    support: Any = constraints.real
    mean = property(lambda self: self.loc + euler_constant * self.scale)
    mode = property(lambda self: self.loc)
    stddev = property(lambda self: self.scale * (math.pi / math.sqrt(6)))
    variance = property(lambda self: self.stddev.square())

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        self.loc, self.scale = broadcast_all(loc, scale)
        limits, log = bt.finfo(self.loc.dtype), ExpTransform().inv
        uniform = Uniform(bt.full_like(self.loc, limits.tiny), 1 - limits.eps, False)
        steps = [log, AffineTransform(0, -1), log, AffineTransform(self.loc, -self.scale)]
        super().__init__(uniform, steps, validate_args)

    def log_prob(self, value: Tensor) -> Tensor:
        below = (self.loc - self._checked(value)) / self.scale
        return below - below.exp() - self.scale.log()

    def cdf(self, value: Tensor) -> Tensor:
        return (-((self.loc - self._checked(value)) / self.scale).exp()).exp()

    def entropy(self) -> Tensor:
        return self.scale.log() + (euler_constant + 1)


class Pareto(TransformedDistribution):
    """A power law with exponent `alpha`, from `scale` upwards."""

    arg_constraints = {"alpha": constraints.positive, "scale": constraints.positive}
    support: Any = constraints.dependent_property(
        lambda self: constraints.greater_than_eq(self.scale), is_discrete=False, event_dim=0
    )
    mean = property(lambda self: self.scale / (1 - 1 / self.alpha.clamp(min=1)))
    mode = property(lambda self: self.scale)

    def __init__(self, scale: Any, alpha: Any, validate_args: bool | None = None) -> None:
        self.scale, self.alpha = broadcast_all(scale, alpha)
        steps = [ExpTransform(), AffineTransform(0, self.scale)]
        super().__init__(Exponential(self.alpha, validate_args), steps, validate_args)

    @property
    def variance(self) -> Tensor:
        alpha = self.alpha.clamp(min=2)
        return (self.scale / (alpha - 1)).square() * alpha / (alpha - 2)

    def entropy(self) -> Tensor:
        return (self.scale / self.alpha).log() + 1 / self.alpha + 1


class Weibull(TransformedDistribution):
    """A lifetime whose rate of failure is a power of age."""

    arg_constraints = {"scale": constraints.positive, "concentration": constraints.positive}
    support: Any = constraints.positive
    mean = property(lambda self: self._moment(1))
    mode = property(lambda self: self.scale * (1 - 1 / self.concentration) ** (1 / self.concentration))
    variance = property(lambda self: self._moment(2) - self._moment(1).square())

    def __init__(self, scale: Any, concentration: Any, validate_args: bool | None = None) -> None:
        self.scale, self.concentration = broadcast_all(scale, concentration)
        steps = [PowerTransform(1 / self.concentration), AffineTransform(0, self.scale)]
        super().__init__(Exponential(bt.ones_like(self.scale), False), steps, validate_args)

    def _moment(self, order: int) -> Tensor:
        return self.scale**order * (order / self.concentration + 1).lgamma().exp()

    def entropy(self) -> Tensor:
        return (self.scale / self.concentration).log() + (1 - 1 / self.concentration) * euler_constant + 1


class Kumaraswamy(TransformedDistribution):
    """A distribution of probabilities, like `Beta` but with a closed `cdf`."""

    arg_constraints = {"concentration1": constraints.positive, "concentration0": constraints.positive}
    support: Any = constraints.unit_interval
    mean = property(lambda self: self._moment(1))
    variance = property(lambda self: self._moment(2) - self._moment(1).square())

    def __init__(self, concentration1: Any, concentration0: Any, validate_args: bool | None = None) -> None:
        a, b = self.concentration1, self.concentration0 = broadcast_all(concentration1, concentration0)
        steps = [PowerTransform(1 / b), AffineTransform(1.0, -1.0), PowerTransform(1 / a)]
        super().__init__(Uniform(bt.zeros_like(a), 1, validate_args), steps, validate_args)

    def _moment(self, order: int) -> Tensor:
        return log_beta(order / self.concentration1 + 1, self.concentration0).exp() * self.concentration0

    @property
    def mode(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        return (((a - 1) / (a * b - 1)) ** (1 / a)).where((a >= 1) & (b >= 1), math.nan)

    def entropy(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        return 1 - 1 / b + (1 - 1 / a) * ((b + 1).digamma() + euler_constant) - (a * b).log()
