"""Linear and bilinear maps."""

from __future__ import annotations

from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.products import affine

__all__ = ["bilinear", "linear"]


@Operator
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`, over the last axis of `input`."""
    if weight.ndim == 2 and weight.dtype.is_floating_point:
        return affine(input, weight, bias)
    product = input @ weight.t()
    return product if bias is None else product + bias


def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input1 @ weight[k] @ input2 + bias[k]` for each output feature `k`, over the inputs' last axes."""
    if input1.shape[:-1] != input2.shape[:-1]:
        raise RuntimeError(f"bilinear(): input batch dimensions do not match: {input1.shape} and {input2.shape}")
    if weight.shape[1:] != (input1.size(-1), input2.size(-1)):
        raise RuntimeError(f"bilinear(): a weight of {weight.shape} does not fit {input1.shape} and {input2.shape}")
    if bias is not None and bias.shape != weight.shape[:1]:
        raise RuntimeError(f"bilinear(): a bias of {bias.shape} does not fit a weight of {weight.shape}")
    halfway = linear(input2, weight.flatten(0, 1)).unflatten(-1, weight.shape[:2])
    product = (halfway @ input1.unsqueeze(-1)).squeeze(-1)
    return product if bias is None else product + bias
