"""QR factors and Householder reflections."""

from __future__ import annotations

from typing import Any

from bt._core.factoring import check_matrices, column_major
from bt._core.interop import from_array
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.lapack import run_numpy
from bt._ops.algebra.matrices import diagonals, given, identity_for
from bt._ops.algebra.triangular import by_columns, divided, divided_on_right
from bt._ops.declare import not_differentiable, primitive, public
from bt._ops.joining import cat
from bt._ops.results import result_tuple

PANEL = 48  # columns of a large matrix that LAPACK factors at a time, while bt's products update the rest
QR = result_tuple("linalg_qr", "Q R")
Reflections = result_tuple("geqrf", "a tau")


def _tall_back(grad_q: Tensor, grad_r: Tensor, q: Tensor, r: Tensor) -> Tensor:
    mixed = r @ grad_r.mH - grad_q.mH @ q
    below = mixed.tril(-1)
    return divided_on_right(r.mH, grad_q + q @ (below + below.mH + diagonals(mixed).real.diag_embed()), False)


def _qr_back(grad: tuple[Tensor | None, ...], result: tuple[Tensor, Tensor], mode: str) -> Tensor:
    q, r = result
    rows, columns = r.shape[-2:]
    if mode == "r" or rows > columns:
        raise RuntimeError(f"linalg.qr has no derivative in mode '{mode}' for this shape: use mode='reduced'")
    grad_q, grad_r = given(grad[0], q), given(grad[1], r)
    if rows == columns:
        return _tall_back(grad_q, grad_r, q, r)
    beyond = grad_r[..., rows:]
    square = _tall_back(grad_q + q @ r[..., rows:] @ beyond.mH, grad_r[..., :rows], q, r[..., :rows])
    return cat([square, q @ beyond], -1)


def _packed(matrices: Tensor) -> tuple[Tensor, Tensor]:
    transposed, tau = run_numpy("qr", matrices, "raw")
    return from_array(transposed).mT, from_array(tau)


def _qr_by_panels(A: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The first `width` columns of Q and rows of R."""
    work, steps, panels = column_major(A), min(A.shape[-2:]), []
    for start in range(0, steps, PANEL):
        end = min(start + PANEL, steps)
        panel, rest = work[..., start:, start:end], work[..., start:, end:]
        packed, tau = _packed(panel)
        panel.copy_(packed)
        rest.copy_(_reflected("linalg.qr", panel, tau, rest, True))
        panels.append((start, panel, tau))
    q = column_major(identity_for(A, A.shape[-2], width).expand(*A.shape[:-1], width))
    for start, panel, tau in reversed(panels):
        corner = q[..., start:, start:]
        corner.copy_(_reflected("linalg.qr", panel, tau, corner, False))
    return q, column_major(work[..., :width, :].triu())


@primitive(A=_qr_back, node_name="LinalgQrBackward0")
def qr(A: Tensor, mode: str = "reduced") -> Any:
    """Orthonormal columns Q and an upper triangular R. Mode "complete" makes Q square, and "r" leaves it empty."""
    check_matrices("linalg.qr", A)
    if mode not in ("reduced", "complete", "r"):
        raise RuntimeError(f"linalg.qr: mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    if mode == "r":
        return QR(A.new_empty(0), column_major(from_array(run_numpy("qr", A, mode))))
    if min(A.shape[-2:]) > 4 * PANEL:
        return QR._make(_qr_by_panels(A, A.shape[-2] if mode == "complete" else min(A.shape[-2:])))
    return QR._make(column_major(from_array(part)) for part in run_numpy("qr", A, mode))


@public()
@primitive(input=not_differentiable("geqrf"))
def geqrf(input: Tensor) -> Any:
    """LAPACK's packed QR: R with the Householder vectors below its diagonal, and their weights."""
    check_matrices("geqrf", input)
    packed, tau = _packed(input)
    return Reflections(column_major(packed), tau.contiguous())


def _reflected(name: str, packed: Tensor, tau: Tensor, other: Tensor, adjoint: bool) -> Tensor:
    """`Q @ other` or `Q.mH @ other`, with all the reflections gathered as `Q = I - V @ T @ V.mH`."""
    if tau.ndim != packed.ndim - 1 or tau.shape[:-1] != packed.shape[:-2] or tau.shape[-1] > min(packed.shape[-2:]):
        raise RuntimeError(
            f"{name}: tau of shape {list(tau.shape)} does not fit an input of shape {list(packed.shape)}"
        )
    if tau.dtype is not packed.dtype:
        raise RuntimeError(f"{name}: tau has dtype {tau.dtype}, but the input has {packed.dtype}")
    count, weights = tau.shape[-1], tau.unsqueeze(-1)
    vectors = packed[..., :count].tril(-1) + identity_for(packed, packed.shape[-2], count)
    overlaps, projected = weights * (vectors.mH @ vectors), vectors.mH @ other
    if adjoint:
        return other - vectors @ (weights.conj() * divided(overlaps.mH, projected, False, True))
    return other - vectors @ divided(overlaps, weights * projected, True, True)


@Operator
def householder_product(input: Tensor, tau: Tensor) -> Tensor:
    """The first columns of the product of the reflections that `geqrf` returns."""
    check_matrices("linalg.householder_product", input)
    if input.shape[-2] < input.shape[-1]:
        raise RuntimeError("linalg.householder_product: the input must have at least as many rows as columns")
    columns = identity_for(input, *input.shape[-2:])
    input = input if tau.numel() else input.detach()  # with no reflections it takes no gradient, not even zeros
    return by_columns(_reflected("linalg.householder_product", input, tau, columns, False))


@public()
def ormqr(input: Tensor, input2: Tensor, input3: Tensor, left: bool = True, transpose: bool = False) -> Tensor:
    """Multiplies `input3`, on its left or right, by the Q that `geqrf`'s two results stand for, or by its adjoint."""
    check_matrices("ormqr", input)
    check_matrices("ormqr", input3)
    if input.shape[:-2] != input3.shape[:-2]:
        raise RuntimeError(f"ormqr: the batches differ: {list(input.shape[:-2])} and {list(input3.shape[:-2])}")
    if left:
        return by_columns(_reflected("ormqr", input, input2, input3, transpose))
    return by_columns(_reflected("ormqr", input, input2, input3.mH, not transpose).mH)
