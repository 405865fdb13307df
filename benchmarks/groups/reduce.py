"""Reductions and scans."""

from collections.abc import Iterator

from ..case import Case, Sizes, floats, integers, label

CALLS = {
    "sum": ("a.sum()", "a.sum()"),
    "sum rows": ("a.sum(1)", "a.sum(1)"),
    "sum columns": ("a.sum(0)", "a.sum(0)"),
    "amax rows": ("a.amax(1)", "a.max(1)"),
    "argmax rows": ("a.argmax(1)", "a.argmax(1)"),
    "var rows": ("a.var(1)", "a.var(1, ddof=1)"),
    "cumsum rows": ("a.cumsum(1)", "a.cumsum(1)"),
    "cumsum columns": ("a.cumsum(0)", "a.cumsum(0)"),
}


def cases(sizes: Sizes) -> Iterator[Case]:
    for shape in sizes.matrices():
        for name, (torch, numpy) in CALLS.items():
            yield Case(f"{name} {label(*shape)}", torch, {"a": floats(*shape, low=0)}, numpy)
    tall = sizes.odd(200_000), sizes.randint(3, 7)
    for name in ("sum rows", "sum columns"):
        yield Case(f"{name} {label(*tall)}", CALLS[name][0], {"a": floats(*tall, low=0)}, CALLS[name][1])
    images = 32, sizes.odd(64), sizes.odd(28), sizes.odd(28)
    yield Case(f"mean by channel {label(*images)}", "a.mean((0, 2, 3))", {"a": floats(*images)}, "a.mean((0, 2, 3))")
    shape = sizes.odd(1000), sizes.odd(1000)
    size = label(*shape)
    yield Case(f"sum rows float64 {size}", "a.sum(1)", {"a": floats(*shape, dtype="float64")}, "a.sum(1)")
    yield Case(f"sum int64 {size}", "a.sum()", {"a": integers(100, *shape)}, "a.sum()")
    yield Case(f"sum uint8 {size}", "a.sum()", {"a": integers(256, *shape, dtype="uint8")}, "a.sum()")
    yield Case(f"sum rows bfloat16 {size}", "a.sum(1)", {"a": floats(*shape)}, setup="a = a.bfloat16()", tolerance=1e-2)
    yield Case(f"logsumexp rows {size}", "a.logsumexp(1)", {"a": floats(*shape)})
