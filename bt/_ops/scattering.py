"""Writes at indexed positions. Repeated positions act in order: the last write wins, and adds add up."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt._core import views as fronts
from bt._core.copying import may_overlap
from bt._core.dtypes import int64
from bt._core.interop import as_array, from_numpy
from bt._core.kernels.replay import Action
from bt._core.layout import wrap_dim
from bt._core.operators import InPlace, Operator
from bt._core.replay import read_at, replay_at, scatter_source, slice_source
from bt._core.tensor import Tensor, allocate
from bt._ops.declare import Number, Operand, inplace_method, method, primitive, public, selector
from bt._ops.gathering import check_long, read, read_as

Shape = tuple[int, ...]
WRITE, ADD = Action.WRITE, Action.ADD
ACTIONS = {
    "sum": ADD,
    "mean": ADD,
    "prod": Action.MULTIPLY,
    "amax": Action.KEEP_MAXIMUM,
    "amin": Action.KEEP_MINIMUM,
}


def _with_row_major_copy(operator: Any) -> Any:
    """Publishes a writing operator in place, and out of place with a row-major result."""

    def out_of_place(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return operator(input.contiguous(), *args, **kwargs)

    form = Operator(out_of_place)
    vars(form).update(vars(operator))
    inplace_method(operator)
    return public()(form)


def last_writes(shape: Shape, dim: int, index: Tensor) -> Tensor:
    """For each write to a tensor of this shape, whether no later one goes to the same place."""
    axis = wrap_dim(dim, len(shape))
    count = index.shape[axis] if index.ndim > 1 else index.numel()
    order = fronts.view(from_numpy(np.arange(count)), count, *[1] * (len(shape) - axis - 1))
    if index.ndim <= 1:
        shape = tuple(size if at == axis else 1 for at, size in enumerate(shape))
    return read_at(replay_at(WRITE, allocate(shape, int64), axis, index, order, True), axis, index, True) == order


def _overwritten_back(grad: Tensor, dim: int, index: Tensor, how: Any) -> Tensor:
    return _write(grad, dim, index, grad.new_zeros(()), how)


def _written_back(grad: Tensor, dim: int, index: Tensor, values_shape: Shape) -> Tensor:
    if not index.numel():
        return grad.new_zeros(values_shape)
    taken = read(grad, dim, index).masked_fill(~last_writes(grad.shape, dim, index), 0)
    return taken if values_shape else taken.sum()


def _multiply_complex(input: Tensor, dim: int, index: Tensor, values: Tensor, how: tuple[bool, Any]) -> None:
    """The kernel treats the parts of a complex number separately, which a product does not allow."""
    product = input.contiguous().clone()
    cells = fronts.view(from_numpy(np.arange(input.numel())), input.shape)
    np.multiply.at(as_array(product).reshape(-1), as_array(read_at(cells, dim, index, *how)), as_array(values))
    input.copy_(product)


# How an index is read: whether negative positions count from the end, and what a bad one raises.
ALONG, SLICES, WRAPPING = (False, RuntimeError), (False, IndexError), (True, IndexError)


def _written(input: Tensor, dim: int, index: Tensor, values: Tensor, how: Any) -> None:
    if index.numel():
        replay_at(WRITE, input, dim, index, values, *how)


def _added(input: Tensor, dim: int, index: Tensor, values: Tensor, how: Any) -> None:
    if index.numel():
        replay_at(ADD, input, dim, index, values, *how)


def _added_back(grad: Tensor, dim: int, index: Tensor, values_shape: Shape) -> Tensor:
    return read_as(grad, dim, index, values_shape)


_write, _copy_slices, _fill_slices = (
    primitive(input=_overwritten_back, values=_written_back, mutates=True, node_name=f"{name}Backward0")(_written)
    for name in ("Scatter", "IndexCopy", "IndexFill")
)
_add, _add_slices = (
    primitive(input=lambda grad: grad, values=_added_back, mutates=True, node_name=f"{name}Backward0")(_added)
    for name in ("ScatterAdd", "IndexAdd")
)


def _contributions(like: Tensor, dim: int, index: Tensor, include_self: bool) -> Tensor:
    """How many numbers each element of the result stands for."""
    counts = _add(
        like.new_full(like.shape, include_self, dtype=int64), dim, index, like.new_ones((), dtype=int64), SLICES
    )
    return counts if include_self else counts.clamp(min=1)


def _identity(reduce: str, like: Tensor) -> Number:
    if reduce not in ("amax", "amin"):
        return int(reduce == "prod")
    if like.dtype.is_floating_point:
        return -math.inf if reduce == "amax" else math.inf
    if like.dtype.name == "bool":
        return reduce == "amin"
    limits = np.iinfo(like.dtype.name)
    return limits.min if reduce == "amax" else limits.max


def _reduced(input: Tensor, dim: int, index: Tensor, values: Tensor, how: Any, reduce: str, include_self: bool) -> None:
    if input.dtype.is_complex and reduce in ("amax", "amin"):
        raise NotImplementedError(f"{reduce} is not implemented for {input.dtype}")
    if not index.numel():
        return
    if not include_self:
        values, index = [each.clone() if may_overlap(each, input) else each for each in (values, index)]
        replay_at(WRITE, input, dim, index, input.new_full((), _identity(reduce, input)), *how)
    if reduce == "prod" and input.dtype.is_complex:
        _multiply_complex(input, dim, index, values, how)
    else:
        replay_at(ACTIONS[reduce], input, dim, index, values, *how)
    if reduce == "mean":
        whole = not (input.dtype.is_floating_point or input.dtype.is_complex)
        input.copy_(
            input.div(_contributions(input, dim, index, include_self), rounding_mode="floor" if whole else None)
        )


def _summed_back(
    grad: Tensor, dim: int, index: Tensor, values_shape: Shape, reduce: str, include_self: bool
) -> tuple[Tensor, Tensor]:
    if reduce == "mean":
        grad = grad / _contributions(grad, dim, index, include_self)
    return grad if include_self else _overwritten_back(grad, dim, index, SLICES), read_as(
        grad, dim, index, values_shape
    )


def _chosen_back(
    grad: Tensor, input: Tensor, dim: int, index: Tensor, values: Tensor, include_self: bool, result: Tensor
) -> tuple[Tensor, Tensor]:
    """Shares each gradient evenly among the numbers that tie for the extreme."""
    kept = (input == result).to(grad.dtype)
    if not include_self:
        kept = _overwritten_back(grad.new_ones(grad.shape), dim, index, SLICES)
    chosen = (values == read_as(result, dim, index, values.shape)).to(grad.dtype)
    share = grad / _add(kept, dim, index, chosen, SLICES)
    return kept * share, chosen * read_as(share, dim, index, values.shape)


def _multiplied_back(
    grad: Tensor, input: Tensor, dim: int, index: Tensor, values: Tensor, include_self: bool, result: Tensor
) -> tuple[Tensor, Tensor]:
    """Each factor gets the product of the others, which for a zero is found without dividing by it."""
    one = input.new_ones(())
    start = input if include_self else _write(input, dim, index, one, SLICES)
    zero = values == 0
    nonzero = values.masked_fill(zero, 1)
    zeros = _add((start == 0).to(int64), dim, index, zero.to(int64), SLICES)
    rest = _multiply(start.masked_fill(start == 0, 1), dim, index, nonzero, SLICES, "prod", True)
    # Of two zeros, each has the other as a factor. Their sum is zero too, but gives the second derivative.
    both = _add(start.masked_fill(start != 0, 0), dim, index, values.masked_fill(~zero, 0), SLICES)
    zeros, rest, both = (read_as(each, dim, index, values.shape) for each in (zeros, rest, both))
    for_zero = (rest * (both - values).masked_fill(zeros == 1, 1)).masked_fill(zeros > 2, 0)
    others = for_zero.where(zero, read_as(result, dim, index, values.shape) / nonzero)
    to_input = grad * _multiply(one.expand(input.shape), dim, index, values, SLICES, "prod", True).conj()
    to_values = read_as(grad, dim, index, values.shape) * others.conj()
    return to_input if include_self else _overwritten_back(to_input, dim, index, SLICES), to_values


_sum, _choose, _multiply = (
    primitive(joint=(("input", "values"), rule), mutates=True, node_name="ScatterReduceBackward0")(_reduced)
    for rule in (_summed_back, _chosen_back, _multiplied_back)
)
REDUCERS = {"sum": _sum, "mean": _sum, "prod": _multiply, "amax": _choose, "amin": _choose}


def _reducer(reduce: str) -> Any:
    if reduce not in REDUCERS:
        raise RuntimeError(f"reduce argument must be either sum, prod, mean, amax or amin, got {reduce}")
    return REDUCERS[reduce]


@_with_row_major_copy
@selector
def scatter(
    input: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None, reduce: str | None = None
) -> Any:
    """Writes each element of `src`, or one number, to the same place but for the indexed position along `dim`."""
    if (src is None) == (value is None):
        raise TypeError("scatter() takes either src or value")
    if not isinstance(src, Tensor):
        src = fronts.expand(input.new_full((), value if src is None else src), index.shape)
    values = scatter_source(input, dim, index, src)
    if reduce == "multiply":
        return _multiply, input, dim, index, values, ALONG, "prod", True
    if reduce not in (None, "add"):
        raise RuntimeError("reduce argument must be either add or multiply.")
    return _add if reduce else _write, input, dim, index, values, ALONG


@_with_row_major_copy
@selector
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Any:
    """Adds each element of `src` where `scatter` would write it."""
    return _add, input, dim, index, scatter_source(input, dim, index, src), ALONG


@_with_row_major_copy
@selector
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Any:
    """Combines what `scatter` would write to each place, by "sum", "prod", "mean", "amax" or "amin"."""
    return _reducer(reduce), input, dim, index, scatter_source(input, dim, index, src), ALONG, reduce, include_self


@_with_row_major_copy
@selector
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1) -> Any:
    """Adds `alpha` times each slice of `source` to the slice at its position along `dim`."""
    values = slice_source(input, dim, index, source)
    return _add_slices, input, dim, index, values if alpha == 1 else values * values.new_full((), alpha), SLICES


@_with_row_major_copy
@selector
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor) -> Any:
    """Writes each slice of `source` to its position along `dim`."""
    check_long(index)
    return _copy_slices, input, dim, index, slice_source(input, dim, index, source), SLICES


@_with_row_major_copy
@selector
def index_reduce(
    input: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, *, include_self: bool = True
) -> Any:
    """Combines the slices of `source` that go to each position along `dim`, by "prod", "mean", "amax" or "amin"."""
    return _reducer(reduce), input, dim, index, slice_source(input, dim, index, source), SLICES, reduce, include_self


@public(inplace=True)
@selector
def index_fill(input: Tensor, dim: int, index: Tensor, value: Operand) -> Any:
    """Sets the slices at these positions along `dim` to a number or a 0-d tensor."""
    if index.ndim > 1 or isinstance(value, Tensor) and value.ndim:
        raise RuntimeError("index_fill_ takes a vector or scalar of positions, and a 0-dimensional value")
    wrap_dim(dim, input.ndim)
    values = value.to(input.dtype) if isinstance(value, Tensor) else input.new_full((), value)
    return _fill_slices, input, dim, index, values, WRAPPING


_write_, _add_ = InPlace(_write, "put_"), InPlace(_add, "put_")


@method
def put_(self: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    """Writes or adds the elements of `source` at these positions of the flattened tensor."""
    check_long(index)
    if index.numel() != source.numel():
        raise IndexError(f"put_(): source has {source.numel()} elements, but index has {index.numel()}")
    cells = self.contiguous()
    (_add_ if accumulate else _write_)(cells.view(-1), 0, index.reshape(-1), source.reshape(-1), WRAPPING)
    return self if cells is self else self.copy_(cells)


@public()
def put(input: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    """A copy with the elements of `source` written or added at these positions of the flattened tensor."""
    return put_(input.clone(), index, source, accumulate)
