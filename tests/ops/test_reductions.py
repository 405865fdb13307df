"""Reductions, scans and sorts at sizes that take every kernel path, and where bt is right and PyTorch is not."""

import math
import pickle

import numpy as np
import pytest

import bt
from bt.compat import crosscheck
from tests.threads import assert_same_bits

SHAPES = [(3, 5), (700, 3), (67, 129), (2, 2500), (5, 40, 9), (9, 1100)]
CALLS = {
    "extremes": lambda x, dim: (x.amax(dim), x.amin(dim), x.max(dim), x.min(dim), x.argmax(), x.any(dim), x.all(dim)),
    "scans": lambda x, dim: (x.cumsum(dim), x.sign().cumprod(dim), x.cummax(dim), x.cummin(dim)),
    "sorts": lambda x, dim: (x.sort(dim=dim, stable=True), x.sort(dim=dim, descending=True, stable=True)),
    "picks": lambda x, dim: (x.topk(2, dim)[0], x.kthvalue(2, dim)[0], x.median(dim), x.nanmedian(dim)[0]),
}


def draw(shape, dtype="float32", special=False):
    rng = np.random.default_rng(0)
    values = rng.integers(0 if dtype == "uint8" else -60, 60, shape).astype(dtype)
    if special:
        values.flat[rng.integers(0, values.size, 6)] = [np.nan, np.nan, np.inf, -np.inf, -0.0, -np.nan]
    return values


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "int16", "uint8"])
def test_every_axis_with_ties_and_special_values(name, dtype):
    for shape in SHAPES:
        values = draw(shape, dtype, dtype.startswith("float"))
        for dim in range(len(shape)):
            crosscheck(lambda torch, x, dim: CALLS[name](x, dim), values, dim, gradients=0, raises=False)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_statistics_and_their_gradients(shape):
    def statistics(torch, x, dim):
        return x.var(dim), x.std(dim), x.norm(2, dim), x.norm(1, dim), x.norm(3, dim), x.logsumexp(dim), x.topk(2, dim)

    for dim in range(len(shape)):
        crosscheck(statistics, np.random.default_rng(1).normal(size=shape), dim, raises=False)


def test_keys_that_differ_only_in_their_last_bits():
    steps = np.random.default_rng(0).integers(0, 50, 3000)
    for values in (np.append(1 + steps * 2.0**-52, [-1e300, 1e300]), np.append(steps, [-(2**63), 2**63 - 1])):
        assert bt.from_numpy(values).argsort().tolist() == np.argsort(values, kind="stable").tolist()


def test_ties_keep_their_order():
    values = bt.from_numpy(draw(5000))
    for k in (1, 7, 200, 4000):
        assert values.topk(k).indices.equal(values.argsort(descending=True)[:k])


@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_searches_and_distinct_values(dtype):
    def search(torch, x):
        table = x[0].sort()[0]
        found = torch.searchsorted(table, x), torch.bucketize(x, table, right=True), torch.isin(x, table[:30])
        return found, x.unique(True, True, True), x.unique_consecutive(True, True), x.mode()[0]

    crosscheck(search, draw((7, 301), dtype), gradients=0, raises=False)


def test_same_bits_at_any_thread_count():
    x = bt.randn(301, 1201, generator=bt.Generator().manual_seed(0))
    assert_same_bits(lambda: [x.var(), x.norm(), x.cumsum(0), x.cumsum(1), x.std(0), *x.topk(9), *x.sort()])


def test_no_overflow_and_no_drift():
    assert bt.full((10**7,), 0.1).norm().item() == pytest.approx(316.2278, rel=1e-6)
    assert bt.tensor([3e38, 3e38]).mean().item() == pytest.approx(3e38)
    for scale, dtype in [(1e20, bt.float32), (1e-30, bt.float32), (1e200, bt.float64), (1e-200, bt.float64)]:
        pair = bt.tensor([3 * scale, 4 * scale], dtype=dtype)
        assert pair.norm().item() / scale == pytest.approx(5)
        assert pair.norm(3).item() / scale == pytest.approx(91 ** (1 / 3))
    assert bt.full((10**6,), 0.1).cumsum(0)[-1].item() == pytest.approx(1e5, rel=1e-7)


def test_variance_beside_a_large_mean():
    values = (np.random.default_rng(0).normal(size=(3000, 3)) + 3e6).astype("float32")
    assert bt.from_numpy(values).var(0).tolist() == pytest.approx(values.astype("float64").var(0, ddof=1), rel=1e-6)
    assert bt.full((1001,), 0.1).var().item() == 0


def test_masked_rows_in_logsumexp():
    rows = bt.tensor([[-math.inf, -math.inf], [math.inf, 0.0], [1000.0, -math.inf]])
    assert rows.logsumexp(1).tolist() == [-math.inf, math.inf, 1000.0]


def test_named_results():
    result = pickle.loads(pickle.dumps(bt.tensor([[1, 3]]).max(1)))
    assert type(result) is bt.return_types.max and result.indices.tolist() == [1]
    assert repr(result) == "torch.return_types.max(\nvalues=tensor([3]),\nindices=tensor([1]))"


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "int8", "int16"])
@pytest.mark.parametrize("shape", [(70, 9), (3, 9001), (75, 1100), (5, 700, 13), (400, 5, 7)])
def test_narrow_dtypes_fold_as_their_wide_copies(dtype, shape):
    whole = bt.from_numpy(np.random.default_rng(0).integers(-9, 10, shape)).to(getattr(bt, dtype))
    for x in (whole, whole[..., 1:], whole[::2], whole.transpose(0, -1)):
        for dim in (*range(x.ndim), (0, -1), None):
            assert bt.equal(x.sum(dim), x.double().sum(dim).to(x.sum().dtype))
            assert bt.equal(x.amax(dim or 0), x.double().amax(dim or 0).to(x.dtype))
            if x.is_floating_point():
                bt.testing.assert_close(x.var(dim), x.double().var(dim).to(x.dtype))
    assert_same_bits(lambda: [(whole / 7).bfloat16().sum(dim).float() for dim in (0, -1, None)])


@pytest.mark.parametrize("dtype", ["float32", "float64", "bfloat16"])
@pytest.mark.parametrize("largest", [True, False])
def test_topk_is_the_start_of_the_stable_sort(dtype, largest):
    x = bt.from_numpy(np.random.default_rng(0).standard_normal((8, 1003))).to(getattr(bt, dtype))
    x[1], x[2], x[3, ::97], x[4, 3:], x[5, 5:] = x[1].round(), 0, math.nan, math.nan, -math.inf
    x[2, ::3], x[6, ::2], x[7] = -0.0, math.inf, x[7].sort().values
    for rows, k in ((x, 1), (x, 5), (x, 40), (x, 125), (x[:, :128], 16)):
        assert bt.equal(rows.topk(k, largest=largest).indices, rows.argsort(descending=largest)[:, :k])


@pytest.mark.parametrize("length", [1, 2, 10, 24, 25])
def test_many_short_rows(length):
    def folds(torch, x):
        return x.sum(1), x[:, 1:].sum(1), x.amin(1), x.max(1), x.var(1, correction=0), x.norm(1, 1)

    for dtype in ("float32", "float64"):
        crosscheck(folds, draw((777, length), dtype, True), gradients=0, raises=False)
    x = bt.randn(40001, length, generator=bt.Generator().manual_seed(0)) * 1e37
    assert_same_bits(lambda: [x.sum(1), x.norm(2, 1), *x.min(1)])


def test_extremes_of_rows_with_one_sign():
    values = np.abs(draw((5, 99))) + 1
    crosscheck(lambda torch, x: [(y.amax(1), y.amin(1)) for y in (x, -x, x * math.inf, x * -math.inf)], values)


def test_mean_of_huge_bfloat16_values():
    x = bt.full((64, 640), 3e38, dtype=bt.bfloat16)
    assert all(bt.all(x.mean(dim) == x[0, 0]) for dim in (0, 1, None))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "int8"])
def test_distinct_long_rows(dtype):
    rows = np.sign(draw((40, 12), dtype))
    rows[::2, :10] = rows[0, :10]
    crosscheck(lambda torch, x: torch.cat([x, -x, x]).unique(True, True, True, 0)[1:], rows, gradients=0, raises=False)
