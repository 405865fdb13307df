"""Helpers that programs import from this path: settings for each axis, and renaming in a state dict."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any


def _ntuple(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    def repeated(value: Any) -> tuple[Any, ...]:
        return tuple(value) if isinstance(value, Iterable) else (value,) * n

    repeated.__name__ = name
    return repeated


_single, _pair, _triple, _quadruple = map(_ntuple, (1, 2, 3, 4), ("_single", "_pair", "_triple", "_quadruple"))


def _reverse_repeat_tuple(t: Iterable[int], n: int) -> tuple[int, ...]:
    return tuple(value for value in tuple(t)[::-1] for _ in range(n))


def consume_prefix_in_state_dict_if_present(state_dict: dict[str, Any], prefix: str) -> None:
    """Strips a prefix, such as the "module." of a wrapped model, from the keys that have it."""
    metadata = getattr(state_dict, "_metadata", {})
    for entries in (state_dict, metadata):
        for key in [key for key in entries if key.startswith(prefix)]:
            entries[key.removeprefix(prefix)] = entries.pop(key)
    if prefix.rstrip(".") in metadata:
        metadata[""] = metadata.pop(prefix.rstrip("."))
