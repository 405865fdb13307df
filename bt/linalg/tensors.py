"""Inverses and systems over several axes, and small helpers on the last axes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.elimination import inv, solve
from bt._ops.joining import cat


def _as_square(name: str, tensor: Tensor, split: int) -> Tensor:
    rows, columns = math.prod(tensor.shape[:split]), math.prod(tensor.shape[split:])
    if rows != columns:
        raise RuntimeError(f"{name}: the first {split} axes hold {rows} elements, but the others hold {columns}")
    return tensor.reshape(rows, columns)


@Operator
def tensorinv(input: Tensor, ind: int = 2) -> Tensor:
    """The inverse under `tensordot` over `ind` axes."""
    if ind <= 0:
        raise RuntimeError(f"linalg.tensorinv: Expected a strictly positive integer for 'ind', but got {ind}")
    return inv(_as_square("linalg.tensorinv", input, ind)).reshape((*input.shape[ind:], *input.shape[:ind]))


@Operator
def tensorsolve(input: Tensor, other: Tensor, dims: Sequence[int] | None = None) -> Tensor:
    """The X with `tensordot(input, X, X.ndim)` equal to `other`, after the input's axes `dims` move to its end."""
    if dims:
        input = input.movedim(tuple(dims), tuple(range(-len(dims), 0)))
    return solve(_as_square("linalg.tensorsolve", input, other.ndim), other.flatten()).reshape(
        input.shape[other.ndim :]
    )


@Operator
def vecdot(x: Tensor, y: Tensor, *, dim: int = -1) -> Tensor:
    """The dot products of the vectors along an axis, with those of `x` conjugated."""
    if x.dtype is not y.dtype or not (x.is_floating_point() or x.is_complex()):
        raise RuntimeError(
            f"linalg.vecdot: expected one floating point or complex dtype, but got {x.dtype} and {y.dtype}"
        )
    return x.vdot(y) if x.ndim == 1 and x.shape == y.shape and dim in (0, -1) else (x.conj() * y).sum(dim)


@Operator
def vander(x: Tensor, *, N: int | None = None) -> Tensor:
    """The powers 0 to `N - 1` of each element, along a new last axis."""
    x = x if x.ndim else x.unsqueeze(0)
    N = x.shape[-1] if N is None else N
    if N <= 1:
        raise RuntimeError("linalg.vander: N must be greater than 1.")
    powers = x.unsqueeze(-1).expand(*x.shape, N - 1).cumprod(-1)
    return cat([powers.new_ones(*x.shape, 1), powers], -1)


@Operator
def diagonal(A: Tensor, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """A view of a diagonal of each matrix."""
    return A.diagonal(offset, dim1, dim2)
