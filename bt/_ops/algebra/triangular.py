"""Triangular systems, and Cholesky's factor with the systems that it solves."""

from __future__ import annotations

from typing import Any

from bt._core.factoring import check_matrices, column_major, factor, substitute
from bt._core.kernels.factoring import Diagonal
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.matrices import check_info, diagonals, identity_for
from bt._ops.declare import primitive, public
from bt._ops.results import result_tuple

SKIPPED, UNIT, STORED = int(Diagonal.SKIPPED), int(Diagonal.UNIT), int(Diagonal.STORED)
NOT_POSITIVE = (
    "The factorization could not be completed because the input is not positive-definite: "
    "the leading minor of order {} is not."
)
CholeskyResult = result_tuple("linalg_cholesky_ex", "L info")


@primitive(matrices=lambda grad: grad)
def by_columns(matrices: Tensor) -> Tensor:
    """A column-major copy."""
    return column_major(matrices)


def _divided_back(grad: Tensor, needs: list[bool], triangle: Tensor, result: Tensor, upper: bool, unit: bool) -> Any:
    sides = divided(triangle.mH, grad, not upper, unit)
    if not needs[0]:
        return None, sides
    whole = -(sides @ result.mH)
    return whole.triu(int(unit)) if upper else whole.tril(-int(unit)), sides


@primitive(joint=(("triangle", "sides"), _divided_back), node_name="LinalgSolveTriangularBackward0")
def divided(triangle: Tensor, sides: Tensor, upper: bool, unit: bool = False) -> Tensor:
    """`inv(triangle) @ sides`. The other triangle is never read, nor the diagonal if that is `unit`."""
    diagonal = UNIT if unit else STORED
    return substitute(triangle, sides, SKIPPED if upper else diagonal, diagonal if upper else SKIPPED)


def divided_on_right(triangle: Tensor, sides: Tensor, upper: bool, unit: bool = False) -> Tensor:
    """`sides @ inv(triangle)`."""
    return divided(triangle.mT, sides.mT, not upper, unit).mT


@Operator
def solve_triangular(
    input: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    """Solves `input @ X = B`, or `X @ input = B` if not `left`, from one triangle of the input."""
    check_matrices("linalg.solve_triangular", input, True)
    check_matrices("linalg.solve_triangular", B)
    if left:
        return divided(input, B, upper, unitriangular)
    return by_columns(divided_on_right(input, B, upper, unitriangular))


def _cholesky_back(grad: Tensor, result: tuple[Tensor, Tensor], upper: bool) -> Tensor:
    lower, grad = (result[0].mH, grad.mH) if upper else (result[0], grad)
    middle = (lower.mH @ grad).tril()
    middle = (middle + middle.tril(-1).mH) * 0.5
    return divided_on_right(lower, divided(lower.mH, middle, True), False)


@primitive(input=_cholesky_back, outputs=1, node_name="LinalgCholeskyExBackward0")
def _cholesky(input: Tensor, upper: bool) -> tuple[Tensor, Tensor]:
    check_matrices("linalg.cholesky", input, True)
    lower, _, info = factor(input.mT if upper else input, True)
    return column_major(lower.mT) if upper else lower, info


@Operator
def cholesky_ex(input: Tensor, *, upper: bool = False, check_errors: bool = False) -> Any:
    """Cholesky's factor, and for each matrix the order of its first minor that is not positive, or 0."""
    result = CholeskyResult._make(_cholesky(input, upper))
    if check_errors:
        check_info("linalg.cholesky_ex", result[1], NOT_POSITIVE)
    return result


@Operator
def cholesky(input: Tensor, *, upper: bool = False) -> Tensor:
    """The lower triangular `L` with `L @ L.mH` equal to a positive-definite matrix, or with `upper` its adjoint."""
    result, info = _cholesky(input, upper)
    check_info("linalg.cholesky", info, NOT_POSITIVE)
    return result


def _through_square(grad: Tensor, root: Tensor, upper: bool) -> Tensor:
    """The gradient of a Cholesky factor, from that of the matrix that it stands for."""
    grad = grad + grad.mH
    return root @ grad if upper else grad @ root


def _cholesky_solve_back(grad: Tensor, needs: list[bool], input2: Tensor, result: Tensor, upper: bool) -> Any:
    sides = cholesky_solve(grad, input2, upper)
    return sides, -_through_square(sides @ result.mH, input2, upper) if needs[1] else None


@public()
@primitive(joint=(("input", "input2"), _cholesky_solve_back))
def cholesky_solve(input: Tensor, input2: Tensor, upper: bool = False) -> Tensor:
    """Solves `A @ X = input`, where `input2` is the Cholesky factor of `A`."""
    check_matrices("cholesky_solve", input2, True)
    lower = input2.mH if upper else input2
    return substitute(lower.mH, substitute(lower, input, STORED, SKIPPED), SKIPPED, STORED)


@public()
@primitive(input=lambda grad, input, result, upper: -_through_square(result @ grad @ result, input, upper))
def cholesky_inverse(input: Tensor, upper: bool = False) -> Tensor:
    """The inverse of the matrix whose Cholesky factor this is."""
    check_matrices("cholesky_inverse", input, True)
    zeros = diagonals(input) == 0
    if zeros.any():
        check_info("cholesky_inverse", (zeros.int().argmax(-1) + 1) * zeros.any(-1), "The diagonal element {} is zero.")
    root = substitute(input.mH if upper else input, identity_for(input, input.shape[-1]), STORED, SKIPPED)
    return (root.mT @ root.conj()).mT
