"""Pooling, resizing and padding over several bands and blocks of planes, in both memory formats."""

import numpy as np
import pytest

import bt
from bt.compat import crosscheck
from tests.threads import assert_same_bits

IMAGES, SEQUENCES, VOLUMES = (2, 19, 45, 38), (3, 7, 2500), (2, 5, 13, 14, 15)
CALLS = [
    (IMAGES, lambda F, x: F.max_pool2d(x, 2)),
    (IMAGES, lambda F, x: F.max_pool2d(x, 3, 2, 1, return_indices=True)),
    (IMAGES, lambda F, x: F.max_pool2d(x, (4, 2), (3, 1), (2, 1), (2, 3), True, True)),
    ((2, 24, 30, 31), lambda F, x: F.max_pool2d(x, 3, 2, 1, return_indices=True)),
    (IMAGES, lambda F, x: F.adaptive_max_pool2d(x, (31, 50), True)),
    (SEQUENCES, lambda F, x: F.max_pool1d(x, 5, 3, 2, return_indices=True)),
    (VOLUMES, lambda F, x: F.max_pool3d(x, 3, 2, 1, return_indices=True)),
    (IMAGES, lambda F, x: F.avg_pool2d(x, 3, 2, 1, True, False)),
    (IMAGES, lambda F, x: F.adaptive_avg_pool2d(x, (7, 5))),
    (IMAGES, lambda F, x: F.adaptive_avg_pool2d(x, 1)),
    (SEQUENCES, lambda F, x: F.avg_pool1d(x, 4)),
    (IMAGES, lambda F, x: F.interpolate(x, scale_factor=1.7)),
    (IMAGES, lambda F, x: F.interpolate(x, (20, 77), mode="nearest-exact")),
    (IMAGES, lambda F, x: F.interpolate(x, (61, 23), mode="bilinear")),
    (IMAGES, lambda F, x: F.interpolate(x, (61, 23), mode="bicubic", align_corners=True)),
    (IMAGES, lambda F, x: F.interpolate(x, (11, 50), mode="bicubic", antialias=True)),
    (IMAGES, lambda F, x: F.interpolate(x, scale_factor=0.4, mode="lanczos", antialias=True)),
    (VOLUMES, lambda F, x: F.interpolate(x, scale_factor=1.5, mode="trilinear")),
    (IMAGES, lambda F, x: F.pad(x, (3, 1, -2, 4), "reflect")),
    (IMAGES, lambda F, x: F.pad(x, (3, 1, 0, 4), "circular")),
    (SEQUENCES, lambda F, x: F.pad(x, (5, 9), "replicate")),
]


def normal(shape, dtype="float32"):
    return np.random.default_rng(0).standard_normal(shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(("shape", "call"), CALLS)
def test_values_and_gradients(shape, call, channels_last, dtype):
    def run(torch, x):
        return call(torch.nn.functional, x.movedim(1, -1).contiguous().movedim(-1, 1) if channels_last else x)

    crosscheck(run, normal(shape, dtype), strides=shape is not SEQUENCES, raises=False)


@pytest.mark.parametrize(("shape", "call"), CALLS)
def test_same_bits_at_any_thread_count(shape, call):
    def compute():
        x = bt.from_numpy(normal(shape)).requires_grad_()
        result = call(bt.nn.functional, x)
        values = result[0] if isinstance(result, tuple) else result
        return [values, *bt.autograd.grad(values, x, values.detach())]

    assert_same_bits(compute)


@pytest.mark.parametrize("side", [2, 3, 4])
def test_maxima_of_ties_and_special_values(side):
    values = np.random.default_rng(0).choice([0, 1, -np.inf, np.nan], (2, 9, 12, 12), p=[0.3, 0.2, 0.45, 0.05])
    crosscheck(
        lambda torch, x: torch.nn.functional.max_pool2d(x, side, 2, 1, return_indices=True),
        values.astype("float32"),
        raises=False,
    )


def test_a_dilated_window_that_misses_the_image_passes_no_gradient():
    x = bt.ones(1, 1, 1, 1, requires_grad=True)
    result = bt.nn.functional.max_pool2d(x, 2, 1, 1, 2)
    result.backward(bt.ones_like(result))
    assert (result.item(), x.grad.item()) == (-np.inf, 0)


def test_an_overwritten_value_of_unpooling_has_no_gradient():
    values = bt.tensor([[1.0, 2.0]], requires_grad=True)
    result = bt.nn.functional.max_unpool1d(values, bt.tensor([[1, 1]]), 2, 1)
    result.sum().backward()
    assert (result.tolist(), values.grad.tolist()) == ([[0, 2, 0]], [[0, 1]])


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
def test_resized_bytes(mode):
    pixels = np.random.default_rng(0).integers(0, 256, (1, 3, 40, 50), np.uint8)
    crosscheck(
        lambda torch, x: torch.nn.functional.interpolate(x, (23, 61), mode=mode, antialias=True),
        pixels,
        raises=False,
    )


@pytest.mark.parametrize("shape", [(2, 3, 9, 10, 11), (5, 9, 10, 11)], ids=str)
def test_volumes_are_padded_and_resized_in_one_pass(shape):
    def selected(torch, x):
        pad, interpolate = torch.nn.functional.pad, torch.nn.functional.interpolate
        padded = [pad(x, (1, 2, 3, 0, 2, 1), mode) for mode in ("reflect", "replicate", "circular")]
        return *padded, interpolate(x, scale_factor=0.6), interpolate(x, scale_factor=1.7)

    crosscheck(selected, np.random.default_rng(0).normal(size=shape), raises=False)
