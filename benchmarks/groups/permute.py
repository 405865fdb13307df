"""Copies that change the layout."""

from collections.abc import Iterator

from ..case import Case, Sizes, floats, integers, label


def _permutation(name: str, shape: tuple[int, ...], order: tuple[int, ...]) -> Case:
    torch, numpy = f"a.permute{order}.contiguous()", f"np.ascontiguousarray(a.transpose{order})"
    return Case(f"{name} {label(*shape)}", torch, {"a": floats(*shape)}, numpy)


def cases(sizes: Sizes) -> Iterator[Case]:
    for shape in sizes.matrices():
        a, size = {"a": floats(*shape)}, label(*shape)
        yield _permutation("transpose", shape, (1, 0))
        yield Case(f"flip {size}", "a.flip(1)", a, "a[:, ::-1].copy()")
        yield Case(f"every other column {size}", "a[:, ::2].contiguous()", a, "a[:, ::2].copy()")
        yield Case(f"cat columns {size}", "torch.cat([a, a], 1)", a, "np.concatenate([a, a], 1)")
    shape = sizes.odd(1000), sizes.odd(1000)
    for dtype, make in (("float64", floats(*shape, dtype="float64")), ("uint8", integers(256, *shape, dtype="uint8"))):
        yield Case(f"transpose {dtype} {label(*shape)}", "a.t().contiguous()", {"a": make}, "a.T.copy()")
    yield Case(
        f"transpose bfloat16 {label(*shape)}", "a.t().contiguous()", {"a": floats(*shape)}, setup="a = a.bfloat16()"
    )
    for batch in (2, 48):
        side = sizes.odd(56)
        yield _permutation("to channels last", (batch, 64, side, side), (0, 2, 3, 1))
        yield _permutation("images to planes", (batch, sizes.odd(224), sizes.odd(224), 3), (0, 3, 1, 2))
        yield _permutation("split heads", (batch, sizes.odd(256), 12, 64), (0, 2, 1, 3))
    yield _permutation("reverse five axes", tuple(sizes.odd(16) for _ in range(5)), (4, 3, 2, 1, 0))
    yield Case(f"repeat {label(*shape)}", "a.repeat(2, 2)", {"a": floats(*shape)}, "np.tile(a, (2, 2))")
    broadcast = f"a.expand{shape}.contiguous()", {"a": floats(shape[0], 1)}, f"np.broadcast_to(a, {shape}).copy()"
    yield Case(f"broadcast a column {label(*shape)}", *broadcast)
