"""Logical and bitwise operators."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core.tensor import Tensor
from bt._ops.declare import Operand, pointwise, public


@public(inplace=True)
@pointwise(ufunc=np.logical_not)
def logical_not(input: Tensor) -> Any:
    """Whether each element is zero."""


@public(inplace=True)
@pointwise(ufunc=np.logical_and)
def logical_and(input: Tensor, other: Tensor) -> Any:
    """Whether both elements are nonzero."""


@public(inplace=True)
@pointwise(ufunc=np.logical_or)
def logical_or(input: Tensor, other: Tensor) -> Any:
    """Whether either element is nonzero."""


@public(inplace=True)
@pointwise(ufunc=np.logical_xor)
def logical_xor(input: Tensor, other: Tensor) -> Any:
    """Whether exactly one of the elements is nonzero."""


@public(inplace=True)
@pointwise(ufunc=np.invert, kinds="bi")
def bitwise_not(input: Tensor) -> Any:
    """`~input`."""


@public(inplace=True, infix="and")
@pointwise(ufunc=np.bitwise_and, kinds="bi")
def bitwise_and(input: Operand, other: Operand) -> Any:
    """`input & other`."""


@public(inplace=True, infix="or")
@pointwise(ufunc=np.bitwise_or, kinds="bi")
def bitwise_or(input: Operand, other: Operand) -> Any:
    """`input | other`."""


@public(inplace=True, infix="xor")
@pointwise(ufunc=np.bitwise_xor, kinds="bi")
def bitwise_xor(input: Operand, other: Operand) -> Any:
    """`input ^ other`."""


@public(inplace=True, infix="lshift")
@pointwise(ufunc=np.left_shift, kinds="i")
def bitwise_left_shift(input: Operand, other: Operand) -> Any:
    """`input << other`."""


@public(inplace=True, infix="rshift")
@pointwise(ufunc=np.right_shift, kinds="i")
def bitwise_right_shift(input: Operand, other: Operand) -> Any:
    """`input >> other`, which keeps the sign."""


@pointwise(ufunc=np.invert, kinds="bi", refusal=TypeError)
def _invert(input: Tensor) -> Any: ...


Tensor.__invert__ = _invert
