"""Gradient formulas that run as one loop, but still have derivatives of their own."""

from collections.abc import Callable
from typing import Any

import bt._core.kernels.arithmetic  # noqa: F401  (lists its formulas)
from bt._core.pointwise import Pointwise
from bt._core.tensor import Tensor
from bt._ops.declare import Operand


def fused(function: Callable[..., Any]) -> Any:
    """Runs the compiled formula of the same name, or the function where there is none or a graph is being recorded.

    The operator can itself be a gradient rule.
    """
    operator = Pointwise(function, fused=True, formula=function.__name__.lstrip("_"))
    operator.__code__ = function.__code__
    return operator


def fused_with(**rules: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """As `fused`, for a holomorphic formula with rules of its own, which keep second derivatives in few loops."""

    def declare(function: Callable[..., Any]) -> Any:
        operator = Pointwise(function, rules, body=True, holomorphic=True, formula=function.__name__.lstrip("_"))
        operator.__code__ = function.__code__
        return operator

    return declare


@fused
def scaled_product(grad: Tensor, factor: Operand, scale: Operand) -> Tensor:
    return grad * (factor * scale)
