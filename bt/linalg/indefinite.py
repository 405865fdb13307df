"""The LDL factors of symmetric or Hermitian matrices, from SciPy's LAPACK."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core.dtypes import int32
from bt._core.factoring import check_matrices, column_major
from bt._core.interop import as_array
from bt._core.layout import broadcast_shapes
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.lapack import one_thread
from bt._ops.algebra.matrices import check_info
from bt._ops.declare import not_differentiable, primitive
from bt._ops.results import result_tuple
from bt._ops.scipy_extra import scipy_module

Factors = result_tuple("linalg_ldl_factor", "LD pivots")
FactorsWithInfo = result_tuple("linalg_ldl_factor_ex", "LD pivots info")


def _routine(step: str, matrices: Tensor, hermitian: bool) -> Any:
    name = ("he" if hermitian and matrices.is_complex() else "sy") + step
    return scipy_module("linalg.lapack").get_lapack_funcs(name, dtype=matrices.dtype.name)


@primitive(input=not_differentiable("linalg.ldl_factor"))
def ldl_factor_ex(input: Tensor, *, hermitian: bool = False, check_errors: bool = False) -> Any:
    """`ldl_factor`, and for each matrix the position from 1 of the first zero on D's diagonal, or 0."""
    check_matrices("linalg.ldl_factor", input, True)
    factor, packed = _routine("trf", input, hermitian), column_major(input.tril())
    pivots, info = input.new_zeros(input.shape[:-1], dtype=int32), input.new_zeros(input.shape[:-2], dtype=int32)
    matrices, steps, codes = map(as_array, (packed, pivots, info))
    with one_thread("scipy.linalg._flapack"):
        for at in np.ndindex(codes.shape) if matrices.size else ():
            matrices[at], steps[at], codes[at] = factor(matrices[at], lower=1, lwork=64 * input.shape[-1])
    if check_errors:
        check_info("linalg.ldl_factor", info, "The diagonal element {} of D is zero.")
    return FactorsWithInfo(packed, pivots, info)


@Operator
def ldl_factor(input: Tensor, *, hermitian: bool = False) -> Any:
    """L and the block diagonal D packed in a lower triangle, with Bunch and Kaufman's pivots."""
    return Factors._make(ldl_factor_ex(input, hermitian=hermitian, check_errors=True)[:2])


def _check_pivots(pivots: np.ndarray) -> None:
    """LAPACK trusts them. A block of two rows shows as two negative pivots in a row."""
    paired = pivots < 0
    is_open = np.cumsum(paired, -1) % 2 == 1
    if ((pivots == 0) | (np.abs(pivots.astype(float)) > pivots.shape[-1]) | (is_open & ~paired)).any() or is_open[
        ..., -1:
    ].any():
        raise RuntimeError("linalg.ldl_solve: these pivots cannot have come from ldl_factor")


@primitive(joint=(("LD", "B"), not_differentiable("linalg.ldl_solve")))
def ldl_solve(LD: Tensor, pivots: Tensor, B: Tensor, *, hermitian: bool = False) -> Tensor:
    """Solves `A @ X = B` from the results of `ldl_factor(A)`."""
    check_matrices("linalg.ldl_solve", LD, True)
    check_matrices("linalg.ldl_solve", B)
    if (
        pivots.shape != LD.shape[:-1]
        or pivots.is_floating_point()
        or B.shape[-2] != LD.shape[-1]
        or B.dtype is not LD.dtype
    ):
        raise RuntimeError(
            f"linalg.ldl_solve: integer pivots and B must fit LD, which is {LD.dtype} of shape {list(LD.shape)}"
        )
    batch, solve = broadcast_shapes(LD.shape[:-2], B.shape[:-2]), _routine("trs", LD, hermitian)
    solution = column_major(B.expand(*batch, -1, -1))
    matrices, steps, sides = map(as_array, (LD.expand(*batch, -1, -1), pivots.int().expand(*batch, -1), solution))
    _check_pivots(steps)
    with one_thread("scipy.linalg._flapack"):
        for at in np.ndindex(*batch) if sides.size else ():
            sides[at] = solve(matrices[at], steps[at], sides[at], lower=1)[0]
    return solution
