"""Long sums, special values and awkward gradients, in a vector's body and tail and on one thread or several."""

import math

import numpy as np
import pytest

import bt
import bt.nn.functional as F
from tests.threads import using_threads


@pytest.fixture(params=[37, 300_007], ids=["serial", "threaded"])
def length(request):
    with using_threads(3):
        yield request.param


@pytest.fixture(params=["first", "body", "tail"])
def place(request, length):
    return {"first": 0, "body": length // 2, "tail": length - 1}[request.param]


def test_norms_and_means_neither_drift_nor_overflow(length):
    assert bt.tensor(0.1).expand(10**7).norm().item() == pytest.approx(316.22777, rel=1e-6)
    assert bt.tensor([3e20, 4e20]).norm().item() == pytest.approx(5e20, rel=1e-6)
    assert bt.full((length,), 3e20).norm().item() == pytest.approx(3e20 * math.sqrt(length), rel=1e-6)
    assert bt.full((length,), 3e-30).norm().item() == pytest.approx(3e-30 * math.sqrt(length), rel=1e-6, abs=0)
    assert bt.full((length, 3), 3e38).mean(0).tolist() == pytest.approx([3e38] * 3, rel=1e-6)


@pytest.mark.parametrize("axis", [0, 1])
def test_statistics_beside_a_large_mean(axis, length):
    values = (np.random.default_rng(0).standard_normal((length, 3)) + 1e4).astype(np.float32)
    values = values if axis == 0 else values.T.copy()
    x, exact = bt.from_numpy(values), values.astype(np.float64)
    for name, tolerance in {"sum": 5e-7, "mean": 5e-7, "cumsum": 5e-7, "var": 2e-6, "std": 2e-6}.items():
        expected = getattr(exact, name)(axis, **({"ddof": 1} if name in ("var", "std") else {}))
        np.testing.assert_allclose(getattr(x, name)(axis).numpy(), expected, rtol=tolerance, err_msg=name)
    standard = (exact - exact.mean(axis, keepdims=True)) / np.sqrt(exact.var(axis, keepdims=True) + 1e-5)
    by_rows = [F.layer_norm(x, [length]), F.group_norm(x[None], 3)[0], F.instance_norm(x[None])[0]] if axis else []
    for result in by_rows or [F.batch_norm(x, None, None, training=True)]:
        np.testing.assert_allclose(result.numpy(), standard, atol=1e-5)


@pytest.mark.parametrize("dtype", [bt.float32, bt.float64, bt.bfloat16])
def test_nan_is_never_lost(dtype, length, place):
    x = bt.linspace(-1, 1, length).to(dtype)
    x[place] = math.nan
    columns = bt.stack([x, x], 1)
    for result in (
        x.max(),
        x.min(),
        x.median(),
        *x.aminmax(),
        columns.amax(0),
        x.cummax(0).values[-1],
        x.norm(math.inf),
    ):
        assert result.isnan().all()
    for found in (x.argmax(), x.argmin(), columns.max(0).indices, x.argsort()[-1], x.topk(2).indices[0]):
        assert (found == place).all()
    zero = bt.zeros_like(x)
    for result in (x.relu(), x.clamp(0, 0.5), zero.clamp(x), bt.maximum(zero, x), bt.minimum(x, zero), F.hardtanh(x)):
        assert result.isnan().nonzero().tolist() == [[place]]
    assert F.max_pool1d(x[None], 2, ceil_mode=True)[0].isnan().nonzero().tolist() == [[place // 2]]
    assert F.adaptive_max_pool2d(columns[None], 1).isnan().all()


def test_infinities_in_softmax_and_attention(length, place):
    masked = bt.full((length,), -math.inf)
    assert masked.logsumexp(0) == -math.inf and masked.softmax(0).isnan().all()
    keys, query = bt.ones(1, length, 2), bt.ones(1, 1, 2)
    values = bt.arange(float(length)).view(1, length, 1)
    assert F.scaled_dot_product_attention(query, keys, values, masked[None]) == 0
    masked[place] = 3
    assert masked.logsumexp(0) == 3 and masked.softmax(0)[place] == 1 == masked.softmax(0).sum()
    assert F.scaled_dot_product_attention(query, keys, values, masked[None]) == place
    masked[place] = math.inf
    assert masked.logsumexp(0) == math.inf


@pytest.mark.parametrize("dtype", [bt.int8, bt.int32, bt.int64])
def test_integer_division_at_its_edges(dtype, length, place):
    least = bt.iinfo(dtype).min
    x, divisor = bt.full((length,), -7, dtype=dtype), bt.full((length,), 2, dtype=dtype)
    x[place], divisor[place] = least, -1
    for mode, usual in {"trunc": -3, "floor": -4}.items():
        result = x.div(divisor, rounding_mode=mode)
        assert result[place] == least == x.div(-1, rounding_mode=mode)[place] and (result == usual).sum() == length - 1
    assert (x % divisor).sum() == length - 1 == -x.fmod(divisor).sum()
    divisor[place] = 0
    for divide in (bt.floor_divide, bt.remainder, bt.fmod):
        with pytest.raises(RuntimeError, match="ZeroDivision"):
            divide(x, divisor)


def test_integers_above_two_to_the_53_stay_exact(length, place):
    big = 2**53
    x = bt.full((length,), big)
    x[place] = big + 1
    assert x.max().item() == x.sort().values[-1].item() == x.unique()[1].item() == big + 1 and x.argmax() == place
    assert (x == big + 1).sum() == (x > big).sum() == (x % 2).sum() == (x - big).sum() == bt.isin(x, big + 1).sum() == 1
    assert (x // 1)[place].item() == x.clamp(max=big + 1)[place].item() == x.abs()[place].item() == big + 1
    wrapped = (big * length + 1 + 2**63) % 2**64 - 2**63
    assert x.sum().item() == x.cumsum(0)[-1].item() == (x @ bt.ones_like(x)).item() == wrapped
    assert bt.arange(big, big + 3).tolist() == [big, big + 1, big + 2]


def test_bytes_compare_by_value(length):
    x = bt.tensor([0, 44, 200], dtype=bt.uint8).repeat(length)
    assert not (x == 300).any() and (x > -1).all()


def gradient(function, x):
    return bt.autograd.grad(function(x.requires_grad_()).sum(), x)[0]


def test_gradients_at_ties_kinks_and_zeros(length, place):
    assert (gradient(bt.amax, bt.ones(length)) == bt.tensor(1.0) / length).all()
    for function in (bt.relu, bt.abs, bt.norm, bt.std):
        assert not gradient(function, bt.zeros(length)).any()
    x = bt.ones(length)
    x[place] = 0
    assert gradient(bt.prod, x).nonzero().tolist() == [[place]]


def test_gradients_of_repeated_indices(length, place):
    same = bt.full((length,), place)
    assert gradient(lambda x: x[same], bt.zeros(length))[place] == length
    assert gradient(lambda x: F.embedding(same, x), bt.zeros(length, 1))[place] == length
    assert gradient(lambda x: bt.zeros(length).index_put((same,), x), bt.ones(length)).nonzero().tolist() == [
        [length - 1]
    ]


def test_gradients_through_a_write_to_a_sibling_view(length, place):
    def written(x):
        base = x.clone()
        sibling = base.view(1, -1)
        base[place : place + 1].mul_(3)
        return sibling

    result = gradient(written, bt.ones(length))
    assert result[place] == 3 and result.sum() == length + 2
