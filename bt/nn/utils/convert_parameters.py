"""Parameters as one vector, and back."""

from __future__ import annotations

from collections.abc import Iterable

import bt
from bt._core.tensor import Tensor


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """All the elements, one parameter after another."""
    return bt.cat([parameter.reshape(-1) for parameter in parameters])


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Points each parameter at its stretch of the vector."""
    if not isinstance(vec, Tensor):
        raise TypeError(f"expected a Tensor, not {type(vec).__name__}")
    targets = list(parameters)
    sizes = [target.numel() for target in targets]
    for target, stretch in zip(targets, vec.detach()[: sum(sizes)].split(sizes)):
        target.data = stretch.view_as(target)
