"""Data loading and other aids to training."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    """Submodules load on first use."""
    try:
        return importlib.import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        if error.name != f"{__name__}.{name}":
            raise
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
