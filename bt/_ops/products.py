"""Matrix and vector products."""

from __future__ import annotations

from typing import Any

from bt._core.interop import as_array, from_array
from bt._core.matmul import check_ranks, product
from bt._core.tensor import Tensor
from bt._ops.declare import Number, primitive, public
from bt._ops.joining import stack
from bt._ops.views import view_as_complex


def _other_product(left: Tensor, right: Tensor, addend: Tensor | None) -> Tensor:
    """The product of complex numbers or of integers, made of real ones."""
    if left.dtype.is_complex:
        a, b, c, d = left.real, left.imag, right.real, right.imag
        result = view_as_complex(stack([product(-b, d, product(a, c)), product(b, c, product(a, d))], -1))
    else:
        result = _integer_product(left, right)
    return result if addend is None else result.add_(addend)


def _integer_product(left: Tensor, right: Tensor) -> Tensor:
    if left.dtype.name == "bool":
        raise NotImplementedError("matrix products are not implemented for torch.bool")
    estimate = product(left.double(), right.double())
    if left.is_meta or not left.numel() or not right.numel():
        return estimate.to(left.dtype)
    bound = left.shape[-1] * _magnitude(left) * _magnitude(right)
    # float64 is exact below 2^53, and much faster than an integer loop.
    return estimate.long().to(left.dtype) if bound < 2**53 else from_array(as_array(left) @ as_array(right))


def _magnitude(integers: Tensor) -> int:
    return max(integers.max().item(), -integers.min().item())


def _rows(tensor: Tensor) -> Tensor:
    return tensor.flatten(0, -2) if tensor.ndim > 1 else tensor.unsqueeze(0)


def _as_matrices(grad: Tensor, left_rank: int, right_rank: int) -> Tensor:
    """The gradient of a product, with the axes that vector operands dropped."""
    grad = grad if right_rank > 1 else grad.unsqueeze(-1)
    return grad if left_rank > 1 else grad.unsqueeze(-2)


def _left_gradient(grad: Tensor, left_shape: tuple[int, ...], right: Tensor) -> Tensor:
    if right.ndim == 2:
        return affine(grad, right, None)
    return _as_matrices(grad, len(left_shape), right.ndim) @ (right.mT if right.ndim > 1 else right.unsqueeze(0))


def _right_gradient(grad: Tensor, left: Tensor, right_shape: tuple[int, ...]) -> Tensor:
    if len(right_shape) > 2:
        return (left if left.ndim > 1 else left.unsqueeze(0)).mT @ _as_matrices(grad, left.ndim, 2)
    if len(right_shape) == 1:
        return grad.reshape(-1) @ _rows(left)
    return left.t() @ grad if left.ndim == 2 else _rows(left).t() @ _rows(grad)  # one long product, not a batch


@public(infix="matmul")
@primitive(
    input=lambda grad, input_shape, other: _left_gradient(grad, input_shape, other),
    other=lambda grad, input, other_shape: _right_gradient(grad, input, other_shape),
    holomorphic=True,
    node_name="MmBackward0",
)
def matmul(input: Tensor, other: Tensor) -> Tensor:
    """The matrix product. Leading axes are batches and broadcast; a vector counts as one row or column."""
    return product(input, other, None, False, _other_product)


@primitive(
    input=lambda grad, weight: grad @ weight,
    weight=lambda grad, input: grad.t() @ input if grad.ndim == 2 else _rows(grad).t() @ _rows(input),
    bias=lambda grad: grad,
    holomorphic=True,
    node_name="AddmmBackward0",
)
def affine(input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`input @ weight.T + bias` in one pass, for a 2-D weight."""
    return product(input, weight, bias, True, _other_product)


@primitive(
    addend=lambda grad: grad, left=_left_gradient, right=_right_gradient, holomorphic=True, node_name="AddmmBackward0"
)
def _add_product(addend: Tensor, left: Tensor, right: Tensor) -> Tensor:
    return product(left, right, addend, False, _other_product)


_product_of_matrices = primitive(
    input=lambda grad, input_shape, mat2: _left_gradient(grad, input_shape, mat2),
    mat2=lambda grad, input, mat2_shape: _right_gradient(grad, input, mat2_shape),
    holomorphic=True,
)


@public()
@_product_of_matrices
def mm(input: Tensor, mat2: Tensor) -> Tensor:
    """The product of two matrices."""
    check_ranks("mm", input, mat2, 2, 2)
    return product(input, mat2, None, False, _other_product)


@public()
@_product_of_matrices
def bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """The products of two equal batches of matrices."""
    check_ranks("bmm", input, mat2, 3, 3)
    return product(input, mat2, None, False, _other_product)


@public()
@primitive(
    input=lambda grad, input_shape, vec: _left_gradient(grad, input_shape, vec),
    vec=lambda grad, input, vec_shape: _right_gradient(grad, input, vec_shape),
    holomorphic=True,
)
def mv(input: Tensor, vec: Tensor) -> Tensor:
    """The product of a matrix and a vector."""
    check_ranks("mv", input, vec, 2, 1)
    return product(input, vec, None, False, _other_product)


@public()
@primitive(input=lambda grad, tensor: grad * tensor, tensor=lambda grad, input: grad * input, holomorphic=True)
def dot(input: Tensor, tensor: Tensor) -> Tensor:
    """The sum of the products of two vectors' elements."""
    check_ranks("dot", input, tensor, 1, 1)
    return product(input, tensor, None, False, _other_product)


@public()
def vdot(input: Tensor, other: Tensor) -> Tensor:
    """`dot` with the first vector conjugated."""
    return dot(input.conj(), other)


@public("ger")
def outer(input: Tensor, vec2: Tensor) -> Tensor:
    """The matrix of the products of two vectors' elements."""
    check_ranks("outer", input, vec2, 1, 1)
    return input.unsqueeze(1) * vec2


def _scaled(tensor: Tensor, factor: Any) -> Tensor:
    if factor == 1:
        return tensor
    if tensor.dtype.is_floating_point or tensor.dtype.is_complex:
        return tensor * factor
    return (tensor * int(factor)).to(tensor.dtype)  # the factor takes the tensor's dtype


def _scaled_addend(input: Tensor, beta: Number) -> Tensor:
    """With a `beta` of 0, even NaN in the input has no effect."""
    return _scaled(input, beta) if beta else input.masked_fill(input.new_ones((), dtype=bool), 0)


def _blend_product(input: Tensor, left: Tensor, right: Tensor, beta: Number, alpha: Number) -> Tensor:
    if alpha == 1 and beta == 1:
        return _add_product(input, left, right)
    if input.dtype is not left.dtype:
        raise RuntimeError(f"a product needs operands of one dtype, but got {input.dtype} and {left.dtype}")
    if left.dtype.itemsize < 4 and left.dtype.is_floating_point and right.dtype is left.dtype:  # rounds once
        return _blend_product(input.float(), left.float(), right.float(), beta, alpha).to(left.dtype)
    result = matmul(left, right)
    if beta and result.is_floating_point() and not isinstance(alpha + beta, (Tensor, complex)):
        return (result if alpha == 1 else result.mul_(alpha)).add_(input, alpha=beta)
    return _scaled(result, alpha) + _scaled_addend(input.expand(result.shape), beta)


@public(inplace=True)
def addmm(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """`beta * input + alpha * (mat1 @ mat2)`."""
    check_ranks("addmm", mat1, mat2, 2, 2)
    return _blend_product(input, mat1, mat2, beta, alpha)


@public(inplace=True)
def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """`beta * input + alpha * (mat @ vec)`."""
    check_ranks("addmv", mat, vec, 2, 1)
    return _blend_product(input, mat, vec, beta, alpha)


@public(inplace=True)
def baddbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """`beta * input + alpha * (batch1 @ batch2)`, for each matrix of a batch."""
    check_ranks("baddbmm", batch1, batch2, 3, 3)
    return _blend_product(input, batch1, batch2, beta, alpha)


@public(inplace=True)
def addbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """`beta * input + alpha * (batch1 @ batch2).sum(0)`."""
    check_ranks("addbmm", batch1, batch2, 3, 3)
    return _blend_product(input, batch1.transpose(0, 1).flatten(1), batch2.flatten(0, 1), beta, alpha)


@public(inplace=True)
def addr(input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """`beta * input + alpha * outer(vec1, vec2)`."""
    result = outer(vec1, vec2)
    is_exact = not any(tensor.is_floating_point() or tensor.is_complex() for tensor in (input, result))
    if is_exact and (isinstance(alpha, float) or isinstance(beta, float)):
        raise RuntimeError("addr: for integral tensors, alpha and beta must not be floating point numbers")
    return _scaled_addend(input.expand(result.shape), beta) + _scaled(result, alpha)
