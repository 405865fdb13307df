"""The base classes of distributions."""

from __future__ import annotations

import warnings
from typing import Any

import bt
from bt import Size, Tensor
from bt.distributions import constraints
from bt.distributions.parameters import broadcast_all, lazy_property

Shape = tuple[int, ...] | list[int]
SCALAR = Size()


class Distribution:
    """A batch of probability distributions. A sample's shape is `sample_shape + batch_shape + event_shape`."""

    has_rsample: Any = False
    has_enumerate_support: Any = False
    _validate_args = __debug__
    _batched: tuple[str, ...] = ()  # the attributes beside the parameters that carry the batch shape

    def __init__(self, batch_shape: Any = SCALAR, event_shape: Any = SCALAR, validate_args: bool | None = None) -> None:
        self._batch_shape, self._event_shape = batch_shape, event_shape
        if validate_args is not None:
            self._validate_args = validate_args
        if self._validate_args:
            self._validate_parameters()
        super().__init__()

    def _set_parameters(self, validate_args: bool | None, **parameters: Any) -> None:
        """Initialises a distribution of numbers from parameters that broadcast together."""
        tensors = broadcast_all(*parameters.values())
        vars(self).update(zip(parameters, tensors))
        Distribution.__init__(self, tensors[0].shape, SCALAR, validate_args)

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        """Sets whether distributions check their parameters and samples, unless told otherwise."""
        if value not in (True, False):
            raise ValueError(f"expected True or False, not {value!r}")
        Distribution._validate_args = value

    def _validate_parameters(self) -> None:
        try:
            declared = self.arg_constraints
        except NotImplementedError:
            warnings.warn(f"{type(self)} does not define `arg_constraints`, so they are not checked", stacklevel=3)
            return
        for name, constraint in declared.items():
            derived = name not in vars(self) and isinstance(getattr(type(self), name, None), lazy_property)
            if derived or constraints.is_dependent(constraint):
                continue
            value = getattr(self, name)
            if not constraint._holds_for_all(value if isinstance(value, Tensor) else bt.as_tensor(value)):
                raise ValueError(
                    f"Expected parameter {name} of distribution {self!r} to satisfy the constraint {constraint!r}, "
                    f"but found invalid values:\n{value}"
                )

    def _validate_sample(self, value: Tensor) -> None:
        if not isinstance(value, Tensor):
            raise ValueError("The value argument to log_prob must be a Tensor")
        shape, event = value.shape, self._event_shape
        if event and shape[-len(event) :] != event:
            raise ValueError(f"The right-most size of value must match event_shape: {shape} vs {event}.")
        whole = self._batch_shape + event if event else self._batch_shape
        if shape != whole and any(a != b and a != 1 != b for a, b in zip(reversed(shape), reversed(whole))):
            raise ValueError(f"Value is not broadcastable with batch_shape+event_shape: {shape} vs {whole}.")
        try:
            support = self.support
        except NotImplementedError:
            warnings.warn(f"{type(self)} does not define `support`, so samples are not checked", stacklevel=3)
            return
        if not support._holds_for_all(value):
            raise ValueError(
                f"Expected value argument to be within the support ({support!r}) of the distribution {self!r}, "
                f"but found invalid values:\n{value}"
            )

    def _checked(self, value: Tensor) -> Tensor:
        if self._validate_args:
            self._validate_sample(value)
        return value

    def _extended_shape(self, sample_shape: Shape = ()) -> Size:
        return Size((*sample_shape, *self._batch_shape, *self._event_shape))

    def _get_checked_instance(self, cls: type, _instance: Any = None) -> Any:
        if _instance is None and type(self).__init__ is not cls.__init__:  # type: ignore[misc]
            raise self._missing("expand, which a subclass with its own __init__ must define,")
        return self.__new__(type(self)) if _instance is None else _instance

    def _missing(self, what: str) -> NotImplementedError:
        return NotImplementedError(f"{what} is not implemented for {type(self).__name__}")

    def expand(self, batch_shape: Shape, _instance: Any = None) -> Any:
        """The same distribution with a larger batch shape. No parameter is copied."""
        family = next(cls for cls in type(self).__mro__ if cls.__module__.startswith(__package__))
        if family in (Distribution, ExponentialFamily):
            raise self._missing("expand")
        new, batch_shape = self._get_checked_instance(family, _instance), Size(batch_shape)
        batched = {*self._batched, *self.arg_constraints}
        for name, value in vars(self).items():
            if name in vars(new) or name not in batched and isinstance(getattr(family, name, None), lazy_property):
                continue
            if name in batched:
                inner = value.shape if isinstance(value, Tensor) else value.batch_shape
                value = value.expand(batch_shape + inner[len(self._batch_shape) :])
            vars(new)[name] = value
        new._batch_shape = batch_shape
        return new

    @property
    def batch_shape(self) -> Size:
        """The shape of the parameters' batch."""
        return self._batch_shape

    @property
    def event_shape(self) -> Size:
        """The shape of one draw."""
        return self._event_shape

    def _undefined(name: str) -> Any:  # type: ignore[misc]
        def refuse(self: Distribution) -> Any:
            raise self._missing(name)

        return property(refuse)

    arg_constraints: Any = _undefined("arg_constraints")
    support: Any = _undefined("support")
    mean: Any = _undefined("mean")
    mode: Any = _undefined("mode")
    variance: Any = _undefined("variance")
    stddev: Any = property(lambda self: self.variance.sqrt())
    del _undefined

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        """Draws samples, through which no gradient flows."""
        with bt.no_grad():
            return self.rsample(sample_shape)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        """Draws samples that are differentiable in the parameters."""
        raise self._missing("rsample")

    def sample_n(self, n: int) -> Tensor:
        """Draws `n` samples."""
        return self.sample((n,))

    def log_prob(self, value: Tensor) -> Tensor:
        """The logarithm of the density, or of the mass, at each value."""
        raise self._missing("log_prob")

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a draw at or below each value."""
        raise self._missing("cdf")

    def icdf(self, value: Tensor) -> Tensor:
        """The inverse of `cdf`."""
        raise self._missing("icdf")

    def enumerate_support(self, expand: bool = True) -> Tensor:
        """Every possible value, along a new first axis. Without `expand`, the batch axes have size 1."""
        raise self._missing("enumerate_support")

    def _enumerated(self, values: Tensor, expand: bool) -> Tensor:
        values = values.view(len(values), *[1] * len(self._batch_shape), *self._event_shape)
        return values.expand(self._extended_shape((len(values),))) if expand else values

    def entropy(self) -> Tensor:
        """The entropy of each distribution of the batch, in nats."""
        raise self._missing("entropy")

    def perplexity(self) -> Tensor:
        """The exponential of the entropy."""
        return self.entropy().exp()

    def __repr__(self) -> str:
        given = {name: vars(self)[name] for name in self.arg_constraints if name in vars(self)}
        shown = [f"{name}: {value if value.numel() == 1 else value.size()}" for name, value in given.items()]
        return f"{type(self).__name__}({', '.join(shown)})"


class ExponentialFamily(Distribution):
    """A family whose entropy and divergences follow from `_natural_params` and `_log_normalizer`."""

    _natural_params: Any
    _log_normalizer: Any
    _mean_carrier_measure: Any

    def _normalizer_and_moments(self) -> tuple[list[Tensor], Tensor, tuple[Tensor, ...]]:
        """The natural parameters, the log-normalizer, and its gradient: the mean of the sufficient statistics."""
        if not hasattr(self, "_natural_params"):
            raise self._missing("_natural_params")
        with bt.enable_grad():
            natural = [x.view_as(x) if x.requires_grad else x.detach().requires_grad_() for x in self._natural_params]
            normalizer = self._log_normalizer(*natural)
            return natural, normalizer, bt.autograd.grad(normalizer.sum(), natural, create_graph=True)

    def entropy(self) -> Tensor:
        natural, result, moments = self._normalizer_and_moments()
        for parameter, moment in zip(natural, moments):
            result = result - (parameter * moment).reshape(*self._batch_shape, -1).sum(-1)
        return result - self._mean_carrier_measure
