"""Calling the class: `Tensor(2, 3)`, `Tensor([1, 2])` and `Tensor(other)`."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core.dtypes import DType, get_default_dtype
from bt._core.interop import from_array, from_data
from bt._core.layout import Size
from bt._core.tensor import Tensor, allocate, detached, from_storage
from bt._ops.devices import DeviceLike, on_meta
from bt._ops.factories import placed
from bt._ops.interception import as_subclass


def legacy_tensor(args: tuple[Any, ...], dtype: DType, device: DeviceLike = None) -> Tensor:
    """A tensor from sizes (uninitialised), from one sequence or array, or viewing one tensor or storage."""
    if len(args) != 1 or isinstance(args[0], int | np.integer | Size):
        return allocate(args or 0, dtype, on_meta(device))
    (data,) = args
    if isinstance(data, Tensor):
        return as_subclass(data, Tensor)
    if hasattr(data, "untyped"):
        return from_storage(data._memory, dtype, (data.nbytes() // dtype.itemsize,), (1,))
    if not hasattr(data, "__len__"):
        raise TypeError(f"new(): data must be a sequence (got {type(data).__name__})")
    shares = isinstance(data, np.ndarray) and data.dtype != object
    return placed(from_array(data, dtype) if shares else from_data(data, dtype), device)


def _construct(cls: type, *args: Any, device: DeviceLike = None, size: Any = None) -> Any:
    tensor = legacy_tensor(args if size is None else (Size(size),), get_default_dtype(), device)
    return as_subclass(tensor, cls) if tensor.requires_grad else detached(tensor, cls)


Tensor.__new__ = staticmethod(_construct)
