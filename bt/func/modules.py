"""Modules as functions of their parameters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bt
from bt import Tensor
from bt.nn import Module
from bt.nn.utils import stateless


def functional_call(
    module: Module,
    parameter_and_buffer_dicts: Any,
    args: Any = None,
    kwargs: dict[str, Any] | None = None,
    *,
    tie_weights: bool = True,
    strict: bool = False,
) -> Any:
    """Calls a module with the tensors of a dict, or of several, in place of its own."""
    dicts = [parameter_and_buffer_dicts] if isinstance(parameter_and_buffer_dicts, dict) else parameter_and_buffer_dicts
    tensors = {name: tensor for given in dicts for name, tensor in given.items()}
    if len(tensors) != sum(map(len, dicts)):
        raise ValueError("a name appears in more than one of the dictionaries")
    return stateless.functional_call(module, tensors, args, kwargs, tie_weights=tie_weights, strict=strict)


def stack_module_state(models: Sequence[Module]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The parameters and the buffers of like modules, stacked for `vmap`."""
    if len({(type(model), model.training) for model in models}) != 1:
        raise RuntimeError("stack_module_state needs one or more models of one class, in one mode")

    def stacked(members: list[dict[str, Tensor]]) -> dict[str, Tensor]:
        return {
            name: bt.stack([own[name].detach() for own in members]).requires_grad_(first.requires_grad)
            for name, first in members[0].items()
        }

    parameters = stacked([dict(model.named_parameters()) for model in models])
    return parameters, stacked([dict(model.named_buffers()) for model in models])
