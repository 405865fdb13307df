"""Awkward memory: aliased, read-only, foreign, empty and very large, on both sides of the threading threshold."""

import mmap

import numpy as np
import pytest

import bt
import bt.nn.functional as F
from tests.threads import using_threads

from .calls.values import containing_itself, make, nested


@pytest.fixture(params=[5, 331], ids=["serial", "threaded"])
def side(request):
    """Both leave a tail after the last whole vector."""
    with using_threads(3):
        yield request.param


def matrix(side, seed=0):
    return bt.rand(side, side, generator=bt.Generator().manual_seed(seed)) + 1


ALIASED = {
    "divide by a column": (lambda m: m.div_(m[:, :1]), lambda m: m / m[:, :1]),
    "add the left neighbour": (lambda m: m[:, 1:].add_(m[:, :-1]), lambda m: m[:, 1:] + m[:, :-1]),
    "shift a column": (lambda m: m[1:, 0].copy_(m[:-1, 0]), lambda m: m[:-1, 0]),
    "add the transpose": (lambda m: m.add_(m.t()), lambda m: m + m.t()),
    "subtract an element": (lambda m: m.sub_(m[0, 0]), lambda m: m - m[0, 0]),
    "mm": (lambda m: bt.mm(m, m, out=m), lambda m: m @ m),
    "addmm": (lambda m: m.addmm_(m, m), lambda m: m.addmm(m, m)),
    "cumsum": (lambda m: bt.cumsum(m, 0, out=m.t()), lambda m: m.cumsum(0)),
    "sum": (lambda m: bt.sum(m, 0, out=m[:, 0]), lambda m: m.sum(0)),
    "where": (lambda m: bt.where(m > 1.5, m.t(), m, out=m), lambda m: bt.where(m > 1.5, m.t(), m)),
    "index_add": (
        lambda m: m.index_add_(0, bt.arange(len(m)).flip(0), m),
        lambda m: m.index_add(0, bt.arange(len(m)).flip(0), m),
    ),
    "masked_scatter": (lambda m: m.masked_scatter_(m > 1.5, m), lambda m: m.masked_scatter(m > 1.5, m)),
    "through numpy": (lambda m: m.add_(bt.from_numpy(m.numpy().T)), lambda m: m + m.t()),
}


@pytest.mark.parametrize("name", ALIASED)
def test_a_write_that_overlaps_its_input_gives_the_out_of_place_answer(name, side):
    write, compute = ALIASED[name]
    assert bt.equal(write(matrix(side)), compute(matrix(side)))


ARITHMETIC = [
    lambda x: x.add_(1),
    lambda x: x.exp_(),
    lambda x: x.cumsum_(0),
    lambda x: x.copy_(bt.rand(x.shape)),
    lambda x: x.addmm_(bt.ones(len(x), 2), bt.ones(2, x.shape[1])),
    lambda x: x.index_add_(0, bt.tensor([0]), bt.ones(1, x.shape[1])),
    lambda x: bt.mul(bt.ones(x.shape), 2, out=x),
    lambda x: F.relu(x, inplace=True),
    lambda x: F.dropout(x, inplace=True),
    lambda x: x.normal_(),
]


def optimized(x):
    x.grad = bt.ones(x.shape)
    bt.optim.Adam([x]).step()


@pytest.mark.parametrize("write", [*ARITHMETIC, optimized])
def test_arithmetic_on_overlapping_windows_is_refused(write, side):
    base = bt.ones(side * side)
    with pytest.raises(RuntimeError, match="more than one element"):
        write(base.unfold(0, 4, 2))
    assert (base == 1).all()


WRITES = [
    *ARITHMETIC,
    optimized,
    lambda x: x.zero_(),
    lambda x: x.__setitem__(0, 2),
    lambda x: x.__setitem__(x == 0, 2),
    lambda x: x.__setitem__([0], 2),
    lambda x: x.data.t()[0].fill_(2),
    lambda x: x.tril_(),
    lambda x: x.untyped_storage().fill_(2),
    lambda x: x.untyped_storage().byteswap(bt.float32),
    lambda x: x.apply_(lambda value: 2),
    lambda x: F.batch_norm(bt.rand(3, x.shape[1]), x[0], x[1], training=True),
    lambda x: F.embedding(bt.tensor([0]), x, max_norm=0.1),
    lambda x: x.numpy().fill(2),
    lambda x: x.numpy().setflags(write=True),
    lambda x: bt.from_dlpack(x).add_(1),
]


@pytest.mark.parametrize("write", WRITES)
def test_a_read_only_mapping_is_never_written(write, tmp_path):
    np.ones((4, 4), np.float32).tofile(tmp_path / "ones")
    x = bt.from_numpy(np.memmap(tmp_path / "ones", np.float32, "r", shape=(4, 4)))
    with pytest.raises((RuntimeError, ValueError), match="read-only|WRITEABLE"):
        write(x)


READS = {
    "exp": bt.exp,
    "broadcast": lambda x: x * x[0],
    "sum": lambda x: x.sum(0),
    "var": lambda x: x.var(1),
    "argmax": lambda x: x.argmax(1),
    "cumsum": lambda x: x.cumsum(0),
    "sort": lambda x: x.sort(1).values,
    "matmul": lambda x: x @ x,
    "matvec": lambda x: x @ x[0],
    "softmax": lambda x: x.softmax(1),
    "layer_norm": lambda x: F.layer_norm(x, x.shape[1:]),
    "conv": lambda x: F.conv1d(x[:, None], x[:2, None, :3]),
    "pool": lambda x: F.max_pool1d(x, 2),
    "rows": lambda x: x[[1, 0, 1]],
    "cat": lambda x: bt.cat([x, x], 1),
    "double": lambda x: x.double(),
}


@pytest.mark.parametrize("layout", ["strided", "reversed_axes", "expanded", "overlapping", "misaligned"])
def test_results_do_not_depend_on_the_layout(layout, side):
    x = make((side, side), values=(0.25, -1.5, 1.0, 2.0, 0.5, 0.75, -0.25), layout=layout)
    for name, read in READS.items():
        bt.testing.assert_close(read(x), read(bt.tensor(x.tolist())), msg=name)


@pytest.mark.parametrize("layout", ["strided", "reversed_axes", "misaligned"])
def test_in_place_and_out_reach_any_layout(layout, side):
    x = matrix(side)
    for compute in (bt.exp, lambda x, **out: bt.mm(x, x, **out), lambda x, **out: bt.cumsum(x, 1, **out)):
        out = make((side, side), layout=layout)
        strides = out.stride()
        assert bt.equal(compute(x, out=out), compute(x)) and out.stride() == strides
        assert bt.equal(out.mul_(x), compute(x) * x)


def test_large_writes_to_misaligned_memory():
    """Large results take stores that bypass the cache, and those fault unless they are aligned."""
    x = bt.arange(1 << 23, dtype=bt.float32)
    out = bt.frombuffer(bytearray(x.nbytes + 1), dtype=x.dtype, offset=1)
    assert bt.equal(out.copy_(x), x) and bt.equal(bt.add(x, x, out=out), 2 * x) and (out.fill_(3) == 3).all()
    assert bt.equal(out.view(2048, -1).copy_(x.view(-1, 2048).t()), x.view(-1, 2048).t())


def foreign_arrays(side):
    plain = np.arange(side * side, dtype=np.float32).reshape(side, side)
    packed = np.zeros(plain.shape, "i1,f4")
    packed["f1"] = plain
    return [plain[::-1, ::-1], plain.astype(">f4"), packed["f1"]]


def test_arrays_that_no_tensor_can_share_are_copied_or_refused(side):
    for array in foreign_arrays(side):
        assert np.array_equal(bt.tensor(array).numpy(), array)
        assert np.array_equal((bt.zeros(side, side) + array).numpy(), array)
        with pytest.raises(ValueError):
            bt.from_numpy(array)


def test_empty_reductions_and_contractions(side):
    wide, tall = bt.ones(side, 0), bt.ones(0, side)
    zeros = bt.zeros(side, side)
    for product in (wide @ tall, bt.einsum("ij,jk", wide, tall), F.linear(wide, wide), (wide[None] @ tall[None])[0]):
        assert bt.equal(product, zeros)
    assert bt.equal(bt.addmm(zeros + 3, wide, tall), zeros + 3)
    assert (wide.sum(1) == 0).all() and (wide.prod(1) == 1).all() and wide.mean(1).isnan().all()
    assert (wide.logsumexp(1) == -bt.inf).all() and wide.all() and not wide.any()
    with pytest.raises((IndexError, RuntimeError)):
        wide.amax(1)


@pytest.mark.parametrize("dtype", [bt.uint8, bt.float32])
def test_offsets_past_two_to_the_31(dtype):
    """Rows 2^31 elements apart, in a mapping whose other pages are never touched."""
    gap = 2**31 + 64
    flags = mmap.MAP_PRIVATE | getattr(mmap, "MAP_NORESERVE", 0x4000)
    whole = bt.frombuffer(mmap.mmap(-1, (2 * gap + 40) * dtype.itemsize, flags), dtype=dtype)
    near = (bt.arange(120).view(3, 40) % 7).to(dtype)
    far = whole.as_strided((3, 40), (gap, 1)).copy_(near)
    assert whole[2 * gap + 1] == near[2, 1] and whole[bt.tensor([gap + 2, -1])].tolist() == [near[1, 2], near[2, -1]]
    reads = [bt.clone, lambda x: x + x, lambda x: x.sum(0), lambda x: x.argmax(0), lambda x: x.t().contiguous()]
    reads += [lambda x: x @ x.t(), lambda x: x.t() @ x, lambda x: x[[2, 0]], lambda x: x.flip(0), lambda x: x[x > 2]]
    reads += [lambda x: x.gather(0, near.long() % 3), lambda x: x.cumsum(0), lambda x: bt.cat([x, x]), bt.nonzero]
    writes = [lambda x: x.add_(1), lambda x: x.index_add_(0, bt.tensor([2]), near[:1]), lambda x: x[2].fill_(3)]
    for operation in reads + writes:
        assert bt.equal(operation(far), operation(near))
    assert whole.index_put_((bt.tensor([2 * gap]),), bt.tensor(9, dtype=dtype))[2 * gap] == 9


@pytest.mark.parametrize(
    "call",
    [
        lambda: bt.empty([1] * 65),
        lambda: bt.ones([1] * 64).unsqueeze(0),
        lambda: bt.ones([1] * 64)[None],
        lambda: bt.stack([bt.ones([1] * 64)]),
        lambda: bt.ones([1] * 64).unfold(0, 1, 1),
        lambda: bt.tensor(nested(65)),
        lambda: bt.tensor(nested(5000)),
        lambda: bt.tensor(containing_itself()),
        lambda: bt.empty(2**62),
        lambda: bt.empty(2**32, 2**32),
        lambda: bt.empty(2**64),
        lambda: bt.ones(1).expand(2**40, 2**40),
        lambda: bt.ones(4).repeat(2**62),
        lambda: bt.ones(4).view(2**62 + 1, 4),
        lambda: bt.ones(4).as_strided((5,), (2**62,)),
        lambda: bt.ones(4).resize_(2**61),
        lambda: bt.arange(2**62),
        lambda: F.pad(bt.ones(1), (2**63 - 1, 2**63 - 1)),
        lambda: bt.empty(2**55),
    ],
)
def test_limits_of_rank_nesting_and_size_are_refused(call):
    with pytest.raises((RuntimeError, ValueError, IndexError)):
        call()
