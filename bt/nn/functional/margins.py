"""Similarities, and the losses that ask for a margin."""

from __future__ import annotations

from bt._core.dtypes import int64
from bt._core.tensor import Tensor
from bt._ops import similarity
from bt._ops.losses import checked_reduction, reduced
from bt._ops.ranges import arange
from bt._ops.similarity import Distance, cosine_similarity, pairwise_distance
from bt.nn._reduction import chosen, get_enum

__all__ = [
    "cosine_embedding_loss",
    "cosine_similarity",
    "hinge_embedding_loss",
    "margin_ranking_loss",
    "multi_margin_loss",
    "multilabel_margin_loss",
    "normalize",
    "pairwise_distance",
    "triplet_margin_loss",
    "triplet_margin_with_distance_loss",
]


def normalize(input: Tensor, p: float = 2.0, dim: int = 1, eps: float = 1e-12, out: Tensor | None = None) -> Tensor:
    """Divides by the p-norm along an axis, which is held above `eps`."""
    lengths = input.norm(p, dim, True).clamp_min(eps)
    return input / lengths if out is None else input.div(lengths, out=out)


def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """One minus the cosine where the target is 1, and its excess over the margin where it is -1."""
    number = get_enum(chosen(size_average, reduce, reduction))
    return similarity.cosine_embedding_loss(input1, input2, target, margin, number)


def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The input where the target is 1, and its shortfall from the margin where it is -1."""
    return similarity.hinge_embedding_loss(input, target, margin, get_enum(chosen(size_average, reduce, reduction)))


def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """How far the first input falls short of leading (target 1) or trailing (-1) the second by the margin."""
    number = get_enum(chosen(size_average, reduce, reduction))
    return similarity.margin_ranking_loss(input1, input2, target, margin, number)


def check_margin(margin: float) -> None:
    """Refuses a margin that no triplet loss can use."""
    if margin <= 0:
        raise ValueError(f"margin must be greater than 0, got {margin}")


def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """How far the positive falls short of being nearer to the anchor than the negative is, by the margin."""
    check_margin(margin)
    number = get_enum(chosen(size_average, reduce, reduction))
    return similarity.triplet_margin_loss(anchor, positive, negative, margin, p, eps, swap, number)


def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Distance | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    """The triplet margin loss under any distance, by default the Euclidean one."""
    check_margin(margin)
    distance = pairwise_distance if distance_function is None else distance_function
    return reduced(similarity.triplet_losses(anchor, positive, negative, distance, margin, swap), reduction)


def _score_rows(input: Tensor, target: Tensor) -> Tensor:
    if input.ndim > 2 or input.ndim and input.shape[-1] == 0:
        raise RuntimeError(f"Expected non-empty vector or matrix with optional 0-dim batch size, got {input.shape}")
    if target.dtype is not int64 or not input.is_floating_point():
        raise RuntimeError(f"expected float scores and int64 targets, got {input.dtype} and {target.dtype}")
    return input if input.ndim == 2 else input.reshape(1, -1)


def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The hinge loss of the target class against each other class, to the power p, averaged over the classes."""
    if p not in (1, 2):
        raise ValueError("only p == 1 and p == 2 supported")
    if weight is not None and weight.ndim != 1:
        raise ValueError("weight must be one-dimensional")
    reduction = checked_reduction(chosen(size_average, reduce, reduction))
    scores = _score_rows(input, target)
    rows, classes = scores.shape
    if target.ndim > 1 or target.numel() != rows:
        raise RuntimeError(f"inconsistent target size, expected {rows} but got {list(target.shape)}")
    if weight is not None and weight.numel() != classes:
        raise RuntimeError(f"inconsistent weight size, expected {classes} but got {list(weight.shape)}")
    picks = target.reshape(rows, 1)
    hinges = (margin - scores.gather(1, picks) + scores).relu().scatter(1, picks, 0)
    losses = (hinges if p == 1 else hinges * hinges).mean(1)
    losses = losses if weight is None else losses * weight[picks.view(rows)]
    return reduced(losses.view(target.shape), reduction)


def multilabel_margin_loss(
    input: Tensor, target: Tensor, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
) -> Tensor:
    """The hinge loss of each listed class against each unlisted one. A row's list ends at its first -1."""
    reduction = checked_reduction(chosen(size_average, reduce, reduction))
    scores = _score_rows(input, target)
    rows, classes = scores.shape
    if target.shape != input.shape and (max(input.ndim, target.ndim) > 1 or target.numel() != classes):
        raise RuntimeError(f"inconsistent target size: {list(target.shape)} for input of size: {list(input.shape)}")
    labels = target.reshape(rows, classes)
    if bool(((labels < -1) | (labels >= classes)).any()):
        raise RuntimeError("the target is out of range")
    ended = (labels < 0).cumsum(1) > 0
    longest = int((~ended).any(0).sum())
    labels, ended = labels[:, :longest].masked_fill(ended[:, :longest], classes), ended[:, :longest]
    listed = (labels.unsqueeze(2) == arange(classes)).any(1, True)
    hinges = (1 - scores.gather(1, labels.clamp(max=classes - 1)).unsqueeze(2) + scores.unsqueeze(1)).relu()
    losses = hinges.masked_fill(listed | ended.unsqueeze(2), 0).sum((1, 2)) / classes
    return reduced(losses.view(input.shape[:-1]), reduction)
