"""Ways to inspect the recorded graph, and to control what it saves."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from bt._core.engine import running
from bt._core.graph import edge_to, packing
from bt._core.hooks import RemovableHandle
from bt._core.modes import Mode, switch_mode
from bt._core.node import Node, Output
from bt._core.tensor import Tensor, note_write
from bt.autograd.gradients import GradientEdge

__all__ = [
    "GradientEdge",
    "Node",
    "disable_saved_tensors_hooks",
    "get_gradient_edge",
    "increment_version",
    "register_multi_grad_hook",
    "save_on_cpu",
    "saved_tensors_hooks",
]
PACK_SAVED = int(Mode.PACK_SAVED)


def get_gradient_edge(tensor: Tensor) -> GradientEdge:
    """The place in the graph where this tensor's gradient arrives."""
    edge = edge_to(tensor)
    if edge is None:
        raise RuntimeError("It is not possible to get the gradient edge for a Tensor that does not require gradients")
    return GradientEdge(edge.parent, edge.position, edge) if type(edge) is Output else GradientEdge(edge, 0)


def increment_version(tensor: Tensor | Iterable[Tensor]) -> None:
    """Tells autograd of a write that it could not see, such as one through NumPy."""
    for written in [tensor] if isinstance(tensor, Tensor) else tensor:
        note_write(written)


class saved_tensors_hooks:
    """Inside the block, operations keep `pack_hook(tensor)`, from which `unpack_hook` later gives the tensor back."""

    def __init__(self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]) -> None:
        self.pack_hook, self.unpack_hook = pack_hook, unpack_hook
        self._outer: list[tuple[Any, bool]] = []

    def __enter__(self) -> None:
        if (refusal := getattr(packing, "refusal", None)) is not None:
            raise RuntimeError(refusal)
        self._outer.append((getattr(packing, "hooks", None), switch_mode(PACK_SAVED, True)))
        packing.hooks = self.pack_hook, self.unpack_hook

    def __exit__(self, *_: object) -> None:
        packing.hooks, was_on = self._outer.pop()
        switch_mode(PACK_SAVED, was_on)


class save_on_cpu:
    """Keeps saved tensors on the CPU, where they always are."""

    def __init__(self, pin_memory: bool = False, device_type: str = "cuda") -> None:
        self.pin_memory, self.device_type = pin_memory, device_type

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_: object) -> None:
        return None


class disable_saved_tensors_hooks:
    """Inside the block, using `saved_tensors_hooks` raises an error with this message."""

    def __init__(self, error_message: str) -> None:
        self.error_message = error_message

    def __enter__(self) -> None:
        if getattr(packing, "hooks", None) is not None:
            raise RuntimeError(self.error_message)
        self._outer, packing.refusal = getattr(packing, "refusal", None), self.error_message

    def __exit__(self, *_: object) -> None:
        packing.refusal = self._outer


class _Handles(RemovableHandle):
    def __init__(self, handles: list[RemovableHandle]) -> None:
        self.handles = handles

    def remove(self) -> None:
        for handle in self.handles:
            handle.remove()


def register_multi_grad_hook(tensors: Sequence[Tensor], fn: Callable[..., Any], *, mode: str = "all") -> Any:
    """In each backward pass, calls `fn` with all of the tensors' gradients that it finds, or with "any" the first."""
    if mode not in ("all", "any"):
        raise ValueError(f"Expects mode to be one of ('all', 'any') but got {mode}")
    # The hooks hang on these nodes, so they hold them weakly. A leaf's node is made anew for each graph.
    places = [weakref.ref(tensor if tensor.is_leaf else edge_to(tensor)) for tensor in tensors]
    passes: dict[Any, tuple[dict[int, Tensor], int]] = {}

    def arrived(position: int, grad: Tensor) -> None:
        current = running.backward_pass
        if current not in passes:
            alive = [place() for place in places]
            edges = [edge_to(place) if isinstance(place, Tensor) else place for place in alive]
            reached = current.reached(edges)
            passes[current] = {}, sum(edge in reached for edge in edges) if mode == "all" else 1
            current.when_done(lambda: passes.pop(running.backward_pass))
        grads, expected = passes[current]
        grads[position] = grad
        if len(grads) == expected:
            fn(grad if mode == "any" else [grads.get(index) for index in range(len(places))])

    def watch(position: int, tensor: Tensor) -> RemovableHandle:
        return tensor.register_hook(lambda grad: arrived(position, grad))

    return _Handles([watch(position, tensor) for position, tensor in enumerate(tensors) if tensor.requires_grad])
