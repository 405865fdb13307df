"""Tensors as text."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from bt._core.dtypes import DTYPES, get_default_dtype
from bt._core.interop import as_array
from bt._core.tensor import Tensor, detached
from bt._ops.declare import FUNCTIONS

_PROFILES: dict[str, dict[str, Any]] = {
    "default": {"precision": 4, "threshold": 1000, "edgeitems": 3, "linewidth": 80},
    "short": {"precision": 2, "threshold": 1000, "edgeitems": 2, "linewidth": 80},
    "full": {"precision": 4, "threshold": math.inf, "edgeitems": 3, "linewidth": 80},
}
_options: dict[str, Any] = {**_PROFILES["default"], "sci_mode": None}


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Sets how tensors print. Above `threshold` elements, only `edgeitems` at each end of an axis are shown.

    `profile` is "default", "short" or "full". `sci_mode` forces or forbids exponents, and is reset if left out.
    """
    given = {"precision": precision, "threshold": threshold, "edgeitems": edgeitems, "linewidth": linewidth}
    _options.update(_PROFILES.get(profile or "", {}), sci_mode=sci_mode)
    _options.update({name: value for name, value in given.items() if value is not None})


def _real_style(values: np.ndarray) -> tuple[Callable[[Any], str], int]:
    """A function that writes each of these real values at one width, and that width."""
    if values.dtype.kind != "f":
        width = max((len(str(value)) for value in values.ravel().tolist()), default=1)
        return lambda value: str(value).rjust(width), width
    telling = values[np.isfinite(values) & (values != 0)].tolist()
    whole, scientific = all(value.is_integer() for value in telling), _options["sci_mode"]
    if not telling:
        scientific = False
    elif scientific is None:
        least, most = min(map(abs, telling)), max(map(abs, telling))
        scientific = most / least > 1000 or most > 1e8 or least < 1e-4
    spec = f".{_options['precision']}e" if scientific else "#.0f" if whole else f".{_options['precision']}f"
    width = max((len(format(value, spec)) for value in telling), default=1)
    return lambda value: format(value, spec).rjust(width), width


def _style(values: np.ndarray) -> tuple[Callable[[Any], str], int]:
    if values.dtype.kind != "c":
        return _real_style(values)
    (real, real_width), (imaginary, imaginary_width) = _real_style(values.real), _real_style(values.imag)

    def write(value: complex) -> str:
        tail = imaginary(value.imag).lstrip()
        return f"{real(value.real)}{'' if tail.startswith('-') else '+'}{tail}j"

    return write, real_width + imaginary_width + 1


def _shown_values(tensor: Tensor, cut: list[bool], edge: int) -> np.ndarray:
    """The elements that print. Each cut axis becomes two: which end, and the place within it."""
    sizes, strides, merged = [], [], []
    for size, step, is_cut in zip(tensor.shape, tensor.stride(), cut):
        if size > 1:
            sizes += [2, edge] if is_cut else [size]
            strides += [(size - edge) * step, step] if is_cut else [step]
        merged.append(2 * edge if is_cut else size)
    shown = detached(tensor).as_strided(sizes, strides)
    if tensor.dtype.is_floating_point or tensor.dtype.is_complex:
        shown = shown.to(DTYPES["complex128" if tensor.dtype.is_complex else "float64"])
    return as_array(shown).reshape(merged)


def _elements(tensor: Tensor, indent: int) -> str:
    edge, rank = _options["edgeitems"], tensor.ndim
    cut = [tensor.numel() > _options["threshold"] and size > 2 * edge for size in tensor.shape]
    values = _shown_values(tensor, cut, edge)
    write, width = _style(values)
    per_line = max(1, (_options["linewidth"] - indent - rank + 1) // (width + 2))

    def nested(items: Any, axis: int) -> str:
        if axis == rank:
            return write(items)
        parts, innermost = [nested(item, axis + 1) for item in items], axis == rank - 1
        if cut[axis]:
            parts.insert(edge, " ..." if innermost and edge else "...")
        if innermost:
            parts = [", ".join(parts[start : start + per_line]) for start in range(0, len(parts), per_line)]
        gap = "," + "\n" * max(1, rank - axis - 1) + " " * (indent + axis + 1)
        return f"[{gap.join(parts)}]"

    return nested(values.tolist(), 0)


def _remarks(tensor: Tensor) -> list[str]:
    """What follows the elements: all that they do not imply."""
    remarks, implied = [], [get_default_dtype()]
    if tensor.is_meta:
        remarks += ["device='meta'", f"size={tuple(tensor.shape)}"]
    elif tensor.numel():
        if not _options["edgeitems"]:
            remarks.append(f"size={tuple(tensor.shape)}")
        implied += [DTYPES["int64"], DTYPES["bool"], DTYPES["complex128" if implied[0].itemsize == 8 else "complex64"]]
    elif tensor.ndim != 1:
        remarks.append(f"size={tuple(tensor.shape)}")
    if tensor.dtype not in implied:
        remarks.append(f"dtype={tensor.dtype}")
    if tensor.grad_fn is not None:
        remarks.append(f"grad_fn=<{tensor.grad_fn.name().rpartition('::')[2]}>")
    elif tensor.requires_grad:
        remarks.append("requires_grad=True")
    return remarks


def _repr(self: Tensor, *, tensor_contents: str | None = None) -> str:
    name = type(self).__name__
    text = "tensor(" if name in ("Tensor", "Parameter") else f"{name}("
    indent = len(text)
    text += tensor_contents or ("..." if self.is_meta else _elements(self, indent) if self.numel() else "[]")
    column = len(text.rpartition("\n")[2]) + 2
    for remark in _remarks(self):
        column += len(remark) + 2
        if column > _options["linewidth"]:
            text, column = f"{text},\n{' ' * indent}{remark}", indent + len(remark)
        else:
            text += f", {remark}"
    return text + ")"


def _format(self: Tensor, format_spec: str) -> str:
    if self.ndim == 0 and not self.is_meta and type(self) is Tensor:
        return format(self.item(), format_spec)
    return object.__format__(self, format_spec)


Tensor.__repr__, Tensor.__format__ = _repr, _format
FUNCTIONS["set_printoptions"] = set_printoptions
