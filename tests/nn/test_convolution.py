"""Every convolution kernel at sizes that span several tiles and blocks, which the operator database does not reach."""

import numpy as np
import pytest

import bt
from bt.compat import crosscheck
from tests.threads import assert_same_bits

# input, weight, settings
DIRECT = {
    "first layer": ((5, 3, 30, 29), (20, 3, 3, 3), {"padding": 1}),
    "strided": ((3, 24, 33, 32), (40, 24, 3, 3), {"stride": 2, "padding": 1}),
    "small images": ((23, 30, 5, 4), (7, 30, 3, 2), {"padding": (1, 0)}),
    "many outputs": ((2, 5, 9, 9), (300, 5, 2, 2), {}),
    "pointwise": ((2, 210, 17, 17), (140, 210, 1, 1), {}),
    "strided pointwise": ((2, 16, 16, 16), (9, 16, 1, 1), {"stride": 2}),
    "grouped and dilated": ((2, 12, 21, 20), (9, 4, 3, 3), {"groups": 3, "dilation": (2, 3), "padding": 4}),
    "grouped pointwise": ((2, 12, 6, 7), (9, 4, 1, 1), {"groups": 3}),
    "same": ((2, 3, 10, 11), (4, 3, 4, 2), {"padding": "same"}),
    "long filter": ((2, 2, 1500), (3, 2, 800), {"stride": 3, "padding": 5}),
    "volume": ((2, 4, 7, 9, 10), (5, 4, 3, 2, 3), {"stride": (2, 1, 1), "padding": 1}),
    "depthwise": ((3, 21, 14, 13), (21, 1, 3, 3), {"groups": 21, "padding": 1}),
    "strided depthwise": ((2, 16, 15, 18), (16, 1, 5, 3), {"groups": 16, "stride": 2, "dilation": (1, 2)}),
    "depthwise sequence": ((2, 9, 50), (9, 1, 4), {"groups": 9, "padding": 3}),
    "depthwise multiplier": ((2, 4, 9, 9), (8, 1, 3, 3), {"groups": 4}),
}
WINOGRAD = {
    "many images": ((11, 16, 8, 8), (32, 16, 3, 3), {"padding": 1}),
    "ragged": ((2, 19, 37, 27), (21, 19, 3, 3), {}),
    "one block": ((1, 70, 14, 14), (80, 70, 3, 3), {"padding": 1}),
    "deep": ((2, 16, 5, 9, 8), (32, 16, 3, 3, 3), {"padding": (2, 1, 1)}),
    "flat filters in a volume": ((2, 17, 3, 9, 8), (18, 17, 1, 3, 3), {"padding": 1}),
    "wide": ((1, 16, 6, 290), (16, 16, 3, 3), {"padding": (3, 2)}),
}
LAYERS = DIRECT | WINOGRAD
TRANSPOSED = {
    "doubling": ((3, 20, 9, 17), (20, 6, 4, 4), {"stride": 2, "padding": 1}),
    "output padding": ((2, 6, 8, 8), (6, 2, 3, 3), {"stride": 3, "output_padding": 2, "groups": 2}),
    "depthwise": ((2, 8, 8, 8), (8, 1, 3, 3), {"stride": 2, "output_padding": 1, "groups": 8}),
    "winograd": ((4, 16, 8, 8), (16, 24, 3, 3), {"padding": 1}),
}


def arrays(*shapes, dtype="float32"):
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape).astype(dtype) for shape in shapes]


def convolution(settings, channels_last=False):
    def run(torch, images, weight, bias):
        if channels_last:
            images = images.movedim(1, -1).contiguous().movedim(-1, 1)
        return getattr(torch, f"conv{images.ndim - 2}d")(images, weight, bias, **settings)

    return run


def with_gradients(run, *operands):
    leaves = [bt.from_numpy(operand).requires_grad_() for operand in operands]
    result = run(bt, *leaves)
    (upstream,) = arrays(result.shape, dtype=operands[0].dtype)
    return [each.detach() for each in (result, *bt.autograd.grad(result, leaves, bt.from_numpy(upstream)))]


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("name", LAYERS)
def test_values_and_gradients(name, channels_last):
    images, weight, settings = LAYERS[name]
    operands = arrays(images, weight, weight[:1], dtype="float64")
    run = convolution(settings, channels_last)
    crosscheck(run, *operands, strides=not channels_last, raises=False)
    singles = with_gradients(run, *[operand.astype("float32") for operand in operands])
    for single, double in zip(singles, with_gradients(run, *operands), strict=True):
        assert abs(single - double).max() < 5e-6 * abs(double).max()


@pytest.mark.parametrize("name", TRANSPOSED)
def test_transposed(name):
    images, weight, settings = TRANSPOSED[name]
    operands = arrays(images, weight, (weight[1] * settings.get("groups", 1),))
    crosscheck(lambda torch, *tensors: torch.conv_transpose2d(*tensors, **settings), *operands, raises=False)


@pytest.mark.parametrize("name", ["first layer", "pointwise", "depthwise", "many images"])
def test_channels_stay_last(name):
    images, weight, settings = LAYERS[name]
    result = convolution(settings, True)(bt, *map(bt.from_numpy, arrays(images, weight, weight[:1])))
    assert result.is_contiguous(memory_format=bt.channels_last)


@pytest.mark.parametrize("name", ["strided", "strided depthwise", "volume"])
def test_second_derivatives(name):
    images, weight, settings = LAYERS[name]
    crosscheck(convolution(settings), *arrays(images, weight, weight[:1], dtype="float64"), gradients=2, raises=False)


@pytest.mark.parametrize("name", LAYERS)
def test_same_bits_at_any_thread_count(name):
    images, weight, settings = LAYERS[name]
    operands = arrays(images, weight, weight[:1])
    assert_same_bits(lambda: with_gradients(convolution(settings), *operands))


@pytest.mark.parametrize("special", [np.inf, np.nan])
def test_a_special_value_reaches_only_its_own_windows(special):
    images, weight, settings = WINOGRAD["many images"]
    operands = arrays(images, weight, weight[:1])
    operands[0][3, 5, 4, 4] = special
    crosscheck(convolution(settings), *operands, raises=False)


def test_integers_are_exact():
    images, weight = np.array([[[2**60 + 1, -3, 2**55 + 7]]]), np.array([[[3, -5]]])
    crosscheck(lambda torch, *tensors: torch.conv1d(*tensors), images, weight, raises=False)


def test_gradients_as_functions():
    def run(torch, images, weight, grad):
        return (
            torch.nn.grad.conv2d_input(images.shape, weight, grad, 2, 1),
            torch.nn.grad.conv2d_weight(images, weight.shape, grad, 2, 1),
        )

    crosscheck(run, *arrays((2, 3, 8, 8), (4, 3, 3, 3), (2, 4, 4, 4)), raises=False)


def test_unfold_and_fold_over_several_tiles():
    def run(torch, images):
        blocks = torch.nn.functional.unfold(images, 3, padding=1, stride=(1, 2))
        return blocks, torch.nn.functional.fold(blocks, (31, 40), 3, padding=1, stride=(1, 2))

    crosscheck(run, *arrays((2, 11, 31, 40)), raises=False)
