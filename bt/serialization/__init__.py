"""Checkpoints in PyTorch's formats."""

from bt.serialization.allow_list import add_safe_globals, clear_safe_globals, get_safe_globals, safe_globals
from bt.serialization.loading import default_restore_location, get_unsafe_globals_in_checkpoint, load
from bt.serialization.saving import DEFAULT_PROTOCOL, save

__all__ = [
    "DEFAULT_PROTOCOL",
    "add_safe_globals",
    "clear_safe_globals",
    "default_restore_location",
    "get_safe_globals",
    "get_unsafe_globals_in_checkpoint",
    "load",
    "safe_globals",
    "save",
]
