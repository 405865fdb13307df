"""Calls into NumPy's and SciPy's LAPACK, with OpenBLAS held to one thread.

OpenBLAS's sums depend on its thread count, and its workers spin after a call and stall bt's. The count is put back
afterwards, so a program's own NumPy calls keep their threads.
"""

from __future__ import annotations

import ctypes
import importlib
import threading
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.linalg import _umath_linalg

from bt._core.interop import as_array
from bt._core.tensor import Tensor
from bt._ops.algebra.matrices import LinAlgError


class OneThread:
    """Holds the OpenBLAS that an extension module links to one thread, until the last Python thread has left."""

    def __init__(self, module: str) -> None:
        library = ctypes.CDLL(importlib.import_module(module).__file__)
        self.lock, self.holders, self.before = threading.Lock(), 0, 1
        self.get: Callable[[], int] = lambda: 1  # another BLAS is left alone
        self.set: Callable[[int], Any] = lambda count: None
        for prefix, suffix in product(("scipy_openblas", "openblas"), ("64_", "")):
            if hasattr(library, f"{prefix}_get_num_threads{suffix}"):
                self.get, self.set = (library[f"{prefix}_{verb}_num_threads{suffix}"] for verb in ("get", "set"))
                break

    def __enter__(self) -> None:
        with self.lock:
            if not self.holders:
                self.before = self.get()
                self.set(1)
            self.holders += 1

    def __exit__(self, *error: Any) -> None:
        with self.lock:
            self.holders -= 1
            if not self.holders:
                self.set(self.before)


one_thread = cache(OneThread)


def _for_each(function: Callable[..., Any], matrices: Tensor, *arguments: Any) -> Any:
    """Matrices without elements are all alike, and a batch of them can be too long to loop over."""
    batch = as_array(matrices)
    if batch.size or batch.ndim < 3 or 0 in batch.shape[:-2]:
        return function(batch, *arguments)
    one = function(batch[(0,) * (batch.ndim - 2)], *arguments)
    repeated = lambda result: np.broadcast_to(result, batch.shape[:-2] + result.shape).copy()
    return tuple(map(repeated, one)) if isinstance(one, tuple) else repeated(one)


def run_numpy(name: str, matrices: Tensor, *arguments: Any) -> Any:
    """The arrays that `numpy.linalg.<name>` returns."""
    try:
        with one_thread("numpy.linalg._umath_linalg"), np.errstate(all="ignore"):
            return _for_each(getattr(np.linalg, name), matrices, *arguments)
    except np.linalg.LinAlgError as error:
        raise LinAlgError(f"linalg.{name}: {error}. The matrix is ill-conditioned or not finite.") from None


def run_loop(name: str, matrices: Tensor) -> Any:
    """The arrays from one of the ufuncs behind `numpy.linalg`, whose own functions work in double precision only."""
    try:
        with one_thread("numpy.linalg._umath_linalg"), np.errstate(all="ignore", invalid="raise"):
            return _for_each(getattr(_umath_linalg, name), matrices)
    except FloatingPointError:
        raise LinAlgError("linalg: no convergence, because the matrix is ill-conditioned or not finite") from None
