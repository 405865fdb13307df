"""The entry points of the backward pass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from bt._core.copying import fill
from bt._core.engine import run_backward
from bt._core.graph import edge_to
from bt._core.node import Node
from bt._core.operators import Operator
from bt._core.tensor import Tensor, allocate
from bt._ops.declare import method
from bt._ops.joining import stack


class GradientEdge(NamedTuple):
    """A place in the graph, which stands for a tensor in `backward` and `grad` without keeping its elements."""

    node: Node
    output_nr: int
    ownership_token: Node | None = None  # the node of that one result


Tensors: TypeAlias = Tensor | GradientEdge | Sequence[Tensor | GradientEdge]


def _listed(values: Any) -> list[Any]:
    if isinstance(values, (Tensor, GradientEdge)):
        return [values]
    return list(values.values() if isinstance(values, Mapping) else values)


def _edges(values: list[Any], role: str) -> list[Node]:
    edges = [
        (value.ownership_token or value.node) if type(value) is GradientEdge else edge_to(value) for value in values
    ]
    if None in edges:
        raise RuntimeError(f"element {edges.index(None)} of {role} does not require grad and does not have a grad_fn")
    return edges


def _seed(output: Any, edge: Node, given: Tensor | None) -> Tensor:
    if given is None:
        if edge.shape.count(1) != len(edge.shape) or edge.dtype.is_complex:
            kind = "real scalar" if edge.dtype.is_complex else "scalar"
            raise RuntimeError(f"grad can be implicitly created only for {kind} outputs")
        return fill(allocate(edge.shape, edge.dtype, getattr(output, "is_meta", False)), 1)
    if not isinstance(given, Tensor):
        raise TypeError(f"gradients can be either Tensors or None, but got {type(given).__name__}")
    if given.shape != edge.shape:
        raise RuntimeError(f"Mismatch in shape: a gradient of {given.shape} was given for an output of {edge.shape}.")
    if given.dtype.is_complex != edge.dtype.is_complex:
        raise RuntimeError(f"a gradient of {given.dtype} was given for an output of {edge.dtype}")
    return given


def _seeds(outputs: list[Any], edges: list[Node], grads: Any) -> list[Tensor]:
    grads = [None] * len(outputs) if grads is None else _listed(grads)
    if len(grads) != len(outputs):
        raise RuntimeError(f"got {len(outputs)} tensors and {len(grads)} gradients")
    return list(map(_seed, outputs, edges, grads))


def _targets(inputs: list[Any]) -> list[Node]:
    if not inputs:
        raise RuntimeError("`inputs` argument cannot be empty.")
    return _edges(inputs, "inputs")


@Operator
def backward(
    tensors: Tensors,
    grad_tensors: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    grad_variables: Any = None,
    inputs: Tensors | None = None,
) -> None:
    """Adds the gradients of `tensors` to the `grad` of each leaf that they depend on, or of `inputs` alone."""
    if grad_variables is not None and grad_tensors is not None:
        raise RuntimeError("grad_variables is the old name of grad_tensors: pass only one")
    outputs, targets = _listed(tensors), None
    roots = _edges(outputs, "tensors")
    seeds = _seeds(outputs, roots, grad_variables if grad_tensors is None else grad_tensors)
    if inputs is not None:
        targets = _targets(wanted := _listed(inputs))
        for tensor in wanted:
            if isinstance(tensor, Tensor):
                tensor.retain_grad()
    run_backward(roots, seeds, create_graph if retain_graph is None else retain_graph, create_graph, targets)


@Operator
def grad(
    outputs: Tensors,
    inputs: Tensors | Mapping[str, Tensor],
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    is_grads_batched: bool = False,
    materialize_grads: bool = False,
) -> Any:
    """The gradients of `outputs` with respect to `inputs`, leaving the leaves' `grad` as it is.

    An input that the outputs do not depend on gives None with `allow_unused`, or zeros with `materialize_grads`.
    With `is_grads_batched`, each of `grad_outputs` and of the results has a leading batch axis.
    """
    if materialize_grads and allow_unused is False:
        raise ValueError("Expected allow_unused to be True or not passed when materialize_grads=True, but got: False.")
    results, wanted = _listed(outputs), _listed(inputs)
    roots, targets = _edges(results, "tensors"), _targets(wanted)
    retain = create_graph if retain_graph is None else retain_graph
    if is_grads_batched:
        rows = [_seeds(results, roots, row) for row in zip(*_listed(grad_outputs), strict=True)]
        if not rows:
            raise RuntimeError("is_grads_batched needs a batch of at least one gradient")
        passes = [run_backward(roots, row, retain or row is not rows[-1], create_graph, targets, False) for row in rows]
        found = [None if column[0] is None else stack(column) for column in zip(*passes)]
    else:
        found = run_backward(roots, _seeds(results, roots, grad_outputs), retain, create_graph, targets, False)
    for position, gradient in enumerate(found):
        if gradient is None and materialize_grads:
            zeros = fill(allocate(targets[position].shape, targets[position].dtype), 0)
            found[position] = zeros.requires_grad_(bool(create_graph))
        elif gradient is None and not allow_unused:
            raise RuntimeError(
                f"The differentiated Tensor at index {position} appears to not have been used in the graph. "
                "Set allow_unused=True if this is the desired behavior."
            )
    return dict(zip(inputs, found)) if isinstance(inputs, Mapping) else tuple(found)


def _backward_method(
    self: Tensor,
    gradient: Tensor | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Tensors | None = None,
) -> None:
    """Adds this tensor's gradient to the `grad` of each leaf that it depends on."""
    if inputs is None and gradient is None and (root := edge_to(self)) is not None:
        retain = create_graph if retain_graph is None else retain_graph
        run_backward([root], [_seed(self, root, None)], retain, create_graph)
    else:
        backward(self, gradient, retain_graph, create_graph, inputs=inputs)


_backward_method.__name__ = "backward"
method(_backward_method)
