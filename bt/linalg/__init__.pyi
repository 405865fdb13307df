# Written by `python -m tools.write_stubs`; do not edit.
# fmt: off
# ruff: noqa: E501, E741, E743, F811, I001
# mypy: disable-error-code="override"

from . import eigen as eigen, indefinite as indefinite, least_squares as least_squares, norms as norms, tensors as tensors
from bt._core.dtypes import DType
from bt._core.tensor import Tensor
from bt._ops.algebra.matrices import LinAlgError as LinAlgError
from collections.abc import Iterable, Sequence
from typing import Any

def cholesky(input: Tensor, *, upper: bool = False, out: Tensor | None = None) -> Tensor: """The lower triangular `L` with `L @ L.mH` equal to a positive-definite matrix, or with `upper` its adjoint."""
def cholesky_ex(input: Tensor, *, upper: bool = False, check_errors: bool = False, out: Any = None) -> Any: """Cholesky's factor, and for each matrix the order of its first minor that is not positive, or 0."""
def cond(input: Tensor, p: float | str | None = None, *, out: Tensor | None = None) -> Tensor: """The norm of each matrix times that of its inverse. By default, the ratio of its extreme singular values."""
def cross(input: Tensor, other: Tensor, *, dim: int = -1, out: Tensor | None = None) -> Tensor: """The cross products of the 3-vectors along an axis. The other axes broadcast."""
def det(A: Tensor, *, out: Tensor | None = None) -> Tensor: """The determinant of each matrix."""
def diagonal(A: Tensor, *, offset: int = 0, dim1: int = -2, dim2: int = -1, out: Tensor | None = None) -> Tensor: """A view of a diagonal of each matrix."""
def eig(input: Tensor, *, out: Any = None) -> Any: """The complex eigenvalues, in no set order, and the eigenvectors of unit length as columns."""
def eigh(input: Tensor, UPLO: str = 'L', *, out: Any = None) -> Any: """The ascending eigenvalues and the eigenvectors of a Hermitian matrix, read from its lower or upper triangle."""
def eigvals(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The complex eigenvalues, in no set order."""
def eigvalsh(input: Tensor, UPLO: str = 'L', *, out: Tensor | None = None) -> Tensor: """The ascending eigenvalues of a Hermitian matrix, read from its lower or upper triangle."""
def householder_product(input: Tensor, tau: Tensor, *, out: Tensor | None = None) -> Tensor: """The first columns of the product of the reflections that `geqrf` returns."""
def inv(A: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse of each matrix."""
def inv_ex(A: Tensor, *, check_errors: bool = False, out: Any = None) -> Any: """`inv`, and a code for each matrix that is 0 unless it is singular."""
def ldl_factor(input: Tensor, *, hermitian: bool = False, out: Any = None) -> Any: """L and the block diagonal D packed in a lower triangle, with Bunch and Kaufman's pivots."""
def ldl_factor_ex(input: Tensor, *, hermitian: bool = False, check_errors: bool = False, out: Any = None) -> Any: """`ldl_factor`, and for each matrix the position from 1 of the first zero on D's diagonal, or 0."""
def ldl_solve(LD: Tensor, pivots: Tensor, B: Tensor, *, hermitian: bool = False, out: Tensor | None = None) -> Tensor: """Solves `A @ X = B` from the results of `ldl_factor(A)`."""
def lstsq(input: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None, out: Any = None) -> Any: """The shortest X that brings `input @ X` nearest to `b`. Singular values to `rcond` times the largest count as 0."""
def lu(A: Tensor, *, pivot: bool = True, out: Any = None) -> Any: """A permutation P, a unit lower triangular L and an upper triangular U whose product is the matrix."""
def lu_factor(A: Tensor, *, pivot: bool = True, out: Any = None) -> Any: """L and U packed in one matrix, and the row that each step swapped in, counted from 1."""
def lu_factor_ex(A: Tensor, *, pivot: bool = True, check_errors: bool = False, out: Any = None) -> Any: """`lu_factor`, and for each matrix the position from 1 of the first zero on U's diagonal, or 0."""
def lu_solve(LU: Tensor, pivots: Tensor, B: Tensor, *, left: bool = True, adjoint: bool = False, out: Tensor | None = None) -> Tensor: """Solves `A @ X = B`, or `X @ A = B` if not `left`, from `lu_factor(A)`. `adjoint` puts `A.mH` for `A`."""
def matmul(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The matrix product. Leading axes are batches and broadcast; a vector counts as one row or column."""
def matrix_exp(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The exponential of each matrix, by scaling and squaring."""
def matrix_norm(input: Tensor, ord: float | str = 'fro', dim: Sequence[int] = ..., keepdim: bool = False, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """The Frobenius or nuclear norm, or the largest column sum (1), singular value (2) or row sum (inf)."""
def matrix_power(input: Tensor, n: int, *, out: Tensor | None = None) -> Tensor: """Each matrix multiplied by itself `n` times, by repeated squaring. A negative `n` inverts it first."""
def matrix_rank(input: Tensor, tol: float | Tensor | None = None, hermitian: bool = False, *, atol: float | Tensor | None = None, rtol: float | Tensor | None = None, out: Tensor | None = None) -> Tensor: """The count of singular values above `atol` and `rtol` times the largest. `tol` is the older, absolute form."""
def multi_dot(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor: """The product of a chain of matrices, in the cheapest order. The first and last may be vectors."""
def norm(input: Tensor, ord: float | str | None = None, dim: Any = None, keepdim: bool = False, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """A vector norm along one axis or a matrix norm along two. By default, the 2-norm of all the elements."""
def pinv(input: Tensor, rcond: float | Tensor | None = None, hermitian: bool = False, *, atol: float | Tensor | None = None, rtol: float | Tensor | None = None, out: Tensor | None = None) -> Tensor: """The Moore-Penrose inverse. Singular values up to `atol`, or `rtol` (or `rcond`) times the largest, count as 0."""
def qr(A: Tensor, mode: str = 'reduced', *, out: Any = None) -> Any: """Orthonormal columns Q and an upper triangular R. Mode \"complete\" makes Q square, and \"r\" leaves it empty."""
def slogdet(A: Tensor, *, out: Any = None) -> Any: """The sign of each determinant and the logarithm of its magnitude, which does not overflow."""
def solve(A: Tensor, B: Tensor, *, left: bool = True, out: Tensor | None = None) -> Tensor: """Solves `A @ X = B`, or `X @ A = B` if not `left`. `B` may hold vectors or matrices."""
def solve_ex(A: Tensor, B: Tensor, *, left: bool = True, check_errors: bool = False, out: Any = None) -> Any: """`solve`, and a code for each matrix that is 0 unless it is singular."""
def solve_triangular(input: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False, out: Tensor | None = None) -> Tensor: """Solves `input @ X = B`, or `X @ input = B` if not `left`, from one triangle of the input."""
def svd(A: Tensor, full_matrices: bool = True, *, driver: str | None = None, out: Any = None) -> Any: """`U @ diag(S) @ Vh` equal to the matrix, with S descending. U and Vh are square if `full_matrices`."""
def svdvals(A: Tensor, *, driver: str | None = None, out: Tensor | None = None) -> Tensor: """The singular values, descending."""
def tensorinv(input: Tensor, ind: int = 2, *, out: Tensor | None = None) -> Tensor: """The inverse under `tensordot` over `ind` axes."""
def tensorsolve(input: Tensor, other: Tensor, dims: Sequence[int] | None = None, *, out: Tensor | None = None) -> Tensor: """The X with `tensordot(input, X, X.ndim)` equal to `other`, after the input's axes `dims` move to its end."""
def vander(x: Tensor, *, N: int | None = None, out: Tensor | None = None) -> Tensor: """The powers 0 to `N - 1` of each element, along a new last axis."""
def vecdot(x: Tensor, y: Tensor, *, dim: int = -1, out: Tensor | None = None) -> Tensor: """The dot products of the vectors along an axis, with those of `x` conjugated."""
def vector_norm(x: Tensor, ord: float = 2, dim: int | Iterable[int] | None = None, keepdim: bool = False, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """`sum(abs(x) ** ord) ** (1 / ord)` over some axes. Order 0 counts non-zeros; infinite ones give the extremes."""
