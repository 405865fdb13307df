"""Matrix norms and condition numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from bt._core.dtypes import DType, promote_types
from bt._core.factoring import check_matrices
from bt._core.layout import wrap_dim
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.algebra.elimination import inv_ex
from bt._ops.algebra.spectral import svdvals
from bt._ops.norms import vector_norm
from bt._ops.reductions import is_inexact

Order = float | str
MATRIX_ORDERS = ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf)


def _check_order(name: str, ord: Order) -> None:
    if isinstance(ord, complex) or ord not in MATRIX_ORDERS:
        raise RuntimeError(f"{name}: Order {ord} not supported. It must be one of {MATRIX_ORDERS}")


def _extreme(values: Tensor, ord: float) -> Tensor:
    if ord > 0 and not values.shape[-1]:
        return values.sum(-1)
    return values.amax(-1) if ord > 0 else values.amin(-1)


@Operator
def matrix_norm(
    input: Tensor,
    ord: Order = "fro",
    dim: Sequence[int] = (-2, -1),
    keepdim: bool = False,
    *,
    dtype: DType | None = None,
) -> Tensor:
    """The Frobenius or nuclear norm, or the largest column sum (1), singular value (2) or row sum (inf).

    A negative order takes the smallest instead.
    """
    _check_order("linalg.matrix_norm", ord)
    if input.ndim < 2 or not is_inexact(input.dtype):
        raise RuntimeError(
            f"linalg.matrix_norm: expected floating point or complex matrices, not {input.ndim}D {input.dtype}"
        )
    axes = [wrap_dim(axis, input.ndim) for axis in dim]
    if len(axes) != 2 or axes[0] == axes[1]:
        raise RuntimeError(f"linalg.matrix_norm: dim must be two different dimensions, but got {dim}")
    if ord == "fro":
        return vector_norm(input, 2, axes, keepdim, dtype=dtype)
    if dtype is not None and (dtype.is_complex != input.is_complex() or promote_types(input.dtype, dtype) is not dtype):
        raise RuntimeError(f"linalg.matrix_norm: {input.dtype} cannot be converted to {dtype} without narrowing")
    matrices = input.to(dtype or input.dtype).movedim(axes, (-2, -1))
    if isinstance(ord, str):
        result = svdvals(matrices).sum(-1)
    else:
        result = _extreme(
            svdvals(matrices) if abs(ord) == 2 else vector_norm(matrices, 1, -2 if abs(ord) == 1 else -1), ord
        )
    return result.unsqueeze(min(axes)).unsqueeze(max(axes)) if keepdim else result


@Operator
def norm(
    input: Tensor, ord: Order | None = None, dim: Any = None, keepdim: bool = False, *, dtype: DType | None = None
) -> Tensor:
    """A vector norm along one axis or a matrix norm along two. By default, the 2-norm of all the elements."""
    count = input.ndim if dim is None else len(dim) if isinstance(dim, tuple | list) else 1
    if count not in (1, 2) and (ord is not None or dim is not None):
        raise RuntimeError(f"linalg.norm: a norm with an order or a dim is over 1 or 2 dimensions, not {count}")
    if ord is not None and (count == 2 or isinstance(ord, str)):
        return matrix_norm(input, ord, (0, 1) if dim is None else dim if count == 2 else (), keepdim, dtype=dtype)
    return vector_norm(input, 2 if ord is None else ord, dim, keepdim, dtype=dtype)


@Operator
def cond(input: Tensor, p: Order | None = None) -> Tensor:
    """The norm of each matrix times that of its inverse. By default, the ratio of its extreme singular values."""
    p = 2 if p is None else p
    _check_order("linalg.cond", p)
    check_matrices("linalg.cond", input, p not in (2, -2))
    if not input.numel():
        return input.real.new_zeros(input.shape[:-2])
    if p in (2, -2):
        values = svdvals(input)
        return values[..., 0] / values[..., -1] if p == 2 else values[..., -1] / values[..., 0]
    inverse, info = inv_ex(input)
    singular = info != 0
    result = matrix_norm(input, p) * matrix_norm(inverse.masked_fill(singular[..., None, None], 0), p)
    return result.masked_fill(singular | result.isnan(), math.inf)
