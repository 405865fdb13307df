"""Choices among several classes, weighted along the last axis."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Tensor
from bt.distributions import constraints
from bt.distributions.counts import Binomial
from bt.distributions.distribution import SCALAR, Distribution, Shape
from bt.distributions.parameters import (
    lazy_property,
    probs_to_logits,
)


class ClassWeights(Distribution):
    """A distribution that is given either `probs` or `logits`, and normalises them."""

    arg_constraints: Any = {"probs": constraints.simplex, "logits": constraints.real_vector}
    _batched = ("_param",)
    param_shape = property(lambda self: self._param.shape)

    def _set_weights(self, probs: Any, logits: Any, vector_events: bool, validate_args: bool | None) -> None:
        if (probs is None) == (logits is None):
            raise ValueError("Either `probs` or `logits` must be specified, but not both.")
        if not (logits if probs is None else probs).ndim:
            raise ValueError("`probs` and `logits` must be at least one-dimensional.")
        if probs is None:
            self._param = self.logits = (logits if logits.dtype.is_floating_point else logits * 1.0).log_softmax(-1)
        else:
            self._param = self.probs = probs / probs.sum(-1, True)
        shape = self._param.shape
        self._num_events = shape[-1]
        Distribution.__init__(self, shape[:-1], shape[-1:] if vector_events else SCALAR, validate_args)

    @lazy_property
    def logits(self) -> Tensor:
        """The logarithms of the probabilities."""
        return probs_to_logits(self.probs)

    @lazy_property
    def probs(self) -> Tensor:
        """The probability of each class."""
        return self.logits.softmax(-1)

    def _draw_classes(self, sample_shape: Shape) -> Tensor:
        draws = self.probs.reshape(-1, self._num_events).multinomial(math.prod(sample_shape), True)
        return draws.t().reshape((*sample_shape, *self._batch_shape))

    def _log_probs_of(self, classes: Tensor) -> Tensor:
        logits = self.logits
        if classes.shape != self._batch_shape:
            shape = bt.broadcast_shapes(classes.shape, self._batch_shape)
            classes, logits = classes.expand(shape), logits.expand(*shape, -1)
        return logits.gather(-1, classes.long().unsqueeze(-1)).squeeze(-1)

    def _class_entropy(self) -> Tensor:
        return -(self.logits.clamp(min=bt.finfo(self.logits.dtype).min) * self.probs).sum(-1)


class Categorical(ClassWeights):
    """The index of one class."""

    has_enumerate_support = True
    support = constraints.dependent_property(
        lambda self: constraints.integer_interval(0, self._num_events - 1), is_discrete=True, event_dim=0
    )
    mean = variance = property(lambda self: self._param.new_full(self._batch_shape, math.nan))
    mode = property(lambda self: self.probs.argmax(-1))

    def __init__(self, probs: Any = None, logits: Any = None, validate_args: bool | None = None) -> None:
        self._set_weights(probs, logits, False, validate_args)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self._draw_classes(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        return self._log_probs_of(self._checked(value))

    def entropy(self) -> Tensor:
        return self._class_entropy()

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._enumerated(bt.arange(self._num_events), expand)


class OneHotCategorical(ClassWeights):
    """One class, as a vector with a single 1."""

    has_enumerate_support, support = True, constraints.one_hot
    mean = property(lambda self: self.probs)
    mode = property(lambda self: self._marked(self.probs.argmax(-1)))
    variance = property(lambda self: self.probs * (1 - self.probs))

    def __init__(self, probs: Any = None, logits: Any = None, validate_args: bool | None = None) -> None:
        self._set_weights(probs, logits, True, validate_args)

    def _marked(self, classes: Tensor) -> Tensor:
        return (classes.unsqueeze(-1) == bt.arange(self._num_events)).to(self._param.dtype).contiguous()

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self._marked(self._draw_classes(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        return self._log_probs_of(self._checked(value).max(-1)[1])

    def entropy(self) -> Tensor:
        return self._class_entropy()

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._enumerated(self._marked(bt.arange(self._num_events)), expand)


class OneHotCategoricalStraightThrough(OneHotCategorical):
    """A `OneHotCategorical` whose `rsample` has the gradient of the probabilities."""

    has_rsample = True

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.probs - self.probs.detach() + self.sample(sample_shape)


class Multinomial(ClassWeights):
    """How often each class comes up in `total_count` draws."""

    support = constraints.dependent_property(
        lambda self: constraints.multinomial(self.total_count), is_discrete=True, event_dim=1
    )
    mean = property(lambda self: self.probs * self.total_count)
    variance = property(lambda self: self.mean * (1 - self.probs))

    def __init__(
        self, total_count: int = 1, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        if not isinstance(total_count, int):
            raise NotImplementedError("inhomogeneous total_count is not supported")
        self.total_count = total_count
        self._set_weights(probs, logits, True, validate_args)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        draws = self._draw_classes((self.total_count, *sample_shape)).movedim(0, -1)
        counts = draws.new_zeros(self._extended_shape(sample_shape))
        return counts.scatter_add_(-1, draws, bt.ones_like(draws)).to(self._param.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        logits = self.logits.where((self._checked(value) != 0) | (self.logits != -math.inf), 0)
        return (value.sum(-1) + 1).lgamma() + (logits * value - (value + 1).lgamma()).sum(-1)

    def entropy(self) -> Tensor:
        marginals = Binomial(self.total_count, self.probs, validate_args=False)
        counts = marginals.enumerate_support(False)
        log_factorials = (marginals.log_prob(counts).exp() * (counts + 1).lgamma()).sum((0, -1))
        return self.total_count * self._class_entropy() + log_factorials - math.lgamma(self.total_count + 1)
