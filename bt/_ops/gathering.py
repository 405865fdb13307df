"""Reads at indexed positions along one axis, or in the flattened tensor."""

from __future__ import annotations

import math
from collections.abc import Sequence

from bt._core import views as fronts
from bt._core.dtypes import bool_, int64
from bt._core.kernels.replay import Action
from bt._core.layout import broadcast_shapes, int_tuple, wrap_dim
from bt._core.outputs import separate_out
from bt._core.replay import read_at, replay_at
from bt._core.tensor import Tensor
from bt._ops.declare import function, primitive, public


def _read_back(grad: Tensor, input_shape: tuple[int, ...], dim: int, index: Tensor) -> Tensor:
    return _spread(grad, input_shape, dim, index)


@primitive(input=_read_back, node_name="IndexSelectBackward0")
def read(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """`read_at` with a gradient. A 1-D index takes whole slices; any other has the input's rank."""
    return read_at(input, dim, index, True)


def read_as(input: Tensor, dim: int, index: Tensor, shape: tuple[int, ...]) -> Tensor:
    """A read in the shape of the values that were written with this index, which may be empty or 0-d."""
    if 0 in shape:
        return input.new_zeros(shape)
    return read(input, dim, index) if shape else read(input, dim, index).view(())


@primitive(values=lambda grad, dim, index, values_shape: read_as(grad, dim, index, values_shape))
def _spread(values: Tensor, shape: tuple[int, ...], dim: int, index: Tensor) -> Tensor:
    """The adjoint of a read: zeros, with each element added where it was read."""
    whole = values.new_zeros(shape)
    return replay_at(Action.ADD, whole, dim, index, values, True, checked_already=True) if values.numel() else whole


@public()
@separate_out
@primitive(input=_read_back)
def gather(input: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    """For each element of `index`, the input's element at the same place but for that position along `dim`."""
    if sparse_grad:
        raise NotImplementedError("sparse gradients are not implemented")
    if not index.numel():
        wrap_dim(dim, input.ndim)
        return input.new_empty(index.shape)
    if (input.ndim or 1) != (index.ndim or 1):
        raise RuntimeError("Index tensor must have the same number of dimensions as input tensor")
    result = read_at(input, dim, index, False, RuntimeError)
    return result if index.ndim else fronts.view(result, ()).clone()


@public()
@separate_out
@primitive(input=_read_back)
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """The slices at these positions along an axis."""
    if index.ndim > 1:
        raise IndexError(f"Index is supposed to be a vector, but has shape {list(index.shape)}")
    if input.ndim:
        return read_at(input, dim, index)
    if index.numel() != 1:
        raise RuntimeError(f"index_select(): Index to scalar can have only 1 value, got {index.numel()} value(s)")
    return fronts.view(read_at(input, dim, index), ()).clone()


def check_long(index: Tensor) -> None:
    if index.dtype is not int64:
        raise RuntimeError(f"Expected a long tensor for index, but got {index.dtype}")


@public()
@separate_out
def take(input: Tensor, index: Tensor) -> Tensor:
    """The elements at these positions of the flattened tensor, in the shape of the index."""
    check_long(index)
    return read(input.reshape(-1), 0, index.reshape(-1)).view(index.shape)


@public()
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    """`gather` with the other axes broadcast, or without a `dim` on the flattened tensors."""
    check_long(indices)
    if dim is None:
        return read(input.reshape(-1), 0, indices.reshape(-1))
    if input.ndim != indices.ndim:
        raise RuntimeError(f"input and indices should have as many dimensions, but got {input.ndim} and {indices.ndim}")
    if not input.ndim:
        return gather(input, dim, indices)
    axis = wrap_dim(dim, input.ndim)
    shape = list(broadcast_shapes(*[(*each.shape[:axis], 1, *each.shape[axis + 1 :]) for each in (input, indices)]))
    shape[axis] = -1
    return read(input.expand(shape), axis, indices.expand(shape))


@function
def unravel_index(indices: Tensor, shape: int | Sequence[int]) -> tuple[Tensor, ...]:
    """The coordinates, one tensor for each axis, of positions in a flattened tensor of this shape."""
    if indices.dtype.is_floating_point or indices.dtype.is_complex or indices.dtype is bool_:
        raise TypeError(f"expected 'indices' to be integer dtype, but got {indices.dtype}")
    sizes = int_tuple(shape)
    if any(size < 0 for size in sizes):
        raise ValueError(f"'shape' cannot have negative values, but got {sizes}")
    flat = indices.to(int64)
    steps = flat.new_tensor([math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))])
    return (flat[..., None] // steps % flat.new_tensor(sizes)).unbind(-1)
