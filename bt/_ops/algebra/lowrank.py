"""Approximate singular vectors from a random sketch (Halko, Martinsson and Tropp, 2009)."""

from __future__ import annotations

from bt._core.tensor import Tensor
from bt._ops.algebra.orthogonal import qr
from bt._ops.algebra.spectral import svd
from bt._ops.declare import function


@function
def svd_lowrank(A: Tensor, q: int | None = 6, niter: int | None = 2, M: Tensor | None = None) -> tuple[Tensor, ...]:
    """(U, S, V) of rank `q` with `U @ diag(S) @ V.mH` near to `A - M`, after `niter` subspace iterations."""
    if M is not None:
        A = A - M.broadcast_to(A.shape)
    is_wide = A.shape[-2] < A.shape[-1]
    tall = A.mH if is_wide else A
    basis = qr(tall @ A.new_empty(tall.shape[-1], 6 if q is None else q).normal_())[0]
    for _ in range(2 if niter is None else niter):
        basis = qr(tall @ qr(tall.mH @ basis)[0])[0]
    u, s, vh = svd(basis.mH @ tall, False)
    return (vh.mH, s, basis @ u) if is_wide else (basis @ u, s, vh.mH)


@function
def pca_lowrank(A: Tensor, q: int | None = None, center: bool = True, niter: int = 2) -> tuple[Tensor, ...]:
    """(U, S, V), where the columns of V are about the first `q` principal directions of the rows."""
    most = min(A.shape[-2:])
    q = min(6, most) if q is None else q
    if not 0 <= q <= most or niter < 0:
        raise ValueError(f"pca_lowrank: needs 0 <= q <= {most} and niter >= 0, but got q={q} and niter={niter}")
    return svd_lowrank(A - A.mean(-2, True) if center else A, q, niter)
