"""Operators that overwrite a tensor without reading it."""

from __future__ import annotations

from bt._core.copying import copy_into, fill
from bt._core.tensor import Tensor, detach_in_place
from bt._ops.declare import FUNCTIONS, Operand, inplace_method, method, primitive


def no_gradient(grad: Tensor) -> Tensor:
    """The rule for an input that the result does not depend on."""
    return grad.new_zeros(()).expand(grad.shape)


@inplace_method
@primitive(input=no_gradient, other=lambda grad: grad, mutates=True, node_name="CopyBackwards")
def _copy(input: Tensor, other: Operand, non_blocking: bool = False) -> None:
    """Overwrites the tensor with `other`, broadcast to its shape and converted to its dtype."""
    (copy_into if isinstance(other, Tensor) else fill)(input, other)


@inplace_method
@primitive(input=no_gradient, value=lambda grad: grad, mutates=True, node_name="FillBackward0")
def _fill(input: Tensor, value: Operand) -> None:
    """Sets every element to a number or a 0-d tensor."""
    if isinstance(value, Tensor) and value.ndim:
        raise RuntimeError(f"fill_ only supports 0-dimension value tensor but got tensor with {value.ndim} dimensions.")
    if not input.is_meta:
        fill(input, value.item() if isinstance(value, Tensor) else value)


@inplace_method
@primitive(input=no_gradient, mutates=True, node_name="ZeroBackward0")
def _zero(input: Tensor) -> None:
    """Sets every element to zero."""
    fill(input, 0)


@method
def detach_(self: Tensor) -> Tensor:
    """Cuts the tensor off from its history, making it a leaf."""
    return detach_in_place(self)


@method
def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    """Sets whether autograd records operations on this leaf."""
    self.requires_grad = requires_grad
    return self


FUNCTIONS.update(fill=_fill.operator, fill_=_fill, zero_=_zero, detach_=detach_)
