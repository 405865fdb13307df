"""Carries values between the libraries. `freeze` makes a value belong to neither; `thaw` builds a fresh copy in one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

Library = Any

# The dtypes that NumPy lacks travel as integers of the same width.
_CARRIERS = {"bfloat16": "int16", "complex32": "int32", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}
_WIDER = {"float16": "float64", "bfloat16": "float64", "float32": "float64", "complex64": "complex128"}


@dataclass(frozen=True, eq=False)
class FrozenTensor:
    """A tensor with its whole storage, which is `None` on the meta device. Aliases hold the same `storage` object."""

    storage: np.ndarray | None
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0
    requires_grad: bool = False
    is_parameter: bool = False

    def array(self) -> np.ndarray:
        """The elements, as a view of the storage."""
        assert self.storage is not None
        strides = [stride * self.storage.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(self.storage[self.offset :], self.shape, strides)

    def __repr__(self) -> str:
        axes = enumerate(zip(self.shape, self.strides, strict=True))
        dense = 0 in self.shape or all(n == 1 or step == math.prod(self.shape[i + 1 :]) for i, (n, step) in axes)
        layout = "" if dense else f"@{list(self.strides)}".replace(" ", "")
        return f"{self.dtype}{list(self.shape)}".replace(" ", "") + layout


@dataclass(frozen=True, eq=False)
class FrozenArray:
    """A NumPy array that must arrive as one, where a bare array would become a tensor."""

    values: np.ndarray


@dataclass(frozen=True)
class Constant:
    """A dtype, layout or memory format, by its name in the library."""

    name: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class PerLibrary:
    """An input that each library builds for itself, as `build(torch)`."""

    build: Callable[[Library], Any]
    text: str = "<built per library>"

    def __repr__(self) -> str:
        return self.text


def name_of(constant: Any) -> str:
    """`float32` for either library's `float32`."""
    return str(constant).rpartition(".")[2]


def is_constant(value: Any) -> bool:
    return type(value).__name__ in ("dtype", "layout", "memory_format")


def is_inexact(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


def map_leaves(convert: Callable[[Any], Any], value: Any) -> Any:
    """Rebuild nested lists, tuples, dicts and slices with `convert` applied to everything else."""
    kind = type(value)
    if kind is tuple or kind is list:
        return kind([map_leaves(convert, item) for item in value])
    if isinstance(value, dict):
        return {key: map_leaves(convert, item) for key, item in value.items()}
    if kind is slice:
        return slice(*map_leaves(convert, (value.start, value.stop, value.step)))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map_leaves(convert, item) for item in value)
    return convert(value)


def map_tensors(convert: Callable[[FrozenTensor], FrozenTensor], frozen: Any) -> Any:
    """Convert each frozen tensor once, so that one given twice stays one."""
    done: dict[FrozenTensor, FrozenTensor] = {}

    def visit(leaf: Any) -> Any:
        if not isinstance(leaf, FrozenTensor):
            return leaf
        if leaf not in done:
            done[leaf] = convert(leaf)
        return done[leaf]

    return map_leaves(visit, frozen)


def tensors_in(frozen: Any) -> list[FrozenTensor]:
    found: list[Any] = []
    map_leaves(found.append, frozen)
    return list(dict.fromkeys(leaf for leaf in found if isinstance(leaf, FrozenTensor)))


def has_lazy_sign(tensor: Any) -> bool:
    """Whether PyTorch has put off a conjugation or negation, which bt does at once in a copy."""
    return hasattr(tensor, "is_neg") and (tensor.is_conj() or tensor.is_neg())


def raw_array(library: Library, tensor: Any) -> np.ndarray:
    """A copy of the elements, in the carrier dtype if NumPy lacks theirs."""
    tensor = tensor.detach()
    if has_lazy_sign(tensor):
        tensor = tensor.resolve_conj().resolve_neg()
    if hasattr(tensor, "_is_zerotensor") and tensor._is_zerotensor():
        tensor = tensor.clone()  # Some of PyTorch's all-zero gradients have no memory.
    if carrier := _CARRIERS.get(name_of(tensor.dtype)):
        tensor = tensor.view(getattr(library, carrier))
    return np.array(tensor.numpy())


def decode(raw: np.ndarray, dtype: str) -> np.ndarray:
    """The numbers that a raw array stands for. Storage-only dtypes stay as their bits."""
    return np.asarray(raw.astype(np.int32) << 16).view(np.float32) if dtype == "bfloat16" else raw


def freeze_array(array: np.ndarray) -> FrozenTensor:
    """A NumPy array as a tensor of the same strides, or a dense one where no tensor could have them."""
    if not array.dtype.isnative or any(stride < 0 or stride % array.itemsize for stride in array.strides):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    strides = tuple(stride // array.itemsize for stride in array.strides)
    span = 1 + sum((size - 1) * stride for size, stride in zip(array.shape, strides, strict=True))
    frozen = FrozenTensor(np.zeros(span if array.size else 0, array.dtype), array.dtype.name, array.shape, strides)
    frozen.array()[...] = array
    return frozen


def freeze(value: Any, libraries: tuple[Library, ...]) -> Any:
    """Copy a nest of values out of whichever of `libraries` they belong to."""
    storages: dict[tuple[int, int, str], np.ndarray] = {}
    frozen: dict[int, FrozenTensor] = {}

    def freeze_tensor(library: Library, tensor: Any) -> FrozenTensor:
        flags = tensor.requires_grad, type(tensor).__name__ == "Parameter"
        dtype = name_of(tensor.dtype)
        if tensor.device.type == "meta":
            return FrozenTensor(None, dtype, tuple(tensor.shape), tensor.stride(), 0, *flags)
        storage = tensor.untyped_storage()
        count = storage.nbytes() // tensor.element_size()
        whole = tensor.detach().as_strided((count,), (1,), 0)
        key = storage.data_ptr(), count, dtype
        if has_lazy_sign(tensor):
            data = raw_array(library, whole)
        elif (data := storages.get(key)) is None:  # type: ignore[assignment]
            data = storages[key] = raw_array(library, whole)
        return FrozenTensor(data, dtype, tuple(tensor.shape), tensor.stride(), tensor.storage_offset(), *flags)

    def visit(leaf: Any) -> Any:
        if leaf is None or type(leaf) in (int, float, bool, str):
            return leaf
        if isinstance(leaf, np.ndarray):
            return frozen.setdefault(id(leaf), freeze_array(leaf))
        for library in libraries:
            if isinstance(leaf, library.Tensor):
                return frozen.setdefault(id(leaf), freeze_tensor(library, leaf))
            if isinstance(leaf, library.Size):
                return PerLibrary(lambda torch: torch.Size(tuple(leaf)), f"Size({list(leaf)})")
            if isinstance(leaf, library.device):
                return PerLibrary(lambda torch: torch.device(str(leaf)), f"device('{leaf}')")
        return Constant(name_of(leaf)) if is_constant(leaf) else leaf

    return map_leaves(visit, value)


def thaw(frozen: Any, library: Library) -> tuple[Any, list[Any]]:
    """A fresh copy of a frozen nest in `library`, and its distinct tensors in order."""
    storages: dict[int, Any] = {}
    tensors: dict[FrozenTensor, Any] = {}

    def thaw_tensor(leaf: FrozenTensor) -> Any:
        dtype = getattr(library, leaf.dtype)
        if leaf.storage is None:
            tensor = library.empty_strided(leaf.shape, leaf.strides, dtype=dtype, device="meta")
        else:
            if id(leaf.storage) not in storages:
                # The clone owns its memory, so the tensor can be resized.
                storages[id(leaf.storage)] = (
                    library.from_numpy(leaf.storage.view(np.uint8)).view(dtype).clone()
                    if leaf.storage.size
                    else library.empty(0, dtype=dtype)
                )
            tensor = storages[id(leaf.storage)].as_strided(leaf.shape, leaf.strides, leaf.offset).detach()
        if leaf.is_parameter:
            return library.nn.Parameter(tensor, leaf.requires_grad)
        return tensor.requires_grad_() if leaf.requires_grad else tensor

    def visit(leaf: Any) -> Any:
        if isinstance(leaf, FrozenTensor):
            if leaf not in tensors:
                tensors[leaf] = thaw_tensor(leaf)
            return tensors[leaf]
        if isinstance(leaf, FrozenArray):
            return leaf.values.copy("K")
        if isinstance(leaf, Constant):
            return getattr(library, leaf.name)
        return leaf.build(library) if isinstance(leaf, PerLibrary) else leaf

    return map_leaves(visit, frozen), list(tensors.values())


def widen(frozen: Any) -> Any:
    """The same values and layouts in double precision."""
    storages: dict[int, np.ndarray] = {}

    def widen_tensor(leaf: FrozenTensor) -> FrozenTensor:
        if leaf.dtype not in _WIDER or leaf.storage is None:
            return leaf
        wide = storages.setdefault(id(leaf.storage), decode(leaf.storage, leaf.dtype).astype(_WIDER[leaf.dtype]))
        return replace(leaf, storage=wide, dtype=_WIDER[leaf.dtype])

    def widen_constant(leaf: Any) -> Any:
        return Constant(_WIDER.get(leaf.name, leaf.name)) if isinstance(leaf, Constant) else leaf

    return map_leaves(widen_constant, map_tensors(widen_tensor, frozen))
