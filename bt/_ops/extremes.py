"""Maxima, minima and their positions. NaN wins, and of equal extremes the first."""

from __future__ import annotations

from typing import Any

from bt._core.outputs import separate_out
from bt._core.reduction import extremes, reduce
from bt._core.tensor import Tensor
from bt._ops.declare import Dims, primitive, public, selector
from bt._ops.reductions import MAXIMUM, MINIMUM, with_axes_kept
from bt._ops.results import result_tuple

Max, Min = result_tuple("max", "values indices"), result_tuple("min", "values indices")
MinMax = result_tuple("aminmax", "min max")


def shared_among(ties: Tensor, grad: Tensor, dim: Dims) -> Tensor:
    """A reduction's gradient, split evenly among the marked elements of each fiber."""
    return with_axes_kept(grad, ties.shape, dim) / ties.sum(dim, True) * ties


def _tied_back(grad: Tensor, input: Tensor, result: Tensor, dim: Dims) -> Tensor:
    return shared_among(input == with_axes_kept(result, input.shape, dim), grad, dim)


def chosen_back(grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
    """The rule of an operator that picks one value of the whole tensor."""
    return shared_among(input == result if result == result else input != input, grad, None)


def picked_back(grad: Tensor, input_shape: tuple[int, ...], result_indices: Tensor, dim: int) -> Tensor:
    """The rule of an operator that returns values and their distinct positions along an axis."""
    if not input_shape:
        return grad
    if grad.ndim < len(input_shape):
        grad, result_indices = grad.unsqueeze(dim), result_indices.unsqueeze(dim)
    return grad.new_zeros(input_shape).scatter_(dim, result_indices, grad)


@public()
@primitive(input=_tied_back)
def amax(input: Tensor, dim: Dims = (), keepdim: bool = False) -> Tensor:
    """The maximum of all elements, or along some axes. Ties share the gradient."""
    return reduce(MAXIMUM, input, dim, keepdim)


@public()
@primitive(input=_tied_back)
def amin(input: Tensor, dim: Dims = (), keepdim: bool = False) -> Tensor:
    """The minimum of all elements, or along some axes. Ties share the gradient."""
    return reduce(MINIMUM, input, dim, keepdim)


@public()
@separate_out
def aminmax(input: Tensor, *, dim: int | None = None, keepdim: bool = False) -> Any:
    """The minimum and the maximum, of all elements or along an axis."""
    return MinMax(amin(input, dim, keepdim), amax(input, dim, keepdim))


def _extreme(fold: int, name: str, pair: Any, pairwise: str) -> Any:
    @primitive(input=chosen_back, node_name=f"{name.title()}Backward1")
    def overall(input: Tensor) -> Tensor:
        return reduce(fold, input)

    @primitive(input=picked_back, outputs=1, node_name=f"{name.title()}Backward0")
    def along(input: Tensor, dim: int, keepdim: bool) -> Any:
        return pair._make(extremes(fold, input, dim, keepdim))

    def choose(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
        if not isinstance(input, Tensor) or other is not None and dim is not None:
            raise TypeError(f"{name}() takes a tensor, and then either a dim or another tensor")
        if other is not None or isinstance(dim, Tensor):
            return getattr(Tensor, pairwise), input, dim if other is None else other
        return (overall, input) if dim is None else (along, input, dim, keepdim)

    choose.__name__ = name
    choose.__doc__ = f"The {pairwise} of all elements, of two tensors, or along an axis together with its position."
    return public()(selector(choose))


max, min = _extreme(MAXIMUM, "max", Max, "maximum"), _extreme(MINIMUM, "min", Min, "minimum")


def _position(fold: int, input: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    if input.dtype.name == "bool" or input.dtype.is_complex:
        raise RuntimeError(f"argmax() and argmin() do not support {input.dtype} input")
    if dim is not None:
        return extremes(fold, input, dim, keepdim)[1]
    position = extremes(fold, input.reshape(-1), 0)[1]
    return position.view([1] * input.ndim) if keepdim else position


@public()
@primitive()
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The position of the first maximum, along an axis or in the flattened tensor."""
    return _position(MAXIMUM, input, dim, keepdim)


@public()
@primitive()
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The position of the first minimum, along an axis or in the flattened tensor."""
    return _position(MINIMUM, input, dim, keepdim)
