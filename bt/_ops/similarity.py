"""Distances between paired vectors, and the losses that `bt` itself exports, which number their reductions."""

from __future__ import annotations

import math
from collections.abc import Callable

from bt._core.layout import broadcast_shapes
from bt._core.pointwise import result_type
from bt._core.tensor import Tensor
from bt._ops.declare import function
from bt._ops.losses import REDUCTIONS, reduced

Distance = Callable[[Tensor, Tensor], Tensor]


def _floored_length(vectors: Tensor, dim: int, eps: float) -> Tensor:
    length = vectors.norm(2, dim, True).clone()
    length.detach().clamp_(min=eps)  # the floor leaves the gradient alone
    return length


@function
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along an axis. Each length is held above `eps`."""
    dtype, shape = result_type(x1, x2), broadcast_shapes(x1.shape, x2.shape)
    if not dtype.is_floating_point:
        raise RuntimeError(f"expected common dtype to be floating point, yet common dtype is {dtype}")
    if eps < 0:
        raise RuntimeError(f"eps must be non-negative, got: {eps}")
    x1, x2 = x1.to(dtype).expand(shape), x2.to(dtype).expand(shape)
    return ((x1 / _floored_length(x1, dim, eps)) * (x2 / _floored_length(x2, dim, eps))).sum(dim)


@function
def pairwise_distance(x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False) -> Tensor:
    """The p-norm of `x1 - x2 + eps` along the last axis."""
    return (x1 - x2 + eps).norm(p, -1, keepdim)


def _check_ranks(name: str, *tensors: Tensor) -> None:
    ranks = [tensor.ndim for tensor in tensors]
    if len(set(ranks)) > 1:
        raise RuntimeError(f"{name}: all inputs must have the same number of dimensions, but they have {ranks}")


@function
def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: int = 1
) -> Tensor:
    """One minus the cosine where the target is 1, and its excess over the margin where it is -1."""
    if target.ndim > 1 or not input1.ndim == input2.ndim == target.ndim + 1:
        raise RuntimeError(
            "cosine_embedding_loss expects 2D inputs with a 1D target, or 1D inputs with a 0D target, but got sizes "
            f"{list(input1.shape)}, {list(input2.shape)} and {list(target.shape)}"
        )
    squares = ((input1 * input1).sum(-1) + 1e-12) * ((input2 * input2).sum(-1) + 1e-12)
    cosine = (input1 * input2).sum(-1) / squares.sqrt()
    unlike = 255 if target.dtype.name == "uint8" else -1  # what -1 becomes in that dtype
    losses = (1 - cosine).where(target == 1, 0) + (cosine - margin).clamp_min(0).where(target == unlike, 0)
    return reduced(losses, REDUCTIONS[reduction])


@function
def hinge_embedding_loss(input: Tensor, target: Tensor, margin: float = 1.0, reduction: int = 1) -> Tensor:
    """The input where the target is 1, and its shortfall from the margin where it is -1."""
    losses = (margin - input).clamp_min(0).where(target != 1, 0) + input.where(target != -1, 0)
    return reduced(losses, REDUCTIONS[reduction])


@function
def margin_ranking_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: int = 1
) -> Tensor:
    """How far the first input falls short of leading (target 1) or trailing (-1) the second by the margin."""
    _check_ranks("margin_ranking_loss", input1, input2, target)
    return reduced((-target * (input1 - input2) + margin).clamp_min(0), REDUCTIONS[reduction])


@function
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2.0,
    eps: float = 1e-6,
    swap: bool = False,
    reduction: int = 1,
) -> Tensor:
    """How far the positive falls short of being nearer to the anchor than the negative is, by the margin."""
    losses = triplet_losses(anchor, positive, negative, lambda a, b: pairwise_distance(a, b, p, eps), margin, swap)
    return reduced(losses, REDUCTIONS[reduction])


def triplet_losses(
    anchor: Tensor, positive: Tensor, negative: Tensor, distance: Distance, margin: float, swap: bool
) -> Tensor:
    """The loss of each triplet. With `swap`, the negative's distance is to the nearer of the other two."""
    _check_ranks("triplet_margin_loss", anchor, positive, negative)
    near, far = distance(anchor, positive), distance(anchor, negative)
    if swap:
        far = far.minimum(distance(positive, negative))
    return (margin + near - far).clamp_min(0)


@function
def kl_div(input: Tensor, target: Tensor, reduction: int = 1, *, log_target: bool = False) -> Tensor:
    """The terms of the Kullback-Leibler divergence of the target from the log-probabilities in `input`."""
    if not (input.is_floating_point() and target.is_floating_point()):
        raise RuntimeError(f"kl_div needs real floating point inputs, not {input.dtype} and {target.dtype}")
    terms = target.exp() * (target - input) if log_target else target.xlogy(target) - target * input
    return reduced(terms, REDUCTIONS[reduction])


@function
def poisson_nll_loss(input: Tensor, target: Tensor, log_input: bool, full: bool, eps: float, reduction: int) -> Tensor:
    """Minus the log-likelihood of Poisson counts. `full` adds Stirling's approximation of the constant term."""
    losses = input.exp() - target * input if log_input else input - target * (input + eps).log()
    if full:
        stirling = target * target.log() - target + 0.5 * (2 * math.pi * target).log()
        losses = losses + stirling.masked_fill(target <= 1, 0)
    return reduced(losses, REDUCTIONS[reduction])
