"""Subscripts against PyTorch: random keys, masks of every size, and the cases where bt chooses to differ."""

import random

import numpy as np
import pytest

import bt
from bt.compat import crosscheck


def values(*shape, seed=0):
    return np.asarray(np.random.default_rng(seed).normal(size=shape))


def random_key(rng, shape, distinct):
    """With `distinct`, no element is named twice, so that a write has one meaning in both libraries."""
    key, axis, length, arrays = [], 0, rng.randint(0, 2), 0
    while axis < len(shape) and rng.random() < 0.85:
        size, kind = shape[axis], rng.choice("isswnabmlez")
        if kind in "alm" and distinct and arrays and length > size:
            kind = "w"
        if kind == "n" or kind == "b":
            key.append(None if kind == "n" else rng.random() < 0.9)
            continue
        if kind == "e" and not any(item is ... for item in key):
            key.append(...)
            axis = rng.randint(axis, len(shape))
            key += [slice(None, None, rng.randint(1, 2)) for _ in shape[axis:]]
            break
        if kind in "iz":
            position = rng.randrange(-size, size)
            key.append(position if kind == "i" else np.array(position))
        elif kind in "al":
            chosen = rng.sample(range(-size, 0), length) if distinct else rng.choices(range(-size, size), k=length)
            column = (length, 1) if rng.random() < 0.3 else length
            key.append(chosen if kind == "l" else np.array(chosen, rng.choice(["i4", "i8"])).reshape(column))
            arrays += 1
        elif kind == "m":
            covered = shape[axis : axis + rng.randint(1, 2)]
            key.append(values(*covered, seed=rng.randrange(99)) > 0)
            axis += len(covered) - 1
        else:
            key.append(slice(None) if kind == "w" else slice(rng.randint(-4, 2), rng.randint(-1, 5), rng.randint(1, 2)))
        axis += 1
    return tuple(key)


def random_tensor(rng):
    shape = [rng.randint(2, 4) for _ in range(rng.randint(0, 4))]
    return values(*shape).transpose(rng.sample(range(len(shape)), len(shape)) if rng.random() < 0.4 else None)


@pytest.mark.parametrize("seed", range(4))
def test_random_reads(seed):
    rng = random.Random(seed)
    for _ in range(100):
        x = random_tensor(rng)
        key = random_key(rng, x.shape, False)
        arrays = [np.asarray(item) for item in key if isinstance(item, np.ndarray | list)]
        one_index = sum(array.ndim if array.dtype == bool else 1 for array in arrays) < 2  # or strides may differ
        crosscheck(lambda torch, x, key: x[key], x, key, gradients=2, strides=one_index)


@pytest.mark.parametrize("seed", range(4))
def test_random_writes(seed):
    def write(torch, x, key, source, form):
        y = x * 1
        shape = x[key].shape
        value = source[: shape.numel()].view(shape)
        y[key] = [2.5, source[0], value, value[None], value[:1] if shape else value][form]
        return y

    rng = random.Random(seed)
    for _ in range(100):
        x = random_tensor(rng)
        crosscheck(write, x, random_key(rng, x.shape, True), values(1024, seed=1), rng.randrange(5))


@pytest.mark.parametrize(
    "shape", [(), (0, 3), (255,), (257, 3), (3, 256), (9, 1, 255), (5, 300, 7), (2, 70001)], ids=str
)
@pytest.mark.parametrize("threshold", [-9, 0, 2.5])
def test_masks(shape, threshold):
    def select_and_write(torch, x, mask):
        y, z = x.clone(), x.clone()
        y[mask] = x[mask].flip(0)
        z[mask] = 1
        return y, z, mask.nonzero(), x.nonzero(as_tuple=True), x.masked_select(mask)

    mask = np.asarray(values(*shape, seed=1) > threshold)
    for dtype in ("float32", "int16", "uint8", "int64", "complex128"):
        crosscheck(select_and_write, np.asarray(abs(values(*shape))).astype(dtype), mask)
    crosscheck(lambda torch, x, mask: x[mask], values(*shape, 3), mask)


def test_a_mask_may_hold_any_nonzero_byte():
    raw = bt.tensor([0, 2, 128, 0, 255, 1] * 100, dtype=bt.uint8)
    assert bt.arange(600)[raw.view(bt.bool)].tolist() == np.flatnonzero(raw.numpy()).tolist()


@pytest.mark.parametrize(
    "key", [1, slice(1, None), slice(None), ..., None, (), (0, slice(None)), (slice(1, 3), 0), (slice(None),) * 2, [0]]
)
def test_node_names(key):
    crosscheck(lambda torch: torch.ones(3, 4, requires_grad=True)[key].grad_fn.name())


@pytest.mark.parametrize("key", [slice(1, None), (..., slice(None, -1)), (slice(2, -3), slice(100, 200)), slice(9, 2)])
def test_gradient_of_a_large_slice(key):
    crosscheck(lambda torch, x: x[key], values(200, 300), gradients=2)


@pytest.mark.parametrize(
    "key", [3, -4, 1.5, "a", [3], (0, 0, 0), ([0, 1], [0, 1, 2]), slice(None, None, -1), ([0], [4])]
)
def test_bad_keys(key):
    with pytest.raises((IndexError, ValueError)):
        bt.ones(3, 4)[key]


@pytest.mark.parametrize("value", [[1.0] * 4, np.ones(4), None, "a"])
def test_only_tensors_and_numbers_are_assigned(value):
    with pytest.raises(TypeError, match="can't assign"):
        bt.ones(3, 4)[0] = value


def test_a_list_that_contains_itself_is_refused():
    key = []
    key.append(key)
    with pytest.raises(ValueError, match="too many dimensions"):
        bt.ones(3)[key]


def test_a_refused_write_changes_nothing():
    x = bt.zeros(3, 4)
    for key in ([0, 1, 3], ([0, 1], [0, 4])):
        with pytest.raises(IndexError):
            x[key] = 1
    with pytest.raises(RuntimeError, match="shape mismatch"):
        x[x == 0] = bt.ones(13)
    assert not x.any()


def test_overlapping_writes_read_first():
    m, expected = bt.arange(16).view(4, 4), np.arange(16).reshape(4, 4)
    for x in (m, expected):
        x[1:, 0] = x[:-1, 0]
        x[[3, 2, 1]] = x[:3]
    assert m.tolist() == expected.tolist()
    flags = bt.tensor([False, True, True, False])
    flags[flags] = flags[:2]
    assert flags.tolist() == [False, False, True, False]


def test_an_overwritten_value_has_no_gradient():
    x, source = bt.zeros(2, 3), bt.ones(3, requires_grad=True)
    x[[0, 1, 0], [2, 1, -1]] = source
    x.sum().backward()
    assert source.grad.tolist() == [0, 1, 1]


def test_a_slice_keeps_the_bounds_that_it_had():
    x, start = bt.zeros(4, requires_grad=True), bt.tensor(1)
    total = x[start : start + 1].sum()
    start -= 1
    total.backward()
    assert x.grad.tolist() == [0, 1, 0, 0]


def test_a_write_is_counted():
    x = bt.ones(3)
    product = (bt.ones(3, requires_grad=True) * x).sum()
    x[0] = 2
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()
