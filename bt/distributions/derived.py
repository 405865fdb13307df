"""Distributions that are built from others."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Size, Tensor
from bt.distributions import constraints
from bt.distributions.categorical import Categorical
from bt.distributions.distribution import Distribution, Shape
from bt.distributions.parameters import (
    _sum_rightmost,
)
from bt.distributions.transforms import (
    ComposeTransform,
    Transform,
)


class Independent(Distribution):
    """Another distribution, with its last batch axes counted as part of one event."""

    arg_constraints: Any = {}
    _batched = ("base_dist",)
    has_rsample = property(lambda self: self.base_dist.has_rsample)
    has_enumerate_support = property(
        lambda self: not self.reinterpreted_batch_ndims and self.base_dist.has_enumerate_support
    )
    mean = property(lambda self: self.base_dist.mean)
    mode = property(lambda self: self.base_dist.mode)
    variance = property(lambda self: self.base_dist.variance)

    def __init__(
        self, base_distribution: Any, reinterpreted_batch_ndims: int, validate_args: bool | None = None
    ) -> None:
        shape = base_distribution.batch_shape
        cut = len(shape) - reinterpreted_batch_ndims
        if cut < 0:
            raise ValueError(f"cannot reinterpret {reinterpreted_batch_ndims} axes of the batch shape {shape}")
        self.base_dist, self.reinterpreted_batch_ndims = base_distribution, reinterpreted_batch_ndims
        super().__init__(shape[:cut], shape[cut:] + base_distribution.event_shape, validate_args)

    @constraints.dependent_property
    def support(self) -> Any:
        support, axes = self.base_dist.support, self.reinterpreted_batch_ndims
        return constraints.independent(support, axes) if axes else support

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self.base_dist.sample(sample_shape)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.base_dist.rsample(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        return _sum_rightmost(self.base_dist.log_prob(value), self.reinterpreted_batch_ndims)

    def entropy(self) -> Tensor:
        return _sum_rightmost(self.base_dist.entropy(), self.reinterpreted_batch_ndims)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        if self.reinterpreted_batch_ndims:
            raise self._missing("enumeration over a cartesian product")
        return self.base_dist.enumerate_support(expand)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.base_dist}, {self.reinterpreted_batch_ndims})"


class TransformedDistribution(Distribution):
    """The distribution of another's samples after some transforms."""

    arg_constraints: Any = {}
    _batched = ("base_dist",)
    has_rsample = property(lambda self: self.base_dist.has_rsample)

    def __init__(self, base_distribution: Any, transforms: Any, validate_args: bool | None = None) -> None:
        self.transforms = [transforms] if isinstance(transforms, Transform) else transforms
        if not isinstance(self.transforms, list) or not all(isinstance(part, Transform) for part in self.transforms):
            raise ValueError(f"transforms must be a Transform or a list of them, but was {transforms}")
        base, whole = base_distribution, ComposeTransform(self.transforms)
        shape, base_axes, taken = base.batch_shape + base.event_shape, len(base.event_shape), whole.domain.event_dim
        if len(shape) < taken:
            raise ValueError(f"base_distribution needs at least {taken} axes, but its shape is {shape}")
        image = Size(whole.forward_shape(shape))
        needed = whole.inverse_shape(image)
        if needed != shape:
            base = base.expand(needed[: len(needed) - base_axes])
        self.base_dist = Independent(base, taken - base_axes) if taken > base_axes else base
        cut = len(image) - whole.codomain.event_dim - max(base_axes - taken, 0)
        super().__init__(image[:cut], image[cut:], validate_args)

    @constraints.dependent_property(is_discrete=False)
    def support(self) -> Any:
        support = self.transforms[-1].codomain if self.transforms else self.base_dist.support
        spare = len(self._event_shape) - support.event_dim
        return constraints.independent(support, spare) if spare > 0 else support

    def _forward(self, value: Tensor) -> Tensor:
        for transform in self.transforms:
            value = transform(value)
        return value

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        with bt.no_grad():
            return self._forward(self.base_dist.sample(sample_shape))

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self._forward(self.base_dist.rsample(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        value, axes = self._checked(value), len(self._event_shape)
        stretch: Any = 0
        for transform in reversed(self.transforms):
            source, spare = transform.inv(value), axes - transform.codomain.event_dim
            stretch = stretch + _sum_rightmost(transform.log_abs_det_jacobian(source, value), spare)
            value, axes = source, spare + transform.domain.event_dim
        return _sum_rightmost(self.base_dist.log_prob(value), axes - len(self.base_dist.event_shape)) - stretch

    def _oriented(self, probability: Tensor) -> Tensor:
        sign = math.prod(transform.sign for transform in self.transforms)
        return probability if isinstance(sign, int) and sign == 1 else (probability - 0.5) * sign + 0.5

    def cdf(self, value: Tensor) -> Tensor:
        source = ComposeTransform(self.transforms).inv(value)
        if self._validate_args:
            self.base_dist._validate_sample(source)
        return self._oriented(self.base_dist.cdf(source))

    def icdf(self, value: Tensor) -> Tensor:
        return self._forward(self.base_dist.icdf(self._oriented(value)))


class MixtureSameFamily(Distribution):
    """A mixture of the distributions along the last batch axis, weighted by a `Categorical`."""

    arg_constraints: Any = {}
    support = constraints.dependent_property(
        lambda self: constraints.MixtureSameFamilyConstraint(self.component_distribution.support)
    )
    mean = property(lambda self: self._average(self.component_distribution.mean))

    def __init__(
        self, mixture_distribution: Any, component_distribution: Any, validate_args: bool | None = None
    ) -> None:
        if not isinstance(mixture_distribution, Categorical) or not isinstance(component_distribution, Distribution):
            raise ValueError("a mixture needs a Categorical for its weights, and a Distribution for its components")
        weights, components = mixture_distribution.param_shape, component_distribution.batch_shape
        clash = any(a != b and a != 1 != b for a, b in zip(reversed(weights), reversed(components)))
        if clash or weights[-1:] != components[-1:]:
            raise ValueError(f"weights of shape {weights} do not match components of batch shape {components}")
        self.mixture_distribution, self.component_distribution = mixture_distribution, component_distribution
        self._axis = -1 - len(component_distribution.event_shape)
        super().__init__(components[:-1], component_distribution.event_shape, validate_args)

    def expand(self, batch_shape: Shape, _instance: Any = None) -> Any:
        new = self._get_checked_instance(MixtureSameFamily, _instance)
        components = self.component_distribution.expand((*batch_shape, self.component_distribution.batch_shape[-1]))
        MixtureSameFamily.__init__(new, self.mixture_distribution.expand(batch_shape), components, self._validate_args)
        return new

    def _average(self, values: Tensor) -> Tensor:
        weights = self.mixture_distribution.probs
        return (values * weights.reshape(*weights.shape, *[1] * len(self._event_shape))).sum(self._axis)

    @property
    def variance(self) -> Tensor:
        components = self.component_distribution
        return self._average(components.variance + (components.mean - self.mean.unsqueeze(self._axis)).square())

    def cdf(self, x: Tensor) -> Tensor:
        return (self.component_distribution.cdf(x.unsqueeze(self._axis)) * self.mixture_distribution.probs).sum(-1)

    def log_prob(self, x: Tensor) -> Tensor:
        each = self.component_distribution.log_prob(self._checked(x).unsqueeze(self._axis))
        return (each + self.mixture_distribution.logits.log_softmax(-1)).logsumexp(-1)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        # Each member of the batch makes its own choice, even where they share their weights.
        choices = self.mixture_distribution.expand(self._batch_shape).sample(sample_shape)
        draws = self.component_distribution.sample(sample_shape)
        choices = choices.reshape(*choices.shape, *[1] * -self._axis).expand(*choices.shape, 1, *self._event_shape)
        return draws.gather(self._axis, choices).squeeze(self._axis)

    def __repr__(self) -> str:
        return f"MixtureSameFamily(\n  {self.mixture_distribution},\n  {self.component_distribution})"
