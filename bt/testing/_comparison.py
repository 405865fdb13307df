"""Assertions that values are close."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

import bt
from bt._core.dtypes import DType
from bt._core.interop import as_array, from_array
from bt._core.tensor import Tensor

_NUMBERS = (int, float, complex, np.number)
_BOOLEANS = (bool, np.bool_)
# By the dtype of the real part: rtol, atol. Other dtypes must be equal.
_TOLERANCES = {"float16": (1e-3, 1e-5), "bfloat16": (1.6e-2, 1e-5), "float32": (1.3e-6, 1e-5), "float64": (1e-7, 1e-7)}


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str)


def _leaves(actual: Any, expected: Any, path: str = "") -> Iterator[tuple[Any, Any, str]]:
    """The pairs of values inside two containers, each with a remark on where it is."""
    place = f"\n\nThe failure occurred for item {path}" if path else ""
    keys: Any
    if _is_sequence(actual) and _is_sequence(expected):
        if len(actual) != len(expected):
            raise AssertionError(f"The length of the sequences mismatch: {len(actual)} != {len(expected)}{place}")
        keys = range(len(actual))
    elif isinstance(actual, Mapping) and isinstance(expected, Mapping):
        if unpaired := actual.keys() ^ expected.keys():
            raise AssertionError(f"The keys of the mappings do not match: only one has {unpaired}{place}")
        keys = actual
    else:
        yield actual, expected, place
        return
    for key in keys:
        yield from _leaves(actual[key], expected[key], f"{path}[{key!r}]")


def _as_tensors(actual: Any, expected: Any, allow_subclasses: bool) -> tuple[Tensor, Tensor]:
    pair = actual, expected
    related = isinstance(actual, type(expected)) or isinstance(expected, type(actual))
    if allow_subclasses or type(actual) is type(expected):
        if isinstance(actual, Tensor) and related:
            return actual.detach(), expected.detach()
        if isinstance(actual, np.ndarray) and related:
            return from_array(actual), from_array(expected)
        for kinds in (_BOOLEANS, _NUMBERS):
            if all(isinstance(value, kinds) for value in pair):
                first, second = (from_array(value.item() if isinstance(value, np.generic) else value) for value in pair)
                return first, second
    raise TypeError(f"No comparison pair was able to handle inputs of type {type(actual)} and {type(expected)}.")


def _default_tolerances(*dtypes: DType) -> tuple[float, float]:
    rtols, atols = zip(*(_TOLERANCES.get(dtype.to_real().name, (0.0, 0.0)) for dtype in dtypes))
    return max(rtols), max(atols)


def _widened(tensor: Tensor) -> np.ndarray:
    return as_array(
        tensor.cdouble() if tensor.is_complex() else tensor.double() if tensor.is_floating_point() else tensor
    )


@np.errstate(all="ignore")
def _mismatch(actual: np.ndarray, expected: np.ndarray, rtol: float, atol: float, equal_nan: bool) -> str | None:
    if actual.dtype.kind in "fc" or expected.dtype.kind in "fc":
        gap = np.abs(actual - expected)
    else:  # unsigned, so that the distance between any two integers is exact
        gap = np.maximum(actual, expected).astype(np.uint64) - np.minimum(actual, expected).astype(np.uint64)
    size = np.abs(expected * 1.0)
    close = (actual == expected) | np.isfinite(gap) & (gap <= atol + rtol * size)
    if equal_nan:
        close |= np.isnan(actual) & np.isnan(expected)
    if close.all():
        return None
    lines = [f"{'Tensor-likes' if close.ndim else 'Scalars'} are not {'close' if rtol or atol else 'equal'}!\n"]
    wrong = close.size - np.count_nonzero(close)
    counted = f"Mismatched elements: {wrong} / {close.size} ({wrong / close.size:.1%})"
    lines.append(counted if close.ndim else f"Expected {expected} but got {actual}.")
    for kind, differences, limit in (("absolute", gap, atol), ("relative", gap / size, rtol)):
        worst = tuple(map(int, np.unravel_index(np.where(close, 0, differences).argmax(), close.shape)))
        found = f"{kind} difference: {differences[worst]}"
        line = f"Greatest {found} at index {worst}" if close.ndim else found.capitalize()
        lines.append(f"{line} (up to {limit} allowed)" if rtol or atol else line)
    return "\n".join(lines)


def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    """Raises `AssertionError` unless `|actual - expected| <= atol + rtol * |expected|` everywhere.

    The values are tensors, arrays or numbers, or sequences and mappings of them. The tolerances follow from the dtype
    unless both are given. `msg` replaces the error's text, or is a function that rewrites it.
    """
    __tracebackhide__ = True
    if (rtol is None) != (atol is None):
        raise ValueError("Both 'rtol' and 'atol' must be either specified or omitted.")

    def complaint(first: Any, second: Any) -> str | None:
        if first is None or second is None:
            return None if first is second else f"None mismatch: {first} is not {second}"
        a, b = _as_tensors(first, second, allow_subclasses)
        aspects = [("shape", True, a.shape, b.shape), ("stride()", check_stride, a.stride(), b.stride())]
        aspects += [("device", check_device, a.device, b.device), ("layout", check_layout, a.layout, b.layout)]
        aspects += [("dtype", check_dtype, a.dtype, b.dtype)]
        if check_dtype and isinstance(first, _NUMBERS) and a.dtype is not b.dtype:
            return f"The (d)types do not match: {type(first)} != {type(second)}."
        for name, checked, found, wanted in aspects:
            if checked and found != wanted:
                return f"The values for attribute '{name}' do not match: {found} != {wanted}."
        if a.is_meta or b.is_meta:
            return None
        limits = _default_tolerances(a.dtype, b.dtype) if rtol is None or atol is None else (rtol, atol)
        return _mismatch(_widened(a), _widened(b), *limits, equal_nan)

    for first, second, place in _leaves(actual, expected):
        if (text := complaint(first, second)) is not None:
            raise AssertionError(msg(text + place) if callable(msg) else msg or text + place)


def assert_allclose(
    actual: Any,
    expected: Any,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = True,
    msg: str = "",
) -> None:
    """The older form of `assert_close`, which converts its arguments to tensors and has looser defaults."""
    actual = bt.as_tensor(actual)
    expected = expected if isinstance(expected, Tensor) else bt.as_tensor(expected, dtype=actual.dtype)
    if rtol is None and atol is None:
        defaults = {"float16": (1e-3, 1e-3), "float32": (1e-4, 1e-5), "float64": (1e-5, 1e-8)}
        rtol, atol = max(defaults.get(tensor.dtype.name, (0.0, 0.0)) for tensor in (actual, expected))
    assert_close(actual, expected, rtol=rtol, atol=atol, equal_nan=equal_nan, check_dtype=False, msg=msg)
