"""A weight divided by its largest singular value, which power iteration tracks."""

from __future__ import annotations

from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.nn.modules.module import Module
from bt.nn.parameter import Parameter, is_lazy
from bt.nn.utils._computed import find_hook, take_hook


def output_axis(module: Module, dim: int | None) -> int:
    """The axis of a module's weight that counts its outputs, unless one is given."""
    return int(getattr(module, "transposed", False)) if dim is None else dim


def as_matrix(weight: Tensor, dim: int) -> Tensor:
    return weight.movedim(dim, 0).reshape(weight.shape[dim], -1)


def unit(vector: Tensor, eps: float) -> Tensor:
    return vector / vector.norm().clamp(min=eps)


def random_directions(matrix: Tensor, eps: float) -> list[Tensor]:
    """First guesses at the left and right singular vectors."""
    return [unit(matrix.new_empty(size).normal_(), eps) for size in matrix.shape]


@bt.no_grad()
def iterate(matrix: Tensor, target: Tensor, other: Tensor, rounds: int, eps: float) -> None:
    """Improves a pair of singular vectors in place, starting with `target`, which is the left one."""
    for _ in range(rounds):
        target.copy_(unit(matrix @ other, eps))
        other.copy_(unit(matrix.mH @ target, eps))


def largest_singular_value(matrix: Tensor, left: Tensor, right: Tensor) -> Tensor:
    return bt.vdot(left.clone(), matrix @ right.clone())  # the next call overwrites the vectors that backward needs


def check_rounds(rounds: int) -> int:
    if rounds <= 0:
        raise ValueError(f"n_power_iterations must be positive, not {rounds}")
    return rounds


class SpectralNorm:
    """The hook that computes a weight from its `_orig`, `_u` and `_v`."""

    def __init__(self, name: str = "weight", n_power_iterations: int = 1, dim: int = 0, eps: float = 1e-12) -> None:
        self.name, self.n_power_iterations, self.dim, self.eps = name, check_rounds(n_power_iterations), dim, eps

    def compute_weight(self, module: Module, do_power_iteration: bool) -> Tensor:
        """The original over its estimated norm."""
        weight, left, right = (getattr(module, f"{self.name}_{part}") for part in ("orig", "u", "v"))
        matrix = as_matrix(weight, self.dim)
        iterate(matrix.mH, right, left, self.n_power_iterations if do_power_iteration else 0, self.eps)
        return weight / largest_singular_value(matrix, left, right)

    def __call__(self, module: Module, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module, module.training))

    def mark_version(self, module: Module, state_dict: Any, prefix: str, local_metadata: dict[str, Any]) -> None:
        """Without this mark PyTorch would take the checkpoint for one of an older layout."""
        local_metadata.setdefault("spectral_norm", {})[f"{self.name}.version"] = 1


def spectral_norm(
    module: Module, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> Module:
    """Divides a weight by its spectral norm before each call. The parameter becomes `<name>_orig`."""
    hook, weight = SpectralNorm(name, n_power_iterations, output_axis(module, dim), eps), getattr(module, name)
    if find_hook(module, SpectralNorm, name) is not None:
        raise RuntimeError(f"'{name}' already has a spectral norm")
    if weight is None or is_lazy(weight):
        raise ValueError(f"'{name}' has no value to normalise")
    for part, vector in zip("uv", random_directions(as_matrix(weight, hook.dim), eps)):
        module.register_buffer(f"{name}_{part}", vector)
    module.register_parameter(f"{name}_orig", weight)
    delattr(module, name)
    setattr(module, name, weight.data)
    module.register_forward_pre_hook(hook)
    module._register_state_dict_hook(hook.mark_version)
    return module


def remove_spectral_norm(module: Module, name: str = "weight") -> Module:
    """Makes the normalised weight a parameter."""
    hook = take_hook(module, SpectralNorm, name)
    setattr(module, name, Parameter(hook.compute_weight(module, False)))
    for part in ("orig", "u", "v"):
        delattr(module, f"{name}_{part}")
    for key in [key for key, other in module._state_dict_hooks.items() if other == hook.mark_version]:
        del module._state_dict_hooks[key]
    return module
