"""LU factors, and the solutions, inverses and determinants that come from them."""

from __future__ import annotations

import math
from typing import Any

from bt._core.factoring import check_matrices, factor, substitute
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.matrices import check_info, diagonals, given, identity_for, is_batch_of_vectors
from bt._ops.algebra.spectral import svd
from bt._ops.algebra.triangular import SKIPPED, STORED, UNIT, by_columns, divided, divided_on_right
from bt._ops.declare import function, primitive, public
from bt._ops.joining import cat
from bt._ops.ranges import arange
from bt._ops.results import result_tuple

SINGULAR = "The diagonal element {} of the factor U is zero, because the input matrix is singular."
Factors = result_tuple("linalg_lu_factor", "LU pivots")
FactorsWithInfo = result_tuple("linalg_lu_factor_ex", "LU pivots info")
Unpacked = result_tuple("lu_unpack", "P L U")
Decomposition = result_tuple("linalg_lu", "P L U")
Solution = result_tuple("linalg_solve_ex", "result info")
Inverse = result_tuple("linalg_inv_ex", "inverse info")
SignAndLog = result_tuple("linalg_slogdet", "sign logabsdet")


def _interchanged_back(grad: Tensor, pivots: Tensor, undoes: bool) -> Tensor:
    return _interchanged(grad, pivots, not undoes)


@primitive(rows=_interchanged_back)
def _interchanged(rows: Tensor, pivots: Tensor, undoes: bool) -> Tensor:
    return substitute(None, rows, SKIPPED, SKIPPED, pivots, undoes)


def _triangles(packed: Tensor) -> tuple[Tensor, Tensor]:
    steps = min(packed.shape[-2:])
    lower = packed[..., :steps].tril(-1) + identity_for(packed, packed.shape[-2], steps)
    return lower.contiguous(), packed[..., :steps, :].triu().contiguous()


def _factors_back(grad: Tensor, result: tuple[Tensor, ...]) -> Tensor:
    """A square matrix's rule, after the rows or columns beyond the square have passed their share on to it."""
    packed, pivots, _ = result
    steps = min(packed.shape[-2:])
    (lower, upper), square = _triangles(packed), packed[..., :steps, :steps].mH
    within, right, below = grad[..., :steps, :steps], grad[..., :steps, steps:], grad[..., steps:, :steps]
    from_lower = lower[..., :steps, :].mH @ within.tril(-1) - right @ upper[..., steps:].mH
    from_upper = within.triu() @ upper[..., :steps].mH - lower[..., steps:, :].mH @ below
    middle = from_lower.tril(-1) + from_upper.triu()
    if packed.shape[-1] > steps:
        total = divided(square, cat([divided_on_right(square, middle, False), right], -1), True, True)
    else:
        total = divided_on_right(square, cat([divided(square, middle, True, True), below], -2), False)
    return _interchanged(total, pivots, True)


@primitive(A=_factors_back, outputs=1, node_name="LinalgLuFactorExBackward0")
def _factors(A: Tensor, pivot: bool) -> Any:
    check_matrices("linalg.lu_factor", A)
    if not pivot:
        raise NotImplementedError("linalg.lu_factor: LU without pivoting is not implemented on the CPU")
    return factor(A, False)


@Operator
def lu_factor_ex(A: Tensor, *, pivot: bool = True, check_errors: bool = False) -> Any:
    """`lu_factor`, and for each matrix the position from 1 of the first zero on U's diagonal, or 0."""
    result = FactorsWithInfo._make(_factors(A, pivot))
    if check_errors:
        check_info("linalg.lu_factor_ex", result[2], SINGULAR)
    return result


@Operator
def lu_factor(A: Tensor, *, pivot: bool = True) -> Any:
    """L and U packed in one matrix, and the row that each step swapped in, counted from 1."""
    packed, pivots, info = _factors(A, pivot)
    check_info("linalg.lu_factor", info, SINGULAR)
    return Factors(packed, pivots)


@function
def lu_unpack(LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True) -> Any:
    """The matrices P, L and U from the results of `lu_factor`. Those not asked for are empty."""
    check_matrices("lu_unpack", LU_data)
    permutation, lower, upper = (LU_data.new_empty(0) for _ in range(3))
    if unpack_pivots:
        _check_pivots("lu_unpack", LU_data, LU_pivots)
        permutation = _interchanged(identity_for(LU_data, LU_data.shape[-2]), LU_pivots, False).mT
    if unpack_data:
        lower, upper = _triangles(LU_data)
    return Unpacked(permutation, lower, upper)


@Operator
def lu(A: Tensor, *, pivot: bool = True) -> Any:
    """A permutation P, a unit lower triangular L and an upper triangular U whose product is the matrix."""
    return Decomposition._make(lu_unpack(*_factors(A, pivot)[:2]))


def _check_pivots(name: str, packed: Tensor, pivots: Tensor) -> None:
    expected = (*packed.shape[:-2], min(packed.shape[-2:]))
    if pivots.shape != expected:
        raise RuntimeError(f"{name}: Expected pivots of shape {list(expected)}, but got {list(pivots.shape)}")


@Operator
def lu_solve(LU: Tensor, pivots: Tensor, B: Tensor, *, left: bool = True, adjoint: bool = False) -> Tensor:
    """Solves `A @ X = B`, or `X @ A = B` if not `left`, from `lu_factor(A)`. `adjoint` puts `A.mH` for `A`."""
    check_matrices("linalg.lu_solve", LU, True)
    check_matrices("linalg.lu_solve", B)
    _check_pivots("linalg.lu_solve", LU, pivots)
    if not left:
        return lu_solve(LU, pivots, B.mH, adjoint=not adjoint).mH
    if adjoint:
        return _interchanged(divided(LU.mH, divided(LU.mH, B, False), True, True), pivots, True)
    return divided(LU, divided(LU, _interchanged(B, pivots, False), False, True), True)


def _solved_back(
    grad: Tensor, needs: list[bool], A: Tensor, packed: Tensor, pivots: Tensor, adjoint: bool, result: Tensor
) -> Any:
    sides = _solved(A, grad, packed, pivots, not adjoint)
    if not needs[0]:
        return None, sides
    return -(result @ sides.mH if adjoint else sides @ result.mH), sides


@primitive(joint=(("A", "B"), _solved_back), node_name="LinalgSolveExBackward0")
def _solved(A: Tensor, B: Tensor, packed: Tensor, pivots: Tensor, adjoint: bool) -> Tensor:
    """Works from the factors, while the gradient goes straight to `A`."""
    if adjoint:
        return substitute(packed.mH, B, STORED, UNIT, pivots, True)
    return substitute(packed, B, UNIT, STORED, pivots)


def _solve(A: Tensor, B: Tensor, left: bool) -> tuple[Tensor, Tensor]:
    check_matrices("linalg.solve", A, True)
    packed, pivots, info = factor(A, False)
    if is_batch_of_vectors(A, B):
        if not left:
            raise RuntimeError("linalg.solve: B cannot be a vector when left=False")
        vectors = _solved(A, B.unsqueeze(-1), packed, pivots, False).squeeze(-1)
        return by_columns(vectors) if B.ndim > 1 else vectors, info
    return _solved(A, B, packed, pivots, False) if left else _solved(A, B.mH, packed, pivots, True).mH, info


@Operator
def solve_ex(A: Tensor, B: Tensor, *, left: bool = True, check_errors: bool = False) -> Any:
    """`solve`, and a code for each matrix that is 0 unless it is singular."""
    result = Solution._make(_solve(A, B, left))
    if check_errors:
        check_info("linalg.solve_ex", result[1], SINGULAR)
    return result


@Operator
def solve(A: Tensor, B: Tensor, *, left: bool = True) -> Tensor:
    """Solves `A @ X = B`, or `X @ A = B` if not `left`. `B` may hold vectors or matrices."""
    result, info = _solve(A, B, left)
    check_info("linalg.solve", info, SINGULAR)
    return result


@primitive(A=lambda grad, result: -(result[0].mH @ grad @ result[0].mH), outputs=1, node_name="LinalgInvExBackward0")
def _inverse(A: Tensor) -> tuple[Tensor, Tensor]:
    check_matrices("linalg.inv", A, True)
    packed, pivots, info = factor(A, False)
    identity = A.new_zeros(A.shape[-2:])
    identity.diagonal().fill_(1)
    return substitute(packed, identity, UNIT, STORED, pivots), info


@Operator
def inv_ex(A: Tensor, *, check_errors: bool = False) -> Any:
    """`inv`, and a code for each matrix that is 0 unless it is singular."""
    result = Inverse._make(_inverse(A))
    if check_errors:
        check_info("linalg.inv_ex", result[1], SINGULAR)
    return result


@Operator
def inv(A: Tensor) -> Tensor:
    """The inverse of each matrix."""
    result, info = _inverse(A)
    check_info("linalg.inv", info, SINGULAR)
    return result


def _diagonal_and_sign(name: str, A: Tensor) -> tuple[Tensor, Tensor]:
    """U's diagonal and P's determinant."""
    check_matrices(name, A, True)
    packed, pivots, _ = factor(A, False)
    swaps = pivots != arange(1, A.shape[-1] + 1, dtype=pivots.dtype, device=A.device)
    return diagonals(packed), (1 - 2 * swaps.to(A.dtype)).prod(-1)


def _cofactors(A: Tensor) -> Tensor:
    """The conjugated cofactors, which exist where the inverse does not."""
    u, s, vh = svd(A)
    others = s.unsqueeze(-2).where(identity_for(s, s.shape[-1]) == 0, 1).prod(-1)
    return (u * ((det(u) * det(vh)).conj().unsqueeze(-1) * others).unsqueeze(-2)) @ vh


def _det_back(grad: Tensor, A: Tensor, result: Tensor) -> Tensor:
    if A.shape[-1] == 1:
        return grad[..., None, None]
    singular = result == 0
    if not singular.any():
        return (grad * result.conj())[..., None, None] * _inverse(A)[0].mH
    regular = A.where(~singular[..., None, None], identity_for(A, A.shape[-1]))
    cofactors = result.conj()[..., None, None] * _inverse(regular)[0].mH
    cofactors[singular] = _cofactors(A[singular])
    return grad[..., None, None] * cofactors


@primitive(A=_det_back, node_name="LinalgDetBackward0")
def det(A: Tensor) -> Tensor:
    """The determinant of each matrix."""
    diagonal, sign = _diagonal_and_sign("linalg.det", A)
    return diagonal.prod(-1) * sign


def _slogdet_back(grad: tuple[Tensor | None, ...], A: Tensor, result: tuple[Tensor, Tensor]) -> Tensor:
    weight = given(grad[1], result[1])
    if A.dtype.is_complex and grad[0] is not None:
        weight = weight - 1j * (grad[0].conj() * result[0]).imag
    return weight[..., None, None] * _inverse(A)[0].mH


@primitive(A=_slogdet_back, node_name="LinalgSlogdetBackward0")
def slogdet(A: Tensor) -> Any:
    """The sign of each determinant and the logarithm of its magnitude, which does not overflow."""
    diagonal, sign = _diagonal_and_sign("linalg.slogdet", A)
    return SignAndLog(diagonal.sgn().prod(-1) * sign, diagonal.abs().log().sum(-1))


@public()
def logdet(input: Tensor) -> Tensor:
    """The logarithm of each determinant: NaN for a negative one, and minus infinity for 0."""
    sign, magnitude = slogdet(input)
    return sign.log() + magnitude if input.dtype.is_complex else magnitude.where(sign != -1, math.nan)
