"""Operators that make tensors."""

from __future__ import annotations

import warnings
from array import array
from mmap import mmap
from typing import Any

import numpy as np

from bt._core import interop
from bt._core.copying import fill
from bt._core.dtypes import DType, as_dtype
from bt._core.layout import int_tuple
from bt._core.pointwise import result_type
from bt._core.shortcuts import shortcut
from bt._core.storage import Storage
from bt._core.tensor import Tensor, allocate, allocate_like, from_storage
from bt._core.views import diagonal
from bt._ops.declare import FUNCTIONS, Number, function, method
from bt._ops.devices import CPU, DeviceLike, allocate_as, check_strided, contiguous_format, memory_format, on_meta


def new_tensor_of(
    size: Any,
    dtype: DType | None = None,
    *,
    layout: Any = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    pin_memory: bool | None = False,
    memory_format: memory_format | None = None,
) -> Tensor:
    """An uninitialised tensor, from the keywords that every factory takes."""
    if layout is not None:
        check_strided(layout)
    if pin_memory:
        raise RuntimeError("pinned memory needs an accelerator, and bt runs on the CPU only")
    tensor = allocate(size, as_dtype(dtype), on_meta(device))
    if memory_format is not None:
        tensor = from_storage(tensor._storage, tensor.dtype, tensor.shape, memory_format.strides_for(tensor.shape))
    if requires_grad:
        tensor.requires_grad = True
    return tensor


def sized(shape: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """The size of a factory that takes `2, 3`, `(2, 3)` or `size=(2, 3)`."""
    if not shape and "size" not in options:
        raise TypeError("missing required argument 'size'")
    return shape or options.pop("size")


@function
@shortcut("sized")
def empty(*size: Any, **options: Any) -> Tensor:
    """A tensor whose elements are uninitialised."""
    return new_tensor_of(sized(size, options), **options)


@function
@shortcut("sized", 0)
def zeros(*size: Any, **options: Any) -> Tensor:
    """A tensor of zeros."""
    return fill(new_tensor_of(sized(size, options), **options), 0)


@function
@shortcut("sized", 1)
def ones(*size: Any, **options: Any) -> Tensor:
    """A tensor of ones."""
    return fill(new_tensor_of(sized(size, options), **options), 1)


def plain_number(value: Any) -> Number:
    return value.item() if isinstance(value, Tensor) else value


@function
def full(size: Any, fill_value: Number, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """A tensor filled with one number, whose type gives the default dtype."""
    fill_value = plain_number(fill_value)
    return fill(empty(size, dtype=dtype or result_type(fill_value), **options), fill_value)


@function
@shortcut("like")
def empty_like(
    input: Tensor,
    *,
    dtype: DType | None = None,
    device: DeviceLike = None,
    memory_format: memory_format | None = None,
    **options: Any,
) -> Tensor:
    """An uninitialised tensor with the shape, dtype, device and memory order of another."""
    like = allocate_like(input, dtype) if memory_format is None else allocate_as(memory_format, input, dtype)
    if device is None and not options:
        return like
    tensor = new_tensor_of(like.shape, like.dtype, device=device or input.device, **options)
    tensor.data = from_storage(tensor._storage, like.dtype, like.shape, like.stride())
    return tensor


@function
@shortcut("like", 0)
def zeros_like(input: Tensor, **options: Any) -> Tensor:
    """Zeros with the shape, dtype, device and memory order of another tensor."""
    return fill(empty_like(input, **options), 0)


@function
@shortcut("like", 1)
def ones_like(input: Tensor, **options: Any) -> Tensor:
    """Ones with the shape, dtype, device and memory order of another tensor."""
    return fill(empty_like(input, **options), 1)


@function
def full_like(input: Tensor, fill_value: Number, **options: Any) -> Tensor:
    """One number, with the shape, dtype, device and memory order of another tensor."""
    return fill(empty_like(input, **options), plain_number(fill_value))


@method
@shortcut("new")
def new_empty(
    self: Tensor, *size: Any, dtype: DType | None = None, device: DeviceLike = None, **options: Any
) -> Tensor:
    """An uninitialised tensor with this one's dtype and device."""
    return new_tensor_of(sized(size, options), dtype or self.dtype, device=device or self.device, **options)


@method
@shortcut("new", 0)
def new_zeros(self: Tensor, *size: Any, **options: Any) -> Tensor:
    """Zeros with this tensor's dtype and device."""
    return fill(new_empty(self, *size, **options), 0)


@method
@shortcut("new", 1)
def new_ones(self: Tensor, *size: Any, **options: Any) -> Tensor:
    """Ones with this tensor's dtype and device."""
    return fill(new_empty(self, *size, **options), 1)


@method
def new_full(self: Tensor, size: Any, fill_value: Number, **options: Any) -> Tensor:
    """One number, with this tensor's dtype and device."""
    return fill(new_empty(self, size, **options), plain_number(fill_value))


@function
def empty_strided(size: Any, stride: Any, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """An uninitialised tensor with these strides."""
    tensor = new_tensor_of(0, dtype, **options)
    memory: Storage = tensor._storage
    tensor.data = from_storage(memory, tensor.dtype, int_tuple(size), int_tuple(stride), grow=True)
    return tensor


def placed(values: Tensor, device: DeviceLike = None, requires_grad: bool = False, **options: Any) -> Tensor:
    """Fresh values with the keywords of a factory applied."""
    if options or on_meta(device):
        target = new_tensor_of(values.shape, values.dtype, device=device, **options)
        values = target if target.is_meta else values
    if requires_grad:
        values.requires_grad = True
    return values


@function
@shortcut("data")
def tensor(data: Any, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """A new tensor holding a copy of a number, an array, or nested sequences of them."""
    if isinstance(data, Tensor):
        warnings.warn("To copy a tensor, use sourceTensor.detach().clone() rather than torch.tensor().", stacklevel=2)
    return placed(interop.from_data(data, dtype), **options)


@method
def new_tensor(
    self: Tensor, data: Any, dtype: DType | None = None, device: DeviceLike = None, **options: Any
) -> Tensor:
    """A copy of the data with this tensor's dtype and device."""
    return placed(interop.from_data(data, dtype or self.dtype), device or self.device, **options)


@function
def as_tensor(data: Any, dtype: DType | None = None, device: DeviceLike = None) -> Tensor:
    """The data as a tensor, sharing the memory of a tensor or array where the dtype allows."""
    if isinstance(data, Tensor):
        return data if device is None and dtype is None else data.to(device=device, dtype=dtype)
    shares = isinstance(data, np.ndarray) and data.dtype != object
    return placed(interop.from_array(data, dtype) if shares else interop.from_data(data, dtype), device)


@function
def scalar_tensor(s: Number, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """A 0-d tensor holding a number, by default in the default float dtype."""
    return fill(new_tensor_of((), dtype, **options), plain_number(s))


@function
def eye(n: int, m: int | None = None, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """A matrix with ones on its diagonal and zeros elsewhere."""
    matrix = zeros(n, n if m is None else m, dtype=dtype, **options)
    fill(diagonal(matrix), 1)
    return matrix


@function
def empty_permuted(size: Any, physical_layout: Any, **options: Any) -> Tensor:
    """An uninitialised tensor whose axes lie in memory in this order, from outermost to innermost."""
    sizes, order = int_tuple(size), int_tuple(physical_layout)
    if sorted(order) != list(range(len(sizes))):
        raise RuntimeError(f"physical_layout {list(order)} must name each of the {len(sizes)} dimensions once")
    strides = contiguous_format.strides_for(tuple(sizes[axis] for axis in order))
    return empty_strided(sizes, [strides[order.index(axis)] for axis in range(len(sizes))], **options)


@method
def new_empty_strided(
    self: Tensor, size: Any, stride: Any, *, dtype: DType | None = None, device: DeviceLike = None, **options: Any
) -> Tensor:
    """An uninitialised tensor with these strides, and this one's dtype and device."""
    return empty_strided(size, stride, dtype=dtype or self.dtype, device=device or self.device, **options)


@function
def frombuffer(buffer: Any, *, dtype: DType, count: int = -1, offset: int = 0, requires_grad: bool = False) -> Tensor:
    """A vector that shares the memory of a buffer, from a byte offset. By default it takes all that is left."""
    data, itemsize = memoryview(buffer).cast("B"), as_dtype(dtype).itemsize
    left = len(data) - offset
    if offset < 0 or left <= 0 or count == 0 or (left % itemsize if count < 0 else count * itemsize > left):
        raise ValueError(f"a buffer of {len(data)} bytes does not hold count={count} of {dtype} at offset {offset}")
    vector = from_storage(Storage.from_buffer(data[offset:]), dtype, left // itemsize if count < 0 else count, 1)
    return placed(vector, CPU, requires_grad)


@function
def asarray(
    obj: Any,
    *,
    dtype: DType | None = None,
    device: DeviceLike = None,
    copy: bool | None = None,
    requires_grad: bool | None = None,
) -> Tensor:
    """A tensor, array, buffer, storage or sequence as a tensor. It shares memory if it can, unless `copy` is set."""
    if isinstance(obj, Tensor):
        shared = obj.detach() if requires_grad is False and obj.requires_grad else obj
    elif isinstance(obj, np.ndarray):
        shared = interop.from_numpy(obj) if copy is False else interop.from_array(obj)
    elif isinstance(obj, bytes | bytearray | memoryview | array | mmap):
        shared = frombuffer(obj, dtype=as_dtype(dtype))
    elif isinstance(getattr(obj, "_memory", None), Storage):  # either of the classes in bt.storage
        shared = obj._flat()
    elif hasattr(obj, "__dlpack__"):
        shared = interop.from_numpy(np.from_dlpack(obj))
    elif copy is False:
        raise ValueError("can't alias arbitrary sequence into a tensor.")
    else:
        return tensor(obj, dtype=dtype, device=device, requires_grad=bool(requires_grad))
    result = shared.to(device=device, dtype=dtype, copy=bool(copy))
    if copy is False and result is not shared:
        raise ValueError(f"can't alias a tensor of {shared.dtype} on {shared.device} with another dtype or device")
    return result.requires_grad_() if requires_grad else result


FUNCTIONS["from_numpy"] = interop.from_numpy
