"""Reading checkpoints."""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import pickletools
import struct
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from bt._core.dtypes import DTYPES, DType
from bt._core.storage import Storage
from bt._ops.devices import device
from bt._pickling import awaiting_data
from bt.serialization.allow_list import allowed
from bt.serialization.archive import ZIP_MAGIC, Archive, read_exactly
from bt.serialization.saving import LEGACY_MAGIC, LEGACY_VERSION
from bt.serialization.unpicklers import RestrictedUnpickler, trusting_unpickler
from bt.storage import TypedStorage, UntypedStorage

Source = str | os.PathLike[str] | IO[bytes]


def default_restore_location(storage: UntypedStorage, location: str) -> UntypedStorage:
    """The storage on the device of this name, which bt must have."""
    if device(location).type not in ("cpu", "meta"):
        raise RuntimeError(
            f"Attempting to deserialize object on a {location} device, but bt runs on the CPU only. "
            "Use torch.load with map_location='cpu' to map your storages to the CPU."
        )
    return storage.to(device=location)


def _placed(storage: UntypedStorage, location: str, map_location: Any) -> UntypedStorage:
    if isinstance(map_location, dict):
        location = map_location.get(location, location)
    elif isinstance(map_location, str | device):
        location = str(map_location)
    elif map_location is not None and (mapped := map_location(storage, location)) is not None:
        return mapped.untyped()
    return default_restore_location(storage, location)


class _Storages:
    """Answers a pickle's references to storages. `fetch(key, dtype, nbytes)` gives the bytes of each, once."""

    def __init__(self, fetch: Callable[[str, DType, int], Storage], map_location: Any) -> None:
        self.fetch, self.map_location = fetch, map_location
        self.loaded: dict[str, UntypedStorage] = {}

    def __call__(self, reference: Any) -> Any:
        if reference[0] == "module":  # older files keep a class's source beside it
            return reference[1]
        tag, kind, key, location, count, *view = reference
        dtype = DTYPES["uint8"] if kind is UntypedStorage else getattr(kind, "dtype", None)
        if tag != "storage" or not isinstance(dtype, DType) or type(count) is not int:
            raise pickle.UnpicklingError("the checkpoint has a malformed reference to a storage")
        if key not in self.loaded:
            memory = self.fetch(key, dtype, count * dtype.itemsize)
            self.loaded[key] = _placed(UntypedStorage.of(memory), location, self.map_location)
        storage = TypedStorage(wrap_storage=self.loaded[key], dtype=dtype)
        if view and view[0] is not None:
            _, offset, length = view[0]
            return storage[offset : offset + length]
        return storage


def _load_zip(archive: Archive, unpickle: Callable[..., Any], map_location: Any) -> Any:
    if "constants.pkl" in archive.entries:
        raise NotImplementedError("the file is a TorchScript archive, and loading those is not implemented")
    order = bytes(archive.read("byteorder")).decode() if "byteorder" in archive.entries else "little"
    if order not in ("little", "big"):
        raise ValueError(f"Unknown endianness type: {order}")

    def fetch(key: str, dtype: DType, nbytes: int) -> Storage:
        memory = archive.read(f"data/{key}")
        if not nbytes <= memory.nbytes < nbytes + dtype.itemsize:
            raise zipfile.BadZipFile(f"storage {key} has {memory.nbytes} bytes instead of {nbytes}")
        if order != sys.byteorder:
            UntypedStorage.of(memory).byteswap(dtype)
        return memory

    return unpickle(io.BytesIO(archive.read("data.pkl")), _Storages(fetch, map_location))


class _Bounded:
    """A file that refuses to read past its end, as a damaged length would first allocate that much."""

    def __init__(self, file: IO[bytes]) -> None:
        start = file.tell()
        self.file, self.readline, self.end = file, file.readline, file.seek(0, io.SEEK_END)
        file.seek(start)

    def read(self, count: int) -> bytes:
        return self.file.read(min(count, self.end - self.file.tell()))


def _load_legacy(file: IO[bytes], unpickle: Callable[..., Any], map_location: Any) -> Any:
    """The format before zip: pickles one after another, then each storage's length and bytes."""
    stream = _Bounded(file)
    if unpickle(stream) != LEGACY_MAGIC or unpickle(stream) != LEGACY_VERSION:
        raise RuntimeError("Invalid magic number; corrupt file?")
    unpickle(stream)  # about the machine that wrote it, whose bytes are little-endian regardless
    unfilled: dict[str, tuple[Storage, DType]] = {}
    room = stream.end - file.tell()

    def reserve(key: str, dtype: DType, nbytes: int) -> Storage:
        nonlocal room
        if not 0 <= nbytes <= room:
            raise RuntimeError("the checkpoint is cut short or damaged: its storages need more bytes than it has")
        room -= nbytes
        memory = Storage(0)
        memory.grow_to(nbytes)
        unfilled[key] = memory, dtype
        awaiting_data.add(memory)
        return memory

    storages = _Storages(reserve, map_location)
    result = unpickle(stream, storages)
    keys = unpickle(stream)
    if sorted(keys) != sorted(unfilled):
        raise RuntimeError("the checkpoint is damaged: it does not hold the storages that it refers to")
    for key in keys:
        memory, dtype = unfilled[key]
        if int.from_bytes(file.read(8), "little") != memory.nbytes // dtype.itemsize:
            raise RuntimeError(f"the checkpoint is damaged: storage {key} has the wrong size")
        read_exactly(file, memoryview(memory))
        awaiting_data.discard(memory)
        if storages.loaded[key]._memory is not memory and storages.loaded[key].device.type == "cpu":
            storages.loaded[key].copy_(UntypedStorage.of(memory))
    return result


@contextlib.contextmanager
def _opened(source: Any) -> Iterator[tuple[IO[bytes], bool]]:
    """The file, and whether it is a zip archive."""
    is_path = isinstance(source, str | os.PathLike)
    with open(source, "rb") if is_path else contextlib.nullcontext(source) as file:
        start = file.tell()
        is_zip = file.read(len(ZIP_MAGIC)) == ZIP_MAGIC
        file.seek(start)
        try:
            yield file, is_zip
        except (zipfile.BadZipFile, zlib.error) as error:
            raise RuntimeError(f"the checkpoint is cut short or damaged: {error}") from error


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "y", "yes", "true")


def load(
    f: Source,
    map_location: Any = None,
    pickle_module: Any = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    **pickle_load_args: Any,
) -> Any:
    """Reads what `save` wrote, in bt or in PyTorch.

    Unless `weights_only` is False, the file may hold only tensors, plain data and what `safe_globals` allows.
    `map_location` is a device, a dict from saved device names to new ones, or a function of a storage and its saved
    device's name. `mmap` maps the file instead of copying it; writes to the tensors never reach it.
    """
    if weights_only is None:
        weights_only = pickle_module is None and not _is_set("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD")
    weights_only = weights_only or _is_set("TORCH_FORCE_WEIGHTS_ONLY_LOAD")
    if weights_only and pickle_module is not None:
        raise RuntimeError("Can not safely load weights when explicit pickle_module is specified")
    if mmap and not isinstance(f, str | os.PathLike):
        raise ValueError("f must be a file path in order to use the mmap argument")
    reader = RestrictedUnpickler if weights_only else trusting_unpickler(pickle_module or pickle)

    def unpickle(stream: Any, storages: Any = None) -> Any:
        unpickler: Any = reader(stream, **{"encoding": "utf-8", **pickle_load_args})
        if storages is not None:
            unpickler.persistent_load = storages
        try:
            return unpickler.load()
        except (LookupError, struct.error) as error:
            if not weights_only:
                raise
            raise pickle.UnpicklingError(f"the file is not a checkpoint, or is damaged: {error!r}") from error

    with _opened(f) as (file, is_zip):
        if is_zip:
            return _load_zip(Archive(file, bool(mmap)), unpickle, map_location)
        if mmap:
            raise RuntimeError("mmap can only be used with files in the zip format")
        return _load_legacy(file, unpickle, map_location)


def get_unsafe_globals_in_checkpoint(f: Source) -> list[str]:
    """The classes and functions in a checkpoint that `weights_only` would refuse."""
    with _opened(f) as (file, is_zip):
        if not is_zip:
            raise ValueError("Expected input to be a checkpoint returned by torch.save")
        instructions = list(pickletools.genops(bytes(Archive(file).read("data.pkl"))))
    if any(code.name == "STACK_GLOBAL" for code, _, _ in instructions):
        raise NotImplementedError("listing the globals of pickle protocols above 3 is not implemented")
    named = {tuple(str(argument).split(" ")) for code, argument, _ in instructions if code.name == "GLOBAL"}
    return sorted(".".join(pair) for pair in named if allowed(*pair) is None)
