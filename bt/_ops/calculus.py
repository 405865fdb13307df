"""Differences, derivatives and integrals of sampled functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bt._core.dtypes import bool_, uint8
from bt._core.layout import wrap_dim, wrap_dims
from bt._core.tensor import Tensor
from bt._ops.declare import Dims, function, public
from bt._ops.joining import cat


def _neighbours(input: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """All but the last slice along an axis, and all but the first."""
    length = max(input.size(dim) - 1, 0)
    return input.narrow(dim, 0, length), input.narrow(dim, input.size(dim) - length, length)


@public()
def diff(
    input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor | None = None, append: Tensor | None = None
) -> Tensor:
    """The differences of neighbours along an axis, taken `n` times after any ends have been attached."""
    if not input.ndim or n < 0:
        raise RuntimeError(f"diff expects at least one dimension and n >= 0, but got {input.ndim} and {n}")
    wrap_dim(dim, input.ndim)
    if n == 0:
        return input.clone()
    if prepend is not None or append is not None:
        input = cat([piece for piece in (prepend, input, append) if piece is not None], dim)
    for _ in range(min(n, input.size(dim))):
        before, after = _neighbours(input, dim)
        input = after != before if input.dtype is bool_ else after - before
    return input


def _doubled_areas(y: Tensor, x: Tensor | None, dx: float | None, dim: int) -> Tensor:
    if y.dtype is bool_ or x is not None and x.dtype is bool_ or isinstance(dx, bool | complex):
        raise RuntimeError("trapezoid: x and y must be numbers, not bools, and dx a real number")
    before, after = _neighbours(y, dim)
    if x is None:
        return (before + after) * (1.0 if dx is None else float(dx))
    if dx is not None:
        raise TypeError("trapezoid takes either x or dx")
    if x.ndim == 1:
        if len(x) != y.size(dim):
            raise RuntimeError("trapezoid: There must be one `x` value for each sample point")
        x = x.view(len(x), *[1] * (y.ndim - 1 - wrap_dim(dim, y.ndim)))
    return (before + after) * diff(x.view(*[1] * (y.ndim - x.ndim), *x.shape), 1, wrap_dim(dim, y.ndim))


@public("trapz", method=False)
def trapezoid(y: Tensor, x: Tensor | None = None, *, dx: float | None = None, dim: int = -1) -> Tensor:
    """The integral along an axis by the trapezoid rule, over points `x` or at steps of `dx`, by default 1."""
    return _doubled_areas(y, x, dx, dim).sum(wrap_dim(dim, y.ndim)) / 2


@function
def cumulative_trapezoid(y: Tensor, x: Tensor | None = None, *, dx: float | None = None, dim: int = -1) -> Tensor:
    """As `trapezoid`, up to each point after the first."""
    return _doubled_areas(y, x, dx, dim).cumsum(wrap_dim(dim, y.ndim)) / 2


def _derivative(values: Tensor, spacing: Any, edge_order: int) -> Tensor:
    """Along the last axis: the slope of the parabola through each point and its neighbours."""
    if isinstance(spacing, Tensor) and spacing.ndim:
        if spacing.device != values.device:
            raise RuntimeError(f"torch.gradient expected spacing on {values.device}, but it is on {spacing.device}")
        if spacing.shape != values.shape[-1:]:
            raise RuntimeError("torch.gradient expected each element of spacing to hold one coordinate for each point")
        steps = diff(spacing)
        slopes = diff(values) / steps
        before, after = _neighbours(steps, -1)
        bends = diff(slopes) / (before + after)
        middle, first_step, last_step = slopes[..., :-1] + bends * before, steps[0], steps[-1]
        first, last = slopes[..., :1], slopes[..., -1:]
        if edge_order == 2:
            first, last = first - bends[..., :1] * first_step, last + bends[..., -1:] * last_step
    else:
        middle = (values[..., 2:] - values[..., :-2]) / (2 * spacing)
        first, last = diff(values[..., :2]) / spacing, diff(values[..., -2:]) / spacing
        if edge_order == 2:
            first, last = 2 * first - middle[..., :1], 2 * last - middle[..., -1:]
    return cat([first, middle, last], -1)


@function
def gradient(input: Tensor, *, spacing: Any = None, dim: Dims = None, edge_order: int = 1) -> tuple[Tensor, ...]:
    """Estimates the derivative along each axis by central differences. `spacing` gives steps or coordinates."""
    axes = tuple(range(input.ndim)) if dim is None else wrap_dims(dim, input.ndim)
    spacings = spacing if isinstance(spacing, Sequence) else [1 if spacing is None else spacing] * len(axes)
    if input.dtype is uint8 or input.dtype is bool_:
        raise RuntimeError(f"torch.gradient does not support {input.dtype} input.")
    if len(spacings) != len(axes) or len(set(axes)) != len(axes):
        raise RuntimeError(f"torch.gradient expected distinct dims and one spacing for each, but got dims {axes}")
    if edge_order not in (1, 2) or any(input.size(axis) <= edge_order for axis in axes):
        raise RuntimeError("torch.gradient needs an edge_order of 1 or 2, and more points than that along each axis")
    return tuple(
        _derivative(input.transpose(axis, -1), step, edge_order).transpose(axis, -1).contiguous()
        for axis, step in zip(axes, spacings)
    )
