"""Operators that join tensors along an axis, or cut one apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from bt._core import views as fronts
from bt._core.copying import concatenate_into
from bt._core.dtypes import promote_types
from bt._core.layout import wrap_dim
from bt._core.tensor import Tensor, allocate
from bt._ops.declare import function, primitive, public


def _cut_back(grad: Tensor, tensors_shape: Any, dim: int) -> list[Tensor]:
    pieces, start = [], 0
    for shape in tensors_shape:
        length = 0 if shape == (0,) else shape[dim]
        pieces.append(grad.new_zeros(0) if shape == (0,) else grad.narrow(dim, start, length))
        start += length
    return pieces


def _check_tensors(name: str, tensors: Any, error: type[Exception]) -> None:
    if not isinstance(tensors, tuple | list) or not all(isinstance(tensor, Tensor) for tensor in tensors):
        raise TypeError(f"{name}() expected a tuple or list of Tensors")
    if not tensors:
        raise error(f"{name}() expected a non-empty list of Tensors")


@public("concat", "concatenate", method=False)
@primitive(tensors=_cut_back)
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Joins tensors along an existing axis."""
    _check_tensors("cat", tensors, ValueError)
    pieces = [tensor for tensor in tensors if tensor.shape != (0,)] or tensors
    shape = list(pieces[0].shape)
    if not shape:
        raise RuntimeError("zero-dimensional tensor (at position 0) cannot be concatenated")
    axis = 0 if shape == [0] else wrap_dim(dim, len(shape))
    shape[axis] = sum([piece.size(axis) for piece in pieces if piece.ndim == len(shape)])
    dtype = reduce(promote_types, {tensor.dtype for tensor in tensors})
    return concatenate_into(allocate(shape, dtype, pieces[0].is_meta), pieces, axis)


@function
@primitive(tensors=lambda grad, dim: list(grad.unbind(dim)))
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Joins tensors of one shape along a new axis."""
    _check_tensors("stack", tensors, RuntimeError)
    for number, tensor in enumerate(tensors):
        if tensor.shape != tensors[0].shape:
            raise RuntimeError(
                f"stack expects each tensor to be equal size, but got {list(tensors[0].shape)} at entry 0 "
                f"and {list(tensor.shape)} at entry {number}"
            )
    return cat([fronts.unsqueeze(tensor, dim) for tensor in tensors], dim)


def _stacked_back(grad: tuple[Tensor | None, ...], input_shape: tuple[int, ...], dim: int) -> Tensor:
    some = next(piece for piece in grad if piece is not None)
    zeros = some.new_zeros(()).expand(some.shape)
    padded = [*grad, *[None] * (input_shape[dim] - len(grad))]
    return stack([zeros if piece is None else piece for piece in padded], dim)


@public()
@primitive(input=_stacked_back)
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """The slices along an axis, as views without that axis."""
    before = (slice(None),) * wrap_dim(dim, input.ndim)
    return tuple([fronts.basic_index(input, (*before, position)) for position in range(input.size(dim))])


def _iterate(self: Tensor) -> Iterator[Tensor]:
    if not self.ndim:
        raise TypeError("iteration over a 0-d tensor")
    return iter(unbind(self))


Tensor.__iter__ = _iterate
