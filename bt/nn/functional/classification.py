"""Losses of classifiers, from logits or probabilities."""

from __future__ import annotations

from bt._core.dtypes import int64, uint8
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops import ctc
from bt._ops.losses import binary_cross_entropy_with_logits as logistic_loss
from bt._ops.losses import binary_entropy, checked_reduction, class_loss, logistic_entropy, reduced, weighted
from bt.nn._reduction import chosen, get_enum

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "cross_entropy",
    "ctc_loss",
    "multilabel_soft_margin_loss",
    "nll_loss",
    "one_hot",
    "soft_margin_loss",
]


def _check_weight(input: Tensor, weight: Tensor) -> None:
    classes = input.shape[input.ndim > 1]
    if weight.shape != (classes,):
        raise RuntimeError(f"weight tensor should be defined for all {classes} classes, not {list(weight.shape)}")


def check_classes(input: Tensor, target: Tensor, weight: Tensor | None) -> None:
    """Refuses class indices or weights that do not suit these scores."""
    shape, given = input.shape, target.shape
    if len(shape) != 2 or given != (shape[0],):
        if not shape:
            raise ValueError("Expected 1 or more dimensions (got 0)")
        if len(shape) == 1:
            if given not in ((), (1,)):
                raise ValueError(f"For 1D input, the target must have one element, but has size {list(given)}")
        elif not given or given[0] != shape[0]:
            batch = given[0] if given else 0
            raise ValueError(f"Expected input batch_size ({shape[0]}) to match target batch_size ({batch}).")
        elif given[1:] != shape[2:]:
            raise RuntimeError(f"Expected target size {[shape[0], *shape[2:]]}, got {list(given)}")
    if target.dtype is not int64 and target.dtype is not uint8:
        raise RuntimeError(f"expected target dtype to be Long or Byte, but got {target.dtype}")
    if weight is not None:
        _check_weight(input, weight)
        if weight.dtype is not input.dtype:
            raise RuntimeError(f"expected a weight of dtype {input.dtype}, but found {weight.dtype}")
        if weight.requires_grad:
            raise RuntimeError("The function 'nll_loss' is not differentiable with respect to argument 'weight'")


@Operator
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-probability of each target class. A mean is weighted by the classes' `weight`."""
    check_classes(input, target, weight)
    reduction = checked_reduction(chosen(size_average, reduce, reduction))
    return class_loss(input, target, weight, ignore_index, reduction, False)


def _summed_over_classes(terms: Tensor, weight: Tensor | None) -> Tensor:
    if weight is not None:
        _check_weight(terms, weight)
        terms = terms * weight.view(-1, *[1] * (terms.ndim - 2))
    return terms.sum(int(terms.ndim > 1))


def _soft_cross_entropy(input: Tensor, target: Tensor, weight: Tensor | None, smoothing: float) -> Tensor:
    if not target.is_floating_point():
        raise RuntimeError(f"Expected floating point type for target with class probabilities, got {target.dtype}")
    axis = int(input.ndim > 1)
    if smoothing > 0:
        target = target * (1 - smoothing) + smoothing / input.size(axis)
    return -_summed_over_classes(input.log_softmax(axis) * target, weight)


def _smoothed_cross_entropy(
    input: Tensor, target: Tensor, weight: Tensor | None, ignored: int, reduction: str, smoothing: float
) -> Tensor:
    axis = int(input.ndim > 1)
    logs, target = input.log_softmax(axis), target.long() if axis else target.long().reshape(())
    picked, skipped = class_loss(logs, target, weight, ignored, "none", False), target == ignored
    uniform = _summed_over_classes(logs, weight).masked_fill(skipped, 0)
    losses = picked * (1 - smoothing) - uniform * (smoothing / input.shape[axis])
    if reduction != "mean":
        return reduced(losses, reduction)
    counted = ~skipped if weight is None else weight[target.masked_fill(skipped, 0)].masked_fill(skipped, 0)
    return losses.sum() / counted.sum()


@Operator
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The cross-entropy of logits along axis 1, against class indices or class probabilities."""
    reduction = checked_reduction(chosen(size_average, reduce, reduction))
    if label_smoothing > 1:
        raise RuntimeError(f"label_smoothing must be between 0.0 and 1.0. Got: {label_smoothing}")
    if input.shape == target.shape:
        if ignore_index >= 0:
            raise RuntimeError("ignore_index is not supported for floating point target")
        return reduced(_soft_cross_entropy(input, target, weight, label_smoothing), reduction)
    check_classes(input, target, weight)
    if label_smoothing > 0:
        return _smoothed_cross_entropy(input, target, weight, ignore_index, reduction, label_smoothing)
    return class_loss(input, target, weight, ignore_index, reduction, True)


def _check_same_size(input: Tensor, target: Tensor) -> None:
    if input.shape != target.shape:
        raise ValueError(f"Target size ({target.shape}) must be the same as input size ({input.shape})")


def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The cross-entropy of probabilities against targets between 0 and 1."""
    _check_same_size(input, target)
    if input.dtype is not target.dtype or not input.is_floating_point():
        raise RuntimeError(f"expected an input and a target of one float dtype, got {input.dtype} and {target.dtype}")
    for name, values in (("input", input.detach()), ("target", target.detach())):
        if values.numel() and not values.is_meta and not 0 <= values.amin().item() <= values.amax().item() <= 1:
            raise RuntimeError(f"all elements of {name} should be between 0 and 1")
    return reduced(weighted(binary_entropy(input, target), weight), chosen(size_average, reduce, reduction))


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """The cross-entropy of the sigmoid of logits. `pos_weight` scales the term of the positive targets."""
    _check_same_size(input, target)
    number = get_enum(chosen(size_average, reduce, reduction))
    return logistic_loss(input, target, weight, pos_weight, number)


def soft_margin_loss(
    input: Tensor, target: Tensor, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
) -> Tensor:
    """The logistic loss against targets of 1 or -1."""
    if input.is_floating_point() and input.dtype.itemsize < 4:  # the exponential would magnify a rounded margin's error
        return soft_margin_loss(input.float(), target, size_average, reduce, reduction).to(input.dtype)
    margins = (input * target.expand(input.shape)).to(input.dtype)
    return reduced(logistic_entropy(margins, 1), chosen(size_average, reduce, reduction))


def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The logistic loss of each label, averaged over the last axis."""
    losses = logistic_entropy(input, target)
    return reduced((losses if weight is None else losses * weight).mean(-1), chosen(size_average, reduce, reduction))


@Operator
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Adds a last axis that is 1 at each index and 0 elsewhere. By default it just holds the largest index."""
    if tensor.dtype is not int64:
        raise RuntimeError("one_hot is only applicable to index tensor of type LongTensor.")
    if tensor.numel() == 0 and num_classes <= 0:
        raise RuntimeError("Can not infer total number of classes from empty tensor.")
    if tensor.numel() and not tensor.is_meta:
        highest = int(tensor.amax())
        num_classes = highest + 1 if num_classes == -1 else num_classes
        if int(tensor.amin()) < 0 or highest >= num_classes:
            raise RuntimeError("Class values must be non-negative and smaller than num_classes.")
    return tensor.new_zeros((*tensor.shape, num_classes)).scatter_(-1, tensor.unsqueeze(-1), 1)


def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: ctc.Lengths,
    target_lengths: ctc.Lengths,
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> Tensor:
    """Minus the log-probability of each label sequence over all its alignments, from (time, batch, class) inputs."""
    return ctc.ctc_loss(log_probs, targets, input_lengths, target_lengths, blank, get_enum(reduction), zero_infinity)
