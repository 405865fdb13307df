"""Softmax and its logarithm."""

from __future__ import annotations

from bt._core import softmax as fronts
from bt._core.dtypes import DType
from bt._core.kernels.softmax import Form
from bt._core.modes import is_grad_enabled
from bt._core.tensor import Tensor
from bt._ops.declare import function, primitive, public

PLAIN, LOGARITHM, MASKED = int(Form.PLAIN), int(Form.LOGARITHM), int(Form.MASKED)


def softmax_gradient(grad: Tensor, result: Tensor, dim: int) -> Tensor:
    """The gradient of the logits, from their softmax and its gradient."""
    if is_grad_enabled():
        return result * (grad - (grad * result).sum(dim, True))
    return fronts.softmax(PLAIN, result, dim, grad)


def _log_softmax_gradient(grad: Tensor, result: Tensor, dim: int) -> Tensor:
    if is_grad_enabled():
        return grad - result.exp() * grad.sum(dim, True)
    return fronts.softmax(LOGARITHM, result, dim, grad)


@public()
@primitive(input=softmax_gradient)
def softmax(input: Tensor, dim: int, dtype: DType | None = None) -> Tensor:
    """Exponentials, scaled so that they sum to one along an axis."""
    return fronts.softmax(PLAIN, input if dtype is None else input.to(dtype), dim)


@public()
@primitive(input=_log_softmax_gradient)
def log_softmax(input: Tensor, dim: int, dtype: DType | None = None) -> Tensor:
    """The logarithm of softmax, accurate even where softmax underflows."""
    return fronts.softmax(LOGARITHM, input if dtype is None else input.to(dtype), dim)


@function
@primitive(input=softmax_gradient, node_name="SafeSoftmaxBackward0")
def _safe_softmax(input: Tensor, dim: int, dtype: DType | None = None) -> Tensor:
    """Softmax that gives zeros, not NaN, where every logit is -inf."""
    return fronts.softmax(MASKED, input if dtype is None else input.to(dtype), dim)


@function
def _softmax_backward_data(grad_output: Tensor, output: Tensor, dim: int, input_dtype: DType) -> Tensor:
    """The gradient of softmax's input, for custom autograd functions."""
    return softmax_gradient(grad_output, output, dim).to(input_dtype)
