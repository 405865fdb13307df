"""What libraries ask about wrapper subclasses, which bt does not have."""

from typing import Any


def is_traceable_wrapper_subclass(value: Any) -> bool:
    """Whether a value's class declares the inner tensors that it wraps."""
    return hasattr(value, "__tensor_flatten__") and hasattr(value, "__tensor_unflatten__")
