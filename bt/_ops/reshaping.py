"""Methods that change a tensor's own shape, strides or storage."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bt._core.dtypes import DType
from bt._core.layout import int_tuple
from bt._core.modes import is_grad_enabled
from bt._core.storage import Storage
from bt._core.tensor import Tensor, from_storage
from bt._core.views import become
from bt._ops import strided, views
from bt._ops.declare import FUNCTIONS, method, public
from bt._ops.devices import contiguous_format, preserve_format, suggested_format


def _in_place(view: Callable[..., Tensor]) -> Any:
    def change(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return become(self, view(self, *args, **kwargs))

    change.__name__, change.__doc__ = f"{view.__name__}_", f"Turns the tensor itself into what `{view.__name__}` shows."
    return method(change)


for _view in (views.squeeze, views.unsqueeze, views.t, views.transpose, views.swapaxes, views.swapdims):
    _in_place(_view)
FUNCTIONS["as_strided_"] = _in_place(strided.as_strided)


@method
def resize_(self: Tensor, *sizes: Any, size: Any = None, memory_format: Any = None) -> Tensor:
    """Gives the tensor a new shape over the same storage, which grows if it must. New elements are uninitialised."""
    shape = int_tuple(sizes or size)
    if shape != self.shape or memory_format is not None:
        strides = (memory_format or contiguous_format).strides_for(shape)
        if self.requires_grad and (shape, strides) != (self.shape, self.stride()):
            raise RuntimeError("cannot resize variables that require grad")
        self.data = from_storage(self._storage, self.dtype, shape, strides, self.storage_offset(), grow=True)
    return self


@public()
def resize_as_(self: Tensor, the_template: Tensor, *, memory_format: Any = None) -> Tensor:
    """`resize_` to another tensor's shape."""
    if memory_format is preserve_format:
        memory_format = suggested_format(the_template)
    return resize_(self, the_template.shape, memory_format=memory_format)


@method
def resize(self: Tensor, *sizes: int) -> Tensor:
    """The tensor in a shape with as many elements. Deprecated in favour of `reshape`."""
    return self.contiguous().view(sizes)


@method
def resize_as(self: Tensor, tensor: Tensor) -> Tensor:
    """The tensor in the shape of one with as many elements. Deprecated in favour of `reshape_as`."""
    return self.contiguous().view(tensor.shape)


def _memory_of(source: Any, dtype: DType) -> Storage:
    if isinstance(source, Tensor):
        return source._storage
    if not hasattr(source, "_memory"):
        raise TypeError(f"set_() takes a tensor or a storage, not {type(source).__name__}")
    if getattr(source, "dtype", dtype) is not dtype:
        raise RuntimeError(f"Expected a Storage of type {dtype} or an UntypedStorage, but got one of {source.dtype}")
    return source._memory


@method
def set_(self: Tensor, source: Any = None, storage_offset: int = 0, size: Any = None, stride: Any = None) -> Tensor:
    """Makes the tensor show another's elements, or a storage's in some layout. With no source it becomes empty."""
    if is_grad_enabled() and (self.requires_grad or getattr(source, "requires_grad", False)):
        raise RuntimeError("set_ has no derivative: call it under no_grad(), or on tensors that do not require grad")
    if isinstance(source, Tensor) and source.dtype is not self.dtype:
        raise RuntimeError(f"Could not set tensor of type {source.dtype} to a tensor of type {self.dtype}")
    if source is None:
        shown = self.new_empty(0)
    elif isinstance(source, Tensor) and size is None:
        shown = source
    else:
        memory = _memory_of(source, self.dtype)
        shape = int_tuple(memory.nbytes // self.itemsize if size is None else size)
        start = storage_offset + (source.storage_offset() if isinstance(source, Tensor) else 0)
        shown = from_storage(memory, self.dtype, shape, stride or contiguous_format.strides_for(shape), start, True)
    if shown.is_meta != self.is_meta:
        raise RuntimeError(f"Attempted to set the storage of a tensor on {self.device} to one on {shown.device}")
    self.data = shown
    return become(self, self)


@method
def is_set_to(self: Tensor, tensor: Tensor) -> bool:
    """Whether both tensors show the same storage in the same layout."""
    return self._storage is tensor._storage and all(
        describe(self) == describe(tensor) for describe in (Tensor.size, Tensor.stride, Tensor.storage_offset)
    )
