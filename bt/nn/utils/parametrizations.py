"""Ready-made parametrizations: weight norm, spectral norm and orthogonality."""

from __future__ import annotations

import functools
from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.nn.modules.module import Module
from bt.nn.utils.parametrize import register_parametrization
from bt.nn.utils.spectral_norm import (
    as_matrix,
    check_rounds,
    iterate,
    largest_singular_value,
    output_axis,
    random_directions,
    unit,
)


def _tensor_named(module: Module, name: str) -> Tensor:
    if not isinstance(tensor := getattr(module, name, None), Tensor):
        raise ValueError(f"{type(module).__name__} has no parameter or buffer named '{name}'")
    return tensor


class _WeightNorm(Module):
    def __init__(self, dim: int | None = 0) -> None:
        super().__init__()
        self.dim = -1 if dim is None else dim

    def forward(self, lengths: Tensor, direction: Tensor) -> Tensor:
        return direction * (lengths / bt.norm_except_dim(direction, 2, self.dim))

    def right_inverse(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        return bt.norm_except_dim(weight, 2, self.dim), weight


def _rename_old_keys(name: str, state_dict: dict[str, Any], prefix: str, *_: Any) -> None:
    for number, part in enumerate("gv"):
        if (key := f"{prefix}{name}_{part}") in state_dict:
            state_dict[f"{prefix}parametrizations.{name}.original{number}"] = state_dict.pop(key)


def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Module:
    """Trains a weight's lengths and directions apart. Checkpoints of `nn.utils.weight_norm` load too."""
    register_parametrization(module, name, _WeightNorm(dim), unsafe=True)
    module._register_load_state_dict_pre_hook(functools.partial(_rename_old_keys, name))
    return module


class _SpectralNorm(Module):
    def __init__(self, weight: Tensor, n_power_iterations: int = 1, dim: int = 0, eps: float = 1e-12) -> None:
        super().__init__()
        self.n_power_iterations, self.dim, self.eps = check_rounds(n_power_iterations), dim, eps
        if weight.ndim > 1:
            for name, vector in zip(("_u", "_v"), random_directions(as_matrix(weight, dim), eps)):
                self.register_buffer(name, vector)
            iterate(as_matrix(weight, dim), self._u, self._v, 15, eps)

    def forward(self, weight: Tensor) -> Tensor:
        if weight.ndim == 1:
            return unit(weight, self.eps)
        matrix = as_matrix(weight, self.dim)
        iterate(matrix, self._u, self._v, self.n_power_iterations if self.training else 0, self.eps)
        return weight / largest_singular_value(matrix, self._u, self._v)

    def right_inverse(self, value: Tensor) -> Tensor:
        return value


def spectral_norm(
    module: Module, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> Module:
    """Divides a weight by its largest singular value, whose estimate improves at each read in training mode."""
    norm = _SpectralNorm(_tensor_named(module, name), n_power_iterations, output_axis(module, dim), eps)
    return register_parametrization(module, name, norm)


def _identity_like(tall: Tensor, columns: int) -> Tensor:
    return bt.eye(tall.shape[-2], columns, dtype=tall.dtype, device=tall.device)


def _orthonormal_columns(tall: Tensor) -> Tensor:
    basis, triangle = bt.linalg.qr(tall)
    return basis * triangle.diagonal(0, -2, -1).sgn().unsqueeze(-2)


class _Orthogonal(Module):
    """Maps a lower triangle to orthonormal columns, turned by a fixed `base` if there is one."""

    def __init__(self, weight: Tensor, orthogonal_map: str, use_trivialization: bool) -> None:
        super().__init__()
        self.shape, self.orthogonal_map = weight.shape, orthogonal_map
        if use_trivialization:
            self.register_buffer("base", None)

    def forward(self, free: Tensor) -> Tensor:
        wide = free.shape[-2] < free.shape[-1]
        tall = free.mT if wide else free
        rows, columns = tall.shape[-2:]
        if self.orthogonal_map == "householder":
            reflectors = tall.tril(-1)
            basis = bt.linalg.householder_product(reflectors, 2 / (1 + reflectors.square().sum(-2)))
            basis = basis * tall.diagonal(0, -2, -1).int().unsqueeze(-2)  # the diagonal holds signs, and is not trained
        else:
            lower = bt.nn.functional.pad(tall.tril(), (0, rows - columns))
            skew, identity = lower - lower.mH, _identity_like(tall, rows)
            cayley = self.orthogonal_map == "cayley"
            basis = (bt.linalg.solve(identity - skew / 2, identity + skew / 2) if cayley else bt.matrix_exp(skew))[
                ..., :columns
            ]
        basis = self.base @ basis if hasattr(self, "base") else basis
        return basis.mT if wide else basis

    def right_inverse(self, weight: Tensor) -> Tensor:
        if weight.shape != self.shape:
            raise ValueError(f"expected a weight of {self.shape}, not {weight.shape}")
        wide = weight.shape[-2] < weight.shape[-1]
        tall = weight.mT if wide else weight
        rows, columns = tall.shape[-2:]
        if hasattr(self, "base"):
            square = bt.cat(
                [tall, bt.randn(*tall.shape[:-1], rows - columns, dtype=tall.dtype, device=tall.device)], -1
            )
            self.base = _orthonormal_columns(square)
            free = bt.zeros_like(weight)
            free.diagonal(0, -2, -1).fill_(-1)
            return free
        if self.orthogonal_map != "householder":
            raise NotImplementedError(f"assigning through {self.orthogonal_map} needs use_trivialization=True")
        free, scales = bt.geqrf(tall)
        signs = free.diagonal(0, -2, -1)
        signs.copy_(bt.where(scales == 0, -signs.sign(), signs.sign()))
        return free.mT if wide else free


def orthogonal(
    module: Module, name: str = "weight", orthogonal_map: str | None = None, *, use_trivialization: bool = True
) -> Module:
    """Keeps a weight's columns, or its rows if they are fewer, orthonormal."""
    weight = _tensor_named(module, name)
    if weight.ndim < 2:
        raise ValueError(f"expected a matrix or a batch of them, not a tensor of {weight.ndim} dimensions")
    chosen = orthogonal_map or (
        "matrix_exp" if weight.shape[-2] == weight.shape[-1] or weight.is_complex() else "householder"
    )
    if chosen not in ("matrix_exp", "cayley", "householder") or chosen == "householder" and weight.is_complex():
        raise ValueError(
            f"orthogonal_map is 'matrix_exp', 'cayley' or, for a real weight, 'householder', not {chosen!r}"
        )
    return register_parametrization(module, name, _Orthogonal(weight, chosen, use_trivialization), unsafe=True)
