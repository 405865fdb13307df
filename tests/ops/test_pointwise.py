"""Pointwise operators where the conformance samples do not reach: special values, kinks, and each path of the loop."""

import itertools
import math
import subprocess
import sys

import numpy as np
import pytest

import bt
import bt.nn.functional as F
from bt.compat import crosscheck
from tests.threads import assert_same_bits

EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, -3.0, 6.0, 2.5, -2.5, 1e-3, 30.0, -30.0]
SPECIAL = [*EDGES, math.inf, -math.inf, math.nan, 1e-40, 89.0, -120.0, 1e6, -1e6]
UNARY = """exp exp2 expm1 log log2 log10 log1p sigmoid tanh sin cos tan asin acos atan erf erfc erfinv lgamma digamma
    sqrt rsqrt reciprocal square relu sign abs floor ceil round trunc frac logit nan_to_num signbit isinf
    angle""".split()
BINARY = """pow atan2 remainder fmod floor_divide maximum minimum fmax fmin copysign nextafter logaddexp xlogy hypot
    isclose logical_xor""".split()
ACTIVATIONS = """relu relu6 leaky_relu elu selu celu silu mish softplus softsign hardtanh hardswish hardsigmoid
    hardshrink softshrink tanhshrink logsigmoid gelu""".split()
FLOAT8 = ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"]


def draw(*shape, dtype="float32"):
    return np.random.default_rng(len(shape)).normal(0, 3, shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", UNARY)
def test_unary_special_values(name, dtype):
    values = np.array([*SPECIAL, *SPECIAL[::-1], 0.25, math.nan, math.inf], dtype)  # in the vector body and the tail
    crosscheck(lambda torch, x: getattr(torch, name)(x), values, gradients=0)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", BINARY)
def test_binary_special_values(name, dtype):
    values = np.array(SPECIAL[:19] if name in ("remainder", "fmod", "floor_divide") else SPECIAL, dtype)
    a, b = map(np.ascontiguousarray, np.meshgrid(values, values))
    crosscheck(lambda torch, a, b: getattr(torch, name)(a, b), a, b, gradients=0)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_at_kinks_and_nan(name):
    activation = lambda torch, x: getattr(torch.nn.functional, name)(x)
    crosscheck(activation, np.array(EDGES * 3), gradients=1 if name == "hardsigmoid" else 2)
    crosscheck(activation, np.array(EDGES * 3, "float32"))
    crosscheck(activation, np.array([math.nan, 1e30, -1e30, 200, -200] * 7, "float32"), gradients=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda torch, x: x.clamp(-1, 2),
        lambda torch, x: (x.clamp(min=0), x.clamp(max=0), x.clamp(2, 1), x.clamp(1, 1)),
        lambda torch, x: (x.clamp(x[:, None], x[:, None] + 1), x.clamp_min(x[:, None]), x.clamp_max(x[:, None])),
        lambda torch, x: x.clamp(x[:, None], x[:, None, None]),
        lambda torch, x: (x.maximum(x[:, None]), x.minimum(x[:, None]), x.fmax(x[:, None]), x.abs()),
        lambda torch, x: [x**exponent for exponent in (0, 1, 2, 3, 4, 2.5, -1, -2, 0.5, -0.5)],
        lambda torch, x: (x.abs() ** x[:, None], 0**x, x.atan2(x[:, None])),
        lambda torch, x: torch.nn.functional.leaky_relu(x * 1, 0.2, True),
    ],
)
def test_gradients_at_ties_and_zeros(call):
    crosscheck(call, np.array(EDGES))


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos", "tan"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_extreme_element_does_not_change_its_neighbours(name, dtype):
    values = bt.from_numpy(draw(300, dtype=dtype)).abs()
    beside_extreme = bt.cat([values, values.new_tensor([math.inf])])
    assert bt.equal(getattr(values, name)(), getattr(beside_extreme, f"{name}_")()[:-1])


@pytest.mark.parametrize("shape", [(700, 3), (5, 2500), (3, 11, 7, 7), (2, 5, 40, 41)], ids=str)
@pytest.mark.parametrize("dtype", ["float32", "float64", "float16"])
def test_columns_and_channels(shape, dtype):
    def combine(torch, x, column):
        return x + column, column + x, x - column, column - x, column * x, x / column, x.clone().mul_(column)

    column = draw(*shape[-3:-1], 1) if len(shape) == 2 else draw(shape[1], 1, 1)
    for x in draw(*shape, dtype=dtype), draw(*shape[:-1], shape[-1] + 2, dtype=dtype)[..., 2:]:
        crosscheck(combine, x, (abs(column) + 1).astype(dtype), gradients=0)


def test_same_bits_at_any_thread_count():
    x, column = bt.from_numpy(draw(501, 1033)), bt.from_numpy(draw(501, 1))

    def results():
        return [x * column, F.gelu(x), x.exp(), x.sin(), x.abs() ** 1.3, x % 0.7, x.half().float(), x.t() / 3]

    assert_same_bits(results)


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64"])
def test_integer_division_matches_python(dtype):
    limits = np.iinfo(dtype)
    wrap = lambda value: (value - limits.min) % 2**limits.bits + limits.min
    small = [-7, -2, -1, 1, 3, 100]
    for values in small, [*small, limits.min, limits.max, limits.max - 2]:
        pairs = list(itertools.product(values, repeat=2))
        a, b = bt.tensor(pairs, dtype=getattr(bt, dtype)).t().contiguous()
        toward_zero = [abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1) for x, y in pairs]
        assert (a // b).tolist() == [wrap(x // y) for x, y in pairs]
        assert (a % b).tolist() == [x % y for x, y in pairs]
        assert a.div(b, rounding_mode="trunc").tolist() == list(map(wrap, toward_zero))
        assert a.fmod(b).tolist() == [x - quotient * y for (x, y), quotient in zip(pairs, toward_zero)]


@pytest.mark.parametrize("name", ["floor_divide_", "remainder_", "fmod_"])
@pytest.mark.parametrize("divisor", [0, bt.tensor([2, 0])])
def test_integer_division_by_zero_raises_before_writing(name, divisor):
    x = bt.tensor([7, 9])
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        getattr(x, name)(divisor)
    assert x.tolist() == [7, 9]


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64"])
def test_integer_powers_with_negative_exponents(dtype):
    bases, exponents = np.arange(-3, 4, dtype=dtype), np.arange(-3, 9, dtype=dtype)
    crosscheck(lambda torch, a, b: a ** b[:, None], np.tile(bases, 5000), exponents)
    crosscheck(lambda torch, a: a**-1, bases, raises=True)


def test_bytes_meet_numbers_by_value():
    x = bt.tensor([0, 44, 200], dtype=bt.uint8)
    assert (x == 300).tolist() == [False] * 3
    assert (x > -1).tolist() == [True] * 3
    assert x.clamp(-1, 100).tolist() == [0, 44, 100]


@pytest.mark.parametrize("bounds", [(-1, 2.5), (0, 0), (-math.inf, 0), (math.nan, 1), (0, math.nan)])
def test_clamp_keeps_nan(bounds):
    crosscheck(lambda torch, x: x.clamp(*bounds), np.array(SPECIAL * 100, "float32"), gradients=0)


def test_a_fill_value_must_fit():
    crosscheck(lambda torch, x: x.masked_fill(x > 0, -1e9), draw(4, dtype="float16"), raises=True)


def test_overlapping_writes_give_the_out_of_place_answer():
    m = bt.from_numpy(draw(50, 70))
    expected = m / m[:, :1]
    m /= m[:, :1]
    assert bt.equal(m, expected)
    flat = m.view(-1)
    expected = flat * flat[0]
    assert bt.equal(flat.mul_(flat[0]), expected)


def test_trigamma_is_infinite_at_its_poles():
    assert bt.polygamma(1, bt.tensor([0.0, -1.0, -7.0])).tolist() == [math.inf] * 3


@pytest.mark.parametrize("name", [*FLOAT8, "float16", "bfloat16"])
def test_narrow_floats_convert_bit_for_bit(name):
    def convert(torch, floats, codes):
        dtype = getattr(torch, name)
        return floats.to(dtype).view(codes.dtype), codes.view(dtype).float()

    upper_halves = np.arange(1 << 16, dtype="uint32") << 16
    floats = np.concatenate([upper_halves + low for low in (0, 1, 0x1000, 0x8000, 0xFFFF)]).view("float32")
    codes = np.arange(256, dtype="uint8") if name in FLOAT8 else np.arange(1 << 16).astype("int16")
    crosscheck(convert, floats[~np.isnan(floats)], codes, gradients=0, rtol=0, atol=0)
    assert bt.tensor([math.nan] * 9).to(getattr(bt, name)).float().isnan().all()


def test_scipy_is_needed_only_by_the_long_tail():
    program = """
import sys
sys.modules["scipy"] = None
import bt
x = bt.tensor([0.5])
for name in "erf erfc erfinv gammaln digamma i0 i1 i0e i1e ndtr ndtri log_ndtr erfcx".split():
    getattr(bt.special, name)(x)
x.polygamma(1)
bt.special.bessel_j0(x)
"""
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "line 9" in error
    assert "bendtorch[scipy]" in error
