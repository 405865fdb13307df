"""Singular values and eigenvalues, and the pseudoinverse and rank that come from them."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from bt._core.factoring import check_matrices, column_major
from bt._core.interop import from_array
from bt._core.modes import is_grad_enabled
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.lapack import run_loop
from bt._ops.algebra.matrices import diagonals, given, identity_for
from bt._ops.declare import primitive
from bt._ops.factories import as_tensor
from bt._ops.results import result_tuple

SVD = result_tuple("linalg_svd", "U S Vh")
Eigh = result_tuple("linalg_eigh", "eigenvalues eigenvectors")
Tolerance: TypeAlias = float | Tensor | None


def is_recorded(tensor: Tensor) -> bool:
    """Whether a gradient may be asked for, which needs the vectors as well as the values."""
    return bool(tensor.requires_grad and is_grad_enabled())


def gaps(values: Tensor) -> Tensor:
    """`values[j] - values[i]` in row i and column j, with ones on the diagonal."""
    return values.unsqueeze(-2) - values.unsqueeze(-1) + identity_for(values, values.shape[-1])


def check_phase(name: str, turning: Tensor) -> None:
    """Complex vectors are defined up to a phase, so a loss that turns with it has no gradient."""
    if turning.dtype.is_complex and (diagonals(turning).imag.abs() > 1e-2).any():
        raise RuntimeError(f"{name}: the loss depends on the phase of a complex vector, which is arbitrary")


def _svd_back(grad: tuple[Tensor | None, ...], result: tuple[Tensor, ...]) -> Tensor:
    (grad_u, grad_s, grad_vh), (u, s, vh) = grad, result
    rank, columns, rows = s.shape[-1], s.unsqueeze(-2), s.unsqueeze(-1)
    u, vh, grad_s = u[..., :rank], vh[..., :rank, :], given(grad_s, s)
    if grad_u is None and grad_vh is None:
        return (u * grad_s.unsqueeze(-2)) @ vh
    grad_u, grad_vh = given(grad_u, u)[..., :rank], given(grad_vh, vh)[..., :rank, :]
    within_u, within_v = u.mH @ grad_u, vh @ grad_vh.mH
    check_phase("linalg.svd", within_u + within_v)
    turn_u, turn_v = within_u - within_u.mH, within_v - within_v.mH
    middle = (turn_u * columns + rows * turn_v) / gaps(s * s) * (1 - identity_for(s, rank))
    if u.dtype.is_complex:
        grad_s = grad_s + diagonals(turn_u) / (2 * s)
    total = u @ (middle + grad_s.diag_embed()) @ vh
    if u.shape[-2] > rank and grad[0] is not None:
        total = total + ((grad_u - u @ within_u) / columns) @ vh
    if vh.shape[-1] > rank and grad[2] is not None:
        total = total + u @ ((grad_vh - within_v.mH @ vh) / rows)
    return total


def _check_svd(A: Tensor, driver: str | None) -> None:
    check_matrices("linalg.svd", A)
    if driver is not None:
        raise RuntimeError("linalg.svd: the keyword `driver` is only for CUDA inputs")


def _without_infinities(A: Tensor) -> Tensor:
    """LAPACK may never return from a matrix with infinities, but it refuses NaN at once."""
    return A if abs(A.sum().item()) < np.inf else A + (A - A)


def _empty_svd(A: Tensor, full_matrices: bool) -> Any:
    """NumPy would step through every row or column, however many there are, to copy nothing."""
    *batch, rows, columns = A.shape
    left, right = (rows, columns) if full_matrices else (0, 0)
    u, vh = (identity_for(A, *shape).expand(*batch, *shape).clone() for shape in [(rows, left), (right, columns)])
    return SVD(column_major(u), A.new_empty((*batch, 0), dtype=A.dtype.to_real()), column_major(vh))


@primitive(A=_svd_back, node_name="LinalgSvdBackward0")
def svd(A: Tensor, full_matrices: bool = True, *, driver: str | None = None) -> Any:
    """`U @ diag(S) @ Vh` equal to the matrix, with S descending. U and Vh are square if `full_matrices`."""
    _check_svd(A, driver)
    if 0 in A.shape[-2:]:
        return _empty_svd(A, full_matrices)
    u, s, vh = map(from_array, run_loop("svd_f" if full_matrices else "svd_s", _without_infinities(A)))
    return SVD(column_major(u), s.contiguous(), column_major(vh))


@Operator
def svdvals(A: Tensor, *, driver: str | None = None) -> Tensor:
    """The singular values, descending."""
    _check_svd(A, driver)
    if is_recorded(A) or 0 in A.shape[-2:]:
        return svd(A, False)[1]
    return from_array(run_loop("svd", _without_infinities(A))).contiguous()


def _eigh_back(grad: tuple[Tensor | None, ...], result: tuple[Tensor, Tensor]) -> Tensor:
    values, vectors = result
    grad_values = given(grad[0], values)
    if grad[1] is None:
        return (vectors * grad_values.unsqueeze(-2)) @ vectors.mH
    within = vectors.mH @ grad[1]
    check_phase("linalg.eigh", within)
    turning = (within - within.mH) / gaps(values) * (0.5 - 0.5 * identity_for(values, values.shape[-1]))
    return vectors @ (turning + grad_values.diag_embed()) @ vectors.mH


def _triangle_read(input: Tensor, UPLO: str) -> str:
    check_matrices("linalg.eigh", input, True)
    if UPLO not in ("L", "U", "l", "u"):
        raise RuntimeError(f"Expected UPLO argument to be 'L' or 'U', but got {UPLO}")
    return "lo" if UPLO in "Ll" else "up"


@primitive(input=_eigh_back, node_name="LinalgEighBackward0")
def eigh(input: Tensor, UPLO: str = "L") -> Any:
    """The ascending eigenvalues and the eigenvectors of a Hermitian matrix, read from its lower or upper triangle."""
    values, vectors = map(from_array, run_loop(f"eigh_{_triangle_read(input, UPLO)}", input))
    return Eigh(values.contiguous(), column_major(vectors))


@Operator
def eigvalsh(input: Tensor, UPLO: str = "L") -> Tensor:
    """The ascending eigenvalues of a Hermitian matrix, read from its lower or upper triangle."""
    if is_recorded(input):
        return eigh(input, UPLO)[0]
    return from_array(run_loop(f"eigvalsh_{_triangle_read(input, UPLO)}", input)).contiguous()


def significant(matrices: Tensor, values: Tensor, atol: Tolerance, rtol: Tolerance) -> Tensor:
    """Which singular values lie above both tolerances. With neither, the relative one is the size times epsilon."""
    if not values.shape[-1]:
        return values > 0
    floor = as_tensor(0.0 if atol is None else atol, values.dtype).unsqueeze(-1)
    if rtol is None:
        ratio = (floor <= 0).to(values.dtype) * (float(np.finfo(values.dtype.name).eps) * max(matrices.shape[-2:]))
    else:
        ratio = as_tensor(rtol, values.dtype).unsqueeze(-1)
    return values > floor.maximum(ratio * values.amax(-1, True))


@Operator
def matrix_rank(
    input: Tensor, tol: Tolerance = None, hermitian: bool = False, *, atol: Tolerance = None, rtol: Tolerance = None
) -> Tensor:
    """The count of singular values above `atol` and `rtol` times the largest. `tol` is the older, absolute form."""
    if tol is not None:
        if atol is not None or rtol is not None:
            raise TypeError("matrix_rank() takes tol, or atol and rtol, but not both")
        atol, rtol = tol, 0.0
    values = eigvalsh(input.detach()).abs() if hermitian else svdvals(input.detach())
    return significant(input, values, atol, rtol).sum(-1)


def _pinv_back(grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
    """Holds wherever the rank is constant, also with repeated singular values. No step is larger than the input."""
    if input.shape[-2] < input.shape[-1]:
        return _pinv_back(grad.mH, input.mH, result.mH).mH
    adjoint = result.mH
    outside = grad.mH - input @ (result @ grad.mH)
    mixed = grad @ adjoint
    return outside @ (result @ adjoint) - adjoint @ mixed + adjoint @ (mixed.mH - mixed.mH @ (result @ input))


@primitive(input=_pinv_back, node_name="LinalgPinvBackward0")
def _pinv(input: Tensor, atol: Tolerance, rtol: Tolerance, hermitian: bool) -> Tensor:
    if hermitian:
        values, u = eigh(input)
        v = u
    else:
        u, values, vh = svd(input, False)
        v = vh.mH
    return (v * (1 / values).where(significant(input, values.abs(), atol, rtol), 0).unsqueeze(-2)) @ u.mH


@Operator
def pinv(
    input: Tensor, rcond: Tolerance = None, hermitian: bool = False, *, atol: Tolerance = None, rtol: Tolerance = None
) -> Tensor:
    """The Moore-Penrose inverse. Singular values up to `atol`, or `rtol` (or `rcond`) times the largest, count as 0."""
    if rcond is not None and (atol is not None or rtol is not None):
        raise TypeError("pinv() takes rcond, or atol and rtol, but not both")
    return _pinv(input, atol, rtol if rcond is None else rcond, hermitian)
