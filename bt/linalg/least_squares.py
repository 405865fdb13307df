"""Least-squares solutions."""

from __future__ import annotations

from typing import Any

from bt._core.dtypes import float64, promote_types
from bt._core.factoring import check_matrices, column_major
from bt._core.layout import broadcast_shapes
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.matrices import LinAlgError, is_batch_of_vectors
from bt._ops.algebra.spectral import pinv, significant, svd
from bt._ops.declare import primitive
from bt._ops.padding import constant_pad_nd
from bt._ops.results import result_tuple

LeastSquares = result_tuple("linalg_lstsq", "solution residuals rank singular_values")


def _fit_back(grad: Tensor, needs: list[bool], A: Tensor, B: Tensor, rcond: float | None, result: Any) -> Any:
    inverse, solution = pinv(A, rcond), result[0]
    sides = inverse.mH @ grad
    if not needs[0]:
        return None, sides
    outside = (B - A @ solution) @ (inverse @ sides).mH
    return outside - sides @ solution.mH + inverse.mH @ solution @ (grad - A.mH @ sides).mH, sides


@primitive(joint=(("A", "B"), _fit_back), outputs=1, node_name="LinalgLstsqBackward0")
def _fit(A: Tensor, B: Tensor, rcond: float | None) -> tuple[Tensor, Tensor, Tensor]:
    """The shortest solution, the rank and the singular values."""
    wide = promote_types(A.dtype, float64)
    u, s, vh = svd(A.to(wide), False)
    values = s.to(A.real.dtype)
    kept = significant(A, values, None, rcond)
    solution = vh.mH @ ((1 / s).where(kept, 0).unsqueeze(-1) * (u.mH @ B.to(wide)))
    spare = max(A.shape[-2] - A.shape[-1], 0)  # rows, which give the solution PyTorch's strides
    spaced = column_major(constant_pad_nd(solution, (0, 0, 0, spare)), A.dtype)
    return spaced[..., : A.shape[-1], :], kept.sum(-1), values


@Operator
def lstsq(input: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None) -> Any:
    """The shortest X that brings `input @ X` nearest to `b`. Singular values to `rcond` times the largest count as 0.

    Every driver works from the SVD. "gelsy" adds the rank; "gels" needs full rank and adds the squared residuals of
    a tall system; "gelsd" and "gelss" add the rank, the singular values and, at full rank, those residuals.
    """
    check_matrices("linalg.lstsq", input)
    driver = "gelsy" if driver is None else driver.lower()
    if driver not in ("gels", "gelsy", "gelsd", "gelss"):
        raise RuntimeError(f"linalg.lstsq: driver should be one of gels, gelsy, gelsd and gelss, not {driver}")
    is_vector, (rows, columns) = is_batch_of_vectors(input, b), input.shape[-2:]
    sides = b.unsqueeze(-1) if is_vector else b
    if not 0 <= input.ndim - b.ndim <= 1 or sides.shape[-2] != rows or b.dtype is not input.dtype:
        raise RuntimeError(
            f"linalg.lstsq: b ({b.dtype}, {list(b.shape)}) does not fit the input ({input.dtype}, {list(input.shape)})"
        )
    input = input.expand(*broadcast_shapes(input.shape[:-2], sides.shape[:-2]), -1, -1)
    solution, rank, values = _fit(
        input, sides, 0.0 if driver == "gels" else rcond if rcond is None or rcond >= 0 else None
    )
    is_full = driver != "gelsy" and bool((rank == min(rows, columns)).all())
    if driver == "gels" and not is_full:
        raise LinAlgError("linalg.lstsq: the driver 'gels' needs a matrix of full rank")
    if is_full and rows > columns:
        residuals = (input @ solution - sides).abs().square().sum(-2)
    else:
        residuals = solution.real.flatten()[:0].clone()  # empty, but tracked as the solution is
    return LeastSquares(
        solution.squeeze(-1) if is_vector else solution,
        residuals,
        rank.new_empty(0) if driver == "gels" else rank,
        values if driver in ("gelsd", "gelss") else values.new_empty(0),
    )
