"""The seven laws of docs/architecture.md, each against a plain Python model."""

import itertools
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from bt._core.runtime.cpu import ISA, SUPPORTED
from hypothesis import given, settings
from hypothesis import strategies as st

import bt
from tests.threads import THREAD_COUNTS, assert_same_bits, using_threads

law = settings(max_examples=60, deadline=None, derandomize=True, database=None)
threads = st.sampled_from(THREAD_COUNTS)
seeds = st.integers(0, 2**32 - 1)
tiny_shapes = st.lists(st.integers(0, 4), max_size=4).map(tuple)
# Sizes on both sides of the vector widths, tiles and blocks, and enough elements to wake the threads.
edge_sizes = st.sampled_from([1, 2, 3, 5, 8, 15, 17, 31, 33, 64, 67, 130, 257, 1025, 2100])
large_shapes = st.lists(edge_sizes, min_size=1, max_size=4).filter(lambda s: math.prod(s) <= 150_000).map(tuple)
shapes = st.one_of(tiny_shapes, large_shapes, large_shapes)
NUMBERS = ["uint8", "int16", "int32", "int64", "float32", "float64", "complex128"]


@st.composite
def arrays(draw, shapes=shapes, dtypes=NUMBERS, values=lambda rng, shape, dtype: rng.integers(0, 4, shape)):
    """An array whose axes lie in any order, with steps and margins."""
    shape, dtype = draw(shapes), np.dtype(draw(st.sampled_from(dtypes)))
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, 2, 3])) for _ in shape]
    margins = [draw(st.sampled_from([0, 0, 1])) for _ in shape]
    whole_shape = [shape[axis] * steps[axis] + margins[axis] for axis in order]
    whole = np.array(values(np.random.default_rng(draw(seeds)), whole_shape, dtype), dtype).transpose(
        np.argsort(order).astype(int)
    )
    return whole[(*(slice(margin, None, step) for margin, step in zip(margins, steps)), ...)]


def any_bits(rng, shape, dtype):
    return np.frombuffer(rng.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape)


def real_numbers(rng, shape, dtype):
    return rng.normal(size=shape)


def record(history, rng, size, counts):
    """Records random calls, and returns them as single operations."""
    operations = []
    for count in counts:
        name = ["write", "add", "read"][rng.integers(3)]
        slots, values = rng.integers(-size, size, count), rng.integers(0, 3, count)
        arguments = (int(slots), int(values)) if count is None else (bt.tensor(slots), bt.tensor(values))
        getattr(history, name)(*arguments[: 1 if name == "read" else 2])
        operations += zip(itertools.repeat(name), np.ravel(slots).tolist(), np.ravel(values).tolist())
    return operations


call_sizes = st.lists(st.sampled_from([None, None, None, 0, 1, 40, 9000]), max_size=8)


@law
@given(arrays(st.one_of(shapes, st.just((400, 500)))).filter(np.size), call_sizes, seeds, threads)
def test_1_a_history_equals_its_operations_one_by_one(array, counts, seed, count):
    history, tensor = bt.History(), bt.from_numpy(array)
    cells, expected = array.ravel().tolist(), []
    for name, slot, value in record(history, np.random.default_rng(seed), array.size, counts):
        if name == "read":
            expected.append(cells[slot])
        else:
            cells[slot] = value + (cells[slot] if name == "add" else 0)
    before, clone = array.copy(), tensor.clone()
    with using_threads(count):
        seen = history.replay(tensor)
        assert np.array_equal(clone.numpy(), before)
        in_parts = bt.cat([history[:3].replay(clone), history[3:].replay(clone)])
    assert len(history) == len(counts) and seen.dtype is tensor.dtype
    assert np.array_equal(array.ravel(), np.array(cells).astype(array.dtype))
    assert np.array_equal(seen.numpy(), np.array(expected).astype(array.dtype))
    assert np.array_equal(clone.numpy(), array) and np.array_equal(in_parts.numpy(), seen.numpy())


@law
@given(arrays(shapes.filter(lambda shape: shape and 0 not in shape)), st.booleans(), seeds, threads)
def test_1_slots_may_be_rows(array, accumulate, seed, count):
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, len(array), 2 * len(array))
    values, expected = rng.integers(0, 3, (len(rows), *array.shape[1:])).astype(array.dtype), array.copy()
    for row, value in zip(rows, values):
        expected[row] = value + (expected[row] if accumulate else 0)
    with using_threads(count):
        tensor = bt.from_numpy(array).index_put_((bt.tensor(rows),), bt.tensor(values), accumulate)
        assert np.array_equal(tensor[bt.tensor(rows)].numpy(), expected[rows])
    assert np.array_equal(array, expected)


@law
@given(arrays().filter(np.size), call_sizes, seeds, st.booleans(), threads)
def test_2_a_refused_operation_changes_nothing(array, counts, seed, negative, count):
    history, rng, before = bt.History(), np.random.default_rng(seed), array.copy()
    record(history, rng, array.size, counts)
    slots = rng.integers(0, array.size, 3000)
    slots[rng.integers(3000)] = -array.size - 1 if negative else array.size
    history.add(bt.tensor(slots), 1)
    flat = bt.tensor(array.ravel())
    with using_threads(count):
        with pytest.raises(IndexError, match=rf"operation {len(counts)} \(add\)"):
            history.replay(bt.from_numpy(array))
        with pytest.raises(IndexError):
            flat[bt.tensor(slots)] = 9
    assert np.array_equal(array, before) and np.array_equal(flat.numpy(), before.ravel())


@law
@given(arrays(dtypes=["uint8", "float16", "float32", "float64", "complex128"], values=any_bits), st.data(), threads)
def test_3_a_copy_moves_bits_exactly(array, data, count):
    order = data.draw(st.permutations(range(array.ndim)))
    flips = [axis for axis in order if data.draw(st.booleans())]
    target = data.draw(arrays(st.just(tuple(array.shape[axis] for axis in order)), [array.dtype]))
    before, tensor = array.tobytes(), bt.from_numpy(array)
    with using_threads(count):
        assert tensor.permute(order).contiguous().numpy().tobytes() == array.transpose(order).tobytes()
        assert (
            tensor.flip(flips).numpy().tobytes()
            == array[(*(slice(None, None, -1 if a in flips else 1) for a in range(array.ndim)), ...)].tobytes()
        )
        bt.from_numpy(target).copy_(tensor.permute(order))
    assert target.tobytes() == array.transpose(order).tobytes()
    assert array.tobytes() == before


@law
@given(arrays(tiny_shapes), arrays(tiny_shapes))
def test_4_broadcasting_succeeds_for_compatible_shapes_alone(a, b):
    pairs = list(itertools.zip_longest(a.shape[::-1], b.shape[::-1], fillvalue=1))
    if all(m == n or 1 in (m, n) for m, n in pairs):
        assert (bt.from_numpy(a) + bt.from_numpy(b)).shape == tuple(n if m == 1 else m for m, n in pairs)[::-1]
    else:
        with pytest.raises(RuntimeError, match="must match the size"):
            bt.from_numpy(a) + bt.from_numpy(b)


def broadcastable_to(shape):
    kept = st.tuples(*(st.sampled_from([1, size]) for size in shape))
    return st.builds(lambda sizes, dropped: sizes[dropped:], kept, st.sampled_from([0, 0, 1, 2]))


@law
@given(arrays(), st.data(), threads)
def test_4_broadcast_elements_meet_their_partners(a, data, count):
    b = data.draw(arrays(broadcastable_to(a.shape)))
    with using_threads(count):
        assert np.array_equal((bt.from_numpy(b) * 4 + bt.from_numpy(a)).numpy(), b * 4 + a)


@pytest.mark.parametrize("fibers", ["any", "tall and narrow", "short and many"])
@law
@given(st.data(), threads)
def test_5_reducing_to_a_shape_sums_each_fiber(fibers, data, count):
    """Few random shapes take the paths for narrow rows, so those get draws of their own."""
    narrow = st.tuples(st.integers(60, 700), st.integers(2, 30))
    array = data.draw(arrays() if fibers == "any" else arrays(narrow))
    if fibers == "any":
        target = broadcastable_to(array.shape)
    else:
        array = np.ascontiguousarray(array)
        target = st.just(array.shape[1:] if fibers == "tall and narrow" else (len(array), 1))
    small = data.draw(arrays(target, [array.dtype]))
    owners = np.broadcast_to(np.arange(small.size).reshape(small.shape), array.shape)
    expected = [0] * small.size
    for owner, value in zip(owners.ravel().tolist(), array.ravel().tolist()):
        expected[owner] += value
    with using_threads(count):
        sums = bt.from_numpy(array).sum_to_size(small.shape).numpy()
    assert sums.shape == small.shape and sums.ravel().tolist() == expected
    assert not np.signbit(sums.real).any()
    assert (sums.astype(complex) * small).sum() == (array.astype(complex) * small).sum()  # the adjoint of broadcasting


@law
@given(st.lists(st.floats(-1e8, 1e8, width=32), min_size=1, max_size=12), threads)
def test_6_gradients_accumulate_youngest_first(factors, count):
    used, unused = bt.ones(3, requires_grad=True), bt.ones(3, requires_grad=True)
    branches = [used * factor for factor in factors]
    unused * 2
    with using_threads(count):
        bt.stack(branches).sum().backward()
    expected = np.float32(factors[-1])
    for factor in factors[-2::-1]:
        expected += np.float32(factor)
    assert used.grad.tolist() == [expected] * 3 and unused.grad is None


@law
@given(arrays(large_shapes, ["float32", "float64"], real_numbers), st.data())
def test_7_the_same_bits_at_any_thread_count(array, data):
    tensor = bt.from_numpy(array)
    dims = data.draw(st.lists(st.integers(0, array.ndim - 1), unique=True))
    other = bt.from_numpy(
        data.draw(
            arrays(
                st.tuples(st.just(array.shape[-1]), edge_sizes.filter(lambda n: n * array.size < 2e7)),
                [array.dtype],
                real_numbers,
            )
        )
    )
    rows = bt.from_numpy(np.random.default_rng(0).integers(0, len(array), len(array)))
    assert_same_bits(
        lambda: [
            tensor.sum(dims),
            tensor.tanh() * tensor.mean(dims, keepdim=True),
            tensor @ other,
            tensor.index_put((rows,), tensor, accumulate=True),
        ]
    )


@pytest.mark.parametrize("isa", [isa for isa in SUPPORTED if isa != ISA])
def test_the_laws_hold_on_the_other_instruction_sets(isa):
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "not instruction_sets"]
    run = subprocess.run(command, env={**os.environ, "BT_ISA": isa}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
