"""Sharing memory with other array libraries, through NumPy's protocols and DLPack.

NumPy keeps the books of DLPack. A dtype that it lacks passes as unsigned integers, relabelled in the capsule.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from bt._core.dtypes import DTYPES
from bt._core.interop import as_array, from_array
from bt._core.tensor import Tensor
from bt._ops.declare import FUNCTIONS, method
from bt._ops.devices import DeviceLike

_CPU, _UNSIGNED = (1, 0), 1
_TYPE_CODES = {
    DTYPES["bfloat16"]: 4,
    DTYPES["float8_e4m3fn"]: 10,
    DTYPES["float8_e4m3fnuz"]: 11,
    DTYPES["float8_e5m2"]: 12,
    DTYPES["float8_e5m2fnuz"]: 13,
    DTYPES["float8_e8m0fnu"]: 14,
}
_TYPE_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}  # in the structure that each name stands for
_FLAGS_OFFSET, _READ_ONLY = 24, 1
_VERSION = {} if np.__version__.startswith("2.0.") else {"max_version": (1, 0)}  # the newest that NumPy can read


@functools.cache
def _capsule_readers() -> tuple[Any, Any]:
    import ctypes

    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return name, signature(("PyCapsule_GetPointer", ctypes.pythonapi))


def _type_code(capsule: Any) -> tuple[Any, bool]:
    """A capsule's type code as a cell that can be written, and whether its memory is read-only."""
    import ctypes

    name_of, pointer_of = _capsule_readers()
    name = name_of(capsule) if type(capsule).__name__ == "PyCapsule" else None
    if name not in _TYPE_CODE_OFFSETS:
        raise RuntimeError("from_dlpack received an invalid capsule. A DLPack capsule can be consumed only once.")
    address, versioned = pointer_of(capsule, name), name != b"dltensor"
    if versioned and (major := ctypes.c_uint32.from_address(address).value) != 1:  # its fields may lie elsewhere
        raise BufferError(f"DLPack version {major} is not implemented")
    read_only = versioned and bool(ctypes.c_uint64.from_address(address + _FLAGS_OFFSET).value & _READ_ONLY)
    return ctypes.c_uint8.from_address(address + _TYPE_CODE_OFFSETS[name]), read_only


class _Exporter:
    def __init__(self, capsule: Any) -> None:
        self.capsule = capsule

    def __dlpack__(self, **_: Any) -> Any:
        return self.capsule


class _Writable:
    """NumPy takes a capsule that has no flags to be read-only, and older releases take every capsule so."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array
        data = (array.ctypes.data, False)  # and explicit strides, as NumPy leaks a reference to None for each None
        self.__array_interface__ = array.__array_interface__ | {"data": data, "strides": array.strides}


def to_dlpack(tensor: Tensor, **options: Any) -> Any:
    """A DLPack capsule that shares the tensor's memory."""
    if tensor.dtype not in _TYPE_CODES:
        return as_array(tensor).__dlpack__(**options)
    capsule = as_array(tensor.detach().view(DTYPES[f"uint{8 * tensor.dtype.itemsize}"])).__dlpack__(**options)
    _type_code(capsule)[0].value = _TYPE_CODES[tensor.dtype]
    return capsule


def from_dlpack(ext_tensor: Any, *, device: DeviceLike = None, copy: bool | None = None) -> Tensor:
    """A tensor that shares the memory of a DLPack capsule, or of an object with `__dlpack__`."""
    capsule = ext_tensor
    if hasattr(ext_tensor, "__dlpack__"):
        try:
            capsule = ext_tensor.__dlpack__(**_VERSION)
        except TypeError:  # an exporter from before DLPack 1.0
            capsule = ext_tensor.__dlpack__()
    code, read_only = _type_code(capsule)
    relabelled = next((dtype for dtype, number in _TYPE_CODES.items() if number == code.value), None)
    if relabelled is not None:
        code.value = _UNSIGNED
    try:
        array = np.from_dlpack(_Exporter(capsule))  # type: ignore[arg-type]
    except Exception:
        if relabelled is not None:  # the capsule is still its owner's
            code.value = _TYPE_CODES[relabelled]
        raise
    if copy is False and any(step < 0 and size > 1 for size, step in zip(array.shape, array.strides)):
        raise ValueError("a tensor cannot share memory that has negative strides")
    tensor = from_array(array if read_only else np.asarray(_Writable(array)))
    return (tensor if relabelled is None else tensor.view(relabelled)).to(device=device, copy=bool(copy))


@method
def __dlpack__(
    self: Tensor, *, stream: Any = -1, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
) -> Any:
    if self.requires_grad:
        raise BufferError("Can't export tensors that require gradient, use tensor.detach()")
    options = {
        "max_version": max_version,
        "dl_device": dl_device,
        "copy": copy,
        "stream": None if stream == -1 else stream,
    }
    return to_dlpack(self, **{name: value for name, value in options.items() if value is not None})


@method
def __dlpack_device__(self: Tensor) -> tuple[int, int]:
    if self.is_meta:
        raise ValueError("Unknown device type meta for Dlpack")
    return _CPU


@method
def __array_wrap__(self: Tensor, array: np.ndarray, context: Any = None, return_scalar: bool = False) -> Tensor:
    """NumPy's functions give tensors for tensors, and as in PyTorch, bytes for bools."""
    return from_array(array.astype(np.uint8) if array.dtype == bool else array)


FUNCTIONS.update(from_dlpack=from_dlpack, to_dlpack=to_dlpack)
