"""Powers and exponentials of matrices."""

from __future__ import annotations

import math
from operator import index

from bt._core.dtypes import float32, promote_types
from bt._core.factoring import check_matrices
from bt._core.tensor import Tensor
from bt._ops.algebra.elimination import inv
from bt._ops.algebra.matrices import identity_for
from bt._ops.declare import primitive, public
from bt._ops.joining import cat


@public()
def matrix_power(input: Tensor, n: int) -> Tensor:
    """Each matrix multiplied by itself `n` times, by repeated squaring. A negative `n` inverts it first."""
    n = index(n)
    if input.ndim < 2 or input.shape[-1] != input.shape[-2]:
        raise RuntimeError(f"matrix_power: expected batches of square matrices, but got shape {list(input.shape)}")
    if n == 0:
        return input.contiguous().clone().copy_(identity_for(input, input.shape[-1]))
    if n == 1:
        return input.contiguous().clone()
    result = base = inv(input) if n < 0 else input
    for bit in bin(abs(n))[3:]:
        result = result @ result @ base if bit == "1" else result @ result
    return result


def _column_norms(matrices: Tensor) -> Tensor:
    return matrices.abs().sum(-2, True).amax(-1, True)


def _series(x: Tensor, groups: int) -> Tensor:
    """The Taylor series of `exp(x) - I` below degree `4 * groups`, by Horner's rule in the fourth power."""
    square = x @ x
    powers, fourth = (identity_for(x, x.shape[-1]), x, square, square @ x), square @ square
    total = x.new_zeros(x.shape)
    for degree in range(4 * groups - 1, 0, -1):
        total.add_(powers[degree % 4], alpha=1 / math.factorial(degree))
        if degree % 4 == 0:
            total = total @ fourth
    return total


def _exp_back(grad: Tensor, input: Tensor) -> Tensor:
    """The derivative along `grad` is a corner of the exponential of a block matrix."""
    size, adjoint = input.shape[-1], input.mH
    if not size:
        return grad
    if input.dtype.itemsize < 4:
        return _exp_back(grad.float(), input.float())
    scale = _column_norms(grad.detach())  # so that a large gradient causes no extra squaring
    scale = scale.where(scale > 0, 1)
    block = cat([cat([adjoint, grad / scale], -1), cat([input.new_zeros(input.shape), adjoint], -1)], -2)
    return matrix_exp(block)[..., :size, size:] * scale


@public()
@primitive(input=_exp_back, node_name="LinalgMatrixExpBackward0")
def matrix_exp(input: Tensor) -> Tensor:
    """The exponential of each matrix, by scaling and squaring."""
    x = input.to(promote_types(input.dtype, float32)) if input.dtype.is_floating_point else input
    check_matrices("linalg.matrix_exp", x, True)
    if x.shape[-1] == 1 or not x.numel():
        return input.exp()
    norms = _column_norms(x)
    halvings = norms.log2().ceil().clamp_min(0).where(norms < math.inf, 0)
    result = _series(x * (-halvings).exp2(), 3 if norms.dtype is float32 else 5)
    result = result.add_(identity_for(x, x.shape[-1]))
    for step in range(int(halvings.max())):
        result = (result @ result).where(halvings > step, result)
    return result.contiguous().to(input.dtype)
