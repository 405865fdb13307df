"""Sampling of images at the points of a grid."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from bt._core.tensor import Tensor
from bt._ops.grids import MODES, PADDING_MODES, affine_grid_generator, grid_sampler

__all__ = ["affine_grid", "grid_sample"]


def _aligned(align_corners: bool | None) -> bool:
    if align_corners is None:
        warnings.warn("align_corners defaults to False; old code that relied on True must pass it", stacklevel=3)
    return bool(align_corners)


def grid_sample(
    input: Tensor, grid: Tensor, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool | None = None
) -> Tensor:
    """Interpolates images or volumes at a grid's points, (x, y) or (x, y, z), which span them from -1 to 1."""
    for name, value, choices in (("mode", mode, MODES), ("padding_mode", padding_mode, PADDING_MODES)):
        if value not in choices:
            raise ValueError(f"grid_sample(): expected {name} to be one of {choices}, but got {value!r}")
    return grid_sampler(input, grid, MODES.index(mode), PADDING_MODES.index(padding_mode), _aligned(align_corners))


def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool | None = None) -> Tensor:
    """The grid with which `grid_sample` applies each affine map in `theta`, for a result of this size."""
    rank = len(size) - 2
    if not theta.is_floating_point():
        raise ValueError(f"Expected theta to have floating point type, but got {theta.dtype}")
    if rank not in (2, 3):
        raise NotImplementedError(f"affine_grid only supports 4D and 5D sizes, but got {list(size)}")
    if theta.shape[1:] != (rank, rank + 1) or min(size) < 1:
        raise ValueError(
            f"Expected a positive size and Nx{rank}x{rank + 1} matrices, but got {list(size)} and {list(theta.shape)}"
        )
    return affine_grid_generator(theta, size, _aligned(align_corners))
