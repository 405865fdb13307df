"""A weight as a length times a direction."""

from __future__ import annotations

from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.nn.modules.module import Module
from bt.nn.parameter import Parameter, is_lazy
from bt.nn.utils._computed import find_hook, take_hook


class WeightNorm:
    """The hook that computes a weight from its `_g` and `_v`."""

    def __init__(self, name: str, dim: int | None) -> None:
        self.name, self.dim = name, -1 if dim is None else dim

    def compute_weight(self, module: Module) -> Tensor:
        """The direction, scaled to the length."""
        direction = getattr(module, f"{self.name}_v")
        return direction * (getattr(module, f"{self.name}_g") / bt.norm_except_dim(direction, 2, self.dim))

    def __call__(self, module: Module, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module))


def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Module:
    """Replaces a weight by the parameters `<name>_g`, its lengths, and `<name>_v`, its directions."""
    hook, weight = WeightNorm(name, dim), getattr(module, name)
    if find_hook(module, WeightNorm, name) is not None:
        raise RuntimeError(f"'{name}' already has a weight norm")
    if is_lazy(weight):
        raise ValueError("run a lazy module once before normalising its weight")
    module.register_parameter(f"{name}_g", Parameter(bt.norm_except_dim(weight, 2, hook.dim)))
    module.register_parameter(f"{name}_v", Parameter(weight.detach()))
    delattr(module, name)
    hook(module, ())
    module.register_forward_pre_hook(hook)
    return module


def remove_weight_norm(module: Module, name: str = "weight") -> Module:
    """Makes the weight one parameter again."""
    setattr(module, name, Parameter(take_hook(module, WeightNorm, name).compute_weight(module)))
    delattr(module, f"{name}_g")
    delattr(module, f"{name}_v")
    return module
