"""Handles that take a hook out again."""

from __future__ import annotations

from collections import OrderedDict
from typing import Any

from bt._core.hooks import RemovableHandle

__all__ = ["RemovableHandle"]


def add_hook(hooks: OrderedDict[int, Any], hook: Any, prepend: bool = False, *marks: Any) -> RemovableHandle:
    """Puts a hook last in a table, or first, and enters its key in each table of `marks`."""
    handle = RemovableHandle(hooks, extra_dict=list(marks))
    while handle.id in hooks:  # an unpickled table holds keys from another process
        handle = RemovableHandle(hooks, extra_dict=list(marks))
    hooks[handle.id] = hook
    for table in marks:
        table[handle.id] = True
    if prepend:
        hooks.move_to_end(handle.id, last=False)
    return handle
