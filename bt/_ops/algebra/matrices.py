"""What the operators on batches of matrices share."""

from __future__ import annotations

from bt._core.factoring import first_failure
from bt._core.tensor import Tensor
from bt._ops.factories import eye


class LinAlgError(RuntimeError):
    """A matrix is singular or not positive definite, or an iteration did not converge."""

    __module__ = "bt.linalg"


def check_info(name: str, info: Tensor, problem: str) -> None:
    """Raises for the first matrix whose code is not 0. `problem` has a `{}` for that code."""
    position = first_failure(info)
    if position >= 0:
        where = f"(Batch element {position}): " if info.ndim else ""
        raise LinAlgError(f"{name}: {where}{problem.format(info.reshape(-1)[position].item())}")


def identity_for(matrices: Tensor, rows: int, columns: int | None = None) -> Tensor:
    """One identity matrix with the dtype and device of these."""
    return eye(rows, columns, dtype=matrices.dtype, device=matrices.device)


def diagonals(matrices: Tensor) -> Tensor:
    """The main diagonal of each matrix."""
    return matrices.diagonal(0, -2, -1)


def is_batch_of_vectors(matrices: Tensor, sides: Tensor) -> bool:
    """Whether the right-hand sides of a system are one vector, or one for each matrix."""
    return bool(sides.ndim == 1 or sides.shape == matrices.shape[:-1])


def given(grad: Tensor | None, result: Tensor) -> Tensor:
    """The gradient of one of several results, which is zero if that one was not used."""
    return result.new_zeros(result.shape) if grad is None else grad
