"""The functions and methods that `bt.linalg` succeeded, with their own argument orders and results."""

from __future__ import annotations

from typing import Any

from bt._core.factoring import check_matrices
from bt._core.tensor import Tensor
from bt._ops.algebra import elimination, orthogonal, powers, spectral, triangular  # noqa: F401
from bt._ops.declare import function, method, public
from bt._ops.results import result_tuple

FactorsWithInfo = result_tuple("_lu_with_info", "LU pivots info")
QR = result_tuple("qr", "Q R")
SVD = result_tuple("svd", "U S V")
SignAndLog = result_tuple("slogdet", "sign logabsdet")
TriangularSolution = result_tuple("triangular_solve", "solution cloned_coefficient")


@public()
def cholesky(input: Tensor, upper: bool = False) -> Tensor:
    """The lower, or upper, Cholesky factor of a positive-definite matrix."""
    return triangular.cholesky(input, upper=upper)


@public()
def qr(input: Tensor, some: bool = True) -> Any:
    """The factors Q and R. Without `some`, Q is square."""
    return QR._make(orthogonal.qr(input, "reduced" if some else "complete"))


@public()
def orgqr(input: Tensor, input2: Tensor) -> Tensor:
    """The matrix Q from the two results of `geqrf`."""
    return orthogonal.householder_product(input, input2)


@public()
def svd(input: Tensor, some: bool = True, compute_uv: bool = True) -> Any:
    """`U @ diag(S) @ V.mH` equal to the matrix. Without `some` U and V are square; without `compute_uv`, zero."""
    if compute_uv:
        u, s, vh = spectral.svd(input, not some)
        return SVD(u, s, vh.mH)
    s, (*batch, rows, columns) = spectral.svdvals(input), input.shape
    return SVD(input.new_zeros((*batch, rows, rows)), s, input.new_zeros((*batch, columns, columns)).mT)


@public()
def inverse(input: Tensor) -> Tensor:
    """The inverse of each matrix."""
    return elimination.inv(input)


@public()
def pinverse(input: Tensor, rcond: float = 1e-15) -> Tensor:
    """The Moore-Penrose inverse. Singular values up to `rcond` times the largest count as 0."""
    return spectral.pinv(input, rcond)


@public()
def det(input: Tensor) -> Tensor:
    """The determinant of each matrix."""
    return elimination.det(input)


@public()
def slogdet(input: Tensor) -> Any:
    """The sign of each determinant and the logarithm of its magnitude."""
    return SignAndLog._make(elimination.slogdet(input))


@function
def lu(A: Tensor, pivot: bool = True, get_infos: bool = False) -> tuple[Tensor, ...]:
    """The packed LU factors and the pivots, and with `get_infos` a code that is 0 for a regular matrix."""
    result = elimination.lu_factor_ex(A, pivot=pivot)
    return FactorsWithInfo._make(result) if get_infos else result[:2]


def _lu_method(self: Tensor, pivot: bool = True, get_infos: bool = False) -> tuple[Tensor, ...]:
    """As the function `lu`, but always a plain tuple."""
    return tuple(lu(self, pivot, get_infos))


_lu_method.__name__ = "lu"
method(_lu_method)


@public()
def lu_solve(input: Tensor, LU_data: Tensor, LU_pivots: Tensor) -> Tensor:
    """Solves `A @ X = input` from the results of `lu(A)`."""
    return elimination.lu_solve(LU_data, LU_pivots, input)


@public()
def triangular_solve(
    input: Tensor, A: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Any:
    """The X with `A @ X = input`, or `A.mT @ X = input`, for a triangular `A`, and a broadcast copy of `A`."""
    check_matrices("triangular_solve", A, True)
    solution = triangular.divided(A.mT if transpose else A, input, upper != transpose, unitriangular)
    return TriangularSolution(solution, triangular.by_columns(A.expand(*solution.shape[:-2], -1, -1)))
