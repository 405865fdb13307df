"""The older way to make and convert tensors: `Tensor(...)`, `FloatTensor(...)`, `Tensor.new` and `Tensor.type`."""

from __future__ import annotations

import builtins
from typing import Any

import numpy as np

from bt._core.dtypes import DTYPES, DType, get_default_dtype, set_default_dtype
from bt._core.layout import Size
from bt._core.tensor import Tensor, allocate, detached
from bt._ops.declare import FUNCTIONS, function, method
from bt._ops.devices import CPU, DeviceLike, on_meta, strided
from bt._ops.factories import as_tensor

TYPE_NAMES = {
    DTYPES[dtype]: f"{name}Tensor"
    for dtype, name in {
        **dict(bool="Bool", uint8="Byte", int8="Char", int16="Short", int32="Int", int64="Long"),
        **dict(float16="Half", bfloat16="BFloat16", float32="Float", float64="Double"),
    }.items()
}
OTHER_NAMES = dict(complex32="ComplexHalf", complex64="ComplexFloat", complex128="ComplexDouble")
OTHER_NAMES.update(uint16="UInt16", uint32="UInt32", uint64="UInt64")


def _construct(dtype: DType, args: tuple[Any, ...], device: DeviceLike, size: Any = None, data: Any = None) -> Tensor:
    """Sizes give an uninitialised tensor. A tensor, array or storage is shared, and other data is copied."""
    if len(args) == 1 and not isinstance(args[0], (int, Size, np.integer)):
        data = args[0]
        if data is None or isinstance(data, (float, complex, np.generic)):
            raise TypeError(f"new(): data must be a sequence (got {builtins.type(data).__name__})")
    if data is None:
        return allocate(args or (0 if size is None else size), dtype, on_meta(device))
    if isinstance(data, Tensor):
        if data.dtype is not dtype:
            raise TypeError(f"expected a tensor of {dtype}, but got one of {data.dtype}")
        return data[...]
    if hasattr(data, "data_ptr"):
        return allocate(0, dtype).set_(data)
    return as_tensor(data, dtype=dtype, device=device)


def _new_tensor(cls: Any, *args: Any, device: DeviceLike = None, size: Any = None, data: Any = None) -> Tensor:
    dtype = args[0].dtype if len(args) == 1 and isinstance(args[0], Tensor) else get_default_dtype()
    tensor = _construct(dtype, args, device or CPU, size, data)
    if cls is Tensor:
        return tensor
    return tensor.as_subclass(cls) if tensor.requires_grad else detached(tensor, cls)


Tensor.__new__ = staticmethod(_new_tensor)  # type: ignore[method-assign,assignment]


@method
def new(self: Tensor, *args: Any, device: DeviceLike = None, size: Any = None, data: Any = None) -> Tensor:
    """A tensor with this one's dtype and device, from sizes or from data."""
    return _construct(self.dtype, args, device or self.device, size, data)


class tensortype(builtins.type):
    """A class that stands for the tensors of one dtype on one kind of device."""

    dtype: DType
    device: str
    layout, is_sparse = strided, False

    def __call__(cls, *args: Any, device: DeviceLike = None, size: Any = None, data: Any = None) -> Tensor:
        return _construct(cls.dtype, args, device or cls.device, size, data)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor) and instance.dtype is cls.dtype and instance.device.type == cls.device


def tensor_types(device: str) -> dict[str, tensortype]:
    """`FloatTensor` and its kin for a kind of device, by name."""
    fields = {"__module__": "torch" if device == "cpu" else f"torch.{device}", "is_cuda": device == "cuda"}
    return {
        name: tensortype(name, (), fields | {"dtype": dtype, "device": device}) for dtype, name in TYPE_NAMES.items()
    }


def _type_name(dtype: DType) -> str:
    return TYPE_NAMES.get(dtype) or f"{OTHER_NAMES.get(dtype.name, dtype.name.capitalize())}Tensor"


def _resolved(kind: Any) -> tuple[DType, str]:
    """The dtype and device that a tensor type, or its name, stands for."""
    if isinstance(kind, tensortype):
        return kind.dtype, kind.device
    if kind is Tensor or kind == "torch.Tensor":
        return get_default_dtype(), "cpu"
    if not isinstance(kind, str):
        raise TypeError("dtype must be a type, str, or dtype object")
    module, _, name = kind.rpartition(".")
    for dtype in DTYPES.values():
        if name == _type_name(dtype) and module in ("torch", "torch.cuda", "torch.meta"):
            return dtype, module.partition(".")[2] or "cpu"
    raise ValueError(f"invalid type: '{kind}'")


@method
def type(self: Tensor, dtype: Any = None, non_blocking: bool = False, *, memory_format: Any = None) -> Any:
    """The name of the tensor's type, or the tensor converted to a dtype, a tensor type or the name of one."""
    if dtype is None:
        return f"torch.{'meta.' if self.is_meta else ''}{_type_name(self.dtype)}"
    dtype, device = (dtype, None) if isinstance(dtype, DType) else _resolved(dtype)
    return self.to(device=device, dtype=dtype, memory_format=memory_format)


@function
def set_default_tensor_type(t: Any, /) -> None:
    """Sets the default dtype to that of a floating-point tensor type."""
    dtype, device = _resolved(t)
    if device != "cpu":
        raise TypeError(f"type {t} not available: bt runs on the CPU only")
    set_default_dtype(dtype)


FUNCTIONS.update(tensor_types("cpu"))
