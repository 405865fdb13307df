"""Checks and conversions for arguments that may be tensors or numbers."""

from typing import Any

from bt._core.tensor import Tensor
from bt._ops.declare import Operand


def check_tensors(name: str, *arguments: Any) -> None:
    for argument in arguments:
        if not isinstance(argument, Tensor):
            raise TypeError(f"{name}() expected a Tensor, not {type(argument).__name__}")


def as_operand_of(grad: Tensor, value: Operand) -> Tensor:
    """An argument, which may be a number or of a narrower dtype, as a tensor of the gradient's dtype."""
    return value.to(grad.dtype) if isinstance(value, Tensor) else grad.new_tensor(value)
