"""The unit of the run: one call to make on both libraries."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from bt.compat.checker.bridge import name_of
from bt.compat.checker.comparison import Options

from .scope import DTYPES


@dataclass
class Case:
    form: str
    dtype: str
    fn: Callable
    inputs: Any
    options: Options
    index: int
    describe: Callable[[], str]
    # Elsewhere a call that PyTorch refuses is no case at all: bt may support more.
    compares_errors: bool = False


@dataclass(frozen=True)
class Selection:
    """Which cases of an entry to run. The samples' values never change; the seed only picks among them."""

    dtypes: tuple = DTYPES
    sample: int | None = None
    seed: int = 0
    forms: tuple = ("*",)
    extremal: bool = False

    def dtypes_among(self, supported):
        names = {name_of(dtype) for dtype in supported}
        return [dtype for dtype in self.dtypes if dtype in names]

    def pick(self, items, salt):
        """Numbered items, as many as the sample allows."""
        numbered = list(enumerate(items))
        if self.sample is None or len(numbered) <= self.sample:
            return numbered
        chosen = random.Random(f"{self.seed} {salt}").sample(range(len(numbered)), self.sample)
        return [numbered[index] for index in sorted(chosen)]


def generate(make_samples, *args, **kwargs):
    """All of a database generator's samples, with the same values on every run."""
    torch.default_generator.manual_seed(0)
    random.seed(0)
    np.random.seed(0)
    return list(make_samples(*args, **kwargs))


def call_text(name, args, kwargs):
    return f"{name}({', '.join([*map(repr, args), *(f'{key}={value!r}' for key, value in kwargs.items())])})"
