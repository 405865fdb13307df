"""Writing checkpoints."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import pickle
import stat
import sys
from collections.abc import Iterator
from typing import IO, Any

from bt._core.storage import Storage
from bt.serialization.archive import write_archive
from bt.serialization.names import is_within, name_in_files
from bt.storage import STORAGE_CLASSES, TypedStorage, UntypedStorage, _StorageBase

DEFAULT_PROTOCOL = 2
LEGACY_MAGIC, LEGACY_VERSION = 0x1950A86A20F9469CFC6C, 1001


@functools.cache
def _pickler_class(pickle_module: Any) -> Any:
    """Made once: a class is a reference cycle, which would keep what it saved until the next collection."""
    base: Any = pickle._Pickler if pickle_module is pickle else pickle_module.Pickler
    if not issubclass(base, pickle._Pickler):  # the compiled one cannot rename a global
        raise NotImplementedError(f"saving with {pickle_module.__name__} is not implemented: use pickle or dill")

    class Pickler(base):
        def __init__(self, file: IO[bytes], protocol: int, legacy: bool) -> None:
            super().__init__(file, protocol=protocol)
            self.legacy = legacy
            self.keys: dict[Storage, str] = {}
            self.storages: dict[str, _StorageBase] = {}

        def persistent_id(self, value: Any) -> Any:
            if not isinstance(value, _StorageBase):
                return None
            key = self.keys.setdefault(value._memory, str(len(self.keys)))
            if self.storages.setdefault(key, value)._element is not value._element:
                raise RuntimeError(
                    "Cannot save multiple tensors or storages that view the same data as different types"
                )
            kind = STORAGE_CLASSES[value.dtype] if isinstance(value, TypedStorage) else UntypedStorage
            return ("storage", kind, key, str(value.device), len(value), *[None] * self.legacy)

        def save_global(self, value: Any, name: str | None = None) -> None:
            module = getattr(value, "__module__", None) or ""
            if not is_within(module, "bt"):
                return super().save_global(value, name)
            own_name = name or value.__qualname__
            if "<" in own_name:
                raise pickle.PicklingError(f"Can't pickle the local object {module}.{own_name}")
            self.write(pickle.GLOBAL + "{}\n{}\n".format(*name_in_files(value, module, own_name)).encode())
            self.memoize(value)

        def reducer_override(self, value: Any) -> Any:
            # The table of types would take a function straight to the base class's `save_global`.
            is_own_function = type(value) is type(_pickled) and is_within(value.__module__ or "", "bt")
            return value.__qualname__ if is_own_function else NotImplemented

    return Pickler


def _pickled(obj: Any, pickle_module: Any, protocol: int, legacy: bool) -> tuple[bytes, dict[str, _StorageBase]]:
    """The pickle of an object, and by key the storages that it leaves out."""
    pickler = _pickler_class(pickle_module)(buffer := io.BytesIO(), protocol, legacy)
    pickler.dump(obj)
    return buffer.getvalue(), pickler.storages


@contextlib.contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    """A new file that takes the place of `path` only once it is whole."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
        with open(path, "wb") as file:
            yield file
        return
    path = os.path.realpath(path)
    folder, exists = os.path.dirname(path), os.path.exists(path)
    if not os.path.isdir(folder):
        raise RuntimeError(f"Parent directory {folder} does not exist.")
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(f"{path} is not writable")
    draft = os.path.join(folder, f".{os.urandom(8).hex()}.saving")
    try:
        with open(draft, "xb") as file:
            if exists:
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            yield file
            if exists:  # a power cut must not leave the name on blocks that were never written
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def _write_legacy(file: IO[bytes], data: bytes, storages: dict[str, _StorageBase], protocol: int) -> None:
    sizes = {"short": 2, "int": 4, "long": 4}
    system = {"protocol_version": LEGACY_VERSION, "little_endian": sys.byteorder == "little", "type_sizes": sizes}
    for header in (LEGACY_MAGIC, LEGACY_VERSION, system):
        pickle.dump(header, file, protocol)
    file.write(data)
    pickle.dump(list(storages), file, protocol)
    for storage in storages.values():
        file.write(len(storage).to_bytes(8, "little"))
        file.write(memoryview(storage._memory))


def save(
    obj: Any,
    f: str | os.PathLike[str] | IO[bytes],
    pickle_module: Any = pickle,
    pickle_protocol: int = DEFAULT_PROTOCOL,
    _use_new_zipfile_serialization: bool = True,
    _disable_byteorder_record: bool = False,
) -> None:
    """Writes an object to a path or a binary file, in a form that bt and PyTorch both load.

    A file at the path is replaced only once the new one is complete.
    """
    is_path = isinstance(f, str | os.PathLike)
    if not is_path and not hasattr(f, "write"):
        raise AttributeError("expected 'f' to be string, path, or a file-like object with a 'write' attribute")
    data, storages = _pickled(obj, pickle_module, pickle_protocol, legacy=not _use_new_zipfile_serialization)
    destination: Any = _replacing(os.fspath(f)) if isinstance(f, str | os.PathLike) else contextlib.nullcontext(f)
    with destination as file:
        if not _use_new_zipfile_serialization:
            return _write_legacy(file, data, storages, pickle_protocol)
        records: dict[str, Any] = {"data.pkl": data}
        if not _disable_byteorder_record:
            records["byteorder"] = sys.byteorder.encode()
        records |= {f"data/{key}": storage._memory for key, storage in storages.items()}
        write_archive(file, records | {"version": b"3\n"})
