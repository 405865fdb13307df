"""SciPy, which is optional and slow to import, and so is loaded on first use."""

import importlib
from types import ModuleType


def scipy_module(name: str) -> ModuleType:
    """`scipy.<name>`, or an error that says how to install it."""
    try:
        return importlib.import_module(f"scipy.{name}")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this operator needs scipy.{name}: pip install 'bendtorch[scipy]'") from error
