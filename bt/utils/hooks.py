"""Handles that take a hook out again."""

from __future__ import annotations

import itertools
import weakref
from collections import OrderedDict
from typing import Any

_ids = itertools.count()


class RemovableHandle:
    """Owns the key `id` in a table of hooks, and in any tables of their options."""

    def __init__(self, hooks_dict: Any, *, extra_dict: Any = None) -> None:
        extras = [] if extra_dict is None else [extra_dict] if isinstance(extra_dict, dict) else extra_dict
        self.id = next(_ids)
        self.hooks_dict_ref = weakref.ref(hooks_dict)
        self.extra_dict_ref = tuple(map(weakref.ref, extras))

    def remove(self) -> None:
        """Takes the hook out. Doing so again does nothing."""
        for reference in (self.hooks_dict_ref, *self.extra_dict_ref):
            if (table := reference()) is not None:
                table.pop(self.id, None)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.hooks_dict_ref(), self.id, tuple(reference() for reference in self.extra_dict_ref)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        hooks, self.id, extras = state
        self.hooks_dict_ref = weakref.ref(OrderedDict() if hooks is None else hooks)
        self.extra_dict_ref = tuple(weakref.ref(table) for table in extras if table is not None)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


def add_hook(hooks: OrderedDict[int, Any], hook: Any, prepend: bool = False, *marks: Any) -> RemovableHandle:
    """Puts a hook last in a table, or first, and enters its key in each table of `marks`."""
    handle = RemovableHandle(hooks, extra_dict=marks)
    while handle.id in hooks:  # an unpickled table holds keys from another process
        handle.id = next(_ids)
    hooks[handle.id] = hook
    for table in marks:
        table[handle.id] = True
    if prepend:
        hooks.move_to_end(handle.id, last=False)
    return handle
