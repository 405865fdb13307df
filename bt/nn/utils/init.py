"""Building a module without drawing its weights."""

from __future__ import annotations

import inspect
from typing import Any

from bt.nn.modules.module import Module


def skip_init(module_cls: type[Module], *args: Any, **kwargs: Any) -> Module:
    """An instance whose tensors are allocated but not filled. The class must take `device=`."""
    if not issubclass(module_cls, Module) or "device" not in inspect.signature(module_cls).parameters:
        raise RuntimeError(f"skip_init needs a Module class that takes a 'device' argument, not {module_cls}")
    return module_cls(*args, **{**kwargs, "device": "meta"}).to_empty(device=kwargs.get("device", "cpu"))
