"""Operators that show the same storage in another shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bt._core import views as fronts
from bt._core.dtypes import DType
from bt._core.layout import broadcast_shapes, int_tuple
from bt._core.shortcuts import shortcut
from bt._core.tensor import Tensor
from bt._ops.declare import attribute, function, method, primitive, public
from bt._ops.devices import contiguous_format
from bt._ops.padding import padded


def _reshaped_back(grad: Tensor, input_shape: tuple[int, ...]) -> Tensor:
    return grad.reshape(input_shape)


def _permuted_back(grad: Tensor, axes: Any, dims: Any) -> Tensor:
    order = [dim % grad.ndim for dim in int_tuple(axes or dims)]
    return grad.permute(sorted(range(grad.ndim), key=order.__getitem__))


def _padded_back(grad: Tensor, input_shape: tuple[int, ...], dim: int, start: int, length: int) -> Tensor:
    size = input_shape[dim]
    before = int(start) + (size if start < 0 else 0)
    return padded(grad, ((dim, before, size - before - int(length)),), 0)


def _selected_back(grad: Tensor, input_shape: tuple[int, ...], dim: int, index: int) -> Tensor:
    whole = grad.new_zeros(input_shape)
    select(whole, dim, index).copy_(grad)
    return whole


_view = primitive(input=_reshaped_back)(fronts.view)
_reshape = primitive(input=_reshaped_back, node_name="ViewBackward0")(fronts.reshape)
_permute = primitive(input=_permuted_back)(fronts.permute)
_expand = primitive(input=lambda grad: grad)(fronts.expand)  # the engine sums a gradient to its tensor's size
view, expand = method(shortcut("reshaped")(_view)), method(_expand)
reshape, permute = public()(shortcut("reshaped")(_reshape)), public()(_permute)
squeeze = public()(primitive(input=_reshaped_back)(fronts.squeeze))
unsqueeze = public()(primitive(input=_reshaped_back)(fronts.unsqueeze))
transpose = public()(primitive(input=lambda grad, dim0, dim1: grad.transpose(dim0, dim1))(fronts.transpose))
t = public()(primitive(input=lambda grad: grad.t())(fronts.t))
narrow = public()(primitive(input=_padded_back, node_name="SliceBackward0")(fronts.narrow))
select = public()(primitive(input=_selected_back)(fronts.select))
flatten, unflatten = public()(fronts.flatten), public()(fronts.unflatten)
movedim = public("moveaxis")(fronts.movedim)


@method
def view_as(self: Tensor, other: Tensor) -> Tensor:
    """A view with another tensor's shape."""
    return view(self, other.shape)


@method
def reshape_as(self: Tensor, other: Tensor) -> Tensor:
    """The tensor with another's shape."""
    return reshape(self, other.shape)


@method
def expand_as(self: Tensor, other: Tensor) -> Tensor:
    """A view broadcast to another tensor's shape."""
    return expand(self, other.shape)


@attribute
def T(self: Tensor) -> Tensor:
    """A view with the axes reversed."""
    return permute(self, (1, 0) if self.ndim == 2 else tuple(reversed(range(self.ndim))))


@attribute
def mT(self: Tensor) -> Tensor:
    """A view with the last two axes swapped."""
    if self.ndim == 1:
        raise RuntimeError("tensor.mT is only supported on matrices or batches of matrices. Got 1-D tensor.")
    return transpose(self, -2, -1) if self.ndim else self


@attribute
def H(self: Tensor) -> Tensor:
    """The conjugate transpose of a matrix."""
    if self.ndim not in (0, 2):
        raise RuntimeError(f"tensor.H is only supported on matrices (2-D tensors). Got {self.ndim}-D tensor.")
    return adjoint(self)


@attribute
def mH(self: Tensor) -> Tensor:
    """The conjugate transpose of each matrix in the last two axes."""
    return adjoint(self)


@public()
def adjoint(input: Tensor) -> Tensor:
    """The conjugate transpose of each matrix in the last two axes; a view if the tensor is real."""
    return input.mT.conj() if input.dtype.is_complex else input.mT


@public()
def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """A view with two axes swapped."""
    return transpose(input, axis0, axis1)


@public()
def swapdims(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """A view with two axes swapped."""
    return transpose(input, dim0, dim1)


@public()
def ravel(input: Tensor) -> Tensor:
    """The elements as one contiguous row, copied only if they must be."""
    return view(input.contiguous(), -1)


@public()
def broadcast_to(input: Tensor, size: Sequence[int]) -> Tensor:
    """A view broadcast to a shape."""
    return expand(input, size)


def tensors_of(arguments: tuple[Any, ...]) -> Sequence[Tensor]:
    """The tensors of a function that takes `a, b` or `[a, b]`."""
    tensors = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], (tuple, list)) else arguments
    for tensor in tensors:
        if not isinstance(tensor, Tensor):
            raise TypeError(f"expected a Tensor, not {type(tensor).__name__}")
    return tensors


@function
def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """The tensors, each broadcast to the shape that they have together."""
    given = tensors_of(tensors)
    shape = broadcast_shapes(*[tensor.shape for tensor in given])
    return tuple([tensor if tensor.shape == shape else expand(tensor, shape) for tensor in given])


def _raised(arguments: tuple[Any, ...], keys: tuple[Any, ...]) -> Any:
    """Subscripts each tensor with the key for its rank, if there is one."""
    raised = [tensor[keys[tensor.ndim]] if tensor.ndim < len(keys) else tensor for tensor in tensors_of(arguments)]
    return raised[0] if len(arguments) == 1 and isinstance(arguments[0], Tensor) else tuple(raised)


@function
def atleast_1d(*tensors: Any) -> Any:
    """Each tensor with at least one axis."""
    return _raised(tensors, (None,))


@function
def atleast_2d(*tensors: Any) -> Any:
    """Each tensor with at least two axes; a vector becomes a row."""
    return _raised(tensors, ((None, None), None))


@function
def atleast_3d(*tensors: Any) -> Any:
    """Each tensor with at least three axes: (N,) becomes (1, N, 1), and (M, N) becomes (M, N, 1)."""
    return _raised(tensors, ((None, None, None), (None, ..., None), (..., None)))


@function
@primitive(input=lambda grad: view_as_complex(grad.clone(memory_format=contiguous_format)))
def view_as_real(input: Tensor) -> Tensor:
    """A complex tensor's parts, as a real view with a last axis of size 2."""
    if not input.dtype.is_complex:
        raise RuntimeError("view_as_real is only supported for complex tensors")
    strides = (*(2 * step for step in input.stride()), 1)
    return fronts.restride(input, (*input.shape, 2), strides, 2 * input.storage_offset(), input.dtype.to_real())


@function
@primitive(input=lambda grad: view_as_real(grad))
def view_as_complex(input: Tensor) -> Tensor:
    """A real tensor whose last axis holds pairs, as a complex view."""
    dtype: DType = input.dtype.to_complex()
    if dtype.to_real() is not input.dtype:
        raise RuntimeError(f"view_as_complex needs half, float or double, not {input.dtype}")
    sizes, strides, offset = input.shape, input.stride(), input.storage_offset()
    odd = offset % 2 or any(step % 2 and size != 1 for size, step in zip(sizes[:-1], strides))
    if sizes[-1:] != (2,) or strides[-1] != 1 or odd:
        raise RuntimeError("view_as_complex needs a contiguous last axis of size 2, and even strides and offset")
    return fronts.restride(input, sizes[:-1], [step // 2 for step in strides[:-1]], offset // 2, dtype)


@function
@attribute
def real(input: Tensor) -> Tensor:
    """The real parts, as a view."""
    return view_as_real(input)[..., 0] if input.dtype.is_complex else input


@function
@attribute
def imag(input: Tensor) -> Tensor:
    """The imaginary parts, as a view."""
    if not input.dtype.is_complex:
        raise RuntimeError("imag is not implemented for tensors with non-complex dtypes.")
    return view_as_real(input)[..., 1]


Tensor._view_as_real, Tensor._view_as_complex = view_as_real, view_as_complex
