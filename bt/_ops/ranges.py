"""Factories of evenly spaced numbers."""

from __future__ import annotations

import math
import operator
import warnings
from typing import Any

import numpy as np

from bt._core.copying import copy_into, fill_progression
from bt._core.dtypes import DType, as_dtype, bool_, get_default_dtype, int64
from bt._core.interop import from_numpy
from bt._core.pointwise import result_type
from bt._core.shortcuts import shortcut
from bt._core.tensor import Tensor
from bt._ops.declare import Number, function
from bt._ops.factories import new_tensor_of, plain_number


def _holding(values: np.ndarray, dtype: DType, options: dict[str, Any]) -> Tensor:
    return copy_into(new_tensor_of(len(values), dtype, **options), from_numpy(values))


def _check_range(start: Any, end: Any, step: Any) -> None:
    if not step or math.isnan(step):
        raise RuntimeError("step must be nonzero")
    if not (math.isfinite(start) and math.isfinite(end)) or (end - start) * step < 0:
        raise RuntimeError(f"the range {start} -> {end} is not finite, or is inconsistent with the sign of the step")


@function
@shortcut("counting")
def arange(
    start: Any = 0, end: Any = None, step: Any = 1, *, out: Any = None, dtype: DType | None = None, **options: Any
) -> Tensor:
    """The numbers from `start` up to but not including `end`, `step` apart."""
    if out is not None:
        return _written(arange(start, end, step, dtype=dtype or out.dtype, **options), out)
    if end is None:
        start, end = 0, start
    if type(start) is type(end) is type(step) is int:
        dtype = int64 if dtype is None else as_dtype(dtype)
    else:
        start, end, step = plain_number(start), plain_number(end), plain_number(step)
        dtype = as_dtype(dtype, None if result_type(start, end, step).is_floating_point else int64)
        if dtype is int64 and math.isfinite(start + end + step):
            if 0 < abs(step) < 1:
                raise ValueError(f"step must be nonzero, but {step} is zero as an int64")
            start, end, step = int(start), int(end), int(step)
    if dtype is bool_ or dtype.is_complex:
        raise NotImplementedError(f"arange is not implemented for {dtype}")
    _check_range(start, end, step)
    count = -((start - end) // step) if type(start + end + step) is int else math.ceil((end - start) / step)
    return fill_progression(new_tensor_of(count, dtype, **options), start, step)


def _written(values: Tensor, out: Tensor) -> Tensor:
    """`out=` for the factories whose arithmetic depends on its dtype."""
    if values.dtype is not out.dtype:
        raise RuntimeError(f"dtype {values.dtype} does not match dtype of out parameter ({out.dtype})")
    if out.numel() != values.numel():
        out.resize_(values.shape)
    return out.copy_(values.view(out.shape))


@function
def range(start: Any, end: Any, step: Any = 1, *, dtype: DType | None = None, **options: Any) -> Tensor:
    """The numbers from `start` up to and including `end`, `step` apart. Deprecated in favour of `arange`."""
    warnings.warn("torch.range is deprecated, as it includes the end: use torch.arange", stacklevel=2)
    start, end, step = plain_number(start), plain_number(end), plain_number(step)
    _check_range(start, end, step)
    return fill_progression(new_tensor_of(int((end - start) / step) + 1, dtype, **options), start, step)


def _spacing(start: Any, end: Any, steps: int, dtype: DType | None) -> tuple[np.ndarray, DType]:
    """Evenly spaced numbers in double precision, each half counted from its own end, and the result's dtype."""
    if any(isinstance(bound, Tensor) and bound.ndim for bound in (start, end)):
        raise RuntimeError("linspace only supports 0-dimensional start and end tensors")
    start, end, steps = plain_number(start), plain_number(end), operator.index(steps)
    if steps < 0:
        raise RuntimeError("number of steps must be non-negative")
    is_complex = np.iscomplexobj(start + end)
    dtype = as_dtype(dtype, get_default_dtype().to_complex() if is_complex else None)
    if is_complex and not dtype.is_complex:
        raise RuntimeError(f"the bounds are complex, and can't be safely cast to passed dtype {dtype}")
    if not (dtype.is_floating_point or dtype.is_complex):
        start, end = int(start), int(end)
    if steps == 1:
        return np.array([start * 1.0]), dtype
    step, half = (end - start) / (steps - 1), steps // 2
    values = np.arange(steps, dtype=complex if is_complex else float)
    values[half:] -= steps - 1
    with np.errstate(all="ignore"):
        values *= step
        values[:half] += start
        values[half:] += end
    return values, dtype


@function
def linspace(
    start: Number | Tensor,
    end: Number | Tensor,
    steps: int,
    *,
    out: Any = None,
    dtype: DType | None = None,
    **options: Any,
) -> Tensor:
    """`steps` evenly spaced numbers from `start` to `end`, both included."""
    if out is not None:
        return _written(linspace(start, end, steps, dtype=dtype or out.dtype, **options), out)
    return _holding(*_spacing(start, end, steps, dtype), options)


@function
def logspace(
    start: Number | Tensor,
    end: Number | Tensor,
    steps: int,
    base: float = 10.0,
    *,
    out: Any = None,
    dtype: DType | None = None,
    **options: Any,
) -> Tensor:
    """`base` to the power of `steps` evenly spaced numbers from `start` to `end`."""
    if out is not None:
        return _written(logspace(start, end, steps, base, dtype=dtype or out.dtype, **options), out)
    exponents, dtype = _spacing(start, end, steps, dtype)
    with np.errstate(all="ignore"):
        return _holding(np.power(base, exponents + 0j if dtype.is_complex else exponents), dtype, options)
