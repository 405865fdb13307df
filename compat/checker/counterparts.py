"""Finds PyTorch's counterpart of a bt operator, and phrases a call so that either library can make it."""

import copy
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from bt._core.operators import Operator

import bt

from .bridge import FrozenArray, Library, PerLibrary, map_leaves
from .check import pytorch

NAMESPACES = ("nn.functional", "", "Tensor", "linalg", "fft", "special")


def _lookup(library: Library, path: str) -> Any:
    return operator.attrgetter(path)(library) if path else library


@cache
def _paths_by_operator() -> dict[Operator, list[str]]:
    paths: dict[Operator, list[str]] = {}
    for namespace in NAMESPACES:
        theirs = _lookup(pytorch(), namespace)
        for name, value in list(vars(_lookup(bt, namespace)).items()):
            if isinstance(value, Operator) and hasattr(theirs, name):
                paths.setdefault(value, []).append(f"{namespace}.{name}".lstrip("."))
    return paths


def paths_of(func: Any) -> list[str]:
    """The names that an operator has in both libraries. One of bt's may do for a function and a method that differ."""
    return sorted(_paths_by_operator().get(func, []), key=lambda path: not path.endswith(f".{func.__name__}"))


def portable(value: Any) -> Any:
    """Arguments in a form that can be frozen cheaply: small views leave their storage, and generators their state."""

    def convert(leaf: Any) -> Any:
        if isinstance(leaf, bt.Generator):
            state = leaf.get_state().numpy()
            return PerLibrary(lambda torch: torch.Generator().set_state(torch.from_numpy(state)), "torch.Generator()")
        if isinstance(leaf, np.ndarray):
            return FrozenArray(leaf)
        if not isinstance(leaf, bt.Tensor):
            return leaf
        plain = bt.Tensor._make_subclass(bt.Tensor, leaf)
        wasteful = leaf.untyped_storage().nbytes() > 4 * leaf.nbytes + 4096
        return (plain.clone() if wasteful else plain).requires_grad_(leaf.requires_grad and bt.is_grad_enabled())

    return map_leaves(convert, value)


def as_program(path: str, rng_state: Any) -> Callable[..., Any]:
    """The call as `fn(torch, args, kwargs)`. It also returns its first argument, which it may have written to."""

    def call(torch: Library, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        torch.set_rng_state(torch.from_numpy(rng_state))
        first = args[0] if args and isinstance(args[0], torch.Tensor) and args[0].requires_grad else None
        if first is not None:
            args = (first := first.clone(), *args[1:])  # a leaf would refuse the write
        result = _lookup(torch, path)(*args, **kwargs)
        if result is NotImplemented and (infix := getattr(operator, path.rpartition(".")[2], None)):
            result = infix(*args)  # PyTorch leaves `tensor * array` to the array
        return result, first if first is not None and first._version else None

    return call


def optimizer_program(name: str) -> Callable[..., Any]:
    """One step of the optimizer class `name`, as `fn(torch, state_dict, parameters, gradients)`, by group."""

    def step(torch: Library, state: dict[str, Any], groups: list[list[Any]], grads: list[list[Any]]) -> Any:
        for parameters, own in zip(groups, grads):
            for parameter, grad in zip(parameters, own):
                parameter.grad = grad
        optimizer = getattr(torch.optim, name)([{"params": parameters} for parameters in groups])
        optimizer.load_state_dict(copy.deepcopy(state))
        optimizer.step()
        return groups, optimizer.state_dict()["state"]

    return step
