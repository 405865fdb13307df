"""Joins, scatters, margins and in-place views, at the sizes that take each path of their fronts."""

import numpy as np
import pytest

import bt
from bt.compat import crosscheck
from tests.threads import assert_same_bits


def values(*shape, dtype="float32"):
    return np.random.default_rng(sum(shape)).uniform(0, 100, shape).astype(dtype)


def positions(size, *shape):
    return np.random.default_rng(size).integers(0, size, shape)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
@pytest.mark.parametrize(
    "rows, widths", [(3000, [1, 2, 0, 3, 4, 17]), (70, [1] * 300), (1, [70001, 0, 5, 66000]), (3, [40000, 1, 30000])]
)
def test_cat(rows, widths, dtype):
    pieces = [values(rows, width, dtype=dtype) for width in widths]
    crosscheck(lambda torch, pieces: torch.cat(pieces, 1), pieces, gradients=int(len(pieces) < 9))


@pytest.mark.parametrize("dim", range(-1, 4))
def test_joins_keep_channels_last(dim):
    image = values(2, 4, 5, 3).transpose(0, 3, 1, 2)
    for other in (image, values(2, 3, 4, 5)):
        crosscheck(lambda torch, a, b: (torch.cat([a, b], dim), torch.stack([a, b], dim), a.roll(1, dim)), image, other)


@pytest.mark.parametrize("pad", [(1, 2), (0, 0, 3, -2), (-1, -1), (70, 0, 0, 1, 2, 2), (-90, 1), (-91, 5)])
def test_margins(pad):
    for x in (values(2, 3, 80, 90), values(2, 80, 90, 3).transpose(0, 3, 1, 2)):
        crosscheck(lambda torch, x: torch.constant_pad_nd(x, pad, 1.5), x)


@pytest.mark.parametrize("shape", [(5, 3), (40, 67), (2, 200_000)], ids=str)
@pytest.mark.parametrize("dtype", ["float64", "int32", "uint8"])
def test_gather_and_scatter(shape, dtype):
    x = values(*shape, dtype=dtype)
    for dim in (0, 1):
        index = positions(shape[dim], *shape)
        crosscheck(lambda torch, x, i, dim: (x.gather(dim, i), x.scatter_add(dim, i, x)), x, index, dim)
        crosscheck(lambda torch, x, i, dim: x.scatter(dim, i, x), x, index, dim, gradients=0)


@pytest.mark.parametrize("bad", [0, 5, 10])
def test_a_bad_position_is_found_anywhere(bad):
    x, index = bt.zeros(11), bt.arange(11)
    index[bad] = 11
    with pytest.raises(RuntimeError, match="index 11 is out of bounds"):
        x.gather(0, index)
    with pytest.raises(RuntimeError, match="index 11 is out of bounds"):
        x.scatter_reduce_(0, index, bt.ones(11), "amax", include_self=False)
    assert not x.any()


def test_same_bits_at_any_thread_count():
    x, index = bt.tensor(values(700, 900)), bt.tensor(positions(700, 700, 900))

    def compute():
        written = x.scatter_add(0, index, x), x.scatter(1, index, x), x.index_put((index, index.flip(0)), x, True)
        masked = x.masked_scatter(x > 50, x), (x > 50).nonzero(), x[x > 50], x.index_add(0, index[:, 0], x)
        return [*written, *masked, bt.cat([x, x.tril(3), x[:, :1].clone()], 1), bt.linspace(0.1, 7, 900_001)]

    assert_same_bits(compute)


@pytest.mark.parametrize("write", ["scatter", "index_copy"])
def test_an_overwritten_value_has_no_gradient(write):
    source = bt.ones(3, requires_grad=True)
    getattr(bt.zeros(2), write)(0, bt.tensor([1, 0, 1]), source).sum().backward()
    assert source.grad.tolist() == [0, 1, 1]


def test_an_excluded_element_takes_no_share_of_a_tie():
    source = bt.zeros(1, requires_grad=True)
    bt.zeros(1).scatter_reduce(0, bt.tensor([0]), source, "amax", include_self=False).sum().backward()
    assert source.grad.tolist() == [1]


def test_out_may_interleave_with_an_input_but_not_be_it():
    x, backwards = bt.arange(8), bt.tensor([3, 2, 1, 0])
    with pytest.raises(RuntimeError, match="shares memory"):
        bt.gather(x, 0, backwards, out=x)
    bt.gather(x[::2], 0, backwards, out=x[1::2])
    assert x.tolist() == [0, 6, 2, 4, 4, 2, 6, 0]


def test_views_in_place_keep_their_history():
    def change(torch, x):
        y = x * 2
        row = y[1]
        y.t_().unsqueeze_(0).transpose_(0, 2).squeeze_()
        row.unsqueeze_(1).mul_(3)
        return y, row

    crosscheck(change, values(3, 4), gradients=2)
    crosscheck(lambda torch: torch.ones(2, requires_grad=True).unsqueeze_(0), raises=True)


def test_sizes_by_keyword():
    def calls(torch, x):
        reshaped = x.view(size=(6,)), x.reshape(shape=[3, 2]), x.expand(size=(2, 2, 3)), x.permute(dims=(1, 0))
        return *reshaped, x.repeat(repeats=(2, 1)), x.flip(dims=[0]), x.tile(dims=(2,)), x.view(dtype=torch.int32)

    crosscheck(calls, values(2, 3))


def test_set():
    def calls(torch, x):
        whole, part = torch.empty(0).set_(x), torch.empty(0).set_(x.untyped_storage(), 1, (2, 2), (1, 2))
        return whole, part, whole.is_set_to(x), part.is_set_to(x), x.clone().set_(), x.t().dim_order()

    crosscheck(calls, values(2, 3), gradients=0)


@pytest.mark.parametrize("shape", [(7, 3), (3, 7), (3, 3, 3), (9, 2)])
def test_fill_diagonal(shape):
    crosscheck(
        lambda torch, x: (x.clone().fill_diagonal_(-1), x.clone().fill_diagonal_(-1, True)), values(*shape), gradients=0
    )


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "int8"])
def test_a_few_indexed_adds_on_a_narrow_dtype(dtype):
    def added(torch):
        target, values = torch.arange(120).view(40, 3), torch.arange(15).view(5, 3)
        target, values = target.to(getattr(torch, dtype)), values.to(getattr(torch, dtype))
        rows = torch.tensor([3, 39, 3, 0, 3])
        by_column = target.t().index_add(1, rows, values.t())
        return target.index_add(0, rows, values), by_column, target.index_put((rows - 4,), values, True)

    crosscheck(added, gradients=0, raises=False)
