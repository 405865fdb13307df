"""The classes and functions that `load` may use with `weights_only`."""

from __future__ import annotations

import collections
import functools
import pickle
from collections.abc import Iterable
from typing import Any

import bt
from bt import _pickling
from bt._core.dtypes import DTYPES
from bt.serialization.names import is_within, resolve
from bt.storage import STORAGE_CLASSES

_added: list[Any] = []


def add_safe_globals(safe_globals: Iterable[Any]) -> None:
    """Allows these classes and functions. An entry may be `(object, "module.name")`, to stand for another name."""
    _added.extend(entry for entry in safe_globals if entry not in _added)


def get_safe_globals() -> list[Any]:
    """What `add_safe_globals` has allowed."""
    return list(_added)


def clear_safe_globals() -> None:
    """Forgets what `add_safe_globals` has allowed."""
    _added.clear()


class safe_globals:
    """Allows these classes and functions inside a block."""

    def __init__(self, safe_globals: Iterable[Any]) -> None:
        self.safe_globals = list(safe_globals)

    def __enter__(self) -> None:
        self._new = [entry for entry in self.safe_globals if entry not in _added]
        add_safe_globals(self._new)

    def __exit__(self, *_: object) -> None:
        _added[:] = [entry for entry in _added if entry not in self._new]


def _encode(text: str, encoding: str) -> bytes:
    if encoding != "latin1":
        raise pickle.UnpicklingError(f"bytes are pickled as latin1, not {encoding!r}")
    return text.encode(encoding)


def _bytearray(data: bytes = b"") -> bytearray:
    return bytearray(memoryview(data))  # not a length, which could be any size


@functools.cache
def built_in() -> dict[str, Any]:
    top_level = [*DTYPES, *(cls.__name__ for cls in STORAGE_CLASSES.values()), "Size", "Tensor", "device"]
    names = [f"torch.{name}" for name in top_level]
    names += [f"torch._utils.{name}" for name in vars(_pickling) if name.startswith("_rebuild")]
    names += ["torch._tensor._rebuild_from_type_v2", "torch.storage.UntypedStorage", "torch.nn.parameter.Parameter"]
    return {name: resolve(*name.rsplit(".", 1)) for name in names} | {
        "torch.serialization._get_layout": _layout_named,
        "torch.strided": bt.strided,
        "collections.OrderedDict": collections.OrderedDict,
        "collections.Counter": collections.Counter,
        "builtins.set": set,
        "builtins.complex": complex,
        "builtins.bytes": lambda: b"",
        "builtins.bytearray": _bytearray,
        "_codecs.encode": _encode,
    }


def _layout_named(name: str) -> Any:
    if name != "torch.strided":
        raise NotImplementedError(f"the {name} layout is not implemented")
    return bt.strided


def allowed(module: str, name: str) -> Any:
    """The object that a file's global stands for, or None if it is not on the list. Nothing is imported for it."""
    module = "builtins" if module == "__builtin__" else module
    for entry in _added:
        value, path = entry if isinstance(entry, tuple) else (entry, f"{entry.__module__}.{entry.__qualname__}")
        if path == f"{module}.{name}":
            return value
        if is_within(module, "torch") and is_within(path, "bt") and path.endswith(f".{name}"):
            if resolve(module, name) is value:
                return value
    return built_in().get(f"{module}.{name}")
