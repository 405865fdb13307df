"""The sets in which parameters and samples must lie."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import bt
from bt import Tensor


class Constraint:
    """A set of values. `event_dim` is the number of trailing axes that make up one of them."""

    is_discrete: Any = False
    event_dim: Any = 0

    def check(self, value: Tensor) -> Tensor:
        """Whether each event lies in the set."""
        raise NotImplementedError(f"{type(self).__name__} does not define check")

    def _holds_for_all(self, value: Tensor) -> bool:
        return bool(self.check(value).all())

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in vars(self).items() if name.endswith("_bound"))
        return f"{type(self).__name__.lstrip('_')}({settings})"


class _Dependent(Constraint):
    """Stands for a set that is only known once a distribution has its parameters."""

    def __init__(self, *, is_discrete: Any = NotImplemented, event_dim: Any = NotImplemented) -> None:
        self._known = {"is_discrete": is_discrete, "event_dim": event_dim}

    def _static(self, name: str) -> Any:
        if self._known[name] is NotImplemented:
            raise NotImplementedError(f".{name} cannot be determined statically")
        return self._known[name]

    is_discrete = property(lambda self: self._static("is_discrete"))
    event_dim = property(lambda self: self._static("event_dim"))

    def __call__(self, **known: Any) -> Any:
        return _Dependent(**self._known | known)

    def check(self, value: Tensor) -> Tensor:
        raise ValueError("Cannot determine validity of dependent constraint")


class _DependentProperty(property, _Dependent):
    """A property that, on the class, counts as a dependent constraint."""

    def __init__(self, fn: Callable[..., Any] | None = None, **known: Any) -> None:
        property.__init__(self, fn)
        _Dependent.__init__(self, **known)

    def __call__(self, fn: Callable[..., Any]) -> Any:  # type: ignore[override]
        return _DependentProperty(fn, **self._known)


def is_dependent(constraint: Constraint) -> bool:
    """Whether the set depends on other values."""
    return isinstance(constraint, _Dependent)


class _IndependentConstraint(Constraint):
    """Another set, with more trailing axes counted as one event."""

    def __init__(self, base_constraint: Constraint, reinterpreted_batch_ndims: int) -> None:
        self.base_constraint, self.reinterpreted_batch_ndims = base_constraint, reinterpreted_batch_ndims

    is_discrete = property(lambda self: self.base_constraint.is_discrete)
    event_dim = property(lambda self: self.base_constraint.event_dim + self.reinterpreted_batch_ndims)

    def check(self, value: Tensor) -> Tensor:
        if value.ndim < self.event_dim:
            raise ValueError(f"Expected value.dim() >= {self.event_dim} but got {value.ndim}")
        return self.base_constraint.check(value).all(tuple(range(-self.reinterpreted_batch_ndims, 0)))

    def _holds_for_all(self, value: Tensor) -> bool:
        if value.ndim < self.event_dim:
            return super()._holds_for_all(value)
        return self.base_constraint._holds_for_all(value)

    def __repr__(self) -> str:
        return f"IndependentConstraint({self.base_constraint!r}, {self.reinterpreted_batch_ndims})"


class MixtureSameFamilyConstraint(Constraint):
    """The values that every component of a mixture supports."""

    def __init__(self, base_constraint: Constraint) -> None:
        self.base_constraint = base_constraint

    is_discrete = property(lambda self: self.base_constraint.is_discrete)
    event_dim = property(lambda self: self.base_constraint.event_dim)

    def check(self, value: Tensor) -> Tensor:
        if value.ndim < self.event_dim:
            raise ValueError(f"Expected value.dim() >= {self.event_dim} but got {value.ndim}")
        return self.base_constraint.check(value.unsqueeze(-1 - self.event_dim)).all(-1)

    def __repr__(self) -> str:
        return f"MixtureSameFamilyConstraint({self.base_constraint!r})"


class _Range(Constraint):
    """The numbers between two bounds, which subclasses may leave infinite."""

    lower_bound: Any = -math.inf
    upper_bound: Any = math.inf
    _above: Any = operator.ge
    _below: Any = operator.le

    def check(self, value: Any) -> Any:
        inside = self._above(value, self.lower_bound) & self._below(value, self.upper_bound)
        return inside & (value % 1 == 0) if self.is_discrete else inside

    def _holds_for_all(self, value: Tensor) -> bool:
        # The extremes decide, and they are NaN if any element is. Rounding could matter only near a bound.
        low, high = self.lower_bound, self.upper_bound
        exact = not (isinstance(low, Tensor) or isinstance(high, Tensor)) and value.numel()
        if exact and not (self.is_discrete and value.dtype.is_floating_point) and not value.dtype.is_complex:
            if self._above(value.amin().item(), low) and (high == math.inf or self._below(value.amax().item(), high)):
                return True
        return super()._holds_for_all(value)


class _FromBelow(_Range):
    def __init__(self, lower_bound: Any) -> None:
        self.lower_bound = lower_bound


class _FromAbove(_Range):
    def __init__(self, upper_bound: Any) -> None:
        self.upper_bound = upper_bound


class _Between(_Range):
    def __init__(self, lower_bound: Any, upper_bound: Any) -> None:
        self.lower_bound, self.upper_bound = lower_bound, upper_bound


class _Real(_Range):
    def check(self, value: Any) -> Any:
        return value == value


class _GreaterThan(_FromBelow):
    _above = operator.gt


class _GreaterThanEq(_FromBelow):
    """The bound belongs to it."""


class _LessThan(_FromAbove):
    _below = operator.lt


class _Interval(_Between):
    """Both bounds belong to it."""


class _HalfOpenInterval(_Between):
    _below = operator.lt


class _IntegerInterval(_Between):
    is_discrete = True


class _IntegerGreaterThan(_FromBelow):
    is_discrete = True


class _IntegerLessThan(_FromAbove):
    is_discrete = True


class _Boolean(_Range):
    is_discrete, lower_bound, upper_bound = True, 0, 1

    def check(self, value: Any) -> Any:
        return (value == 0) | (value == 1)


class _OneHot(Constraint):
    is_discrete, event_dim = True, 1

    def check(self, value: Tensor) -> Tensor:
        return boolean.check(value).all(-1) & (value.sum(-1) == 1)


class _Simplex(Constraint):
    event_dim = 1

    def check(self, value: Tensor) -> Tensor:
        return (value >= 0).all(-1) & ((value.sum(-1) - 1).abs() < 1e-6)


class _Multinomial(_FromAbove):
    """Vectors of counts whose sum does not exceed a bound."""

    is_discrete, event_dim = True, 1
    _holds_for_all = Constraint._holds_for_all

    def check(self, value: Any) -> Any:
        return (value >= 0).all(-1) & (value.sum(-1) <= self.upper_bound)


class _Square(Constraint):
    event_dim = 2

    def check(self, value: Tensor) -> Tensor:
        return bt.full(value.shape[:-2], value.size(-2) == value.size(-1))


class _LowerTriangular(Constraint):
    event_dim = 2

    def check(self, value: Tensor) -> Tensor:
        return (value == value.tril()).all((-2, -1))


class _LowerCholesky(Constraint):
    event_dim = 2

    def check(self, value: Tensor) -> Tensor:
        return lower_triangular.check(value) & (value.diagonal(0, -2, -1) > 0).all(-1)


class _CorrCholesky(Constraint):
    event_dim = 2

    def check(self, value: Tensor) -> Tensor:
        slack = 10 * value.size(-1) * bt.finfo(value.dtype).eps
        return lower_cholesky.check(value) & ((value.detach().norm(2, -1) - 1).abs() <= slack).all(-1)


class _Symmetric(_Square):
    def check(self, value: Tensor) -> Tensor:
        if value.size(-2) != value.size(-1):
            return super().check(value)
        return value.isclose(value.mT, atol=1e-6).all((-2, -1))


class _PositiveSemidefinite(_Symmetric):
    def check(self, value: Tensor) -> Tensor:
        mirrored = super().check(value)
        return (bt.linalg.eigvalsh(value) >= 0).all(-1) if mirrored.all() else mirrored


class _PositiveDefinite(_Symmetric):
    def check(self, value: Tensor) -> Tensor:
        mirrored = super().check(value)
        return bt.linalg.cholesky_ex(value.detach()).info == 0 if mirrored.all() else mirrored


class _Stack(Constraint):
    """One set for each slice along an axis."""

    def __init__(self, cseq: Iterable[Constraint], dim: int = 0) -> None:
        self.cseq, self.dim = list(cseq), dim
        self.is_discrete = any(part.is_discrete for part in self.cseq)
        self.event_dim = max(part.event_dim for part in self.cseq)
        self.event_dim += self.event_dim + dim < 0

    def check(self, value: Tensor) -> Tensor:
        return bt.stack([part.check(piece) for part, piece in zip(self.cseq, value.unbind(self.dim))], self.dim)


class _Cat(Constraint):
    """One set for each stretch of an axis."""

    def __init__(self, cseq: Iterable[Constraint], dim: int = 0, lengths: Iterable[int] | None = None) -> None:
        self.cseq, self.dim = list(cseq), dim
        self.lengths = [1] * len(self.cseq) if lengths is None else list(lengths)
        self.is_discrete = any(part.is_discrete for part in self.cseq)
        self.event_dim = max(part.event_dim for part in self.cseq)

    def check(self, value: Tensor) -> Tensor:
        pieces = value.split(self.lengths, self.dim)
        return bt.cat([part.check(piece) for part, piece in zip(self.cseq, pieces, strict=True)], self.dim)


dependent, dependent_property, independent = _Dependent(), _DependentProperty, _IndependentConstraint
greater_than, greater_than_eq, less_than = _GreaterThan, _GreaterThanEq, _LessThan
interval, half_open_interval, integer_interval = _Interval, _HalfOpenInterval, _IntegerInterval
multinomial, cat, stack = _Multinomial, _Cat, _Stack
real, positive, nonnegative, unit_interval = _Real(), greater_than(0.0), greater_than_eq(0.0), interval(0.0, 1.0)
boolean, nonnegative_integer, positive_integer = _Boolean(), _IntegerGreaterThan(0), _IntegerGreaterThan(1)
real_vector, simplex, one_hot = independent(real, 1), _Simplex(), _OneHot()
lower_triangular, lower_cholesky, corr_cholesky = _LowerTriangular(), _LowerCholesky(), _CorrCholesky()
square, symmetric = _Square(), _Symmetric()
positive_semidefinite, positive_definite = _PositiveSemidefinite(), _PositiveDefinite()
