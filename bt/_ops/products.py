"""Matrix products."""

from __future__ import annotations

from bt._core.matmul import product
from bt._core.tensor import Tensor
from bt._ops.declare import primitive, public


def _as_matrices(grad: Tensor, left_rank: int, right_rank: int) -> Tensor:
    """The gradient of a product, with the axes that vector operands dropped."""
    grad = grad if right_rank > 1 else grad.unsqueeze(-1)
    return grad if left_rank > 1 else grad.unsqueeze(-2)


def _left_gradient(grad: Tensor, input_shape: tuple[int, ...], other: Tensor) -> Tensor:
    return _as_matrices(grad, len(input_shape), other.ndim) @ (other.mT if other.ndim > 1 else other.unsqueeze(0))


def _right_gradient(grad: Tensor, input: Tensor, other_shape: tuple[int, ...]) -> Tensor:
    grad = _as_matrices(grad, input.ndim, len(other_shape))
    left = input if input.ndim > 1 else input.unsqueeze(0)
    if len(other_shape) <= 2 < left.ndim:  # one long product, not a batch of them to be summed
        left, grad = left.flatten(0, -2), grad.flatten(0, -2)
    return left.mT @ grad if len(other_shape) > 1 else (left.mT @ grad).squeeze(-1)


@public(infix="matmul")
@primitive(input=_left_gradient, other=_right_gradient, holomorphic=True, node_name="MmBackward0")
def matmul(input: Tensor, other: Tensor) -> Tensor:
    """The matrix product. Leading axes are batches and broadcast; a vector counts as one row or column."""
    return product(input, other)


@primitive(
    input=lambda grad, weight: grad @ weight,
    weight=lambda grad, input: grad.t() @ input if grad.ndim == 2 else _rows(grad).t() @ _rows(input),
    bias=lambda grad: grad,
    node_name="AddmmBackward0",
)
def affine(input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`input @ weight.T + bias` in one pass, for real floats and a 2-D weight."""
    return product(input, weight, bias, True)


def _rows(tensor: Tensor) -> Tensor:
    return tensor.flatten(0, -2) if tensor.ndim > 1 else tensor.unsqueeze(0)
