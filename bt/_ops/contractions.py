"""Products over chosen axes, Kronecker and cross products, and chains of matrices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from bt._core.layout import broadcast_shapes, wrap_dim
from bt._core.matmul import cross_products
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.declare import function, primitive, public
from bt._ops.joining import stack
from bt._ops.products import matmul


def _contracted_axes(dims: Any, rank_a: int, rank_b: int) -> tuple[list[int], list[int]]:
    if isinstance(dims, Tensor):
        dims = dims.item() if dims.numel() == 1 else dims.tolist()
    if isinstance(dims, int):
        if not 0 <= dims <= min(rank_a, rank_b):
            raise RuntimeError(f"tensordot expects dims between 0 and the ranks {rank_a} and {rank_b}, but got {dims}")
        return list(range(rank_a - dims, rank_a)), list(range(dims))
    if not isinstance(dims, list | tuple):
        raise RuntimeError(f"tensordot expects dims to be an int or two lists of dimensions, but got {dims!r}")
    of_a, of_b = ([wrap_dim(dim, rank) for dim in side] for side, rank in zip(dims, (rank_a, rank_b), strict=True))
    if not len(of_a) == len(of_b) == len(set(of_a)) == len(set(of_b)):
        raise RuntimeError(f"tensordot expects two equally long lists of distinct dimensions, but got {dims}")
    return of_a, of_b


@function
def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Tensor:
    """Sums products over the last `dims` axes of `a` and the first of `b`, or over two lists of axes."""
    of_a, of_b = _contracted_axes(dims, a.ndim, b.ndim)
    for axis_a, axis_b in zip(of_a, of_b):
        size_a, size_b = a.shape[axis_a], b.shape[axis_b]
        if size_a == size_b:
            continue
        if size_b == 1:
            a = a.sum(axis_a, True, dtype=a.dtype)
        elif size_a == 1:
            b = b.sum(axis_b, True, dtype=b.dtype)
        else:
            raise RuntimeError(f"contracted dimensions need to match, but they have sizes {size_a} and {size_b}")
    a = a.permute([axis for axis in range(a.ndim) if axis not in of_a] + of_a)
    b = b.permute(of_b + [axis for axis in range(b.ndim) if axis not in of_b])
    rows, columns, depth = a.shape[: a.ndim - len(of_a)], b.shape[len(of_b) :], math.prod(b.shape[: len(of_b)])
    return matmul(a.reshape(math.prod(rows), depth), b.reshape(depth, math.prod(columns))).view((*rows, *columns))


@public()
def inner(input: Tensor, other: Tensor) -> Tensor:
    """Sums products over the last axis of each tensor. A 0-d tensor just multiplies."""
    if input.ndim == 0 or other.ndim == 0:
        return input * other
    if input.shape[-1] != other.shape[-1]:
        raise RuntimeError(f"inner() needs equal last dimensions, but got {list(input.shape)} and {list(other.shape)}")
    return matmul(input, other.t()) if other.ndim <= 2 else tensordot(input, other, ([-1], [-1]))


@public()
def kron(input: Tensor, other: Tensor) -> Tensor:
    """The Kronecker product: a block of `other` for each element of `input`, scaled by it."""
    extra = input.ndim - other.ndim
    pairs = list(zip((1,) * -extra + tuple(input.shape), (1,) * extra + tuple(other.shape)))
    coarse = input.view([size for blocks, _ in pairs for size in (blocks, 1)])
    fine = other.view([size for _, block in pairs for size in (1, block)])
    return (coarse * fine).reshape([blocks * block for blocks, block in pairs])


_real_cross: Any = primitive(
    left=lambda grad, right, dim: _real_cross(right, grad, dim),
    right=lambda grad, left, dim: _real_cross(grad, left, dim),
    node_name="LinalgCrossBackward0",
)(cross_products)


@Operator
def cross_along(input: Tensor, other: Tensor, *, dim: int = -1) -> Tensor:
    """The cross products of the 3-vectors along an axis. The other axes broadcast."""
    if input.ndim != other.ndim or input.dtype is not other.dtype:
        raise RuntimeError("linalg.cross: inputs must have the same number of dimensions and the same dtype")
    if input.size(dim) != 3 or other.size(dim) != 3:
        raise RuntimeError(
            f"linalg.cross: dimension {dim} must have length 3, not {input.size(dim)} and {other.size(dim)}"
        )
    if input.dtype.is_floating_point:
        if input.shape != other.shape:
            shape = broadcast_shapes(input.shape, other.shape)
            input, other = input.expand(shape), other.expand(shape)
        return _real_cross(input, other, dim)
    (x, y, z), (u, v, w) = input.unbind(dim), other.unbind(dim)
    return stack([y * w - z * v, z * u - x * w, x * v - y * u], dim).contiguous()


@public()
def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """The cross products of the 3-vectors along an axis, by default the first of length 3."""
    if dim is None and 3 not in input.shape:
        raise RuntimeError("no dimension of size 3 in input")
    return cross_along(input, other, dim=input.shape.index(3) if dim is None else dim)


@public()
def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal."""
    if input.ndim != 2:
        raise RuntimeError(f"trace: expected a matrix, but got tensor with dim {input.ndim}")
    return input.diagonal().sum()


def _cheapest_splits(sizes: list[int]) -> dict[tuple[int, int], tuple[int, int]]:
    """For each run of a chain whose matrices join at these sizes, its least cost and where its last product falls."""
    best = {(start, start + 1): (0, start) for start in range(len(sizes) - 1)}
    for length in range(2, len(sizes)):
        for start, end in zip(range(len(sizes)), range(length, len(sizes))):
            best[start, end] = min(
                (best[start, split][0] + best[split, end][0] + sizes[start] * sizes[split] * sizes[end], split)
                for split in range(start + 1, end)
            )
    return best


@Operator
def multi_dot(tensors: Sequence[Tensor]) -> Tensor:
    """The product of a chain of matrices, in the cheapest order. The first and last may be vectors."""
    if len(tensors) < 2:
        raise RuntimeError(f"multi_dot(): expected at least 2 tensors but got {len(tensors)}")
    first, *middle, last = tensors
    if any(matrix.ndim != 2 for matrix in middle) or not {first.ndim, last.ndim} <= {1, 2}:
        raise RuntimeError("multi_dot(): every tensor must be 2D, except that the first and last may be 1D")
    best = _cheapest_splits([math.prod(first.shape[:-1]), *map(len, tensors[1:]), math.prod(last.shape[1:])])

    def run(start: int, end: int) -> Tensor:
        split = best[start, end][1]
        return tensors[start] if split == start else matmul(run(start, split), run(split, end))

    return run(0, len(tensors))


@function
def chain_matmul(*matrices: Tensor) -> Tensor:
    """The product of one or more matrices, in the cheapest order."""
    if not matrices or any(matrix.ndim != 2 for matrix in matrices):
        raise RuntimeError("chain_matmul(): expected one or more matrices")
    return multi_dot(matrices) if len(matrices) > 1 else matrices[0].clone()
