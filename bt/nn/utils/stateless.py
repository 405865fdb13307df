"""Calling a module with other tensors in place of its own."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bt._core.tensor import Tensor
from bt.nn.modules.module import Module

_ABSENT = object()


def _with_ties(own: dict[str, Tensor], given: dict[str, Tensor]) -> dict[str, Tensor]:
    names = defaultdict(list)
    for name, tensor in own.items():
        names[id(tensor)].append(name)
    complete = dict(given)
    for tied in names.values():
        values = {id(given[name]): given[name] for name in tied if name in given}
        if len(values) > 1:
            raise ValueError(f"functional_call got multiple values for the tied keys {tied}: pass tie_weights=False")
        complete.update((name, value) for name in tied for value in values.values())
    return complete


def _swap(module: Module, path: str, value: Any) -> Any:
    parent, _, name = path.rpartition(".")
    owner = module.get_submodule(parent)
    table = next((table for table in (owner._parameters, owner._buffers) if name in table), vars(owner))
    before = table.get(name, _ABSENT)
    if value is _ABSENT:
        table.pop(name, None)
    else:
        table[name] = value
    return before


@contextlib.contextmanager
def _reparametrize_module(
    module: Module, parameters_and_buffers: dict[str, Tensor], tie_weights: bool = False, strict: bool = False
) -> Iterator[None]:
    own = dict([*module.named_parameters(remove_duplicate=False), *module.named_buffers(remove_duplicate=False)])
    given = _with_ties(own, parameters_and_buffers) if tie_weights else parameters_and_buffers
    if strict and own.keys() != given.keys():
        raise RuntimeError(
            f"Missing key(s): {sorted(own.keys() - given)}. Unexpected key(s): {sorted(given.keys() - own)}."
        )
    originals = {}
    try:
        for path, tensor in given.items():
            if tensor is not None and not isinstance(tensor, Tensor):
                raise TypeError(f"'{path}' must be a Tensor, not {type(tensor).__name__}")
            originals[path] = _swap(module, path, tensor)
        yield
    finally:
        for path in reversed(originals):
            latest = _swap(module, path, originals[path])
            if path in parameters_and_buffers and latest is not given[path]:  # the module assigned a new one
                parameters_and_buffers[path] = latest


def functional_call(
    module: Module,
    parameters_and_buffers: dict[str, Tensor],
    args: Any = None,
    kwargs: dict[str, Any] | None = None,
    *,
    tie_weights: bool = True,
    strict: bool = False,
) -> Any:
    """Calls a module with the named parameters and buffers replaced for the length of the call."""
    with _reparametrize_module(module, parameters_and_buffers, tie_weights, strict):
        return module(*(() if args is None else args if isinstance(args, tuple) else (args,)), **(kwargs or {}))
