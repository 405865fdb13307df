"""Operators that find, take or replace the elements where a mask is true."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core.interop import as_array, from_numpy
from bt._core.tensor import Tensor
from bt._ops.declare import public


@public()
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    """The coordinates of the nonzero elements: a row for each, or with `as_tuple` a vector for each axis."""
    rows = from_numpy(np.argwhere(as_array((input[None] if as_tuple and not input.ndim else input).bool())))
    return rows.unbind(1) if as_tuple else rows
