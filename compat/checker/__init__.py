"""The cross-checker: runs one function on bt and on PyTorch, and compares all that a caller could observe."""

from .bridge import PerLibrary
from .check import crosscheck

__all__ = ["PerLibrary", "crosscheck"]
