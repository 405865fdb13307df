"""What exists only because PyTorch does: the `import torch` alias, the `bt` command and the cross-checker."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .alias import install
    from .checker import crosscheck
    from .checker.program import Mismatch, check

__all__ = ["Mismatch", "check", "crosscheck", "install"]

_HOMES = {"Mismatch": ".checker.program", "check": ".checker.program", "crosscheck": ".checker", "install": ".alias"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
