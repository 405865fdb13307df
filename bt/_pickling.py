"""How tensors are pickled and copied. The `_rebuild` functions have the names and arguments that checkpoints use."""

from __future__ import annotations

import copy
import pkgutil
import weakref
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from bt._core.dtypes import DType
from bt._core.tensor import Tensor, allocate, detached, from_storage
from bt.storage import STORAGE_CLASSES, TypedStorage, UntypedStorage, _StorageBase

# The older file format has a storage's bytes after the objects that use it.
awaiting_data: weakref.WeakSet[Any] = weakref.WeakSet()


def _copyable(tensor: Tensor) -> Tensor:
    """Checks that the tensor's values are there, and that a copy would be no larger than what the file holds."""
    if tensor._storage in awaiting_data:
        raise NotImplementedError("loading a tensor that needs converting from the pre-zip format is not implemented")
    if tensor.nbytes > tensor._storage.nbytes:
        raise NotImplementedError("loading an expanded tensor that needs converting is not implemented")
    return tensor


def _rebuild_tensor(storage: _StorageBase, storage_offset: int, size: Any, stride: Any) -> Tensor:
    return from_storage(storage._memory, storage._element, size, stride, storage_offset)


def _rebuild_tensor_v2(
    storage: _StorageBase, offset: int, size: Any, stride: Any, requires_grad: bool, hooks: Any, metadata: Any = None
) -> Tensor:
    return _rebuild_tensor_v3(storage, offset, size, stride, requires_grad, hooks, storage._element, metadata)


def _rebuild_tensor_v3(
    storage: _StorageBase,
    offset: int,
    size: Any,
    stride: Any,
    requires_grad: bool,
    hooks: Any,
    dtype: DType,
    metadata: Any = None,
) -> Tensor:
    tensor = from_storage(storage._memory, dtype, size, stride, offset)
    for pending in ("conj", "neg"):  # PyTorch saves these views without applying them
        if metadata and metadata.get(pending):
            tensor = getattr(_copyable(tensor), pending)()
    tensor.requires_grad = requires_grad
    return tensor


def _rebuild_meta_tensor_no_storage(dtype: DType, size: Any, stride: Any, requires_grad: bool) -> Tensor:
    memory = allocate(0, dtype, True)._storage
    return from_storage(memory, dtype, size, stride, grow=True).requires_grad_(requires_grad)


def _rebuild_device_tensor_from_cpu_tensor(data: Tensor, dtype: DType, device: Any, requires_grad: bool) -> Tensor:
    return (data if data.dtype is dtype else _copyable(data).to(dtype)).requires_grad_(requires_grad)


def _rebuild_parameter(data: Tensor, requires_grad: bool, hooks: Any) -> Tensor:
    # The format implies this class, from a higher layer, so it is found by name like the classes that a file names.
    return pkgutil.resolve_name("bt.nn.parameter:Parameter")(data, requires_grad)


def _rebuild_parameter_with_state(data: Tensor, requires_grad: bool, hooks: Any, state: Any) -> Tensor:
    return _with_state(_rebuild_parameter(data, requires_grad, hooks), state)


def _rebuild_from_type_v2(func: Callable[..., Tensor], new_type: type, args: Any, state: Any) -> Tensor:
    plain = func(*args)
    return _with_state(Tensor._make_subclass(new_type, plain, plain.requires_grad), state)


def _with_state(tensor: Tensor, state: Any) -> Tensor:
    if hasattr(type(tensor), "__setstate__"):
        tensor.__setstate__(state)
        return tensor
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    vars(tensor).update(attributes or {})
    for name, value in (slots or {}).items():
        setattr(tensor, name, value)
    return tensor


def _reduce_plain(tensor: Tensor) -> tuple[Any, tuple[Any, ...]]:
    size, stride, dtype = tuple(tensor.shape), tensor.stride(), tensor.dtype
    if tensor.is_meta:
        return _rebuild_meta_tensor_no_storage, (dtype, size, stride, tensor.requires_grad)
    storage = UntypedStorage.of(tensor._storage)
    layout: tuple[Any, ...] = (tensor.storage_offset(), size, stride, tensor.requires_grad, OrderedDict())
    if dtype in STORAGE_CLASSES:
        return _rebuild_tensor_v2, (TypedStorage(wrap_storage=storage, dtype=dtype), *layout)
    return _rebuild_tensor_v3, (storage, *layout, dtype)


def _reduce(self: Tensor, protocol: int) -> tuple[Any, ...]:
    rebuild, args = _reduce_plain(self)
    state = self.__getstate__()
    if type(self) is Tensor and not state:
        return rebuild, args
    return _rebuild_from_type_v2, (rebuild, type(self), args, state or {})


def reduce_parameter(parameter: Tensor) -> tuple[Any, ...]:
    """What `Parameter.__reduce_ex__` returns."""
    args: tuple[Any, ...] = (detached(parameter), parameter.requires_grad, OrderedDict())
    state = parameter.__getstate__()
    return (_rebuild_parameter_with_state, (*args, state)) if state else (_rebuild_parameter, args)


def _deepcopy(self: Tensor, memo: dict[int, Any]) -> Tensor:
    if not self.is_leaf:
        raise RuntimeError("Only Tensors created explicitly by the user (graph leaves) support the deepcopy protocol")
    storage = copy.deepcopy(UntypedStorage.of(self._storage), memo)
    values = from_storage(storage._memory, self.dtype, self.shape, self.stride(), self.storage_offset())
    twin = memo[id(self)] = Tensor._make_subclass(type(self), values, self.requires_grad)
    if self.grad is not None:
        twin.grad = copy.deepcopy(self.grad, memo)
    state = self.__getstate__()
    return _with_state(twin, copy.deepcopy(state, memo)) if state else twin


Tensor.__reduce_ex__, Tensor.__deepcopy__ = _reduce, _deepcopy
