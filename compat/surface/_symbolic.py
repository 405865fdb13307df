"""Arithmetic that PyTorch can do on a compiler's symbolic sizes. Here every size is a plain number."""

from typing import Any


def sym_int(a: Any) -> int:
    """The number, truncated to an int."""
    return int(a)


def sym_float(a: Any) -> float:
    """The number as a float."""
    return float(a)


def _promoted(result: float, a: float, b: float) -> Any:
    return float(result) if isinstance(a, float) or isinstance(b, float) else result


def sym_max(a: float, b: float) -> Any:
    """The greater number, as a float if either is one."""
    return _promoted(max(a, b), a, b)


def sym_min(a: float, b: float) -> Any:
    """The lesser number, as a float if either is one."""
    return _promoted(min(a, b), a, b)
