"""Forms of the view operators that copy: `name_copy` gives the view's elements, and `name_scatter` replaces them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bt._core.dtypes import DType
from bt._core.tensor import Tensor
from bt._ops import diagonals, splitting, strided, views
from bt._ops.declare import public
from bt._ops.devices import contiguous_format


def _slice(input: Tensor, dim: int = 0, start: int | None = None, end: int | None = None, step: int = 1) -> Tensor:
    if step <= 0:
        raise RuntimeError("slice step must be positive")
    input.size(dim)
    return input[(*[slice(None)] * (dim % input.ndim), slice(start, end, step))]


def _narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    if dim >= input.ndim:  # `narrow` itself raises IndexError here
        raise RuntimeError(f"narrow_copy(): dim {dim} is out of range for a tensor with {input.ndim} axes")
    return views.narrow(input, dim, start, length)


def _any_view(input: Tensor, size: Any = None, *, dtype: DType | None = None) -> Tensor:
    how = size if dtype is None else dtype
    return input.view(how) if isinstance(how, DType) else input.reshape(how)


def _copying(name: str, view: Callable[..., Tensor]) -> None:
    def copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return view(input, *args, **kwargs).clone(memory_format=contiguous_format)

    copy.__name__, copy.__doc__ = f"{name}_copy", f"What `{name}` shows, in contiguous memory of its own."
    public(method=name == "narrow")(copy)


def _copying_each(split: Callable[..., Any]) -> None:
    def copy(input: Tensor, *args: Any, out: Any = None, **kwargs: Any) -> tuple[Tensor, ...] | None:
        pieces = split(input, *args, **kwargs)
        if out is None:
            return tuple(piece.clone(memory_format=contiguous_format) for piece in pieces)
        if len(out) != len(pieces):
            raise RuntimeError(f"expected an out= argument of size {len(pieces)}, got size {len(out)}")
        for target, piece in zip(out, pieces):
            target.resize_(piece.shape).copy_(piece)
        return None

    copy.__name__, copy.__doc__ = f"{split.__name__}_copy", f"The pieces of `{split.__name__}`, each copied."
    public(method=False)(copy)


for _split in (splitting.split_with_sizes, splitting.unbind, splitting.split):
    _copying_each(_split)
for _view in (
    *(views.expand, views.permute, views.select, views.squeeze, views.t, views.transpose),
    *(views.unsqueeze, views.view_as_complex, views.view_as_real, diagonals.diagonal),
    *(strided.as_strided, strided.unfold, Tensor.detach),
):
    _copying(_view.__name__, _view)
_copying("narrow", _narrow)
_copying("view", _any_view)
_copying("alias", lambda input: input)
_copying("slice", _slice)


def _with_same_strides(input: Tensor) -> Tensor:
    if strided.repeats_cells(input.shape, input.stride()):
        return input.clone()
    return input.new_empty_strided(input.shape, input.stride()).copy_(input)


def _scattered(whole: Tensor, src: Tensor, view: Callable[..., Tensor], *where: Any) -> Tensor:
    window = view(whole, *where)
    if window.shape != src.shape:
        raise RuntimeError(f"expected src to have the slice's size {list(window.shape)}, but got {list(src.shape)}")
    window.copy_(src)
    return whole


@public()
def select_scatter(input: Tensor, src: Tensor, dim: int, index: int) -> Tensor:
    """A copy with `src` in place of what `select` shows."""
    return _scattered(_with_same_strides(input), src, views.select, dim, index)


@public()
def slice_scatter(
    input: Tensor, src: Tensor, dim: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> Tensor:
    """A copy with `src` in place of a slice along an axis."""
    return _scattered(_with_same_strides(input), src, _slice, dim, start, end, step)


@public()
def diagonal_scatter(input: Tensor, src: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A copy with `src` in place of what `diagonal` shows."""
    return _scattered(_with_same_strides(input), src, diagonals.diagonal, offset, dim1, dim2)


@public()
def as_strided_scatter(input: Tensor, src: Tensor, size: Any, stride: Any, storage_offset: int | None = None) -> Tensor:
    """A copy with `src` in place of what `as_strided` shows. The whole storage is copied, so that strides agree."""
    offset = input.storage_offset()
    cells = input.as_strided((input._storage.nbytes // input.itemsize,), (1,), 0).clone()
    _scattered(cells, src, strided.as_strided, size, stride, offset if storage_offset is None else storage_offset)
    return cells.as_strided(input.shape, input.stride(), offset)
