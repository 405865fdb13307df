"""Invertible maps with known Jacobians, which turn one distribution into another."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Size, Tensor
from bt.distributions import constraints
from bt.distributions.composition import (
    CatTransform,
    ComposeTransform,
    IndependentTransform,
    StackTransform,
    Transform,
    _check_axes,
    _Comparable,
    _widened,
    identity_transform,
)
from bt.distributions.parameters import _sum_rightmost, broadcast_all, tril_matrix_to_vec, vec_to_tril_matrix
from bt.nn.functional.activation import logsigmoid, softplus

__all__ = [
    "AbsTransform",
    "AffineTransform",
    "CatTransform",
    "ComposeTransform",
    "CorrCholeskyTransform",
    "CumulativeDistributionTransform",
    "ExpTransform",
    "IndependentTransform",
    "LowerCholeskyTransform",
    "PositiveDefiniteTransform",
    "PowerTransform",
    "ReshapeTransform",
    "SigmoidTransform",
    "SoftmaxTransform",
    "SoftplusTransform",
    "StackTransform",
    "StickBreakingTransform",
    "TanhTransform",
    "Transform",
    "identity_transform",
]


class _Rising(_Comparable):
    """An increasing bijection of the real numbers onto a part of them."""

    domain: Any = constraints.real
    bijective = True
    sign: Any = 1


class ExpTransform(_Rising):
    """`exp(x)`."""

    codomain = constraints.positive
    _call, _inverse = staticmethod(bt.exp), staticmethod(bt.log)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return x


def _inside_unit(probs: Tensor) -> Tensor:
    limits = bt.finfo(probs.dtype)
    return probs.clamp(limits.tiny, 1 - limits.eps)


class SigmoidTransform(_Rising):
    """`sigmoid(x)`, kept strictly between 0 and 1."""

    codomain = constraints.unit_interval

    def _call(self, x: Tensor) -> Tensor:
        return _inside_unit(x.sigmoid())

    def _inverse(self, y: Tensor) -> Tensor:
        return _inside_unit(y).logit()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return logsigmoid(x) + logsigmoid(-x)


class SoftplusTransform(_Rising):
    """`log(1 + exp(x))`."""

    codomain = constraints.positive
    _call = staticmethod(softplus)

    def _inverse(self, y: Tensor) -> Tensor:
        return y + (-(-y).expm1()).log()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return logsigmoid(x)


class TanhTransform(_Rising):
    """`tanh(x)`. Give it a cache, as its inverse is infinite where it saturates."""

    codomain = constraints.interval(-1.0, 1.0)
    _call, _inverse = staticmethod(bt.tanh), staticmethod(bt.atanh)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return (logsigmoid(2 * x) - x + math.log(2)) * 2


class AbsTransform(_Comparable):
    """`abs(x)`."""

    domain, codomain = constraints.real, constraints.positive
    _call = staticmethod(bt.abs)

    def _inverse(self, y: Tensor) -> Tensor:
        return y


class _Broadcasting(_Comparable):
    """A bijection of numbers whose settings broadcast against its input."""

    bijective = True

    def forward_shape(self, shape: Any) -> Any:
        return bt.broadcast_shapes(shape, *[getattr(getattr(self, name), "shape", ()) for name in self._settings])

    inverse_shape = forward_shape


class PowerTransform(_Broadcasting):
    """`x ** exponent`, for positive `x`."""

    _settings = ("exponent",)
    domain = codomain = constraints.positive
    sign = property(lambda self: self.exponent.sign())

    def __init__(self, exponent: Any, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        (self.exponent,) = broadcast_all(exponent)

    def _call(self, x: Tensor) -> Tensor:
        return x**self.exponent

    def _inverse(self, y: Tensor) -> Tensor:
        return y ** self.exponent.reciprocal()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return (y / x * self.exponent).abs().log()


class AffineTransform(_Broadcasting):
    """`loc + scale * x`."""

    _settings = ("loc", "scale")
    domain = codomain = property(lambda self: _widened(constraints.real, self._event_dim))

    def __init__(self, loc: Any, scale: Any, event_dim: int = 0, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.loc, self.scale, self._event_dim = loc, scale, event_dim

    @property
    def sign(self) -> Any:
        return self.scale.sign() if isinstance(self.scale, Tensor) else int(self.scale > 0) - int(self.scale < 0)

    def _call(self, x: Tensor) -> Tensor:
        return x * self.scale + self.loc

    def _inverse(self, y: Tensor) -> Tensor:
        return (y - self.loc) / self.scale

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        scale = self.scale if isinstance(self.scale, Tensor) else x.new_full((), self.scale)
        return _sum_rightmost(scale.abs().log().expand(self.forward_shape(x.shape)), self._event_dim)


class CumulativeDistributionTransform(Transform):
    """A distribution's `cdf`."""

    domain = property(lambda self: self.distribution.support)
    codomain, bijective = constraints.unit_interval, True
    sign: Any = 1

    def __init__(self, distribution: Any, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.distribution = distribution

    def _call(self, x: Tensor) -> Tensor:
        return self.distribution.cdf(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self.distribution.icdf(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return self.distribution.log_prob(x)


class ReshapeTransform(Transform):
    """Gives the trailing axes another shape."""

    bijective = True

    def __init__(self, in_shape: Any, out_shape: Any, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.in_shape, self.out_shape = Size(in_shape), Size(out_shape)
        if self.in_shape.numel() != self.out_shape.numel():
            raise ValueError("in_shape, out_shape have different numbers of elements")
        self.domain, self.codomain = (_widened(constraints.real, len(shape)) for shape in (in_shape, out_shape))

    @staticmethod
    def _replaced(shape: Any, old: Size, new: Size) -> Size:
        _check_axes(shape, len(old))
        if tuple(shape[len(shape) - len(old) :]) != old:
            raise ValueError(f"Shape mismatch: expected {shape} to end with {old}")
        return Size((*shape[: len(shape) - len(old)], *new))

    def forward_shape(self, shape: Any) -> Any:
        return self._replaced(shape, self.in_shape, self.out_shape)

    def inverse_shape(self, shape: Any) -> Any:
        return self._replaced(shape, self.out_shape, self.in_shape)

    def _call(self, x: Tensor) -> Tensor:
        return x.reshape(self.forward_shape(x.shape))

    def _inverse(self, y: Tensor) -> Tensor:
        return y.reshape(self.inverse_shape(y.shape))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return x.new_zeros(self._replaced(x.shape, self.in_shape, Size()))


class SoftmaxTransform(_Comparable):
    """`softmax(x)` along the last axis. It is not a bijection."""

    domain, codomain = constraints.real_vector, constraints.simplex
    _inverse = staticmethod(bt.log)

    def _call(self, x: Tensor) -> Tensor:
        return x.softmax(-1)


def _padded(tensor: Tensor, before: int, after: int) -> Tensor:
    """With ones at the ends of the last axis."""
    ones = tensor.new_ones(*tensor.shape[:-1], 1)
    return bt.cat([*[ones] * before, tensor, *[ones] * after], -1)


class StickBreakingTransform(_Comparable):
    """Each number says what share to break off the rest of a stick. Zeros give equal pieces."""

    domain, codomain, bijective = constraints.real_vector, constraints.simplex, True

    @staticmethod
    def _offsets(x: Tensor) -> Tensor:
        return bt.arange(x.size(-1), 0, -1, dtype=x.dtype).log()

    def _call(self, x: Tensor) -> Tensor:
        shares = _inside_unit((x - self._offsets(x)).sigmoid())
        return _padded(shares, 0, 1) * _padded((1 - shares).cumprod(-1), 1, 0)

    def _inverse(self, y: Tensor) -> Tensor:
        pieces = y[..., :-1]
        rest = (1 - pieces.cumsum(-1)).clamp(min=bt.finfo(y.dtype).tiny)
        return pieces.log() - rest.log() + self._offsets(pieces)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return (logsigmoid(self._offsets(x) - x) + y[..., :-1].log()).sum(-1)

    def forward_shape(self, shape: Any) -> Any:
        _check_axes(shape, 1)
        return Size((*shape[:-1], shape[-1] + 1))

    def inverse_shape(self, shape: Any) -> Any:
        _check_axes(shape, 1)
        return Size((*shape[:-1], shape[-1] - 1))


class LowerCholeskyTransform(_Comparable):
    """Keeps the lower triangle, and takes the exponential of the diagonal."""

    domain, codomain = constraints.independent(constraints.real, 2), constraints.lower_cholesky

    def _call(self, x: Tensor) -> Tensor:
        return x.tril(-1) + bt.diag_embed(x.diagonal(0, -2, -1).exp())

    def _inverse(self, y: Tensor) -> Tensor:
        return y.tril(-1) + bt.diag_embed(y.diagonal(0, -2, -1).log())


class PositiveDefiniteTransform(_Comparable):
    """The matrix whose Cholesky factor `LowerCholeskyTransform` gives."""

    domain, codomain = LowerCholeskyTransform.domain, constraints.positive_definite

    def _call(self, x: Tensor) -> Tensor:
        factor = LowerCholeskyTransform()(x)
        return factor @ factor.mT

    def _inverse(self, y: Tensor) -> Tensor:
        return LowerCholeskyTransform().inv(bt.linalg.cholesky(y))


class CorrCholeskyTransform(Transform):
    """The Cholesky factor of the correlation matrix whose partial correlations are `tanh(x)`."""

    domain, codomain, bijective = constraints.real_vector, constraints.corr_cholesky, True

    def _call(self, x: Tensor) -> Tensor:
        limit = 1 - bt.finfo(x.dtype).eps
        partials = vec_to_tril_matrix(x.tanh().clamp(-limit, limit), -1)
        remaining = _padded((1 - partials.square()).sqrt().cumprod(-1)[..., :-1], 1, 0)
        return (partials + bt.eye(partials.size(-1), dtype=x.dtype)) * remaining

    @staticmethod
    def _remaining_squares(y: Tensor) -> Tensor:
        """For each element below the diagonal, what those before it leave of its row's unit length."""
        return tril_matrix_to_vec(_padded(1 - y.square().cumsum(-1)[..., :-1], 1, 0), -1)

    def _inverse(self, y: Tensor) -> Tensor:
        return (tril_matrix_to_vec(y, -1) / self._remaining_squares(y).sqrt()).atanh()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return (self._remaining_squares(y).log() / 2 + TanhTransform().log_abs_det_jacobian(x, y)).sum(-1)

    def forward_shape(self, shape: Any) -> Any:
        _check_axes(shape, 1)
        side = (1 + math.isqrt(8 * shape[-1] + 1)) // 2
        if math.comb(side, 2) != shape[-1]:
            raise ValueError("Input is not a flattened lower-diagonal number")
        return Size((*shape[:-1], side, side))

    def inverse_shape(self, shape: Any) -> Any:
        _check_axes(shape, 2)
        if shape[-2] != shape[-1]:
            raise ValueError("Input is not square")
        return Size((*shape[:-2], math.comb(shape[-1], 2)))
