"""Roots, exponentials, logarithms and trigonometry."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core.kernels import transcendental  # noqa: F401  (lists its formulas)
from bt._core.tensor import Tensor
from bt._ops.declare import pointwise, public


@public(inplace=True)
@pointwise(input=lambda grad, result: grad / (2 * result), ufunc=np.sqrt, floating=True, holomorphic=True)
def sqrt(input: Tensor) -> Any:
    """The square root of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, result: grad * result, ufunc=np.exp, floating=True, holomorphic=True)
def exp(input: Tensor) -> Any:
    """e to the power of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, input: grad / input, ufunc=np.log, floating=True, holomorphic=True)
def log(input: Tensor) -> Any:
    """The natural logarithm of each element."""


@public(inplace=True)
@pointwise(input=lambda grad, result: grad * (1 - result * result), ufunc=np.tanh, floating=True, holomorphic=True)
def tanh(input: Tensor) -> Any:
    """The hyperbolic tangent of each element."""
