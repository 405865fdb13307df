"""Decides whether two arrays agree, and names the worst element when they do not."""

import numpy as np

# (rtol, atol), as `torch.testing.assert_close` has them. Every other dtype must be equal.
TOLERANCES = {
    "float16": (1e-3, 1e-5),
    "bfloat16": (1.6e-2, 1e-5),
    "float32": (1.3e-6, 1e-5),
    "float64": (1e-7, 1e-7),
    "complex64": (1.3e-6, 1e-5),
    "complex128": (1e-7, 1e-7),
    "Python float": (1.3e-6, 1e-5),  # It has usually come out of a float32 tensor.
    "Python complex": (1.3e-6, 1e-5),
}
# The spacing at 1 of the dtypes whose results may be judged against double precision.
EPSILONS = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 2.0**-23, "complex64": 2.0**-23}
ERROR_FACTOR = 4


def _distance(actual: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """`|actual - expected|`, which is 0 between like non-finite values and infinite between unlike ones."""
    wide = np.result_type(expected.dtype, np.float64)
    same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    with np.errstate(all="ignore"):
        gap = np.abs(actual.astype(wide) - expected.astype(wide))
    # Unequal 64-bit integers can round to one double.
    floor = 1 if expected.dtype.kind in "iu" else 0
    return np.where(same, 0, np.where(np.isnan(gap), np.inf, np.maximum(gap, floor)))


def _magnitude(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), np.abs(values.astype(np.result_type(values.dtype, np.float64))), 0)


def excess(actual: np.ndarray, expected: np.ndarray, rtol: float, atol: float) -> np.ndarray:
    """By how much each element misses its tolerance; positive where it does."""
    return _distance(actual, expected) - (atol + rtol * _magnitude(expected))


def as_accurate(actual: np.ndarray, expected: np.ndarray, exact: np.ndarray, dtype: str, is_random: bool) -> np.ndarray:
    """Where `actual` is no further from the double-precision result than PyTorch's own result is, within a factor.

    Rounding errors fall on different elements in the two libraries, so PyTorch's largest error sets the allowance,
    in both absolute and relative terms: the error of a huge element does not excuse a small one.
    """
    own_error = _distance(expected, exact)
    own_error = np.where(np.isfinite(own_error), own_error, 0)
    scale = _magnitude(exact)
    scale = np.maximum(scale, max(float(np.median(scale)), TOLERANCES[dtype][1]))
    allowance = ERROR_FACTOR * np.minimum(own_error.max(), (own_error / scale).max() * scale)
    if own_error.max() > np.sqrt(EPSILONS[dtype]) * max(scale.max(), 1):
        # More than rounding separates PyTorch's two results: a step function, or other random numbers.
        if is_random:
            return np.zeros(actual.shape, bool)
        allowance = 0
    with np.errstate(over="ignore"):  # infinity is the right rounding of a result beyond the dtype's range
        is_rounded_exactly = actual == exact.astype(actual.dtype)
    return np.asarray(is_rounded_exactly | (excess(actual, exact, *TOLERANCES[dtype]) <= allowance))


def describe_worst(actual: np.ndarray, expected: np.ndarray, misses: np.ndarray) -> str:
    index = tuple(int(i) for i in np.unravel_index(np.argmax(misses), misses.shape))
    return (
        f"{np.count_nonzero(misses > 0)} of {misses.size} elements differ; worst at {list(index)}: "
        f"bt {actual[index]!s}, PyTorch {expected[index]!s}"
    )
