"""Convolution, pooling and resizing: forward alone at a batch of one, and with gradients at training sizes."""

from collections.abc import Iterator

from ..case import Case, Input, Sizes, floats, label

Shape = tuple[int, ...]


def _layer(name: str, images: Shape, weight: Shape, settings: str = "", function: str = "conv2d") -> Case:
    call, inputs = f"F.{function}(x, w, {settings})", {"x": floats(*images), "w": floats(*weight)}
    return _case(f"{name} {label(*images)}, {label(*weight)}", call, inputs, trains=images[0] > 1)


def _case(name: str, call: str, inputs: dict[str, Input], trains: bool) -> Case:
    if not trains:
        return Case(name, call, inputs)
    leaves = f"[{', '.join(inputs)}]"
    setup = f"[leaf.requires_grad_() for leaf in {leaves}]; upstream = {call}.detach()"
    return Case(f"{name}, with gradients", f"torch.autograd.grad({call}, {leaves}, upstream)", inputs, setup=setup)


def cases(sizes: Sizes) -> Iterator[Case]:
    yield _layer("digits", (64, 1, 28, 28), (32, 1, 3, 3))
    yield _layer("digits", (64, 32, 26, 26), (64, 32, 3, 3))
    yield _layer("5x5", (64, 6, 14, 14), (16, 6, 5, 5))
    for channels, side in ((16, 32), (32, 16), (64, 8), (256, 4)):
        yield _layer("3x3", (32, channels, side, side), (channels, channels, 3, 3), "padding=1")
    yield _layer("strided", (32, 16, 32, 32), (32, 16, 3, 3), "stride=2, padding=1")
    yield _layer("depthwise", (8, 96, 28, 28), (96, 1, 3, 3), "padding=1, groups=96")
    yield _layer("transposed", (16, 64, 8, 8), (64, 32, 4, 4), "stride=2, padding=1", "conv_transpose2d")
    yield _layer("sequence", (16, 64, sizes.odd(200)), (64, 64, 5), "padding=2", "conv1d")
    yield _layer("volume", (2, 16, 12, 16, 16), (16, 16, 3, 3, 3), "padding=1", "conv3d")
    yield _layer("stem", (1, 3, 224, 224), (64, 3, 7, 7), "stride=2, padding=3")
    for channels, side in ((64, 56), (128, 28), (256, 14), (512, 7)):
        yield _layer("3x3", (1, channels, side, side), (channels, channels, 3, 3), "padding=1")
        yield _layer("1x1", (1, 4 * channels, side, side), (channels, 4 * channels, 1, 1))
    yield _layer("strided", (1, 256, 28, 28), (256, 256, 3, 3), "stride=2, padding=1")

    for call in (
        "max_pool2d(x, 2)",
        "max_pool2d(x, 3, 2, 1)",
        "avg_pool2d(x, 2)",
        "adaptive_avg_pool2d(x, 1)",
        "interpolate(x, scale_factor=2)",
        "interpolate(x, scale_factor=2, mode='bilinear')",
        "pad(x, (1, 1, 1, 1), 'reflect')",
    ):
        for shape in ((1, 64, sizes.odd(100), sizes.odd(100)), (32, 32, 24, 24)):
            yield _case(f"{call} {label(*shape)}", f"F.{call}", {"x": floats(*shape)}, trains=shape[0] > 1)
