"""The cross-entropy of a linear layer's output, which can do without holding all the logits."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from bt._core.dtypes import DType, float32, float64
from bt._core.modes import is_grad_enabled
from bt._core.softmax import class_loss_gradient, class_losses
from bt._core.tensor import Tensor
from bt._ops.declare import primitive
from bt._ops.joining import cat
from bt._ops.losses import class_loss, reduced
from bt._ops.products import affine
from bt._ops.recomputation import recorded_gradients
from bt.nn.functional.classification import check_classes, cross_entropy

__all__ = ["linear_cross_entropy"]

CHUNK_LOGITS = 2**22


class LinearCrossEntropyOptions(NamedTuple):
    """Asks for the logits to be made a chunk of rows at a time, and again in the backward pass.

    Only `batch_chunk_size` and `acc_dtype` matter here: chunks are always computed in at least float32, and the graph
    can always be retained.
    """

    allow_retain_graph: bool = False
    batch_chunk_size: int | None = None
    chunking_method: str | None = "auto"
    acc_policy: str = "auto"
    acc_dtype: DType | None = None


def _chunk_gradients(
    grad: Tensor,
    input: Tensor,
    matrix: Tensor,
    bias: Tensor | None,
    target: Tensor,
    weight: Tensor | None,
    ignored: int,
    rows: int,
    needs: list[bool],
) -> Any:
    if is_grad_enabled():

        def steps(*operands: Any) -> Tensor:
            return class_loss(affine(*operands), target, weight, ignored, "none", True)

        return recorded_gradients(steps, (input, matrix, bias), needs, (grad,))
    pieces, matrix_grad = [], matrix.new_zeros(matrix.shape) if needs[1] else None
    bias_grad = matrix.new_zeros(len(matrix))
    for chunk, classes, upstream in zip(input.split(rows), target.split(rows), grad.split(rows), strict=True):
        softmax = class_losses(affine(chunk, matrix, bias), classes, weight, ignored, "none", True)[1]
        slopes = class_loss_gradient(upstream, softmax.shape, softmax, classes, weight, ignored, 1)
        bias_grad += slopes.sum(0)
        if needs[0]:
            pieces.append(slopes @ matrix)
        if matrix_grad is not None:
            matrix_grad.addmm_(slopes.t(), chunk)
    return cat(pieces) if needs[0] else None, matrix_grad, bias_grad if needs[2] else None


@primitive(joint=(("input", "matrix", "bias"), _chunk_gradients), node_name="LinearCrossEntropyBackward0")
def _chunk_losses(
    input: Tensor, matrix: Tensor, bias: Tensor | None, target: Tensor, weight: Tensor | None, ignored: int, rows: int
) -> Tensor:
    chunks = zip(input.split(rows), target.split(rows), strict=True)
    return cat([class_loss(affine(x, matrix, bias), classes, weight, ignored, "none", True) for x, classes in chunks])


def _in_chunks(
    operands: tuple[Tensor, Tensor, Tensor | None],
    target: Tensor,
    weight: Tensor | None,
    ignored: int,
    reduction: str,
    options: LinearCrossEntropyOptions,
) -> Tensor:
    input, matrix, _ = operands
    check_classes(input.new_empty(()).expand(len(input), len(matrix)), target, weight)
    dtype = float64 if float64 in (input.dtype, options.acc_dtype) else float32
    *wide, weight = [None if tensor is None else tensor.to(dtype) for tensor in (*operands, weight)]
    rows = options.batch_chunk_size or max(64, CHUNK_LOGITS // (len(matrix) or 1))
    losses = _chunk_losses(*wide, target, weight, ignored, rows)
    if reduction != "mean":
        return reduced(losses, reduction).to(input.dtype)
    counted = target != ignored
    return (losses.sum() / (counted if weight is None else weight[target[counted].long()]).sum()).to(input.dtype)


def linear_cross_entropy(
    input: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    *,
    linear_bias: Tensor | None = None,
    weight: Tensor | None = None,
    reduction: str = "mean",
    ignore_index: int | None = None,
    label_smoothing: float = 0.0,
    options: LinearCrossEntropyOptions | None = None,
) -> Tensor:
    """The cross-entropy of a linear layer's output. The weight's shape is (classes, ..., features).

    `options` save memory for a batch of class indices without label smoothing.
    """
    if input.ndim not in (1, 2) or linear_weight.ndim < 2:
        raise RuntimeError("linear_cross_entropy expects a 1-D or 2-D input and a weight of at least 2-D")
    *outputs, features = linear_weight.shape
    if linear_bias is not None and list(linear_bias.shape) != outputs:
        raise RuntimeError(f"expected linear_bias of shape {outputs}, got {list(linear_bias.shape)}")
    if input.ndim == 1 and len(outputs) > 1:
        raise RuntimeError("a K-dimensional loss needs a batched input")
    shape, ignored = (*input.shape[:-1], *outputs), -100 if ignore_index is None else ignore_index
    if ignore_index is not None and target.shape == shape:
        raise RuntimeError("ignore_index cannot be specified when target contains probabilities")
    bias = None if linear_bias is None else linear_bias.flatten()
    operands = input, linear_weight.reshape(math.prod(outputs), features), bias
    if options is not None and input.ndim == len(shape) == target.ndim + 1 == 2 and not label_smoothing:
        return _in_chunks(operands, target, weight, ignored, reduction, options)
    logits = affine(*operands).view(shape)
    return cross_entropy(logits, target, weight, None, ignored, None, reduction, label_smoothing)
