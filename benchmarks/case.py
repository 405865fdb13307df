"""What a benchmark case is, and the seeded sizes and arrays that cases are made of."""

import importlib
import math
import pkgutil
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import groups

Input = Callable[[np.random.Generator], np.ndarray]


@dataclass(frozen=True)
class Case:
    """One expression to time. It sees `torch`, `nn`, `F` and `np`, and its inputs by name."""

    name: str
    expression: str
    # Each library gets these as its own tensors, and NumPy as arrays.
    inputs: dict[str, Input] = field(default_factory=dict)
    # The same work in NumPy, if it has the operation.
    numpy: str | None = None
    # Untimed preparation for bt and PyTorch: statements, or `setup(torch, **inputs)` giving more names.
    setup: str | Callable[..., dict[str, Any]] = ""
    # For bt, where it has an API that PyTorch lacks.
    bt: str | None = None
    # How far results may differ, as a share of the largest one. Integers must be equal.
    tolerance: float = 1e-4
    # The floating-point operations that the work needs, where those and not memory are its limit.
    flops: int = 0


class Sizes(random.Random):
    """Draws the shapes of a group. Every process draws the same ones from the seed."""

    def odd(self, near: int) -> int:
        """An odd size within a fifth of `near`."""
        return self.randint(math.ceil(near * 0.8), math.floor(near * 1.2)) | 1

    def matrices(self) -> Iterator[tuple[int, int]]:
        """Shapes whose float32 data fits the second-level cache, fits the last level, and is well past it."""
        yield from ((self.odd(256), self.odd(256)), (1024, 1024), (self.odd(4096), self.odd(4096)))


def floats(*shape: int, dtype: str = "float32", low: float = -1, high: float = 1) -> Input:
    return lambda rng: rng.random(shape, np.dtype(dtype)) * (high - low) + low  # type: ignore[call-overload]


def integers(high: int, *shape: int, dtype: str = "int64") -> Input:
    return lambda rng: rng.integers(0, high, shape, np.dtype(dtype))


def distinct(high: int, count: int) -> Input:
    """Indices without repeats, for writes whose order PyTorch leaves open."""
    return lambda rng: rng.permutation(high)[:count]


def mask(*shape: int, share: float = 0.5) -> Input:
    return lambda rng: rng.random(shape, np.float32) < share


def label(*shape: int) -> str:
    return "x".join(map(str, shape))


def group_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(groups.__path__)]


def cases_of(group: str, seed: int) -> list[Case]:
    return list(importlib.import_module(f"{groups.__name__}.{group}").cases(Sizes(f"{group} {seed}")))
