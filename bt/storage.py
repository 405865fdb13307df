"""The public face of the bytes behind a tensor."""

from __future__ import annotations

from bt._core.storage import Storage
from bt._core.tensor import Tensor
from bt._ops.declare import method


class UntypedStorage:
    """A buffer of bytes that tensors view."""

    def __init__(self, size: int | Storage = 0) -> None:
        self._memory = size if isinstance(size, Storage) else Storage(size)

    def nbytes(self) -> int:
        """The length in bytes."""
        return self._memory.nbytes

    size = __len__ = nbytes

    def data_ptr(self) -> int:
        """The address of the first byte."""
        return self._memory.address if self._memory.nbytes else 0


@method
def untyped_storage(self: Tensor) -> UntypedStorage:
    """The bytes that the tensor views."""
    return UntypedStorage(self._storage)
