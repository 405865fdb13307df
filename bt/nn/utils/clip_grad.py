"""Limits on the size of gradients."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TypeAlias

import bt
from bt._core.tensor import Tensor
from bt._core.updates import joint_norm

Tensors: TypeAlias = Tensor | Iterable[Tensor]


def _listed(tensors: Tensors) -> list[Tensor]:
    return [tensors] if isinstance(tensors, Tensor) else list(tensors)


def _gradients(parameters: Tensors) -> list[Tensor]:
    return [grad for parameter in _listed(parameters) if (grad := parameter.grad) is not None]


def get_total_norm(
    tensors: Tensors, norm_type: float = 2.0, error_if_nonfinite: bool = False, foreach: bool | None = None
) -> Tensor:
    """The norm of all the tensors' elements, taken as one vector."""
    parts, order = _listed(tensors), float(norm_type)
    if not parts:
        return bt.tensor(0.0)
    if order == 2 and (value := joint_norm(parts)) is not None and math.isfinite(value):
        return parts[0].new_full((), value, dtype=bt.float64).to(parts[0].dtype)
    with bt.no_grad():
        norm = bt.stack([part.norm(order) for part in parts]).norm(order)
    if error_if_nonfinite and not norm.isfinite():
        raise RuntimeError(f"The total norm of order {order} is non-finite, so it cannot be clipped")
    return norm


def _scale_down(grads: list[Tensor], max_norm: float, norm: Tensor) -> None:
    if not norm.is_meta and not (factor := float(max_norm) / (float(norm) + 1e-6)) >= 1:
        with bt.no_grad():
            for grad in grads:
                grad.mul_(factor)


def clip_grads_with_norm_(
    parameters: Tensors, max_norm: float, total_norm: Tensor, foreach: bool | None = None
) -> None:
    """Scales the gradients by `max_norm / total_norm`, if that is below one."""
    _scale_down(_gradients(parameters), max_norm, total_norm)


def clip_grad_norm_(
    parameters: Tensors,
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Scales the gradients together so that their norm is at most `max_norm`. Returns the norm from before."""
    grads = _gradients(parameters)
    norm = get_total_norm(grads, norm_type, error_if_nonfinite)
    _scale_down(grads, max_norm, norm)
    return norm


clip_grad_norm = clip_grad_norm_


def clip_grad_value_(parameters: Tensors, clip_value: float, foreach: bool | None = None) -> None:
    """Clamps every element of the gradients to within `clip_value` of zero."""
    with bt.no_grad():
        for grad in _gradients(parameters):
            grad.clamp_(-float(clip_value), float(clip_value))
