"""The entry points of the backward pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bt._core.copying import fill
from bt._core.engine import run_backward
from bt._core.graph import edge_to
from bt._core.tensor import Tensor, allocate_like
from bt._ops.declare import method

Tensors = Tensor | Sequence[Tensor]


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, Tensor) else list(values)


def _edges(tensors: list[Tensor]) -> list[Any]:
    edges = [edge_to(tensor) for tensor in tensors]
    if None in edges:
        raise RuntimeError(f"element {edges.index(None)} of tensors does not require grad and does not have a grad_fn")
    return edges


def _seed(output: Tensor, given: Tensor | None) -> Tensor:
    if given is None:
        if output.numel() != 1 or output.dtype.is_complex:
            raise RuntimeError("grad can be implicitly created only for real scalar outputs")
        return fill(allocate_like(output), 1)
    if given.shape != output.shape:
        raise RuntimeError(f"Mismatch in shape: a gradient of {given.shape} was given for an output of {output.shape}.")
    return given


def _seeds(outputs: list[Tensor], grads: Any) -> list[Tensor]:
    grads = [None] * len(outputs) if grads is None else _listed(grads)
    if len(grads) != len(outputs):
        raise RuntimeError(f"got {len(outputs)} tensors and {len(grads)} gradients")
    return list(map(_seed, outputs, grads))


def backward(
    tensors: Tensors,
    grad_tensors: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    inputs: Tensors | None = None,
) -> None:
    """Adds the gradients of `tensors` to the `grad` of each leaf that they depend on, or of `inputs` alone."""
    outputs = _listed(tensors)
    targets = None if inputs is None else _edges(_listed(inputs))
    retain = create_graph if retain_graph is None else retain_graph
    run_backward(_edges(outputs), _seeds(outputs, grad_tensors), retain, create_graph, targets)


def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
) -> tuple[Tensor, ...]:
    """The gradients of `outputs` with respect to `inputs`, leaving every `grad` attribute as it is."""
    roots = _listed(outputs)
    retain = create_graph if retain_graph is None else retain_graph
    found = run_backward(
        _edges(roots), _seeds(roots, grad_outputs), retain, create_graph, _edges(_listed(inputs)), False
    )
    if not allow_unused and any(gradient is None for gradient in found):
        raise RuntimeError("One of the differentiated Tensors appears to not have been used in the graph.")
    return tuple(found)


def _backward_method(
    self: Tensor,
    gradient: Tensor | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Tensors | None = None,
) -> None:
    """Adds this tensor's gradient to the `grad` of each leaf that it depends on."""
    backward(self, gradient, retain_graph, create_graph, inputs=inputs)


_backward_method.__name__ = "backward"
method(_backward_method)
