"""Eigenvalues and eigenvectors of general matrices."""

from __future__ import annotations

from typing import Any

from bt._core.dtypes import complex64, promote_types
from bt._core.factoring import check_matrices, column_major
from bt._core.interop import from_array
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.elimination import solve
from bt._ops.algebra.lapack import run_numpy
from bt._ops.algebra.matrices import diagonals, given, identity_for
from bt._ops.algebra.spectral import check_phase, gaps, is_recorded
from bt._ops.declare import primitive
from bt._ops.results import result_tuple

Eig = result_tuple("linalg_eig", "eigenvalues eigenvectors")


def _eig_back(grad: tuple[Tensor | None, ...], result: tuple[Tensor, Tensor]) -> Tensor:
    values, vectors = result
    middle = given(grad[0], values).diag_embed()
    if grad[1] is not None:
        within = vectors.mH @ grad[1]
        check_phase("linalg.eig", within)
        within = within - vectors.mH @ (vectors * diagonals(within).real.unsqueeze(-2))  # each keeps its length
        middle = middle + within / gaps(values).conj() * (1 - identity_for(values, values.shape[-1]))
    return solve(vectors.mH, middle @ vectors.mH)


@primitive(input=_eig_back, node_name="LinalgEigBackward0")
def eig(input: Tensor) -> Any:
    """The complex eigenvalues, in no set order, and the eigenvectors of unit length as columns."""
    check_matrices("linalg.eig", input, True)
    dtype, (values, vectors) = promote_types(input.dtype, complex64), run_numpy("eig", input)
    return Eig(from_array(values, dtype).contiguous(), column_major(from_array(vectors), dtype))


@Operator
def eigvals(input: Tensor) -> Tensor:
    """The complex eigenvalues, in no set order."""
    check_matrices("linalg.eigvals", input, True)
    if is_recorded(input):
        return eig(input)[0]
    return from_array(run_numpy("eigvals", input), promote_types(input.dtype, complex64)).contiguous()
