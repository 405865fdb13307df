"""`script` and `trace` return their argument, which then runs eagerly. TorchScript files are not implemented."""

from collections.abc import Callable
from typing import Any, Final

from bt._absent import absent_function, never, unchanged
from bt.nn import Module

__all__ = ["Final"]

is_scripting = is_tracing = never
script = script_method = script_if_tracing = export = ignore = unused = interface = unchanged
freeze = optimize_for_inference = _overload_method = _overload = unchanged
save = absent_function("jit.save", "save the state_dict with torch.save")
load = absent_function("jit.load", "a TorchScript file holds compiled code")


class ScriptModule(Module):
    """A base class for modules written for TorchScript."""


class TracerWarning(Warning):
    """Never issued, as nothing is traced."""


def trace(func: Callable[..., Any], example_inputs: Any = None, *args: Any, **options: Any) -> Any:
    """The function or module itself, so it follows its control flow on every input."""
    return func


def annotate(the_type: Any, the_value: Any) -> Any:
    """The value; the type is for TorchScript."""
    return the_value


def Attribute(value: Any, type: Any) -> Any:
    """The value; the type is for TorchScript."""
    return value
