"""Operators that join tensors along an axis, or into a grid."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

import bt._core.joining as fronts
from bt._core.dtypes import get_default_dtype
from bt._core.interop import from_numpy
from bt._core.outputs import separate_out
from bt._core.tensor import Tensor, allocate
from bt._ops.declare import function, primitive, public
from bt._ops.padding import padded
from bt._ops.views import atleast_1d, atleast_2d, atleast_3d, tensors_of


def _cut_back(grad: Tensor, tensors_shape: Any, dim: int) -> list[Tensor]:
    if (0,) not in tensors_shape:
        return list(grad.split_with_sizes([shape[dim] for shape in tensors_shape], dim))
    kept = [shape for shape in tensors_shape if shape != (0,)]
    pieces = iter(_cut_back(grad, kept, dim) if kept else ())
    return [grad.new_zeros(0) if shape == (0,) else next(pieces) for shape in tensors_shape]


def _check_tensors(name: str, tensors: Any) -> None:
    if not isinstance(tensors, (tuple, list)):
        raise TypeError(f"{name}() expected a tuple or list of Tensors")
    if not tensors:
        raise RuntimeError(f"{name}() expected a non-empty list of Tensors")


cat = public("concat", "concatenate", method=False)(
    separate_out(primitive(tensors=_cut_back)(fronts.cat), converts=True)
)
stack = function(primitive(tensors=lambda grad, dim: list(grad.unbind(dim)))(fronts.stack))


@public("row_stack", method=False)
def vstack(tensors: Sequence[Tensor]) -> Tensor:
    """Joins tensors along the first axis, taking vectors as rows."""
    _check_tensors("vstack", tensors)
    return cat(atleast_2d(tensors))


@function
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Joins tensors along the second axis, or vectors end to end."""
    _check_tensors("hstack", tensors)
    pieces = atleast_1d(tensors)
    return cat(pieces, int(pieces[0].ndim > 1))


@function
def dstack(tensors: Sequence[Tensor]) -> Tensor:
    """Joins tensors along the third axis, after `atleast_3d`."""
    _check_tensors("dstack", tensors)
    return cat(atleast_3d(tensors), 2)


@function
def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Joins tensors along the second axis, taking vectors as columns."""
    _check_tensors("column_stack", tensors)
    return cat(
        [tensor if tensor.ndim > 1 else tensor.reshape(tensor.numel(), 1) for tensor in tensors_of((tensors,))], 1
    )


@function
def block_diag(*tensors: Tensor) -> Tensor:
    """A matrix with these blocks along its diagonal and zeros elsewhere."""
    blocks = atleast_2d(tensors)
    if not blocks:
        return allocate((1, 0), get_default_dtype())
    if any(block.ndim > 2 for block in blocks):
        raise RuntimeError("torch.block_diag: Input tensors must have 2 or fewer dimensions.")
    width, before, bands = sum(block.shape[1] for block in blocks), 0, []
    for block in blocks:
        bands.append(padded(block, ((1, before, width - before - block.shape[1]),), 0))
        before += block.shape[1]
    return cat(bands)


@function
def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """Views that spread each vector along its own axis of a grid. "xy" swaps the first two axes."""
    vectors = tensors_of(tensors)
    if not vectors or any(vector.ndim > 1 or vector.dtype is not vectors[0].dtype for vector in vectors):
        raise RuntimeError("meshgrid expects one or more 0-d or 1-d tensors of the same dtype")
    if indexing not in (None, "ij", "xy"):
        raise RuntimeError(f'torch.meshgrid: indexing must be one of "xy" or "ij", but received: {indexing}')
    axes = list(range(len(vectors)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    shape = [vectors[axis].numel() for axis in axes]
    return tuple(
        vector.view([size if other == axis else 1 for other, size in enumerate(shape)]).expand(shape)
        for vector, axis in zip(vectors, axes)
    )


@function
def cartesian_prod(*tensors: Tensor) -> Tensor:
    """A row for each way to pick one element from every vector."""
    if any(vector.ndim != 1 for vector in tensors_of(tensors)):
        raise RuntimeError("cartesian_prod expects 1D vectors")
    return tensors[0] if len(tensors) == 1 else stack(meshgrid(tensors), -1).flatten(0, -2)


@function
def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    """A row for each way to choose `r` elements of a vector, in lexicographic order."""
    if input.ndim != 1 or r < 0:
        raise RuntimeError(f"combinations expects a 1D vector and r >= 0, but got shape {list(input.shape)} and r={r}")
    if r == 0:
        return input.new_empty(0)
    if len(input) < (1 if with_replacement else r):
        return input[:0, None].expand(0, r).clone()
    input.new_empty(r)  # one row, which fails at once if it is too long
    positions = np.arange(len(input))
    chosen = positions[:, None]
    for _ in range(r - 1):
        rows, following = np.nonzero(positions >= chosen[:, -1:] + (not with_replacement))
        chosen = np.column_stack([chosen[rows], following])
    return input[from_numpy(chosen)]
