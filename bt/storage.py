"""The public face of the bytes behind a tensor."""

from __future__ import annotations

import operator
import os
import sys
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from bt._core.dtypes import DTYPES, DType, as_dtype
from bt._core.interop import from_data
from bt._core.storage import Storage
from bt._core.tensor import Tensor, allocate, from_storage
from bt._ops.declare import FUNCTIONS, method
from bt._ops.devices import CPU, META, DeviceLike, on_meta

_BYTE = DTYPES["uint8"]
_wrappers: weakref.WeakValueDictionary[Storage, UntypedStorage] = weakref.WeakValueDictionary()
_backing_files: weakref.WeakKeyDictionary[Storage, Any] = weakref.WeakKeyDictionary()  # of shared memory


def _new_memory(contents: Any, dtype: DType, device: DeviceLike) -> Storage:
    if hasattr(contents, "__len__") and not (isinstance(contents, Tensor) and contents.ndim == 0):
        return from_data(list(contents), dtype).to(META if on_meta(device) else CPU)._storage
    return allocate(operator.index(contents), dtype, on_meta(device))._storage


class _StorageBase:
    """What both kinds of storage do, through a flat tensor of their elements."""

    _memory: Storage
    is_cuda = is_sparse = False

    @property
    def _element(self) -> DType:
        return getattr(self, "dtype", _BYTE)

    def _flat(self) -> Tensor:
        return from_storage(self._memory, self._element, (self.size(),), (1,))

    def _around(self, memory: Storage) -> Any:
        raise NotImplementedError

    def untyped(self) -> UntypedStorage:
        """The same memory as bytes."""
        return UntypedStorage.of(self._memory)

    def nbytes(self) -> int:
        """The length in bytes."""
        return self._memory.nbytes

    def size(self) -> int:
        """The number of elements."""
        return self._memory.nbytes // self._element.itemsize

    __len__ = size

    def element_size(self) -> int:
        """The bytes of one element."""
        return self._element.itemsize

    def data_ptr(self) -> int:
        """The address of the first byte."""
        return self._memory.address if self._memory.nbytes else 0

    @property
    def device(self) -> Any:
        """Where the bytes live."""
        return META if self._memory.is_meta else CPU

    @property
    def _cdata(self) -> int:
        return id(self._memory)

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self._flat()[index].item()
        if index.step not in (None, 1):
            raise RuntimeError(f"Trying to slice with a step of {index.step}, but only a step of 1 is supported")
        start, stop, _ = index.indices(self.size())
        size = self._element.itemsize
        return self._around(Storage.from_buffer(memoryview(self._memory)[start * size : stop * size]))

    def __setitem__(self, index: int | slice, value: Any) -> None:
        self._flat()[index] = value

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def tolist(self) -> list[Any]:
        """The elements as Python numbers."""
        return self._flat().tolist()

    def fill_(self, value: Any) -> Any:
        """Sets every element."""
        self._flat().fill_(value)
        return self

    def copy_(self, source: _StorageBase, non_blocking: bool | None = None) -> Any:
        """Overwrites the bytes with those of an equally long storage."""
        if source.nbytes() != self.nbytes():
            raise RuntimeError(f"size does not match, self was {self.nbytes()} bytes but src was {source.nbytes()}")
        self.untyped()._flat().copy_(source.untyped()._flat())
        return self

    def clone(self) -> Any:
        """A copy with memory of its own."""
        return self._around(self.untyped()._flat().clone()._storage)

    __copy__ = clone

    def new(self) -> Any:
        """An empty storage of the same kind."""
        return self._around(Storage(0))

    def to(self, *, device: DeviceLike, non_blocking: bool = False) -> Any:
        """The storage on a device; itself if it is there."""
        same = on_meta(device) == self._memory.is_meta
        return self if same else self._around(self.untyped()._flat().to(device)._storage)

    def cpu(self) -> Any:
        """The storage on the CPU."""
        return self.to(device=CPU)

    def resizable(self) -> bool:
        """Whether the memory is bt's own, and not borrowed or mapped."""
        return self._memory.resizable

    def resize_(self, size: int) -> Any:
        """Sets the number of elements. Shrinking frees nothing, since tensors may still reach the rest."""
        self._memory.resize(size * self._element.itemsize)
        return self

    def is_pinned(self, device: DeviceLike = None) -> bool:
        """False, as only accelerators pin memory."""
        return False

    def is_shared(self) -> bool:
        """Whether other processes that get this storage see the same memory."""
        return self._memory in _backing_files

    @property
    def filename(self) -> str | None:
        """The path of the file that `from_file` shares, if any."""
        name = getattr(_backing_files.get(self._memory), "name", None)
        return name if isinstance(name, str) else None

    def share_memory_(self) -> Any:
        """Moves the bytes to memory that child processes, and those sent it by `multiprocessing`, share."""
        if not self.is_shared() and not self._memory.is_meta:
            import mmap
            import tempfile

            in_memory = hasattr(os, "memfd_create")
            file = open(os.memfd_create("bt"), "r+b", 0) if in_memory else tempfile.TemporaryFile(buffering=0)
            file.truncate(max(self._memory.capacity, 1))
            self._memory.move_to(mmap.mmap(file.fileno(), 0))
            _note_shared(self._memory, file)
        return self

    def __repr__(self) -> str:
        lines = ["..."] if self._memory.is_meta else [f" {value}" for value in self]
        typed = f"dtype={self._element}, " if isinstance(self, TypedStorage) else ""
        kind = "TypedStorage" if typed else "UntypedStorage"
        return "\n".join([*lines, f"[torch.storage.{kind}({typed}device={self.device}) of size {len(self)}]"])


class UntypedStorage(_StorageBase):
    """A buffer of bytes that tensors view, made from a length or a sequence of bytes."""

    def __new__(cls, size: Any = 0, *, device: DeviceLike = None) -> UntypedStorage:
        return cls.of(size if isinstance(size, Storage) else _new_memory(size, _BYTE, device))

    @staticmethod
    def of(memory: Storage) -> UntypedStorage:
        """The one object that stands for this memory, so that pickles and copies can tell what is shared."""
        wrapper = _wrappers.get(memory)
        if wrapper is None:
            wrapper = _wrappers[memory] = object.__new__(UntypedStorage)
            wrapper._memory = memory
        return wrapper

    def _around(self, memory: Storage) -> UntypedStorage:
        return self.of(memory)

    @staticmethod
    def from_file(filename: str | os.PathLike[str], shared: bool = False, nbytes: int = 0) -> UntypedStorage:
        """Maps the first `nbytes` of a file. If `shared`, writes reach the file, which is made or grown to fit."""
        import mmap

        flags = os.O_RDWR | os.O_CREAT if shared else os.O_RDONLY
        with open(os.open(filename, flags, 0o600), "r+b" if shared else "rb", 0) as file:
            if (length := os.fstat(file.fileno()).st_size) < nbytes:
                if not shared:
                    raise RuntimeError(f"file <{filename}> has {length} bytes, fewer than the {nbytes} to be mapped")
                file.truncate(nbytes)
            access = mmap.ACCESS_WRITE if shared else mmap.ACCESS_COPY
            memory = Storage.from_buffer(mmap.mmap(file.fileno(), nbytes, access=access) if nbytes else b"")
        if shared:
            _note_shared(memory, open(os.fspath(filename), "r+b", 0))
        return UntypedStorage.of(memory)

    @staticmethod
    def from_buffer(buffer: Any, byte_order: str = "native", count: int = -1, offset: int = 0, *, dtype: DType) -> Any:
        """A copy of `count` elements of a buffer (by default all), from `offset` bytes in."""
        data = memoryview(buffer).cast("B")
        stop = len(data) if count < 0 else offset + count * dtype.itemsize
        if not 0 <= offset <= stop <= len(data) or (stop - offset) % dtype.itemsize:
            raise ValueError(f"a buffer of {len(data)} bytes has no whole elements from byte {offset} to {stop}")
        storage = _from_bytes(data[offset:stop])
        if byte_order not in ("native", sys.byteorder):
            storage.byteswap(dtype)
        return storage

    def byteswap(self, dtype: DType) -> None:
        """Reverses the bytes of each number, taking the elements to be of this dtype."""
        np.frombuffer(self._memory, f"u{dtype.to_real().itemsize}").byteswap(inplace=True)

    def __deepcopy__(self, memo: dict[int, Any]) -> UntypedStorage:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return (_without_data, (self.nbytes(),)) if self._memory.is_meta else (_from_bytes, (bytes(self._memory),))


def _from_bytes(data: Any) -> UntypedStorage:
    memory = Storage(len(data))
    memoryview(memory)[:] = data
    return UntypedStorage.of(memory)


def _without_data(nbytes: int) -> UntypedStorage:
    return UntypedStorage(nbytes, device=META)


def _note_shared(memory: Storage, file: Any) -> None:
    from multiprocessing.reduction import ForkingPickler

    _backing_files[memory] = file
    weakref.finalize(memory, file.close)
    ForkingPickler.register(UntypedStorage, _reduce_for_process)


def _reduce_for_process(storage: UntypedStorage) -> Any:
    from multiprocessing.reduction import DupFd

    if not (storage.is_shared() and storage.nbytes()):
        return storage.__reduce__()
    return _from_descriptor, (DupFd(_backing_files[storage._memory].fileno()), storage.nbytes())


def _from_descriptor(sent: Any, nbytes: int) -> UntypedStorage:
    import mmap

    file = open(sent.detach(), "r+b", 0)
    memory = Storage.from_buffer(mmap.mmap(file.fileno(), nbytes))
    _note_shared(memory, file)
    return UntypedStorage.of(memory)


class TypedStorage(_StorageBase):
    """A storage seen as elements of one dtype, made from a length, a sequence or an `UntypedStorage`."""

    dtype: DType

    def __init__(
        self,
        size: Any = 0,
        *,
        wrap_storage: UntypedStorage | None = None,
        dtype: DType | None = None,
        device: DeviceLike = None,
        _internal: bool = False,
    ) -> None:
        self.dtype = as_dtype(dtype, getattr(type(self), "dtype", None))
        self._untyped_storage = (
            UntypedStorage(_new_memory(size, self.dtype, device)) if wrap_storage is None else wrap_storage
        )

    @property
    def _memory(self) -> Storage:  # type: ignore[override]
        return self._untyped_storage._memory

    def _around(self, memory: Storage) -> TypedStorage:
        return TypedStorage(wrap_storage=UntypedStorage.of(memory), dtype=self.dtype)

    @classmethod
    def from_file(cls, filename: str | os.PathLike[str], shared: bool = False, size: int = 0) -> TypedStorage:
        """Maps the first `size` elements of a file, for a class with a dtype such as `FloatStorage`."""
        return cls(wrap_storage=UntypedStorage.from_file(filename, shared, size * cls.dtype.itemsize))

    @classmethod
    def from_buffer(cls, buffer: Any, *args: Any, dtype: DType | None = None, **kwargs: Any) -> TypedStorage:
        """A copy of a buffer's elements, with the arguments of `UntypedStorage.from_buffer`."""
        dtype = dtype or cls.dtype
        return cls(wrap_storage=UntypedStorage.from_buffer(buffer, *args, dtype=dtype, **kwargs), dtype=dtype)


_CLASS_PREFIXES = {
    "bool": "Bool",
    "uint8": "Byte",
    "int8": "Char",
    "int16": "Short",
    "int32": "Int",
    "int64": "Long",
    "float16": "Half",
    "bfloat16": "BFloat16",
    "float32": "Float",
    "float64": "Double",
    "complex64": "ComplexFloat",
    "complex128": "ComplexDouble",
}
# `FloatStorage` and its like, by which checkpoints name their dtypes.
STORAGE_CLASSES: dict[DType, Any] = {
    DTYPES[name]: type(f"{prefix}Storage", (TypedStorage,), {"dtype": DTYPES[name], "__module__": "bt"})
    for name, prefix in _CLASS_PREFIXES.items()
}


@method
def untyped_storage(self: Tensor) -> UntypedStorage:
    """The bytes that the tensor views."""
    return UntypedStorage.of(self._storage)


@method
def storage(self: Tensor) -> TypedStorage:
    """The memory that the tensor views, as elements of its dtype."""
    return TypedStorage(wrap_storage=UntypedStorage.of(self._storage), dtype=self.dtype)


@method
def storage_type(self: Tensor) -> type:
    """The storage class of the tensor's dtype."""
    return STORAGE_CLASSES[self.dtype]


@method
def share_memory_(self: Tensor) -> Tensor:
    """Moves the tensor's storage to memory that other processes can share."""
    untyped_storage(self).share_memory_()
    return self


@method
def is_shared(self: Tensor) -> bool:
    """Whether the tensor's storage is in shared memory."""
    return self._storage in _backing_files


def is_storage(obj: Any, /) -> bool:
    """Whether an object is a storage."""
    return isinstance(obj, _StorageBase)


FUNCTIONS.update({cls.__name__: cls for cls in (UntypedStorage, TypedStorage, *STORAGE_CLASSES.values())})
FUNCTIONS.update(is_storage=is_storage, Storage=STORAGE_CLASSES[DTYPES["float32"]])
