"""Gaussian vectors, and distributions of covariance and correlation matrices."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Size, Tensor
from bt.distributions import constraints
from bt.distributions.distribution import Distribution, ExponentialFamily, Shape
from bt.distributions.gamma import Beta, Chi2
from bt.distributions.parameters import (
    broadcast_all,
    lazy_property,
    vec_to_tril_matrix,
)


def half_log_determinant(factor: Tensor) -> Tensor:
    """Of the matrix with this Cholesky factor."""
    return factor.diagonal(0, -2, -1).log().sum(-1)


def whitened(factor: Tensor, matrices: Tensor) -> Tensor:
    return bt.linalg.solve_triangular(factor, matrices, upper=False)


def _squared_whitened_length(factor: Tensor, vectors: Tensor) -> Tensor:
    """Vectors that share a factor are solved for together, as the columns of one matrix."""
    shared = max(vectors.ndim - factor.ndim + 1, 0)
    columns = vectors.reshape(math.prod(vectors.shape[:shared]), *vectors.shape[shared:]).movedim(0, -1)
    lengths = whitened(factor, columns).square().sum(-2).movedim(-1, 0)
    return lengths.reshape((*vectors.shape[:shared], *lengths.shape[1:]))


def _times(matrix: Tensor, vectors: Tensor) -> Tensor:
    return vectors @ matrix.mT if matrix.ndim == 2 else (matrix @ vectors.unsqueeze(-1)).squeeze(-1)


class _Factored(Distribution):
    """A distribution with a positive definite matrix, held as a Cholesky factor that has only its own batch axes."""

    _matrix_constraints = {
        "covariance_matrix": constraints.positive_definite,
        "precision_matrix": constraints.positive_definite,
        "scale_tril": constraints.lower_cholesky,
    }
    _unbroadcasted_scale_tril: Tensor

    def _set_matrix(self, batch: Any, axes: int, validate_args: bool | None, **forms: Tensor | None) -> None:
        """Initialises the distribution from the one form given. Its events have one axis, or two."""
        given = {name: matrix for name, matrix in forms.items() if matrix is not None}
        if len(given) != 1:
            raise ValueError("Exactly one of covariance_matrix or precision_matrix or scale_tril may be specified.")
        name, matrix = given.popitem()
        if matrix.ndim < 2:
            raise ValueError(f"{name} must be at least two-dimensional, with optional leading batch dimensions")
        batch = bt.broadcast_shapes(batch, matrix.shape[:-2])
        vars(self)[name] = matrix  # checked before it is broadcast
        Distribution.__init__(self, batch, matrix.shape[-axes:], validate_args)
        vars(self)[name] = self._batch_of(matrix)
        if name == "precision_matrix":
            # Factoring with the axes reversed gives the inverse of the covariance's factor.
            inverse = bt.linalg.cholesky(matrix.flip(-2, -1)).flip(-2, -1).mT
            matrix = whitened(inverse, bt.eye(matrix.size(-1), dtype=matrix.dtype))
        self._unbroadcasted_scale_tril = bt.linalg.cholesky(matrix) if name == "covariance_matrix" else matrix

    def _batch_of(self, matrix: Tensor) -> Tensor:
        return matrix.expand(*self._batch_shape, -1, -1)

    @lazy_property
    def scale_tril(self) -> Tensor:
        """The covariance's lower Cholesky factor."""
        return self._batch_of(self._unbroadcasted_scale_tril)

    @lazy_property
    def covariance_matrix(self) -> Tensor:
        """The covariance."""
        return self._batch_of(self._unbroadcasted_scale_tril @ self._unbroadcasted_scale_tril.mT)

    @lazy_property
    def precision_matrix(self) -> Tensor:
        """The inverse of the covariance."""
        factor = self._unbroadcasted_scale_tril
        inverse = whitened(factor, bt.eye(factor.size(-1), dtype=factor.dtype))
        return self._batch_of(inverse.mT @ inverse)


class Gaussian(_Factored):
    """What both forms of the multivariate normal share."""

    has_rsample, support = True, constraints.real_vector
    mean = mode = property(lambda self: self.loc)
    loc: Tensor
    _half_log_determinant: Any
    _squared_distance: Any

    def log_prob(self, value: Tensor) -> Tensor:
        distance = self._squared_distance(self._checked(value) - self.loc)
        return (distance + self._event_shape[0] * math.log(math.tau)) / -2 - self._half_log_determinant()

    def entropy(self) -> Tensor:
        entropy = self._half_log_determinant() + self._event_shape[0] * (math.log(math.tau) + 1) / 2
        return entropy.expand(self._batch_shape)


class MultivariateNormal(Gaussian):
    """The Gaussian with mean `loc`, and a covariance given as itself, its inverse or its Cholesky factor."""

    arg_constraints: Any = {"loc": constraints.real_vector, **_Factored._matrix_constraints}
    variance = property(lambda self: self._unbroadcasted_scale_tril.square().sum(-1).expand(self.loc.shape))

    def __init__(
        self,
        loc: Tensor,
        covariance_matrix: Tensor | None = None,
        precision_matrix: Tensor | None = None,
        scale_tril: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        if not loc.ndim:
            raise ValueError("loc must be at least one-dimensional.")
        self.loc = loc
        forms = {"covariance_matrix": covariance_matrix, "precision_matrix": precision_matrix, "scale_tril": scale_tril}
        self._set_matrix(loc.shape[:-1], 1, validate_args, **forms)
        self.loc = loc.expand(self._extended_shape())

    def _half_log_determinant(self) -> Tensor:
        return half_log_determinant(self._unbroadcasted_scale_tril)

    def _squared_distance(self, offsets: Tensor) -> Tensor:
        return _squared_whitened_length(self._unbroadcasted_scale_tril, offsets)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        noise = self.loc.new_empty(self._extended_shape(sample_shape)).normal_()
        return _times(self._unbroadcasted_scale_tril, noise) + self.loc


class LowRankMultivariateNormal(Gaussian):
    """The Gaussian with covariance `cov_factor @ cov_factor.mT + diag(cov_diag)`, which its density never forms."""

    arg_constraints: Any = {
        "loc": constraints.real_vector,
        "cov_factor": constraints.independent(constraints.real, 2),
        "cov_diag": constraints.independent(constraints.positive, 1),
    }
    variance = property(lambda self: (self._factor.square().sum(-1) + self._diagonal).expand(self.loc.shape))

    def __init__(self, loc: Tensor, cov_factor: Tensor, cov_diag: Tensor, validate_args: bool | None = None) -> None:
        event = loc.shape[-1:]
        if not event or cov_factor.shape[-2:-1] != event or cov_diag.shape[-1:] != event:
            raise ValueError("loc, cov_factor and cov_diag must have shapes (..., n), (..., n, rank) and (..., n)")
        try:
            batch = bt.broadcast_shapes(loc.shape[:-1], cov_factor.shape[:-2], cov_diag.shape[:-1])
        except RuntimeError as error:
            raise ValueError(f"Incompatible batch shapes of loc, cov_factor and cov_diag: {error}") from None
        self._factor, self._diagonal = cov_factor, cov_diag
        self.loc, self.cov_diag = loc.expand(batch + event), cov_diag.expand(batch + event)
        self.cov_factor = cov_factor.expand(*batch, -1, -1)
        super().__init__(batch, event, validate_args)
        self._weighted = cov_factor.mT / cov_diag.unsqueeze(-2)
        # The small matrix of Woodbury's identity.
        self._core = bt.linalg.cholesky(self._weighted @ cov_factor + bt.eye(cov_factor.size(-1), dtype=loc.dtype))

    @lazy_property
    def _unbroadcasted_scale_tril(self) -> Tensor:  # type: ignore[override]
        roots = self._diagonal.sqrt().unsqueeze(-1)
        scaled = self._factor / roots
        return roots * bt.linalg.cholesky(scaled @ scaled.mT + bt.eye(self._event_shape[0], dtype=roots.dtype))

    def _half_log_determinant(self) -> Tensor:
        return half_log_determinant(self._core) + self._diagonal.log().sum(-1) / 2

    def _squared_distance(self, offsets: Tensor) -> Tensor:
        explained = _squared_whitened_length(self._core, _times(self._weighted, offsets))
        return (offsets.square() / self._diagonal).sum(-1) - explained

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        shape = self._extended_shape(sample_shape)
        shared = self.loc.new_empty(*shape[:-1], self._factor.size(-1)).normal_()
        return self.loc + _times(self._factor, shared) + self.loc.new_empty(shape).normal_() * self._diagonal.sqrt()


class Wishart(_Factored, ExponentialFamily):
    """The scatter matrix of `df` Gaussian vectors."""

    has_rsample, support = True, constraints.positive_definite
    arg_constraints = property(
        lambda self: {**self._matrix_constraints, "df": constraints.greater_than(self._event_shape[0] - 1)}
    )
    mean = property(lambda self: self.df[..., None, None] * self.covariance_matrix)

    def __init__(
        self,
        df: Any,
        covariance_matrix: Tensor | None = None,
        precision_matrix: Tensor | None = None,
        scale_tril: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        forms = {"covariance_matrix": covariance_matrix, "precision_matrix": precision_matrix, "scale_tril": scale_tril}
        self.df = bt.as_tensor(df, dtype=next((form.dtype for form in forms.values() if form is not None), None))
        self._set_matrix(self.df.shape, 2, validate_args, **forms)
        if (self.df <= self._event_shape[0] - 1).any():
            raise ValueError(f"Value of df={df} expected to be greater than ndim - 1 = {self._event_shape[0] - 1}.")
        self.df = self.df.expand(self._batch_shape)

    @property
    def mode(self) -> Tensor:
        excess = self.df - self._event_shape[0] - 1
        return excess.where(excess > 0, math.nan)[..., None, None] * self.covariance_matrix

    @property
    def variance(self) -> Tensor:
        diagonal = self.covariance_matrix.diagonal(0, -2, -1)
        return self.df[..., None, None] * (
            self.covariance_matrix.square() + diagonal[..., None] * diagonal[..., None, :]
        )

    def _row_freedoms(self) -> Tensor:
        return self.df.unsqueeze(-1) - bt.arange(self._event_shape[0])

    def _bartlett_draw(self, sample_shape: Shape) -> Tensor:
        size, dtype = self._event_shape[0], self.df.dtype
        diagonal = Chi2(self._row_freedoms(), False).rsample(sample_shape).sqrt().clamp(min=bt.finfo(dtype).eps)
        below = vec_to_tril_matrix(bt.randn(*diagonal.shape[:-1], math.comb(size, 2), dtype=dtype), -1)
        factor = self._unbroadcasted_scale_tril @ (below + bt.diag_embed(diagonal))
        return factor @ factor.mT

    def rsample(self, sample_shape: Shape = (), max_try_correction: int | None = None) -> Tensor:
        """Draws matrices, and draws again, by default up to 10 times, those that rounding left singular."""
        draws = self._bartlett_draw(sample_shape)
        for _ in range(10 if max_try_correction is None else max_try_correction):
            regular = self.support.check(draws)
            if regular.all():
                break
            draws = draws.where(regular[..., None, None], self._bartlett_draw(sample_shape))
        return draws

    def _log_volume(self) -> Tensor:
        size, factor = self._event_shape[0], self._unbroadcasted_scale_tril
        return self.df * (half_log_determinant(factor) + size * math.log(2) / 2) + (self.df / 2).mvlgamma(size)

    def log_prob(self, value: Tensor) -> Tensor:
        trace = (self.precision_matrix * self._checked(value)).sum((-2, -1))
        power = self.df - self._event_shape[0] - 1
        return (power * bt.linalg.slogdet(value)[1] - trace) / 2 - self._log_volume()

    def entropy(self) -> Tensor:
        size, factor = self._event_shape[0], self._unbroadcasted_scale_tril
        mean_log_det = ((self._row_freedoms() / 2).digamma() + math.log(2)).sum(-1) + 2 * half_log_determinant(factor)
        return self._log_volume() + (self.df * size - (self.df - size - 1) * mean_log_det) / 2


class LKJCholesky(Distribution):
    """Cholesky factors of correlation matrices, whose density is their determinant to `concentration - 1`."""

    arg_constraints: Any = {"concentration": constraints.positive}
    support = constraints.corr_cholesky

    def __init__(self, dim: int, concentration: Any = 1.0, validate_args: bool | None = None) -> None:
        if dim < 2:
            raise ValueError(f"a correlation matrix needs a dim of at least 2, not {dim}")
        self.dim, (self.concentration,) = dim, broadcast_all(concentration)
        super().__init__(self.concentration.shape, Size((dim, dim)), validate_args)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        """Draws by the onion method: each row has a random direction, and a beta-distributed squared length."""
        concentration = self.concentration.detach().unsqueeze(-1)
        before = (bt.arange(self.dim, dtype=concentration.dtype) - 1).clamp(min=0)
        squares = Beta(before + 0.5, concentration + (self.dim - 2 - before) / 2, False).sample(sample_shape)
        normal = bt.randn(self._extended_shape(sample_shape), dtype=before.dtype).tril(-1)
        tiny = bt.finfo(before.dtype).tiny
        below = normal / normal.norm(2, -1, True).clamp(min=tiny) * squares.sqrt().unsqueeze(-1)
        return below + bt.diag_embed((1 - below.square().sum(-1)).clamp(min=tiny).sqrt())

    def log_prob(self, value: Tensor) -> Tensor:
        rows, concentration = bt.arange(1, self.dim, dtype=self.concentration.dtype), self.concentration.unsqueeze(-1)
        logs = self._checked(value).diagonal(0, -2, -1)[..., 1:].log()
        whole = concentration + (self.dim - 1) / 2
        volumes = rows * (math.log(math.pi) / 2) + (whole - rows / 2).lgamma() - whole.lgamma()
        return ((2 * whole - rows - 2) * logs - volumes).sum(-1)
