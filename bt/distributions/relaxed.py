"""Continuous stand-ins for discrete choices, through which gradients can flow."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Tensor
from bt.distributions import constraints
from bt.distributions.categorical import ClassWeights
from bt.distributions.counts import Trials
from bt.distributions.derived import TransformedDistribution
from bt.distributions.distribution import ExponentialFamily, Shape
from bt.distributions.parameters import (
    clamp_probs,
    probs_to_logits,
)
from bt.distributions.transformed_families import of_base
from bt.distributions.transforms import (
    ExpTransform,
    SigmoidTransform,
)
from bt.nn.functional.activation import logsigmoid


class LogitRelaxedBernoulli(Trials):
    """The log-odds of a `RelaxedBernoulli` draw."""

    has_rsample, support = True, constraints.real

    def __init__(
        self, temperature: Any, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        self.temperature = temperature
        self._set_chance(probs, logits, validate_args)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        noise = probs_to_logits(bt.rand(self._extended_shape(sample_shape), dtype=self.probs.dtype), True)
        return (noise + probs_to_logits(self.probs, True)) / self.temperature

    def log_prob(self, value: Tensor) -> Tensor:
        noise = self._checked(value) * self.temperature - self.logits
        return logsigmoid(noise) + logsigmoid(-noise) + bt.as_tensor(self.temperature).log()


class ExpRelaxedCategorical(ClassWeights):
    """The logarithm of a `RelaxedOneHotCategorical` draw."""

    has_rsample, support = True, constraints.real_vector

    def __init__(
        self, temperature: Any, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        self.temperature = temperature
        self._set_weights(probs, logits, True, validate_args)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        uniform = clamp_probs(bt.rand(self._extended_shape(sample_shape), dtype=self.logits.dtype))
        return ((self.logits - (-uniform.log()).log()) / self.temperature).log_softmax(-1)

    def log_prob(self, value: Tensor) -> Tensor:
        scores = (self.logits - self._checked(value) * self.temperature).log_softmax(-1).sum(-1)
        return scores + (self._num_events - 1) * bt.as_tensor(self.temperature).log() + math.lgamma(self._num_events)


class _Relaxed(TransformedDistribution):
    temperature, probs, logits = of_base("temperature"), of_base("probs"), of_base("logits")
    _family: Any
    _link: Any

    def __init__(
        self, temperature: Any, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        super().__init__(self._family(temperature, probs, logits, validate_args), self._link(), validate_args)


class RelaxedBernoulli(_Relaxed):
    """A number between 0 and 1 that nears a Bernoulli draw as the temperature falls."""

    arg_constraints, _family, _link = Trials.arg_constraints, LogitRelaxedBernoulli, SigmoidTransform
    support: Any = constraints.unit_interval


class RelaxedOneHotCategorical(_Relaxed):
    """A probability vector that nears a one-hot draw as the temperature falls: the Gumbel-softmax."""

    arg_constraints, _family, _link = ClassWeights.arg_constraints, ExpRelaxedCategorical, ExpTransform
    support: Any = constraints.simplex


class ContinuousBernoulli(Trials, ExponentialFamily):
    """A density on [0, 1] in proportion to `exp(logits * x)`. Series serve for `probs` within `lims`."""

    has_rsample, support = True, constraints.unit_interval

    def __init__(
        self,
        probs: Any = None,
        logits: Any = None,
        lims: tuple[float, float] = (0.499, 0.501),
        validate_args: bool | None = None,
    ) -> None:
        self._lims = lims
        self._set_chance(probs, logits, validate_args)
        if probs is not None:
            self.probs = clamp_probs(self.probs)

    def _of_slope(self, formula: Any, series: Any) -> Tensor:
        """A function of the log-odds, whose formula is 0 / 0 at zero, and cancels too much near it for float32."""
        steep, slope = (self.probs <= self._lims[0]) | (self.probs > self._lims[1]), self.logits.double()
        return formula(slope.where(steep, 1)).where(steep, series(slope)).to(self.logits.dtype)

    def _log_integral(self) -> Tensor:
        return self._of_slope(
            lambda s: s.clamp(min=0) + (-(-s.abs()).expm1() / s.abs()).log(), lambda s: s / 2 + s * s / 24
        )

    @property
    def mean(self) -> Tensor:
        return self._of_slope(lambda s: 0.5 + 0.5 / (s / 2).tanh() - 1 / s, lambda s: 0.5 + s / 12 - s**3 / 720)

    @property
    def variance(self) -> Tensor:
        return self._of_slope(lambda s: s**-2 - (2 * (s / 2).sinh()) ** -2, lambda s: 1 / 12 - s * s / 240)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(bt.rand(self._extended_shape(sample_shape), dtype=self.probs.dtype))

    def log_prob(self, value: Tensor) -> Tensor:
        return self._checked(value) * self.logits - self._log_integral()

    def cdf(self, value: Tensor) -> Tensor:
        x = self._checked(value).clamp(0, 1)
        return self._of_slope(lambda s: (s * x).expm1() / s.expm1(), lambda s: x - s * x * (1 - x) / 2)

    def icdf(self, value: Tensor) -> Tensor:
        return self._of_slope(lambda s: (value * s.expm1()).log1p() / s, lambda s: value + s * value * (1 - value) / 2)

    def entropy(self) -> Tensor:
        return self._log_integral() - self.mean * self.logits
