"""Factories of evenly spaced numbers."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np

from bt._core.copying import copy_into
from bt._core.dtypes import DType, as_dtype, bool_, complex128, float64, get_default_dtype, int64
from bt._core.interop import as_array, from_numpy
from bt._core.patterns import fill_between, fill_progression
from bt._core.pointwise import result_type
from bt._core.shortcuts import shortcut
from bt._core.tensor import Tensor, allocate
from bt._ops.declare import Number, function
from bt._ops.factories import empty, plain_number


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
    return fill_progression(empty(count, dtype=dtype, **options), start, step)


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
    return fill_progression(empty(int((end - start) / step) + 1, dtype=dtype, **options), start, step)


def _bounds(start: Any, end: Any, dtype: DType | None) -> tuple[Any, Any, DType]:
    """The ends of a spacing as numbers, and its dtype."""
    if isinstance(start, Tensor) and start.ndim or isinstance(end, Tensor) and end.ndim:
        raise RuntimeError("linspace only supports 0-dimensional start and end tensors")
    start, end = plain_number(start), plain_number(end)
    is_complex = isinstance(start + end, complex)
    dtype = as_dtype(dtype, get_default_dtype().to_complex() if is_complex else None)
    if is_complex and not dtype.is_complex:
        raise RuntimeError(f"the bounds are complex, and can't be safely cast to passed dtype {dtype}")
    return start, end, dtype


def _spaced(result: Tensor, start: Any, end: Any) -> Tensor:
    if result.dtype.is_complex:
        parts = result.detach()
        copy_into(parts.real, fill_between(allocate(len(result), float64), start.real, end.real))
        copy_into(parts.imag, fill_between(allocate(len(result), float64), start.imag, end.imag))
        return result
    if not result.dtype.is_floating_point:
        start, end = int(start), int(end)
    return fill_between(result, start, end)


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
    start, end, dtype = _bounds(start, end, dtype)
    return _spaced(empty(steps, dtype=dtype, **options), start, end)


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
    start, end, dtype = _bounds(start, end, dtype)
    if not (dtype.is_floating_point or dtype.is_complex):
        start, end = int(start), int(end)
    exponents = as_array(_spaced(allocate(steps, complex128 if dtype.is_complex else float64), start, end))
    with np.errstate(all="ignore"):
        return copy_into(empty(steps, dtype=dtype, **options), from_numpy(np.power(base, exponents)))
