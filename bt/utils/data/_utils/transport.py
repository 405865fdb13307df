"""Carrying a batch between processes.

The batch goes into an anonymous file, and only the file's descriptor crosses the socket. So a sender never waits for
its reader, a message is never seen half-written, and a batch that is kept holds no descriptor.
"""

from __future__ import annotations

import io
import os
import pickle
import socket
import tempfile
from typing import IO, Any

import bt
from bt._core.tensor import Tensor


def _bytes_of(tensor: Tensor) -> Any:
    return tensor.reshape(-1).view(bt.uint8).numpy() if tensor.numel() else bytearray()


class _Writer(pickle.Pickler):
    file: IO[bytes]

    def persistent_id(self, value: Any) -> Any:
        if type(value) is not Tensor or value.requires_grad or value.is_meta or value.__dict__:
            return None
        start = self.file.tell()
        self.file.write(
            _bytes_of(value.clone(memory_format=bt.contiguous_format) if value.numel() == 1 else value.contiguous())
        )
        return start, tuple(value.shape), value.dtype


class _Reader(pickle.Unpickler):
    file: io.BufferedReader

    def persistent_load(self, description: Any) -> Tensor:
        start, shape, dtype = description
        tensor = bt.empty(shape, dtype=dtype, device="cpu")
        self.file.seek(start)
        self.file.readinto(_bytes_of(tensor))
        return tensor


def send(channel: socket.socket, message: Any) -> None:
    """Writes the tensors' elements, then the pickled rest, and sends the file with the place where the rest begins."""
    with open(os.memfd_create("batch"), "r+b") if hasattr(os, "memfd_create") else tempfile.TemporaryFile() as file:
        rest = io.BytesIO()
        writer = _Writer(rest, pickle.HIGHEST_PROTOCOL)
        writer.file = file
        writer.dump(message)
        start = file.tell()
        file.write(rest.getbuffer())
        file.flush()
        socket.send_fds(channel, [start.to_bytes(8)], [file.fileno()])


def receive(channel: socket.socket) -> Any:
    """The next message. Raises EOFError if the sender has gone."""
    start, descriptors, _, _ = socket.recv_fds(channel, 8, 1)
    if not start:
        raise EOFError
    if not descriptors:
        raise OSError("too many open files to receive a batch")
    with open(descriptors[0], "rb") as file:
        file.seek(int.from_bytes(start))
        reader = _Reader(io.BytesIO(file.read()))
        reader.file = file
        return reader.load()
