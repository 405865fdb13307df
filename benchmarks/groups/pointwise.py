"""Pointwise operators, sorting and top-k."""

from collections.abc import Iterator

from ..case import Case, Sizes, floats, integers, label

AT_EVERY_SIZE = {
    "add": ("a + b", "a + b"),
    "multiply by a row": ("a * row", "a * row"),
    "compare": ("a > b", "a > b"),
    "exp": ("a.exp()", "np.exp(a)"),
    "tanh": ("a.tanh()", "np.tanh(a)"),
}
AT_ONE_SIZE = {
    "add transposed": ("a + b.t()", "a + b.T"),
    "add in place": ("a.add_(b)", "np.add(a, b, out=a)"),
    "relu": ("a.relu()", "np.maximum(a, 0)"),
    "sigmoid": ("a.sigmoid()", None),
    "log": ("b.log()", "np.log(b)"),
    "sin": ("a.sin()", "np.sin(a)"),
    "power": ("b ** 1.7", "b ** 1.7"),
    "where": ("torch.where(a > 0, a, b)", "np.where(a > 0, a, b)"),
    "to float64": ("a.double()", "a.astype(np.float64)"),
    "sort rows": ("a.sort(1)[0]", None),
    "top 10 of rows": ("a.topk(10, 1)[0]", None),
}


def cases(sizes: Sizes) -> Iterator[Case]:
    for shape in sizes.matrices():
        inputs = {"a": floats(*shape), "b": floats(*shape), "row": floats(shape[1])}
        for name, (torch, numpy) in AT_EVERY_SIZE.items():
            yield Case(f"{name} {label(*shape)}", torch, inputs, numpy)
    side = sizes.odd(700)
    size, inputs = label(side, side), {"a": floats(side, side), "b": floats(side, side, low=0.1)}
    for name, calls in AT_ONE_SIZE.items():
        yield Case(f"{name} {size}", calls[0], inputs, calls[1])
    yield Case(f"add bfloat16 {size}", "a + a", inputs, setup="a = a.bfloat16()")
    yield Case(f"exp float64 {size}", "a.exp()", {"a": floats(side, side, dtype="float64")}, "np.exp(a)")
    yield Case(f"multiply int64 {size}", "a * a", {"a": integers(1000, side, side)}, "a * a")
    pixels = {"a": integers(256, side, side, dtype="uint8")}
    yield Case(f"scale uint8 {size}", "a / 255", pixels, "a / np.float32(255)")
    rows = sizes.odd(200_000)
    yield Case(f"add a row {label(rows, 3)}", "a + row", {"a": floats(rows, 3), "row": floats(3)}, "a + row")
    yield Case(f"argsort {rows}", "a.argsort(stable=True)", {"a": floats(rows)}, "a.argsort(stable=True)")
