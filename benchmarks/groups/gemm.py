"""Matrix products. NumPy's column is its OpenBLAS."""

import math
from collections.abc import Iterator

from ..case import Case, Sizes, floats, label


def _product(name: str, expression: str, a: tuple[int, ...], b: tuple[int, ...], dtype: str = "float32") -> Case:
    inputs = {"a": floats(*a, dtype=dtype), "b": floats(*b, dtype=dtype)}
    flops = 0 if a[0] == 1 else 2 * math.prod(a) * b[-2 if "b.T" in expression else -1]
    return Case(f"{name} {label(*a)}, {label(*b)}", expression, inputs, expression, flops=flops)


def cases(sizes: Sizes) -> Iterator[Case]:
    for side in (64, 128, 256, 512, 1024, 2048):
        yield _product("square", "a @ b", (side, side), (side, side))
    for near in (100, 700):
        m, k, n = (sizes.odd(near) for _ in range(3))
        yield _product("odd", "a @ b", (m, k), (k, n))
        yield _product("second transposed", "a @ b.T", (m, k), (n, k))
        yield _product("first transposed", "a.T @ b", (k, m), (k, n))
        yield _product("float64", "a @ b", (m, k), (k, n), "float64")
    width, length = sizes.odd(768), sizes.odd(128)
    yield _product("one row", "a @ b.T", (1, width), (4 * width, width))
    yield _product("few rows", "a @ b.T", (8, width), (4 * width, width))
    yield _product("batched", "a @ b", (48, length, 64), (48, 64, length))
