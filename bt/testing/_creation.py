"""Random tensors for tests."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt._core.dtypes import DType
from bt._core.layout import int_tuple
from bt._core.tensor import Tensor


def make_tensor(
    *shape: Any,
    dtype: DType,
    device: Any,
    low: float | None = None,
    high: float | None = None,
    requires_grad: bool = False,
    noncontiguous: bool = False,
    exclude_zero: bool = False,
    memory_format: Any = None,
) -> Tensor:
    """A tensor drawn uniformly from `[low, high)`: by default -9 to 9 for floats and -9 to 10 for integers.

    The range is cut to what the dtype holds. `exclude_zero` puts the least positive normal value in place of zeros.
    """
    inexact = dtype.is_floating_point or dtype.is_complex
    if noncontiguous and memory_format is not None:
        raise ValueError("The parameters `noncontiguous` and `memory_format` are mutually exclusive.")
    if requires_grad and not inexact:
        raise ValueError(f"`requires_grad=True` is not supported for boolean and integral dtypes, but got {dtype=}")
    limits = None if dtype is bt.bool else (bt.finfo if inexact else bt.iinfo)(dtype)
    least, most = (0, 2) if limits is None else (limits.min, limits.max)
    low, high = -9 if low is None else low, (9 if inexact else 10) if high is None else high
    if not (low <= high if inexact else low < high) or high < least or low > most:
        raise ValueError(f"the range from {low} to {high} holds no value of {dtype}")
    low, high = max(low, least), min(high, most)
    sizes = int_tuple(shape)
    spread = noncontiguous and math.prod(sizes) > 1
    if spread:
        sizes = (*sizes[:-1], 2 * sizes[-1])
    if inexact:
        values = bt.empty(sizes, dtype=dtype if dtype.itemsize > 1 else bt.float32, device=device)
        parts = bt.view_as_real(values) if dtype.is_complex else values
        if high - low > most:
            parts.uniform_(low / 2, high / 2).mul_(2)
        else:
            parts.uniform_(low, high)
        values = values.to(dtype)
    else:
        values = bt.randint(math.ceil(low), math.ceil(high), sizes, dtype=dtype, device=device)
    if spread:
        values = values[..., 1::2]
    elif memory_format is not None:
        values = values.clone(memory_format=memory_format)
    if exclude_zero:
        values[values == 0] = bt.finfo(dtype).tiny if inexact else 1
    return values.detach().requires_grad_(requires_grad)
