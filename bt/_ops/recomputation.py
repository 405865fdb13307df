"""Second derivatives for fused kernels, whose own backward passes are not recorded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from bt._core.engine import run_backward
from bt._core.graph import edge_to
from bt._core.tensor import Tensor


def recorded_gradients(
    steps: Callable[..., Any], inputs: Sequence[Any], needs: Sequence[bool], grads: Sequence[Tensor | None]
) -> list[Tensor | None]:
    """Runs `steps`, the kernel's equal in plain operators, and differentiates that with recording on."""
    # A view of each input keeps their gradients apart when one is, or depends on, another.
    views = [value.view_as(value) if needed else value for value, needed in zip(inputs, needs, strict=True)]
    results = steps(*views)
    pairs = zip(results if isinstance(results, tuple) else (results,), grads, strict=False)
    used = [(edge_to(result), grad) for result, grad in pairs if grad is not None and result.requires_grad]
    targets = [edge_to(view) for view, needed in zip(views, needs, strict=True) if needed]
    found = iter(run_backward([edge for edge, _ in used], [grad for _, grad in used], True, True, targets, False))
    return [next(found) if needed else None for needed in needs]
