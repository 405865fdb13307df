"""Checks that the libraries computed the same thing, without sending whole results between processes."""

from typing import Any, NamedTuple

import numpy as np

_SAMPLED = 2**15


class Digest(NamedTuple):
    shape: tuple[int, ...]
    sample: np.ndarray
    mean_magnitude: float


def digests(result: Any) -> list[Digest]:
    """A digest of each tensor, array or number in a result."""
    if isinstance(result, tuple | list):
        return [digest for part in result for digest in digests(part)]
    if result is None:
        raise ValueError("a case must give a result to compare")
    if hasattr(result, "detach"):
        result = (result.float() if "bfloat16" in str(result.dtype) else result).detach().numpy()
    array = np.asarray(result)
    where = np.random.default_rng(0).integers(array.size, size=_SAMPLED) if array.size > _SAMPLED else slice(None)
    return [Digest(array.shape, array.flat[where], float(np.abs(array).sum(dtype=np.float64)) / max(array.size, 1))]


def disagreement(actual: list[Digest], expected: list[Digest], tolerance: float) -> str | None:
    if (shapes := [part.shape for part in actual]) != (wanted := [part.shape for part in expected]):
        return f"shapes {shapes}, not {wanted}"
    for ours, theirs in zip(actual, expected, strict=True):
        is_exact = theirs.sample.dtype.kind in "biu"
        allowed = 0 if is_exact else tolerance * np.abs(theirs.sample[np.isfinite(theirs.sample)]).max(initial=0)
        if not np.allclose(ours.sample, theirs.sample, rtol=0, atol=allowed, equal_nan=True):
            return "values differ"
        if not np.isclose(ours.mean_magnitude, theirs.mean_magnitude, rtol=1e-12, atol=allowed, equal_nan=True):
            return "totals differ"
    return None
