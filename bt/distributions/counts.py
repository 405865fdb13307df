"""Distributions of counts: successes in trials, and events in an interval."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Tensor
from bt.distributions import constraints
from bt.distributions.distribution import Distribution, ExponentialFamily, Shape
from bt.distributions.gamma import Gamma
from bt.distributions.parameters import (
    lazy_property,
    probs_to_logits,
)
from bt.nn.functional.activation import logsigmoid


class Trials(Distribution):
    """A distribution that is given the chance of success as either `probs` or `logits`."""

    arg_constraints: Any = {"probs": constraints.unit_interval, "logits": constraints.real}
    param_shape = property(lambda self: self._batch_shape)

    def _set_chance(self, probs: Any, logits: Any, validate_args: bool | None, **others: Any) -> None:
        if (probs is None) == (logits is None):
            raise ValueError("Either `probs` or `logits` must be specified, but not both.")
        self._set_parameters(validate_args, **{"logits": logits} if probs is None else {"probs": probs}, **others)

    @lazy_property
    def logits(self) -> Tensor:
        """The log-odds of success."""
        return probs_to_logits(self.probs, True)

    @lazy_property
    def probs(self) -> Tensor:
        """The probability of success."""
        return self.logits.sigmoid()

    def _log_chance(self, successes: Any, failures: Any) -> Tensor:
        """The log-probability of one sequence of outcomes."""
        least = bt.finfo(self.logits.dtype).min  # so that an impossible outcome that did not occur counts as zero
        return successes * logsigmoid(self.logits).clamp(min=least) + failures * logsigmoid(-self.logits).clamp(
            min=least
        )


class Bernoulli(Trials, ExponentialFamily):
    """1 with probability `probs`, and otherwise 0."""

    has_enumerate_support, support = True, constraints.boolean
    mean = property(lambda self: self.probs)
    mode = property(lambda self: (self.probs > 0.5).to(self.probs.dtype).masked_fill(self.probs == 0.5, math.nan))
    variance = property(lambda self: self.probs * (1 - self.probs))

    def __init__(self, probs: Any = None, logits: Any = None, validate_args: bool | None = None) -> None:
        self._set_chance(probs, logits, validate_args)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self.probs.detach().expand(self._extended_shape(sample_shape)).bernoulli()

    def log_prob(self, value: Tensor) -> Tensor:
        return self._log_chance(self._checked(value), 1 - value)

    def entropy(self) -> Tensor:
        return -self._log_chance(self.probs, 1 - self.probs)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._enumerated(bt.arange(2, dtype=self.probs.dtype), expand)


class Binomial(Trials):
    """The number of successes in `total_count` trials."""

    arg_constraints = {"total_count": constraints.nonnegative_integer, **Trials.arg_constraints}
    has_enumerate_support = True
    support = constraints.dependent_property(
        lambda self: constraints.integer_interval(0, self.total_count), is_discrete=True, event_dim=0
    )
    mean = property(lambda self: self.total_count * self.probs)
    mode = property(lambda self: ((self.total_count + 1) * self.probs).floor().minimum(self.total_count))
    variance = property(lambda self: self.mean * (1 - self.probs))
    total_count: Tensor

    def __init__(
        self, total_count: Any = 1, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        self._set_chance(probs, logits, validate_args, total_count=total_count)
        self.total_count = self.total_count.to(vars(self)["logits" if probs is None else "probs"].dtype)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        shape = self._extended_shape(sample_shape)
        return bt.binomial(self.total_count.detach().expand(shape), self.probs.detach().expand(shape))

    def log_prob(self, value: Tensor) -> Tensor:
        failures = self.total_count - self._checked(value)
        orders = (self.total_count + 1).lgamma() - (value + 1).lgamma() - (failures + 1).lgamma()
        return orders + self._log_chance(value, failures)

    def entropy(self) -> Tensor:
        log_probs = self.log_prob(self.enumerate_support(False))
        return -(log_probs.exp() * log_probs).sum(0)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        if self.total_count.amin() != self.total_count.amax():
            raise self._missing("enumerating an inhomogeneous total_count")
        return self._enumerated(bt.arange(int(self.total_count.amax()) + 1, dtype=self.total_count.dtype), expand)


class NegativeBinomial(Trials):
    """The number of successes before `total_count` failures."""

    arg_constraints = {
        "total_count": constraints.greater_than_eq(0),
        "probs": constraints.half_open_interval(0.0, 1.0),
        "logits": constraints.real,
    }
    support = constraints.nonnegative_integer
    mean = property(lambda self: self.total_count * self.logits.exp())
    mode = property(lambda self: ((self.total_count - 1) * self.logits.exp()).floor().clamp(min=0))
    variance = property(lambda self: self.mean / (-self.logits).sigmoid())
    total_count: Tensor

    def __init__(
        self, total_count: Any, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        self._set_chance(probs, logits, validate_args, total_count=total_count)
        self.total_count = self.total_count.to(vars(self)["logits" if probs is None else "probs"].dtype)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return bt.poisson(Gamma(self.total_count, (-self.logits).exp(), False).sample(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        trials = self.total_count + self._checked(value)
        orders = trials.lgamma() - (value + 1).lgamma() - self.total_count.lgamma()
        return orders.where(trials != 0, 0) + self._log_chance(value, self.total_count)


class Geometric(Trials):
    """The number of failures before the first success."""

    support = constraints.nonnegative_integer
    mean = property(lambda self: 1 / self.probs - 1)
    mode = property(lambda self: bt.zeros_like(self.probs))
    variance = property(lambda self: self.mean / self.probs)

    def __init__(self, probs: Any = None, logits: Any = None, validate_args: bool | None = None) -> None:
        self._set_chance(probs, logits, validate_args)
        if self._validate_args and probs is not None and not constraints.positive._holds_for_all(self.probs):
            raise ValueError(f"Expected parameter probs of {self!r} to be positive, but found:\n{self.probs}")

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        probs = self.probs.detach()
        uniform = probs.new_empty(self._extended_shape(sample_shape)).uniform_(bt.finfo(probs.dtype).tiny, 1)
        return (uniform.log() / (-probs).log1p()).floor()

    def log_prob(self, value: Tensor) -> Tensor:
        certain = (self._checked(value) == 0) & (self.probs == 1)
        return self.probs.log() + value * (-self.probs).where(~certain, 0).log1p()

    def entropy(self) -> Tensor:
        return -self._log_chance(1, self.mean)


class Poisson(ExponentialFamily):
    """The number of independent events that occur at an average `rate`."""

    arg_constraints: Any = {"rate": constraints.nonnegative}
    support = constraints.nonnegative_integer
    mean = variance = property(lambda self: self.rate)
    mode = property(lambda self: self.rate.floor())
    rate: Tensor

    def __init__(self, rate: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, rate=rate)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return bt.poisson(self.rate.detach().expand(self._extended_shape(sample_shape)))

    def log_prob(self, value: Tensor) -> Tensor:
        return bt.xlogy(self._checked(value), self.rate) - (value + 1).lgamma() - self.rate
