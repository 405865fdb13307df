"""The older way to derive a weight from others: a hook that sets a plain attribute before each call."""

from __future__ import annotations

from typing import Any

from bt.nn.modules.module import Module


def find_hook(module: Module, kind: type, name: str) -> int | None:
    """The key of the forward pre-hook of a class that computes the named tensor."""
    hooks = module._forward_pre_hooks.items()
    return next((key for key, hook in hooks if isinstance(hook, kind) and getattr(hook, "name", None) == name), None)


def take_hook(module: Module, kind: type, name: str) -> Any:
    """Removes and returns that hook."""
    if (key := find_hook(module, kind, name)) is None:
        raise ValueError(f"{kind.__name__} of '{name}' not found in {type(module).__name__}")
    return module._forward_pre_hooks.pop(key)
