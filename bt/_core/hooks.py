"""The user's functions that the backward pass calls at a tensor or a node."""

from __future__ import annotations

import itertools
import warnings
import weakref
from collections import OrderedDict, defaultdict
from collections.abc import Callable
from typing import Any


class RemovableHandle:
    """Takes a hook out of the dict that holds it under `id`, and out of any `extra_dict`."""

    _ids = itertools.count()

    def __init__(self, hooks_dict: Any, *, extra_dict: Any = None) -> None:
        extras = [] if extra_dict is None else extra_dict if isinstance(extra_dict, list) else [extra_dict]
        self._holders = [weakref.ref(holder) for holder in (hooks_dict, *extras)]
        self.id = next(self._ids)

    def _living_holders(self) -> list[Any]:
        return [holder for reference in self._holders if (holder := reference()) is not None]

    def remove(self) -> None:
        """Stops the hook from being called."""
        for holder in self._living_holders():
            holder.pop(self.id, None)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._living_holders(), self.id

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._holders, self.id = [weakref.ref(holder) for holder in state[0]], state[1]

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


def _replaced(old: Any, new: Any) -> Any:
    if old is not None and new is not None:
        if not hasattr(new, "requires_grad"):
            raise TypeError(f"expected Variable, but hook returned '{type(new).__name__}'")
        for aspect, before, after in (("type", old.dtype, new.dtype), ("size", old.shape, new.shape)):
            if before != after:
                raise RuntimeError(f"a hook has changed the {aspect} of a gradient from {before} to {after}")
    return new


def _all_replaced(old: tuple[Any, ...], new: Any) -> tuple[Any, ...]:
    if new is None:
        return old
    if not isinstance(new, tuple):
        raise TypeError(f"expected tuple, but hook returned '{type(new).__name__}'")
    if len(new) != len(old):
        raise RuntimeError(f"hook has returned an incorrect number of values (got {len(new)}, but expected {len(old)})")
    return tuple(map(_replaced, old, new))


def _as_tuple(node: Any, grad: Any) -> tuple[Any, ...]:
    return tuple(map(grad.get, range(node.output_count()))) if type(grad) is dict else (grad,)


class Hooks:
    """Functions by occasion: a tensor's "gradient" and "accumulated", and a node's "before" and "after"."""

    retained: Callable[[], Any] | None = None  # a weak reference to the tensor that keeps this gradient
    check_nan = False

    def __init__(self) -> None:
        self.functions: dict[str, dict[int, Callable[..., Any]]] = defaultdict(OrderedDict)
        self.metadata: dict[Any, Any] = {}

    def add(self, occasion: str, function: Callable[..., Any]) -> RemovableHandle:
        handle = RemovableHandle(self.functions[occasion])
        self.functions[occasion][handle.id] = function
        return handle

    def due(self, occasion: str) -> list[Callable[..., Any]]:
        return list(self.functions[occasion].values())  # a copy, as a hook may remove itself

    def on_gradient(self, grad: Any) -> Any:
        for hook in self.due("gradient"):
            if (new := hook(grad)) is not None:
                grad = _replaced(grad, new)
        if self.retained is not None and (tensor := self.retained()) is not None:
            tensor.grad = grad.contiguous().clone() if tensor.grad is None else tensor.grad + grad
        return grad

    def on_accumulated(self, leaf: Any) -> None:
        for hook in self.due("accumulated"):
            if hook(leaf) is not None:
                raise RuntimeError("Tensor post accumulate grad hooks should return None.")

    def overwritten(self, newer_node: Any) -> None:
        """After an in-place write, hooks stay with the old value but a retained gradient follows the tensor."""
        if self.retained is not None:
            newer_node.ensure_hooks().retained, self.retained = self.retained, None

    def before(self, node: Any, grad: Any) -> Any:
        for hook in self.due("before"):
            grads = _as_tuple(node, grad)
            grads = _all_replaced(grads, hook(grads))
            if type(grad) is dict:
                grad = {position: value for position, value in enumerate(grads) if value is not None}
            else:
                grad = grad.new_zeros(grad.shape) if grads[0] is None else grads[0]
        return grad

    def after(self, node: Any, grads: list[Any], grad: Any) -> list[Any]:
        for hook in self.due("after"):
            # Rules may leave a gradient broadcast or in a wider dtype, which a hook must not see.
            conformed = tuple(map(_conformed, grads, node.edges or ()))
            grads = list(_all_replaced(conformed, hook(conformed, _as_tuple(node, grad))))
        return grads

    def run(self, node: Any, grad: Any, needs: list[bool]) -> list[Any]:
        grad = self.before(node, grad)
        try:
            grads = node.backward(grad, needs)
            for position, value in enumerate(grads if self.check_nan else ()):
                if needs[position] and value is not None and (value != value).any():
                    raise RuntimeError(f"Function '{node.name()}' returned nan values in its {position}th output.")
        except Exception as error:
            if trace := self.metadata.get("traceback_"):
                text = f"Error detected in {node.name()}. It was recorded by this forward call:\n{''.join(trace)}"
                error.add_note(text)
                warnings.warn(text, stacklevel=1)
            raise
        return self.after(node, grads, grad)


def _conformed(grad: Any, edge: Any) -> Any:
    if grad is None or edge is None:
        return None
    grad = grad.sum_to_size(edge.shape)
    return (grad if edge.dtype.is_complex else grad.real).to(edge.dtype)
