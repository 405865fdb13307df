"""Softmax, losses, norms, attention and recurrences, each forward alone and with its backward pass."""

from collections.abc import Iterator

from ..case import Case, Input, Sizes, floats, integers, label

BACKWARD = """
leaves = [leaf.requires_grad_() for leaf in ({leaves},)]
upstream = torch.rand(({expression}).shape) - 0.5
"""


def _both_ways(name: str, expression: str, **inputs: Input) -> Iterator[Case]:
    """Gradients are taken for the inputs with one-letter names."""
    yield Case(name, expression, inputs)
    setup = BACKWARD.format(leaves=", ".join(key for key in inputs if len(key) == 1), expression=expression)
    yield Case(f"{name} and back", f"torch.autograd.grad({expression}, leaves, upstream)", inputs, setup=setup)


def _softmax(sizes: Sizes) -> Iterator[Case]:
    for shape in ((64, 10), (sizes.odd(20_000), 10), (1024, sizes.odd(1000))):
        x, labels = floats(*shape, low=-5, high=5), integers(shape[1], shape[0])
        yield from _both_ways(f"softmax {label(*shape)}", "x.softmax(1)", x=x)
        yield from _both_ways(f"cross_entropy {label(*shape)}", "F.cross_entropy(x, labels)", x=x, labels=labels)
    yield from _both_ways("log_softmax by channel 8x21x64x64", "x.log_softmax(1)", x=floats(8, 21, 64, 64))
    for name in ("mse_loss", "smooth_l1_loss", "binary_cross_entropy_with_logits"):
        yield from _both_ways(f"{name} 512x512", f"F.{name}(x, goal)", x=floats(512, 512), goal=floats(512, 512, low=0))


def _norms(sizes: Sizes) -> Iterator[Case]:
    for rows, n in ((2048, 128), (sizes.odd(1000), 768)):
        x, w, size = floats(rows, n), floats(n), label(rows, n)
        yield from _both_ways(f"layer_norm {size}", f"F.layer_norm(x, ({n},), w, b)", x=x, w=w, b=w)
        yield from _both_ways(f"rms_norm {size}", f"F.rms_norm(x, ({n},), w)", x=x, w=w)
    w = floats(64, low=0.5)
    for name, expression in {
        "batch_norm": "F.batch_norm(x, None, None, w, b, True)",
        "batch_norm, channels last": "F.batch_norm(x.view(32, 28, 28, 64).permute(0, 3, 1, 2), None, None, w, b, True)",
        "batch_norm, evaluation": "F.batch_norm(x, b.detach(), w.detach(), w, b)",
        "group_norm": "F.group_norm(x, 8, w, b)",
    }.items():
        yield from _both_ways(f"{name} 32x64x28x28", expression, x=floats(32, 64, 28, 28), w=w, b=w)


def _sequences() -> Iterator[Case]:
    yield from _both_ways(
        "embedding 4096 of 10000x128", "F.embedding(ids, w)", w=floats(10_000, 128), ids=integers(10_000, 4096)
    )
    for shape, causal in (((16, 4, 64, 32), True), ((2, 8, 512, 64), True), ((8, 8, 197, 64), False)):
        name, x = f"{'causal ' * causal}attention {label(*shape)}", floats(*shape)
        yield from _both_ways(name, f"F.scaled_dot_product_attention(q, k, v, is_causal={causal})", q=x, k=x, v=x)
    cache = floats(1, 12, 512, 64)
    decoding = {"q": floats(1, 12, 1, 64), "k": cache, "v": cache}
    yield Case("attention, one query to 12x512x64", "F.scaled_dot_product_attention(q, k, v)", decoding)
    for name, gates, state in (("lstm", 4, "(start, start)"), ("gru", 3, "start")):
        for batch, units in ((4, 32), (32, 256)):
            w, b = floats(gates * units, units, low=-0.1, high=0.1), floats(gates * units)
            expression = f"torch.{name}(x, {state}, [u, w, a, b], True, 1, 0.0, True, False, False)[0]"
            inputs = {"x": floats(35, batch, units), "start": floats(1, batch, units), "u": w, "w": w, "a": b, "b": b}
            yield from _both_ways(f"{name} {label(35, batch, units)}", expression, **inputs)


def cases(sizes: Sizes) -> Iterator[Case]:
    yield from _softmax(sizes)
    yield from _norms(sizes)
    yield from _sequences()
