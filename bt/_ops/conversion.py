"""Copies, and conversions to other dtypes, devices, layouts and Python objects."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import Any

import numpy as np

from bt._core import interop
from bt._core.copying import as_dense, copied, copy_into
from bt._core.dtypes import DTYPES, DType, as_dtype
from bt._core.modes import is_grad_enabled
from bt._core.shortcuts import shortcut
from bt._core.tensor import Tensor, detached
from bt._ops.declare import attribute, function, method, primitive, public
from bt._ops.devices import allocate_as, contiguous_format, memory_format, on_meta, preserve_format, suggested_format
from bt._ops.factories import empty_like

_KEPT = (None, preserve_format)

method(interop.item)
method(interop.tolist)


@public()
@shortcut("clone")
@primitive(input=lambda grad: grad)
def clone(input: Tensor, *, memory_format: memory_format | None = None) -> Tensor:
    """A copy with memory of its own, through which gradients flow."""
    if memory_format is None:
        return copied(input)
    return copy_into(allocate_as(memory_format, input), input)


@primitive(input=lambda grad: grad, node_name="CloneBackward0")
def _row_major(input: Tensor) -> Tensor:
    return as_dense(input)


@method
@shortcut("contiguous")
def contiguous(self: Tensor, memory_format: memory_format = contiguous_format) -> Tensor:
    """The tensor itself if it lies without gaps in this format, and otherwise such a copy."""
    if memory_format is contiguous_format:
        return self if self.is_contiguous() else _row_major(self)
    return self if self.is_contiguous(memory_format) else clone(self, memory_format=memory_format)


@public()
def detach(input: Tensor) -> Tensor:
    """The same elements with no history."""
    return detached(input)


@primitive(input=lambda grad: grad, node_name="ToCopyBackward0")
def _converted(input: Tensor, dtype: DType, order: memory_format | None = None, device: Any = None) -> Tensor:
    if device is not None:
        return copy_into(empty_like(input, dtype=dtype, device=device, memory_format=order), input)
    return copied(input, dtype) if order is None else copy_into(allocate_as(order, input, dtype), input)


def cast(input: Tensor, dtype: DType) -> Tensor:
    """The tensor in a dtype; itself if it has it."""
    return input if input.dtype is dtype else _converted(input, dtype)


@method
@shortcut("to")
def to(
    self: Tensor,
    *args: Any,
    device: Any = None,
    dtype: DType | None = None,
    non_blocking: builtins.bool = False,
    copy: builtins.bool = False,
    memory_format: memory_format | None = None,
) -> Tensor:
    """The tensor with another dtype, device or memory format, or those of a given tensor; itself if nothing changes."""
    flags = 0
    for argument in args:
        if type(argument) is DType or type(argument) is type:
            dtype = as_dtype(argument)
        elif isinstance(argument, Tensor):
            dtype, device = argument.dtype, argument.device
        elif type(argument) is builtins.bool:  # non_blocking, then copy
            copy, flags = argument if flags else copy, flags + 1
        elif argument is not None:
            device = argument
    dtype = self.dtype if dtype is None else as_dtype(dtype)
    if memory_format is not None and memory_format is not preserve_format:
        copy = copy or suggested_format(self) is not memory_format
    if device is not None and on_meta(device) != self.is_meta:
        return _converted(self, dtype, memory_format, device)
    if dtype is self.dtype and not copy:
        return self
    return _converted(self, dtype, memory_format)


def _caster(name: str, dtype: DType) -> None:
    def convert(self: Tensor, memory_format: memory_format | None = None) -> Tensor:
        if self.dtype is dtype and (memory_format is suggested_format(self) or memory_format in _KEPT):
            return self
        return _converted(self, dtype, memory_format)

    convert.__name__, convert.__doc__ = name, f"The tensor as {dtype}; itself if it already is."
    method(shortcut("cast", dtype)(convert))


SHORT_NAMES = {
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "half": "float16",
    "float": "float32",
    "double": "float64",
    "chalf": "complex32",
    "cfloat": "complex64",
    "cdouble": "complex128",
}
for _name, _dtype in {**SHORT_NAMES, "bool": "bool", "byte": "uint8", "char": "int8", "bfloat16": "bfloat16"}.items():
    _caster(_name, DTYPES[_dtype])


@method
def cpu(self: Tensor, memory_format: memory_format | None = None) -> Tensor:
    """The tensor on the CPU, where it already is unless it has no data."""
    return self if memory_format is None and not self.is_meta else to(self, "cpu", memory_format=memory_format)


@method
def type_as(self: Tensor, other: Tensor) -> Tensor:
    """The tensor with another's dtype and device."""
    return to(self, other)


@method
def numpy(self: Tensor, *, force: builtins.bool = False) -> np.ndarray:
    """A NumPy array that shares the tensor's memory."""
    if self.requires_grad and not force and is_grad_enabled():
        raise RuntimeError("Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() instead.")
    return interop.as_array(self)


def __array__(self: Tensor, dtype: Any = None, copy: builtins.bool | None = None) -> np.ndarray:
    return np.array(numpy(self), dtype=dtype, copy=copy)


def _to_number(kind: Callable[[Any], Any]) -> Callable[[Tensor], Any]:
    def convert(self: Tensor) -> Any:
        if self.numel() != 1:
            raise ValueError("only one element tensors can be converted to Python scalars")
        return kind(interop.item(self))

    return convert


def __bool__(self: Tensor) -> builtins.bool:
    if self.numel() != 1:
        raise RuntimeError(
            f"Boolean value of Tensor with {'more than one value' if self.numel() else 'no values'} is ambiguous"
        )
    return builtins.bool(interop.item(self))


def __index__(self: Tensor) -> int:
    if self.numel() != 1 or self.dtype.is_floating_point or self.dtype.is_complex:
        raise TypeError("only integer tensors of a single element can be converted to an index")
    return int(interop.item(self))


@public()
def is_floating_point(input: Tensor) -> builtins.bool:
    """Whether the dtype is a real float."""
    return input.dtype.is_floating_point


@public()
def is_complex(input: Tensor) -> builtins.bool:
    """Whether the dtype is complex."""
    return input.dtype.is_complex


@function
def is_tensor(obj: Any) -> builtins.bool:
    """Whether an object is a tensor."""
    return isinstance(obj, Tensor)


@function
def numel(input: Tensor) -> int:
    """The number of elements."""
    return input.numel()


@attribute
def itemsize(self: Tensor) -> int:
    """The bytes of one element."""
    return self.dtype.itemsize


Tensor.element_size, Tensor.nelement, Tensor.ndimension = itemsize, Tensor.numel, Tensor.dim
Tensor.__array__, Tensor.__bool__, Tensor.__index__ = __array__, __bool__, __index__
Tensor.__array_priority__ = 1000
Tensor.__int__, Tensor.__float__, Tensor.__complex__ = _to_number(int), _to_number(float), _to_number(complex)
