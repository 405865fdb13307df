"""The losses that have gradient rules of their own, and the reductions that all losses share."""

from __future__ import annotations

import math
from typing import Any

import bt._core.kernels.losses  # noqa: F401  (lists its formulas)
from bt._core.kernels.reduce import Fold
from bt._core.modes import is_grad_enabled
from bt._core.reduction import reduce
from bt._core.softmax import class_loss_gradient, class_losses
from bt._core.tensor import Tensor
from bt._ops.declare import Operand, function, pointwise, primitive
from bt._ops.softmax import softmax_gradient

REDUCTIONS = ("none", "mean", "sum")  # the functions in `bt` take a position in this, and `nn.functional` a name
SQUARES = int(Fold.SQUARES)
LEAST_VARIANCE = 9.999999960041972e-13  # 1e-12 as a float32: the floor of p * (1 - p)


def checked_reduction(reduction: str) -> str:
    """The name of a reduction, if it is one."""
    if reduction not in REDUCTIONS:
        raise ValueError(f"{reduction} is not a valid value for reduction")
    return reduction


def reduced(losses: Tensor, reduction: str) -> Tensor:
    """The mean or the sum of the losses, or all of them."""
    if reduction == "mean":
        return losses.mean()
    return losses.sum() if checked_reduction(reduction) == "sum" else losses


def _class_gradient(
    grad: Tensor,
    input_shape: tuple[int, ...],
    softmax: Tensor | None,
    target: Tensor,
    weight: Tensor | None,
    ignored: int,
    divisor: float,
) -> Tensor:
    if not is_grad_enabled():
        return class_loss_gradient(grad, input_shape, softmax, target, weight, ignored, divisor)
    axis = int(len(input_shape) > 1)
    classes = target.long().unsqueeze(1) if axis else target.long().reshape(1)
    skipped = classes == ignored
    classes = classes.masked_fill(skipped, 0)
    factors = (grad.unsqueeze(1) if grad.ndim else grad).expand(classes.shape) / divisor
    factors = (factors if weight is None else factors * weight[classes]).masked_fill(skipped, 0)
    picked = grad.new_zeros(input_shape).scatter(axis, classes, -factors)
    return picked if softmax is None else picked + softmax * factors


@primitive(input=_class_gradient, node_name="NllLossBackward0")
def _record_class_loss(
    computed: tuple[Tensor],
    input: Tensor,
    softmax: Tensor | None,
    target: Tensor,
    weight: Tensor | None,
    ignored: int,
    divisor: float,
) -> Tensor:
    return computed[0]


@primitive(input=softmax_gradient, node_name="SoftmaxBackward0")
def _record_softmax(computed: tuple[Tensor], input: Tensor, dim: int) -> Tensor:
    return computed[0]


def class_loss(
    input: Tensor, target: Tensor, weight: Tensor | None, ignored: int, reduction: str, logits: bool
) -> Tensor:
    """Minus the log-probability of each target class, from logits or from log-probabilities."""
    loss, softmax, divisor = class_losses(input, target, weight, ignored, reduction, logits)
    if logits:  # only a second derivative runs this node
        softmax = _record_softmax((softmax,), input, int(input.ndim > 1))
    return _record_class_loss((loss,), input, softmax, target, weight, ignored, divisor)


def _squared_error_gradient(grad: Tensor, input: Tensor, target: Tensor, mean: bool, needs: list[bool]) -> Any:
    slope = scaled_difference(input, target, grad * (2 / (math.prod(input.shape) or 1) if mean else 2))
    return slope, -slope if needs[1] else None


@primitive(joint=(("input", "target"), _squared_error_gradient), node_name="MseLossBackward0")
def squared_error(input: Tensor, target: Tensor, mean: bool) -> Tensor:
    """The sum or mean of the squared differences of two tensors of one shape."""
    return reduce(SQUARES, input - target, None, False, None, 0 if mean else None)


@pointwise(
    input=lambda grad, scale: grad * scale,
    target=lambda grad, scale: -grad * scale,
    scale=lambda grad, input, target: (input - target) * grad,
    floating=True,
)
def scaled_difference(input: Tensor, target: Operand, scale: Tensor) -> Any:
    """(input - target) * scale."""


def _huber_gradient(grad: Tensor, input: Tensor, target: Tensor, delta: float, needs: list[bool]) -> Any:
    slope = (input - target).clamp(-delta, delta) * grad
    return slope, -slope if needs[1] else None


@pointwise(joint=(("input", "target"), _huber_gradient), floating=True)
def huber(input: Tensor, target: Tensor, delta: float) -> Any:
    """Half the squared difference up to `delta`, and linear beyond."""


@pointwise(
    input=lambda grad, input, target: scaled_difference(
        input, target, grad / (input * (1 - input)).clamp(min=LEAST_VARIANCE)
    ),
    target=lambda grad, input: grad * ((-input).log1p() - input.log()),
    floating=True,
)
def binary_entropy(input: Tensor, target: Tensor) -> Any:
    """The cross-entropy of a probability, with each logarithm held above -100."""


@pointwise(
    input=lambda grad, input, target: scaled_difference(input.sigmoid(), target, grad),
    target=lambda grad, input: -grad * input,
    floating=True,
)
def logistic_entropy(input: Tensor, target: Operand) -> Any:
    """The cross-entropy of the sigmoid of a logit."""


def weighted(losses: Tensor, weight: Tensor | None) -> Tensor:
    """The losses times weights that broadcast to them."""
    return losses if weight is None else (losses * weight.expand(losses.shape)).to(losses.dtype)


@function
def binary_cross_entropy_with_logits(
    input: Tensor, target: Tensor, weight: Tensor | None = None, pos_weight: Tensor | None = None, reduction: int = 1
) -> Tensor:
    """The cross-entropy of the sigmoid of logits. `pos_weight` scales the term of the positive targets."""
    if not target.is_floating_point():
        raise RuntimeError(f"the target must be floating point, not {target.dtype}")
    losses = logistic_entropy(input, target)
    if pos_weight is not None:
        losses = losses + (pos_weight.expand(input.shape) - 1) * target * logistic_entropy(input, 1)
    return reduced(weighted(losses.to(target.dtype), weight), REDUCTIONS[reduction])
