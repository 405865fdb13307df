"""Operators that cut a tensor into views."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from bt._core import views as fronts
from bt._core.dtypes import int64
from bt._core.layout import wrap_dim
from bt._core.tensor import Tensor
from bt._ops.declare import primitive, public, selector
from bt._ops.joining import cat, stack

Gradients = tuple[Tensor | None, ...]  # None for the results that nothing used


def _stacked_back(grad: Gradients, input_shape: tuple[int, ...], dim: int) -> Tensor:
    some = next(piece for piece in grad if piece is not None)
    zeros = some.new_zeros(()).expand(some.shape)
    padded = [*grad, *[None] * (input_shape[dim] - len(grad))]
    return stack([zeros if piece is None else piece for piece in padded], dim)


def _joined_back(front: Any, grad: Gradients, shape: tuple[int, ...], how: Any, dim: int) -> Tensor:
    """Joins the pieces' gradients. Cutting a tensor of zeros in the same way stands in for those that are missing."""
    some = next(piece for piece in grad if piece is not None)
    zeros = front(some.new_zeros(()).expand(shape), how, dim)
    given = [*grad, *[None] * (len(zeros) - len(grad))]
    return cat([zero if piece is None else piece for piece, zero in zip(given, zeros)], dim)


unbind = public()(primitive(input=_stacked_back)(fronts.unbind))


def _split_back(grad: Gradients, input_shape: tuple[int, ...], split_size: int, dim: int) -> Tensor:
    return _joined_back(fronts.split, grad, input_shape, split_size, dim)


def _sized_back(grad: Gradients, input_shape: tuple[int, ...], split_sizes: Sequence[int], dim: int) -> Tensor:
    return _joined_back(fronts.split_with_sizes, grad, input_shape, split_sizes, dim)


def _chunked_back(grad: Gradients, input_shape: tuple[int, ...], chunks: int, dim: int) -> Tensor:
    return _joined_back(fronts.chunk, grad, input_shape, chunks, dim)


_split = primitive(input=_split_back)(fronts.split)
split_with_sizes = public("unsafe_split_with_sizes")(primitive(input=_sized_back)(fronts.split_with_sizes))
chunk = public("unsafe_chunk")(primitive(input=_chunked_back, node_name="SplitBackward0")(fronts.chunk))


@public("unsafe_split")
@selector
def split(tensor: Tensor, split_size_or_sections: Any = None, dim: int = 0, *, split_size: Any = None) -> Any:
    """Consecutive views along an axis: all of one length but the last, or of each length in a list."""
    lengths = split_size if split_size_or_sections is None else split_size_or_sections
    return split_with_sizes if isinstance(lengths, (tuple, list)) else _split, tensor, lengths, dim


@public()
def tensor_split(
    input: Tensor, indices_or_sections: Any = None, dim: int = 0, *, sections: Any = None, indices: Any = None
) -> tuple[Tensor, ...]:
    """Views along an axis: a number of nearly equal sections, or the slices between the given positions."""
    how: Any = next((given for given in (indices_or_sections, sections, indices) if given is not None), None)
    if not input.ndim:
        raise RuntimeError("tensor_split expected at least a 1-dimensional tensor, but got a tensor with 0 dims")
    if isinstance(how, Tensor):
        if how.dtype is not int64 or how.ndim > 1:
            raise RuntimeError("tensor_split expected a zero-dimensional or one-dimensional tensor of dtype long")
        how = how.tolist()
    if isinstance(how, Sequence):
        before = (slice(None),) * wrap_dim(dim, input.ndim)
        return tuple([input[(*before, slice(start, stop))] for start, stop in pairwise((0, *how, None))])
    if how <= 0:
        raise RuntimeError(f"number of sections must be larger than 0, got {how}")
    length, longer = divmod(input.size(dim), how)
    return split_with_sizes(input, [length + 1] * longer + [length] * (how - longer), dim)


def _split_evenly(name: str, input: Tensor, how: Any, dim: int) -> tuple[Tensor, ...]:
    rank = {"hsplit": 1, "vsplit": 2, "dsplit": 3}[name]
    if input.ndim < rank:
        raise RuntimeError(f"torch.{name} requires a tensor with at least {rank} dimensions, but got {input.ndim}")
    if isinstance(how, int) and (how == 0 or input.shape[dim] % how):
        raise RuntimeError(f"torch.{name}: size {input.shape[dim]} of dimension {dim} is not divisible by {how}")
    return tensor_split(input, how, dim)


@public()
def hsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """`tensor_split` along the second axis, or a vector's only one. Sections must be equal."""
    return _split_evenly("hsplit", input, indices_or_sections, int(input.ndim > 1))


@public()
def vsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """`tensor_split` along the first axis. Sections must be equal."""
    return _split_evenly("vsplit", input, indices_or_sections, 0)


@public()
def dsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """`tensor_split` along the third axis. Sections must be equal."""
    return _split_evenly("dsplit", input, indices_or_sections, 2)


def _iterate(self: Tensor) -> Iterator[Tensor]:
    if not self.ndim:
        raise TypeError("iteration over a 0-d tensor")
    return iter(unbind(self))


Tensor.__iter__ = _iterate
