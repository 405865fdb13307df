"""The zip container: records under one folder, uncompressed and aligned so that they can be mapped."""

from __future__ import annotations

import io
import mmap
import struct
import zipfile
import zlib
from typing import IO, Any

from bt._core.storage import Storage

ZIP_MAGIC = b"PK\x03\x04"
_ALIGNMENT = 64
_HEADER = struct.Struct("<4s22xHH")  # of a record: the magic, then the lengths of its name and extra field
_ZIP64_EXTRA = 20
_MOST_DEFLATED = 1032  # no deflate stream grows by a larger factor
_CHUNK = 1 << 20


class _Sequential:
    """Hides a file's `seek`, so that it is written once from start to end, be it a pipe or compressed."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.written = file, 0

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        length = rest.nbytes
        while rest.nbytes:  # an unbuffered file may take only a part
            taken = self.file.write(rest)
            rest = rest[rest.nbytes if taken is None else taken :]
        self.written += length
        return length

    def tell(self) -> int:
        return self.written

    def flush(self) -> None:
        self.file.flush()


def write_archive(file: IO[bytes], records: dict[str, Any]) -> None:
    """Writes each buffer under its name."""
    stream: Any = _Sequential(file)
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in records.items():
            view, entry = memoryview(data), zipfile.ZipInfo(f"archive/{name}")
            large = view.nbytes * 1.05 > zipfile.ZIP64_LIMIT
            padding = -(stream.tell() + _HEADER.size + len(entry.filename) + 4 + large * _ZIP64_EXTRA) % _ALIGNMENT
            entry.extra = b"FB" + struct.pack("<H", padding) + bytes(padding)
            with archive.open(entry, "w", force_zip64=large) as record:
                record.write(view)


def read_exactly(file: Any, view: memoryview) -> None:
    while view.nbytes:
        if not (count := file.readinto(view)):
            raise RuntimeError("the checkpoint is cut short: unexpected end of file")
        view = view[count:]


class Archive:
    """Reads records, checking their sizes, places and checksums."""

    def __init__(self, file: IO[bytes], mapped: bool = False) -> None:
        self.file, self.length = file, file.seek(0, io.SEEK_END)
        self.zip = zipfile.ZipFile(file)
        self.entries = {entry.filename.partition("/")[2]: entry for entry in self.zip.infolist()}
        self.mapping = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)) if mapped else None
        if sum(entry.compress_size for entry in self.entries.values()) > self.length:
            raise zipfile.BadZipFile("its records claim more bytes than it has")

    def read(self, name: str) -> Storage:
        if (entry := self.entries.get(name)) is None:
            raise zipfile.BadZipFile(f"it has no record '{name}'")
        if entry.compress_type == zipfile.ZIP_STORED:
            return self._read_stored(entry)
        if entry.compress_type != zipfile.ZIP_DEFLATED or entry.file_size > entry.compress_size * _MOST_DEFLATED:
            raise zipfile.BadZipFile(f"record '{name}' has an impossible size or an unknown compression")
        memory = Storage(entry.file_size)
        with self.zip.open(entry) as record:
            for start in range(0, memory.nbytes, _CHUNK):
                read_exactly(record, memoryview(memory)[start : start + _CHUNK])
        return memory

    def _read_stored(self, entry: zipfile.ZipInfo) -> Storage:
        if not 0 <= entry.header_offset <= self.length - _HEADER.size:
            raise zipfile.BadZipFile(f"record '{entry.filename}' starts outside it")
        self.file.seek(entry.header_offset)
        magic, *lengths = _HEADER.unpack(self.file.read(_HEADER.size))
        start = entry.header_offset + _HEADER.size + sum(lengths)
        if magic != ZIP_MAGIC or entry.file_size != entry.compress_size or start + entry.file_size > self.length:
            raise zipfile.BadZipFile(f"record '{entry.filename}' has a bad header")
        if self.mapping is None:
            memory = Storage(entry.file_size)
            self.file.seek(start)
            read_exactly(self.file, memoryview(memory))
        else:
            memory = Storage.from_buffer(self.mapping[start : start + entry.file_size])
        if entry.CRC and zlib.crc32(memory) != entry.CRC:  # PyTorch can be told to write zeros instead
            raise zipfile.BadZipFile(f"record '{entry.filename}' fails its CRC check")
        return memory
