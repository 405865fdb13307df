"""The error of each hand-written math function, in units in the last place, against a wider type."""

import numpy as np
import pytest
from scipy import special

import bt
import bt.nn.functional as F

COUNT = 40_000


def sweep(dtype, low, high):
    """Evenly spread points, and points of every magnitude, within a range."""
    rng = np.random.default_rng(0)
    bits = np.finfo(dtype).bits
    patterns = rng.integers(0, 2**bits, COUNT, dtype=f"uint{bits}").view(dtype)
    patterns = patterns[np.isfinite(patterns)]
    even = rng.uniform(max(low, -800), min(high, 800), COUNT)
    points = np.concatenate([rng.normal(0, 2, COUNT).astype(dtype), even.astype(dtype), patterns])
    return points[(points.astype("d") >= low) & (points.astype("d") <= high)]


def worst_error(actual, exact):
    with np.errstate(all="ignore"):
        rounded = exact.astype(actual.dtype)
        finite = np.isfinite(rounded)
        np.testing.assert_array_equal(actual[~finite], rounded[~finite])
        return float(np.max(abs(actual - exact)[finite] / np.spacing(abs(rounded[finite]))))


def logistic(x):
    return 1 / (1 + np.exp(-x))


def softplus(x):
    return np.logaddexp(0 * x, x)


ALL = (-np.inf, np.inf)
# name: (ours, exact, range, ULPs in float32, ULPs in float64 if that is hand-written too)
FUNCTIONS = {
    "exp": (bt.exp, np.exp, ALL, 1.5, 1.5),
    "expm1": (bt.expm1, np.expm1, ALL, 2.5, 2.5),
    "exp2": (bt.exp2, np.exp2, ALL, 1.5, None),
    "log": (bt.log, np.log, ALL, 1.5, 1.5),
    "log1p": (bt.log1p, np.log1p, ALL, 1.5, 1.5),
    "log2": (bt.log2, np.log2, ALL, 2, None),
    "log10": (bt.log10, np.log10, ALL, 2, None),
    "tanh": (bt.tanh, np.tanh, ALL, 3, 3),
    "sigmoid": (bt.sigmoid, logistic, (-87, np.inf), 2.5, 2.5),
    "sin": (bt.sin, np.sin, ALL, 2, 2.5),
    "cos": (bt.cos, np.cos, ALL, 2, 2.5),
    "tan": (bt.tan, np.tan, ALL, 3.5, None),
    "asin": (bt.asin, np.arcsin, (-1, 1), 2.5, None),
    "acos": (bt.acos, np.arccos, (-1, 1), 1.5, None),
    "atan": (bt.atan, np.arctan, ALL, 2, None),
    "atan2": (lambda x: x.atan2(bt.tensor(-0.75)), lambda x: np.arctan2(x, -0.75), ALL, 2, None),
    "sinh": (bt.sinh, np.sinh, ALL, 3, None),
    "cosh": (bt.cosh, np.cosh, ALL, 3, None),
    "atanh": (bt.atanh, np.arctanh, (-1, 1), 2.5, None),
    "erf": (bt.erf, special.erf, ALL, 2, None),
    "erfc": (bt.erfc, special.erfc, ALL, 8, None),
    "erfinv": (bt.erfinv, special.erfinv, (-1, 1), 4, None),
    "pow of base": (lambda x: x**1.75, lambda x: x**1.75, ALL, 1, None),
    "pow of exponent": (lambda x: 1.25**x, lambda x: 1.25**x, ALL, 1, None),
    "silu": (F.silu, lambda x: x * logistic(x), (-87, np.inf), 3.5, 3.5),
    "softplus": (lambda x: F.softplus(x, 1, 50), softplus, (-87, np.inf), 2, 2),
    "mish": (F.mish, lambda x: x * np.tanh(softplus(x)), (-87, np.inf), 4.5, 4.5),
    # Further left these two are under 0.005, and their relative error grows as x * x.
    "gelu": (F.gelu, lambda x: x * special.ndtr(x), (-3, np.inf), 10, None),
    "tanh gelu": (
        lambda x: F.gelu(x, approximate="tanh"),
        lambda x: x * logistic(np.sqrt(8 / np.pi) * (x + 0.044715 * x**3)),
        (-3, np.inf),
        13,
        None,
    ),
}


def measure(name, dtype, wider):
    ours, exact, bounds = FUNCTIONS[name][:3]
    points = sweep(dtype, *bounds)
    with np.errstate(all="ignore"):
        return worst_error(ours(bt.from_numpy(points)).numpy(), exact(points.astype(wider)))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_float32(name):
    assert measure(name, np.float32, np.float64) <= FUNCTIONS[name][3]


@pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="no float here is wider than float64")
@pytest.mark.parametrize("name", [name for name, row in FUNCTIONS.items() if row[4]])
def test_float64(name):
    assert measure(name, np.float64, np.longdouble) <= FUNCTIONS[name][4]


@pytest.mark.parametrize(
    "name, bounds, ulps",
    [
        ("erfcx", (-2, np.inf), 16),
        ("erfinv", (-1, 1), 8),
        ("ndtri", (0, 1), 8),
        ("log_ndtr", (-1e150, 3), 32),
        ("digamma", (2, np.inf), 32),
        ("i0e", ALL, 32),
        ("i1e", ALL, 32),
        ("i0", (-700, 700), 32),
        ("i1", (-700, 700), 32),
    ],
)
def test_special_functions_agree_with_scipy(name, bounds, ulps):
    points = sweep(np.float64, *bounds)[::8].copy()
    assert worst_error(getattr(bt.special, name)(bt.from_numpy(points)).numpy(), getattr(special, name)(points)) <= ulps


@pytest.mark.parametrize("order", [1, 2, 5])
def test_polygamma_agrees_with_scipy(order):
    points = np.random.default_rng(0).uniform(-6, 40, 500)
    np.testing.assert_allclose(bt.polygamma(order, bt.from_numpy(points)), special.polygamma(order, points), rtol=1e-11)


def test_exact_cases_are_exact():
    powers = bt.arange(-20.0, 21.0)
    assert bt.equal((2**powers).log2(), powers)
    assert bt.equal(powers.exp2(), 2**powers)
    assert bt.tensor([1.0, 10.0, 100.0, 1e3, 1e4, 1e5, 1e6]).log10().tolist() == list(range(7))
    assert (bt.tensor([-3.0, 7.0]) ** 5).tolist() == [-243, 16807]
