"""A version string that compares as a version."""

import operator
import re
from collections.abc import Callable
from typing import Any


def _release(version: Any) -> tuple[int, ...]:
    """The leading numbers, without trailing zeros, so that "2.1" equals "2.1.0"."""
    if not isinstance(version, tuple):
        found = re.match(r"v?(\d+(?:\.\d+)*)", str(version))
        if not found:
            raise ValueError(f"not a version: {version!r}")
        version = found[1].split(".")
    numbers = [int(number) for number in version]
    while numbers and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)


def _by_release(compare: Callable[[Any, Any], bool]) -> Callable[[str, Any], bool]:
    def method(self: str, other: Any) -> bool:
        try:
            return compare(_release(self), _release(other))
        except ValueError:
            return compare(str(self), other)

    return method


class TorchVersion(str):
    """A string that compares by release number with strings, tuples and `packaging` versions."""

    __slots__ = ()
    __hash__ = str.__hash__
    __lt__, __le__, __gt__, __ge__ = map(_by_release, (operator.lt, operator.le, operator.gt, operator.ge))  # type: ignore[assignment]
    __eq__, __ne__ = map(_by_release, (operator.eq, operator.ne))  # type: ignore[assignment]
