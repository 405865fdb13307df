"""Leads `bt.compat` to the folder beside this package in a checkout. An installed bt has that folder here instead."""

import importlib.util
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # checkers see this file, and not the package that replaces it

    def __getattr__(name: str) -> Any: ...


_spec = importlib.util.spec_from_file_location(__name__, Path(__file__).parents[1] / "compat" / "__init__.py")
assert _spec and _spec.loader
sys.modules[__name__] = _package = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_package)
