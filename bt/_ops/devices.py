"""Devices, layouts and memory formats. Tensors live on the CPU, or without data on the meta device."""

from __future__ import annotations

import re
import threading
from typing import Any

from bt._core.dtypes import DType
from bt._core.shortcuts import count_other_default_devices
from bt._core.tensor import Tensor, allocate_like
from bt._core.views import allocate_in_format, has_channels_last, is_dense_channels_last
from bt._ops.declare import FUNCTIONS, attribute

DEVICE_TYPES = "cpu meta cuda ipu xpu mkldnn opengl opencl ideep hip ve fpga maia xla lazy vulkan mps hpu mtia".split()


class _Defaults(threading.local):
    def __init__(self) -> None:
        self.devices: list[device] = [CPU]  # the default, then each `with device(...)` entered


class device:
    """Where a tensor lives. Any device can be named, but only "cpu" and "meta" can be used."""

    __slots__ = ("type", "index")
    __module__ = "bt"
    type: str
    index: int | None

    def __init__(self, type: str | int | device, index: int | None = None) -> None:
        if isinstance(type, device):
            self.type, self.index = type.type, type.index
            return
        if isinstance(type, int):
            raise RuntimeError("Cannot access accelerator device when none is available.")
        if not isinstance(type, str):
            raise TypeError(f"a device is named by a string, not {type.__class__.__name__}")
        parts = re.fullmatch(r"([a-z]+)(?::(0|[1-9]\d*))?", type)
        if not parts or parts[1] not in DEVICE_TYPES:
            raise RuntimeError(f"Invalid device string: '{type}'")
        if index is not None and (parts[2] or index < 0):
            raise RuntimeError(f"Invalid index {index} for device '{type}'")
        self.type, self.index = parts[1], int(parts[2]) if parts[2] else index

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and (self.type, self.index) == (other.type, other.index)

    def __hash__(self) -> int:
        return hash((self.type, self.index))

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        return f"device(type='{self.type}'{'' if self.index is None else f', index={self.index}'})"

    def __reduce__(self) -> tuple[Any, ...]:
        return device, (self.type,) if self.index is None else (self.type, self.index)

    def __enter__(self) -> device:
        _defaults.devices.append(self)
        count_other_default_devices(self.type != "cpu")
        return self

    def __exit__(self, *_: object) -> None:
        count_other_default_devices(-(_defaults.devices.pop().type != "cpu"))


CPU, META = device("cpu"), device("meta")
DeviceLike = device | str | int | None
_defaults = _Defaults()


def on_meta(where: DeviceLike, like: Tensor | None = None) -> bool:
    """Whether a `device=` argument means the meta device. None means that of `like`, or else the default."""
    if where is None:
        if like is not None:
            return like.is_meta
        where = _defaults.devices[-1]
    kind = where.type if type(where) is device else "cpu" if where == "cpu" else device(where).type
    if kind == "cpu":
        return False
    if kind in ("cuda", "xpu"):
        raise AssertionError(f"Torch not compiled with {kind.upper()} enabled: bt runs on the CPU only")
    if kind != "meta":
        raise RuntimeError(f"bt runs on the CPU only, and has no '{kind}' device")
    return True


def get_default_device() -> device:
    """The device on which this thread's factories make tensors."""
    return _defaults.devices[-1]


def set_default_device(where: DeviceLike, /) -> None:
    """Sets the device on which this thread's factories make tensors."""
    old, _defaults.devices[0] = _defaults.devices[0], CPU if where is None else device(where)
    count_other_default_devices((_defaults.devices[0].type != "cpu") - (old.type != "cpu"))


class _Constant:
    def __init__(self, name: str) -> None:
        self.name = name
        FUNCTIONS[name] = self

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    def __reduce__(self) -> str:
        return self.name


class layout(_Constant):
    """How a tensor's elements are stored. Only `strided` is implemented."""

    __module__ = "bt"


class memory_format(_Constant):
    """An order of axes in memory."""

    __module__ = "bt"

    def __init__(self, name: str, rank: int | None = None) -> None:
        super().__init__(name)
        self.rank = rank

    def strides_for(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        order = list(range(len(shape)))
        if self is preserve_format:
            raise RuntimeError("preserve_format names no layout of its own")
        if self.rank is not None:
            if len(shape) != self.rank:
                raise RuntimeError(f"required rank {self.rank} tensor to use {self.name} format")
            order.append(order.pop(1))
        strides, step = [0] * len(shape), 1
        for axis in reversed(order):
            strides[axis] = step
            step *= shape[axis] if self.rank else max(shape[axis], 1)
        return tuple(strides)

    def describes(self, tensor: Tensor) -> bool:
        if self.rank is None:
            return tensor.is_contiguous()
        return tensor.ndim == self.rank and is_dense_channels_last(tensor)


strided = layout("strided")
SPARSE_LAYOUTS = [layout(f"sparse_{name}") for name in ("coo", "csr", "csc", "bsr", "bsc")]
contiguous_format = memory_format("contiguous_format")
preserve_format = memory_format("preserve_format")
channels_last = memory_format("channels_last", 4)
channels_last_3d = memory_format("channels_last_3d", 5)


def allocate_as(wanted: memory_format, model: Tensor, dtype: DType | None = None) -> Tensor:
    """An uninitialised tensor like another, in a memory format."""
    if wanted is preserve_format:
        return allocate_like(model, dtype)
    if type(wanted) is not memory_format:
        raise TypeError(f"memory_format must be a torch.memory_format, not {type(wanted).__name__}")
    if wanted.rank is not None and model.ndim != wanted.rank:
        raise RuntimeError(f"required rank {wanted.rank} tensor to use {wanted.name} format")
    return allocate_in_format(model, dtype or model.dtype, wanted.rank)


def suggested_format(tensor: Tensor) -> memory_format:
    """The format for a result that follows this tensor: channels last if it is, and otherwise row-major."""
    if not has_channels_last(tensor):
        return contiguous_format
    return channels_last if tensor.ndim == 4 else channels_last_3d


def check_strided(wanted: layout | None) -> None:
    if wanted is not None and wanted is not strided:
        raise NotImplementedError(f"the {wanted} layout is not implemented")


@attribute
def is_cpu(self: Tensor) -> bool:
    """Whether the tensor has data."""
    return not self.is_meta


Tensor.device = property(lambda self: META if self.is_meta else CPU, doc="Where the tensor lives.")
Tensor.layout = strided
Tensor.is_cuda = Tensor.is_mps = Tensor.is_xpu = Tensor.is_sparse = Tensor.is_quantized = Tensor.is_nested = False
Tensor.is_ipu = Tensor.is_maia = Tensor.is_mkldnn = Tensor.is_mtia = Tensor.is_vulkan = Tensor.is_xla = False
Tensor.is_sparse_csr = False
FUNCTIONS.update(
    device=device,
    layout=layout,
    legacy_contiguous_format=contiguous_format,
    memory_format=memory_format,
    get_default_device=get_default_device,
    set_default_device=set_default_device,
)
