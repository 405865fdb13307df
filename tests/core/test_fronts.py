"""The compiled fronts against PyTorch, on layouts that take each path of each kernel."""

import itertools

import numpy as np
import pytest

from bt.compat import crosscheck

SHAPES = [(), (0, 3), (5,), (3, 1, 4), (70, 3), (3, 70), (67, 129), (5, 33, 7, 18), (300, 420), (2, 2500, 9)]
DTYPES = ["float32", "float64", "float16", "uint8", "int16", "int32", "int64", "bool", "complex64"]


def draw(shape, dtype="float32", seed=0):
    values = np.random.default_rng(seed).uniform(-2, 4, shape)
    if dtype.startswith("complex"):
        values = values + 1j * values[..., ::-1] if shape else values
    return np.asarray(values > 0 if dtype == "bool" else abs(values) if dtype == "uint8" else values).astype(dtype)


def layouts(shape, dtype="float32"):
    yield draw(shape, dtype)
    if shape:
        yield draw(shape[::-1], dtype, 1).T
        yield draw((*shape[:-1], 2 * shape[-1] + 1), dtype, 2)[..., 1::2]
        yield draw((*shape[:-1], shape[-1] + 3), dtype, 3)[..., 3:]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_pointwise_layouts_and_broadcasts(shape):
    partners = [*layouts(shape), draw(shape[-1:]), draw((*shape[:-1], 1)), draw(shape, "int16"), 2.5]
    for a, b in itertools.product(layouts(shape), partners):
        crosscheck(lambda torch, a, b: (a * b, b - a, a < b), a, b, gradients=int(np.size(a) < 9000))


@pytest.mark.parametrize("first, second", list(itertools.product(DTYPES, repeat=2)))
def test_promotion_and_conversion(first, second):
    a, b = draw((3, 50), first), draw((3, 50), second, 1)
    crosscheck(
        lambda torch, a, b: (a * b, a + b[0, 0].real, a * 2, a + 1.5, a == b, b.to(a.dtype) if first != "uint8" else b),
        a,
        b,
        gradients=0,
    )


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("dtype", ["float32", "float64", "uint8", "int32", "complex64"])
def test_sums_over_every_choice_of_axes(shape, dtype):
    choices = [dims for n in range(len(shape) + 1) for dims in itertools.combinations(range(len(shape)), n)]
    for a in layouts(shape, dtype):
        crosscheck(lambda torch, a: [a.sum(dims, keepdim=len(dims) == 2) for dims in choices], a, gradients=0)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64", "complex128"])
@pytest.mark.parametrize("shape", SHAPES[3:], ids=str)
def test_every_permutation(shape, dtype):
    orders = list(itertools.permutations(range(len(shape))))
    for a in layouts(shape, dtype):
        crosscheck(lambda torch, a: [a.permute(order).contiguous() for order in orders], a, gradients=0)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("m", [1, 2, 3, 4, 5, 7, 13, 130])
def test_products_of_every_transposition(m, dtype):
    for n, k in itertools.product([1, 3, 8, 17, 210], [1, 9, 33, 300]):
        for a, b in itertools.product(list(layouts((m, k), dtype))[:3], list(layouts((k, n), dtype))[:3]):
            crosscheck(lambda torch, a, b: a @ b, a, b, gradients=0)


@pytest.mark.parametrize(
    "left, right",
    [((4,), (4,)), ((4,), (2, 4, 3)), ((2, 3, 4), (4,)), ((2, 3, 4), (4, 5)), ((3, 4), (2, 4, 5)), ((3, 0), (0, 2))]
    + [((2, 1, 3, 4), (5, 4, 2)), ((3, 40, 50), (3, 50, 60)), ((1, 5000), (5000, 70)), ((3, 4), (5, 6))],
    ids=str,
)
def test_product_shapes(left, right):
    for a, b in zip(layouts(left), layouts(right)):
        crosscheck(lambda torch, a, b: a @ b, a, b, gradients=2, strides=False)


MASK = draw((4, 5), "bool")
KEYS = [
    1,
    (slice(1, None), None, ..., -1),
    (..., slice(None, None, 2)),
    [2, 0, 2],
    ([0, 3], [1, 1]),
    ([0, 3], slice(None), [-1, 1]),
    (slice(None), [[0], [2]], [1, 3, 4]),
    (1, ..., [0, 2]),
    (None, [1, 2], 0),
    MASK,
    (slice(None), MASK[0]),
    (MASK, 2),
    True,
    (0, False),
    [],
    [4],
    (0, 0, 0, 0),
    ([0, 1], [0, 1, 2]),
]


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_subscripts(key):
    def write(torch, a, key, value):
        a = a * 1
        a[key] = value
        return a

    for a in layouts((4, 5, 6)):
        crosscheck(lambda torch, a, key: a[key], a, key, gradients=2, strides=False)
        crosscheck(write, a, key, 7)
        crosscheck(write, a, key, draw(()), gradients=0)


def test_writes_through_views_rewrite_history():
    def program(torch, a, b):
        base = a * 2
        row, column = base[1], base.t()[2]
        row.mul_(b[:5])
        column.add_(b[:4].exp())
        base[:, 0] = b[1:5]
        fresh = torch.zeros(3, 6)
        corner = fresh[1:]
        fresh[2] = b
        return base, row * column[0], corner

    crosscheck(program, draw((4, 5)), draw((6,)), gradients=2)


def test_joining():
    for dim in (0, 1, -1):
        crosscheck(lambda torch, a, b, dim: torch.cat([a, b, a], dim), draw((3, 3)), draw((3, 3), "float64"), dim)
        crosscheck(lambda torch, a, dim: torch.stack(a.unbind(0)[1:], dim), draw((3, 4)), dim, gradients=2)
