"""A few singular vectors or eigenvectors of a large matrix."""

from __future__ import annotations

from typing import Any

from bt._core.tensor import Tensor
from bt._ops.algebra.orthogonal import qr
from bt._ops.algebra.spectral import eigh, svd
from bt._ops.algebra.triangular import cholesky, divided
from bt._ops.declare import function


@function
def svd_lowrank(A: Tensor, q: int | None = 6, niter: int | None = 2, M: Tensor | None = None) -> tuple[Tensor, ...]:
    """(U, S, V) of rank `q` with `U @ diag(S) @ V.mH` near to `A - M`, from a random sketch refined `niter` times."""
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


@function
def lobpcg(
    A: Tensor,
    k: int | None = None,
    B: Tensor | None = None,
    X: Tensor | None = None,
    n: int | None = None,
    iK: Tensor | None = None,
    niter: int | None = None,
    tol: float | None = None,
    largest: bool | None = None,
    method: str | None = None,
    tracker: Any = None,
    ortho_iparams: Any = None,
    ortho_fparams: Any = None,
    ortho_bparams: Any = None,
) -> tuple[Tensor, Tensor]:
    """The `k` largest, or smallest, eigenvalues and their vectors for the symmetric problem `A @ v = value * B @ v`.

    They come from a full decomposition, so they are the limit of the iteration that the other arguments would steer.
    """
    if tracker is not None:
        raise NotImplementedError("lobpcg: a tracker is not implemented, as there is no iteration to follow")
    k = (1 if X is None else X.shape[-1]) if k is None else k
    if not 0 < k <= A.shape[-1]:
        raise ValueError(f"lobpcg: k must be between 1 and {A.shape[-1]}, but got {k}")
    if B is None:
        values, vectors = eigh(A)
    else:
        root = cholesky(B)
        values, vectors = eigh(divided(root, divided(root, A, False).mH, False))
        vectors = divided(root.mH, vectors, True)
    if largest is None or largest:
        return values[..., -k:].flip(-1), vectors[..., -k:].flip(-1)
    return values[..., :k], vectors[..., :k]
