"""`compile`, which runs the code eagerly with the same results."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bt._absent import never, nothing_to_do, unchanged
from bt.nn import Module

is_compiling = is_dynamo_compiling = is_exporting = never
disable = allow_in_graph = assume_constant_result = unchanged
reset = cudagraph_mark_step_begin = nothing_to_do


class OptimizedModule(Module):
    """A compiled module. As in PyTorch, the original is its `_orig_mod`, which shows in the keys of its state."""

    def __init__(self, module: Module) -> None:
        super().__init__()
        self._orig_mod = module
        self.training = module.training

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._orig_mod(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if "_orig_mod" not in self.__dict__.get("_modules", ()):
            raise AttributeError(name)
        original = self._modules["_orig_mod"]
        return original if name == "_orig_mod" else getattr(original, name)

    def __setattr__(self, name: str, value: Any) -> None:
        own = name in ("_orig_mod", "training") or "_orig_mod" not in self.__dict__.get("_modules", ())
        Module.__setattr__(self, name, value) if own else setattr(self._orig_mod, name, value)


def compile(model: Callable[..., Any] | None = None, **options: Any) -> Any:
    """The function itself, or a module that calls the given one. The options only steer a compiler."""
    if model is None:
        return compile
    return OptimizedModule(model) if isinstance(model, Module) else model
