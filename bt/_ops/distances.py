"""The distances between all pairs of points."""

from __future__ import annotations

import math

from bt._core.distances import distances, distances_back
from bt._core.layout import broadcast_shapes
from bt._core.tensor import Tensor
from bt._ops.declare import function, not_differentiable, primitive
from bt._ops.diagonals import triu_indices
from bt._ops.joining import cat

# For each mode, the most points that are still measured directly rather than through a matrix product.
MOST_DIRECT = {
    "use_mm_for_euclid_dist_if_necessary": 25,
    "use_mm_for_euclid_dist": 0,
    "donot_use_mm_for_euclid_dist": math.inf,
}


@primitive(joint=(("weights", "x1", "x2"), not_differentiable("the gradient of cdist or pdist")))
def _pulled(weights: Tensor, x1: Tensor, x2: Tensor, p: float, lengths: Tensor) -> Tensor:
    return distances_back(weights, x1, x2, p, lengths)


@primitive(
    x1=lambda grad, x1, x2, p, result: _pulled(grad, x1, x2, p, result),
    x2=lambda grad, x1, x2, p, result: _pulled(grad.mT, x2, x1, p, result.mT),
)
def _cdist(x1: Tensor, x2: Tensor, p: float) -> Tensor:
    return distances(x1, x2, p, False)


def _root_back(grad: Tensor, result: Tensor) -> Tensor:
    return grad / (2 * result).masked_fill(result == 0, math.inf)


@primitive(squares=_root_back)
def _root(squares: Tensor) -> Tensor:
    """Rounding can leave a square below zero, and coincident points take no gradient."""
    return squares.clamp_min(0).sqrt_()


def _through_product(x1: Tensor, x2: Tensor) -> Tensor:
    """Expands the squared difference, which cancels far from the origin.

    So the origin moves to the nearest point of the box around `x2`, which brings every point of `x2` nearer.
    """
    box = x2.detach()
    origin = (box.amin(1, True).clamp_min(0) + box.amax(1, True).clamp_max(0)).nan_to_num(0, 0, 0)
    x1, x2 = x1 - origin, x2 - origin
    squares1, squares2 = (x1 * x1).sum(-1, True), (x2 * x2).sum(-1, True)
    left = cat([-2 * x1, squares1, squares1.new_ones(squares1.shape)], -1)
    return _root(left @ cat([x2, squares2.new_ones(squares2.shape), squares2], -1).mT)


def _check_points(name: str, points: Tensor, p: float) -> None:
    if points.ndim < 2 or not points.is_floating_point():
        raise RuntimeError(f"{name} needs floating point matrices, but got a {points.ndim}D tensor of {points.dtype}")
    if not p >= 0:
        raise RuntimeError(f"{name} only supports non-negative p values")


@function
def cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = "use_mm_for_euclid_dist_if_necessary") -> Tensor:
    """The p-norm distance from each row of `x1` to each row of `x2`. Batches broadcast."""
    if compute_mode not in MOST_DIRECT:
        raise ValueError(f"{compute_mode} is not a valid value for compute_mode")
    _check_points("cdist", x1, p)
    _check_points("cdist", x2, p)
    if x1.shape[-1] != x2.shape[-1] or x1.dtype is not x2.dtype:
        raise RuntimeError(
            f"cdist needs like rows, but got {x1.shape[-1]} of {x1.dtype} and {x2.shape[-1]} of {x2.dtype}"
        )
    batch, counts = broadcast_shapes(x1.shape[:-2], x2.shape[:-2]), (x1.shape[-2], x2.shape[-2])
    x1, x2 = (x.expand(*batch, -1, -1).reshape(math.prod(batch), *x.shape[-2:]) for x in (x1, x2))
    if p == 2 and max(counts) > MOST_DIRECT[compute_mode] and min(counts) and x1.dtype.itemsize >= 4:
        return _through_product(x1, x2).view(*batch, *counts)
    return _cdist(x1, x2, p).view(*batch, *counts)


def _symmetric(condensed: Tensor, count: int) -> Tensor:
    above = condensed.new_zeros(count, count).index_put(tuple(triu_indices(count, count, 1)), condensed)
    return above + above.t()


def _pdist_back(grad: Tensor, input: Tensor, p: float, result: Tensor) -> Tensor:
    return _pulled(_symmetric(grad, len(input)), input[None], input[None], p, _symmetric(result, len(input)))[0]


@function
@primitive(input=_pdist_back)
def pdist(input: Tensor, p: float = 2) -> Tensor:
    """The p-norm distance between each pair of rows, in the order of the upper triangle."""
    _check_points("pdist", input, p)
    if input.ndim != 2:
        raise RuntimeError(f"pdist only supports 2D tensors, got: {input.ndim}D")
    return distances(input[None], input[None], p, True)
