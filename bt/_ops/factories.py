"""Operators that make tensors."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np

from bt._core import interop
from bt._core.copying import fill
from bt._core.dtypes import DType, as_dtype, int64
from bt._core.layout import int_tuple
from bt._core.pointwise import result_type
from bt._core.storage import Storage
from bt._core.tensor import Tensor, allocate, allocate_like, from_storage
from bt._ops.declare import FUNCTIONS, Number, function, method
from bt._ops.devices import DeviceLike, check_strided, memory_format, on_meta, preserve_format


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
def empty(*size: Any, **options: Any) -> Tensor:
    """A tensor whose elements are uninitialised."""
    return new_tensor_of(sized(size, options), **options)


@function
def zeros(*size: Any, **options: Any) -> Tensor:
    """A tensor of zeros."""
    return fill(new_tensor_of(sized(size, options), **options), 0)


@function
def ones(*size: Any, **options: Any) -> Tensor:
    """A tensor of ones."""
    return fill(new_tensor_of(sized(size, options), **options), 1)


def plain_number(value: Any) -> Number:
    return value.item() if isinstance(value, Tensor) else value


@function
def full(size: Any, fill_value: Number, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """A tensor filled with one number, whose type gives the default dtype."""
    fill_value = plain_number(fill_value)
    return fill(new_tensor_of(size, dtype or result_type(fill_value), **options), fill_value)


@function
def empty_like(
    input: Tensor,
    *,
    dtype: DType | None = None,
    device: DeviceLike = None,
    memory_format: memory_format | None = None,
    **options: Any,
) -> Tensor:
    """An uninitialised tensor with the shape, dtype, device and memory order of another."""
    like = allocate_like(input, dtype)
    if device is None and memory_format is None and not options:
        return like
    if memory_format not in (None, preserve_format):
        options["memory_format"] = memory_format
    tensor = new_tensor_of(like.shape, like.dtype, device=device or input.device, **options)
    if "memory_format" not in options:
        tensor.data = from_storage(tensor._storage, like.dtype, like.shape, like.stride())
    return tensor


@function
def zeros_like(input: Tensor, **options: Any) -> Tensor:
    """Zeros with the shape, dtype, device and memory order of another tensor."""
    return fill(empty_like(input, **options), 0)


@function
def ones_like(input: Tensor, **options: Any) -> Tensor:
    """Ones with the shape, dtype, device and memory order of another tensor."""
    return fill(empty_like(input, **options), 1)


@function
def full_like(input: Tensor, fill_value: Number, **options: Any) -> Tensor:
    """One number, with the shape, dtype, device and memory order of another tensor."""
    return fill(empty_like(input, **options), plain_number(fill_value))


@method
def new_empty(
    self: Tensor, *size: Any, dtype: DType | None = None, device: DeviceLike = None, **options: Any
) -> Tensor:
    """An uninitialised tensor with this one's dtype and device."""
    if size and device is None and not options:
        return allocate(size, dtype or self.dtype, self.is_meta)
    return new_tensor_of(sized(size, options), dtype or self.dtype, device=device or self.device, **options)


@method
def new_zeros(self: Tensor, *size: Any, **options: Any) -> Tensor:
    """Zeros with this tensor's dtype and device."""
    return fill(new_empty(self, *size, **options), 0)


@method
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
        return data.to(device=device, dtype=dtype)
    shares = isinstance(data, np.ndarray) and data.dtype != object
    return placed(interop.from_array(data, dtype) if shares else interop.from_data(data, dtype), device)


@function
def arange(start: Any = 0, end: Any = None, step: Any = 1, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """The numbers from `start` up to but not including `end`, `step` apart."""
    start, end, step = map(plain_number, (0, start, step) if end is None else (start, end, step))
    whole = not result_type(start, end, step).is_floating_point
    dtype = as_dtype(dtype, int64 if whole else None)
    if not step:
        raise RuntimeError("step must be nonzero")
    if not (math.isfinite(start) and math.isfinite(end)) or (end - start) * step < 0:
        raise RuntimeError(f"the range {start} -> {end} is not finite, or is inconsistent with the sign of the step")
    count = len(range(start, end, step)) if whole else math.ceil((end - start) / step)
    values = allocate(count, dtype)
    if count:
        values.copy_(interop.from_numpy(np.arange(start, end, step) if whole else start + np.arange(count) * step))
    return placed(values, **options)


FUNCTIONS["from_numpy"] = interop.from_numpy
