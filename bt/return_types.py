"""The classes of named results, such as `max` with its `values` and `indices`."""

import importlib
from typing import Any

from bt._ops.results import RESULT_TYPES


def __getattr__(name: str) -> Any:
    if name.startswith("linalg_") or name == "all_return_types":
        importlib.import_module("bt.linalg")  # it declares its own
    if name == "all_return_types":
        return list(RESULT_TYPES.values())
    if name not in RESULT_TYPES:
        raise AttributeError(f"module 'bt.return_types' has no attribute '{name}'")
    return RESULT_TYPES[name]


def __dir__() -> list[str]:
    return sorted(RESULT_TYPES)
