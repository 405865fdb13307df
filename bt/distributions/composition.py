"""The protocol of transforms, and the ways to build one from others."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import bt
from bt import Tensor
from bt.distributions import constraints
from bt.distributions.parameters import _sum_rightmost


class Transform:
    """A map from `domain` to `codomain`. With `cache_size=1` it remembers its last pair of values.

    A subclass defines `_call`, and where they exist `_inverse` and `log_abs_det_jacobian`.
    """

    bijective: Any = False
    domain: Any
    codomain: Any

    def __init__(self, cache_size: int = 0) -> None:
        if cache_size not in (0, 1):
            raise ValueError("cache_size must be 0 or 1")
        self._cache_size = cache_size
        self._cached_x_y: tuple[Any, Any] = None, None
        super().__init__()

    @property
    def event_dim(self) -> int:
        """The number of trailing axes that are mapped together."""
        if self.domain.event_dim != self.codomain.event_dim:
            raise ValueError("Please use either .domain.event_dim or .codomain.event_dim")
        return self.domain.event_dim

    @property
    def inv(self) -> Transform:
        """The inverse map."""
        return _InverseTransform(self)

    @property
    def sign(self) -> Any:
        """1 where a map of numbers rises, and -1 where it falls."""
        raise NotImplementedError(f"{type(self).__name__} has no sign")

    def with_cache(self, cache_size: int = 1) -> Transform:
        """The same map with this cache size."""
        if cache_size == self._cache_size:
            return self
        twin = self.__new__(type(self))
        vars(twin).update(vars(self))
        Transform.__init__(twin, cache_size)
        return twin

    def __call__(self, x: Tensor) -> Tensor:
        if not self._cache_size:
            return self._call(x)
        if x is not self._cached_x_y[0]:
            self._cached_x_y = x, self._call(x)
        return self._cached_x_y[1]

    def _inv_call(self, y: Tensor) -> Tensor:
        if not self._cache_size:
            return self._inverse(y)
        if y is not self._cached_x_y[1]:
            self._cached_x_y = self._inverse(y), y
        return self._cached_x_y[0]

    def _call(self, x: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define _call")

    def _inverse(self, y: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} has no inverse")

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        """The logarithm of the factor by which the map stretches volume at `x`, whose image is `y`."""
        raise NotImplementedError(f"{type(self).__name__} has no Jacobian determinant")

    def forward_shape(self, shape: Any) -> Any:
        """The shape of the image of a tensor of this shape."""
        return shape

    def inverse_shape(self, shape: Any) -> Any:
        """The shape of the tensor whose image has this shape."""
        return shape

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class _Comparable(Transform):
    """A map that equals another of its class with the same settings."""

    _settings: tuple[str, ...] = ()

    def __eq__(self, other: object) -> bool:
        if type(self) is not type(other):
            return False
        matches = (getattr(self, name) == getattr(other, name) for name in self._settings)
        return all(match.all() if isinstance(match, Tensor) else match for match in matches)

    def __hash__(self) -> int:
        return hash(type(self))


class _InverseTransform(_Comparable):
    _settings = ("_inv",)
    domain = property(lambda self: self._inv.codomain)
    codomain = property(lambda self: self._inv.domain)
    bijective = property(lambda self: self._inv.bijective)
    sign = property(lambda self: self._inv.sign)
    inv = property(lambda self: self._inv)

    def __init__(self, transform: Transform) -> None:
        super().__init__(transform._cache_size)
        self._inv = transform

    def with_cache(self, cache_size: int = 1) -> Transform:
        return self._inv.with_cache(cache_size).inv

    def __call__(self, x: Tensor) -> Tensor:
        return self._inv._inv_call(x)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return -self._inv.log_abs_det_jacobian(y, x)

    def forward_shape(self, shape: Any) -> Any:
        return self._inv.inverse_shape(shape)

    def inverse_shape(self, shape: Any) -> Any:
        return self._inv.forward_shape(shape)

    def __repr__(self) -> str:
        return f"_InverseTransform({self._inv!r})"


def _widened(constraint: Any, axes: int) -> Any:
    return constraints.independent(constraint, axes) if axes > 0 else constraint


class ComposeTransform(_Comparable):
    """Several maps, applied in order."""

    _settings = ("parts",)
    bijective = property(lambda self: all(part.bijective for part in self.parts))
    sign = property(lambda self: math.prod(part.sign for part in self.parts))
    inv = property(lambda self: ComposeTransform([part.inv for part in reversed(self.parts)]))
    codomain = property(lambda self: self.inv.domain)

    def __init__(self, parts: Sequence[Transform], cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.parts = [part.with_cache(cache_size) for part in parts] if cache_size else list(parts)

    @property
    def domain(self) -> Any:
        if not self.parts:
            return constraints.real
        axes = 0
        for part in reversed(self.parts):
            axes = max(axes - part.codomain.event_dim, 0) + part.domain.event_dim
        return _widened(self.parts[0].domain, axes - self.parts[0].domain.event_dim)

    def with_cache(self, cache_size: int = 1) -> Transform:
        return self if cache_size == self._cache_size else ComposeTransform(self.parts, cache_size)

    def __call__(self, x: Tensor) -> Tensor:
        for part in self.parts:
            x = part(x)
        return x

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        spare, terms = self.domain.event_dim, []
        for number, part in enumerate(self.parts, 1):
            image = y if number == len(self.parts) else part(x)
            spare -= part.domain.event_dim
            terms.append(_sum_rightmost(part.log_abs_det_jacobian(x, image), spare))
            x, spare = image, spare + part.codomain.event_dim
        return sum(terms[1:], terms[0]) if terms else bt.zeros_like(x)

    def forward_shape(self, shape: Any) -> Any:
        for part in self.parts:
            shape = part.forward_shape(shape)
        return shape

    def inverse_shape(self, shape: Any) -> Any:
        return self.inv.forward_shape(shape)

    def __repr__(self) -> str:
        return "ComposeTransform(\n    " + ",\n    ".join(map(repr, self.parts)) + "\n)"


identity_transform = ComposeTransform([])


def _check_axes(shape: Any, axes: int) -> None:
    if len(shape) < axes:
        raise ValueError("Too few dimensions on input")


class IndependentTransform(Transform):
    """Another map, with more trailing axes counted as one event."""

    domain = property(lambda self: _widened(self.base_transform.domain, self.reinterpreted_batch_ndims))
    codomain = property(lambda self: _widened(self.base_transform.codomain, self.reinterpreted_batch_ndims))
    bijective = property(lambda self: self.base_transform.bijective)
    sign = property(lambda self: self.base_transform.sign)

    def __init__(self, base_transform: Transform, reinterpreted_batch_ndims: int, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.base_transform, self.reinterpreted_batch_ndims = base_transform, reinterpreted_batch_ndims

    def _call(self, x: Tensor) -> Tensor:
        _check_axes(x.shape, self.domain.event_dim)
        return self.base_transform(x)

    def _inverse(self, y: Tensor) -> Tensor:
        _check_axes(y.shape, self.codomain.event_dim)
        return self.base_transform.inv(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return _sum_rightmost(self.base_transform.log_abs_det_jacobian(x, y), self.reinterpreted_batch_ndims)

    def forward_shape(self, shape: Any) -> Any:
        return self.base_transform.forward_shape(shape)

    def inverse_shape(self, shape: Any) -> Any:
        return self.base_transform.inverse_shape(shape)

    def __repr__(self) -> str:
        return f"IndependentTransform({self.base_transform!r}, {self.reinterpreted_batch_ndims})"


class _Piecewise(Transform):
    """Applies one map to each piece of a tensor."""

    bijective = property(lambda self: all(part.bijective for part in self.transforms))
    _pieces: Any
    _join: Any

    def __init__(self, tseq: Sequence[Transform], dim: int = 0, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.transforms, self.dim = list(tseq), dim

    def _call(self, x: Tensor) -> Tensor:
        return self._join([part(piece) for part, piece in zip(self.transforms, self._pieces(x), strict=True)], self.dim)

    def _inverse(self, y: Tensor) -> Tensor:
        pieces = zip(self.transforms, self._pieces(y), strict=True)
        return self._join([part.inv(piece) for part, piece in pieces], self.dim)

    def _log_determinants(self, x: Tensor, y: Tensor) -> list[Tensor]:
        pieces = zip(self.transforms, self._pieces(x), self._pieces(y), strict=True)
        return [part.log_abs_det_jacobian(source, image) for part, source, image in pieces]


class StackTransform(_Piecewise):
    """One map for each slice along an axis."""

    domain = property(lambda self: constraints.stack([part.domain for part in self.transforms], self.dim))
    codomain = property(lambda self: constraints.stack([part.codomain for part in self.transforms], self.dim))
    _join = staticmethod(bt.stack)

    def _pieces(self, whole: Tensor) -> Any:
        return whole.unbind(self.dim)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return bt.stack(self._log_determinants(x, y), self.dim)


class CatTransform(_Piecewise):
    """One map for each stretch of an axis."""

    domain = property(lambda self: constraints.cat([t.domain for t in self.transforms], self.dim, self.lengths))
    codomain = property(lambda self: constraints.cat([t.codomain for t in self.transforms], self.dim, self.lengths))
    length = property(lambda self: sum(self.lengths))
    _join = staticmethod(bt.cat)

    def __init__(
        self, tseq: Sequence[Transform], dim: int = 0, lengths: Sequence[int] | None = None, cache_size: int = 0
    ) -> None:
        super().__init__(tseq, dim, cache_size)
        self.lengths = [1] * len(self.transforms) if lengths is None else list(lengths)

    def _pieces(self, whole: Tensor) -> Any:
        return whole.split(self.lengths, self.dim)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        terms = zip(self._log_determinants(x, y), self.transforms)
        sums = [_sum_rightmost(term, self.event_dim - part.event_dim) for term, part in terms]
        axis = self.dim % x.ndim - x.ndim + self.event_dim
        return bt.cat(sums, axis) if axis < 0 else sum(sums[1:], sums[0])
