"""Transforms from unconstrained numbers onto a constraint: `biject_to` one-to-one, `transform_to` for optimizing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bt.distributions import constraints, transforms
from bt.distributions.transforms import AffineTransform, ComposeTransform, ExpTransform, SigmoidTransform, Transform


class ConstraintRegistry:
    """Finds the transform for a constraint by the constraint's class."""

    def __init__(self) -> None:
        self._registry: dict[type, Callable[[Any], Transform]] = {}

    def register(self, constraint: Any, factory: Callable[[Any], Transform] | None = None) -> Any:
        """Names the function that makes the transform for a class of constraints. Also works as a decorator."""
        if factory is None:
            return lambda function: self.register(constraint, function)
        kind = constraint if isinstance(constraint, type) else type(constraint)
        if not issubclass(kind, constraints.Constraint):
            raise TypeError(f"Expected a Constraint subclass or instance, but got {constraint}")
        self._registry[kind] = factory
        return factory

    def __call__(self, constraint: constraints.Constraint) -> Transform:
        if type(constraint) not in self._registry:
            raise NotImplementedError(f"Cannot transform {type(constraint).__name__} constraints")
        return self._registry[type(constraint)](constraint)


def _onto_half_line(bound: Any, direction: int) -> Transform:
    return ComposeTransform([ExpTransform(), AffineTransform(bound, direction)])


def _onto_interval(interval: Any) -> Transform:
    low, high = interval.lower_bound, interval.upper_bound
    if isinstance(low, int | float) and isinstance(high, int | float) and (low, high) == (0, 1):
        return SigmoidTransform()
    return ComposeTransform([SigmoidTransform(), AffineTransform(low, high - low)])


def _with_common_transforms() -> ConstraintRegistry:
    onto = ConstraintRegistry()
    onto.register(constraints.real, lambda _: transforms.identity_transform)
    for kind in (constraints.greater_than, constraints.greater_than_eq):
        onto.register(kind, lambda c: _onto_half_line(c.lower_bound, 1))
    onto.register(constraints.less_than, lambda c: _onto_half_line(c.upper_bound, -1))
    onto.register(constraints.interval, _onto_interval)
    onto.register(constraints.half_open_interval, _onto_interval)
    onto.register(constraints.corr_cholesky, lambda _: transforms.CorrCholeskyTransform())
    onto.register(constraints.cat, lambda c: transforms.CatTransform([*map(onto, c.cseq)], c.dim, c.lengths))
    onto.register(constraints.stack, lambda c: transforms.StackTransform([*map(onto, c.cseq)], c.dim))
    onto.register(
        constraints.independent,
        lambda c: transforms.IndependentTransform(onto(c.base_constraint), c.reinterpreted_batch_ndims),
    )
    return onto


biject_to, transform_to = _with_common_transforms(), _with_common_transforms()
biject_to.register(constraints.simplex, lambda _: transforms.StickBreakingTransform())
transform_to.register(constraints.simplex, lambda _: transforms.SoftmaxTransform())
transform_to.register(constraints.lower_cholesky, lambda _: transforms.LowerCholeskyTransform())
transform_to.register(constraints.positive_definite, lambda _: transforms.PositiveDefiniteTransform())
transform_to.register(constraints.positive_semidefinite, lambda _: transforms.PositiveDefiniteTransform())
