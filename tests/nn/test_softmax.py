"""Softmax and the losses, on shapes that take each path of their kernels."""

import numpy as np
import pytest

import bt
import bt.nn.functional as F
from bt.compat import crosscheck

from .layer_inputs import FLOATS, assert_threads_agree, classes, normal, several

SHAPES = [(300, 4), (131, 10), (2, 31), (5, 32), (3, 1237), (3, 7, 150)]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_softmax_along_each_axis(shape, dtype):
    x = 5 * normal(*shape, dtype=dtype)
    crosscheck(lambda torch, x: [(x.softmax(dim), x.log_softmax(dim)) for dim in range(x.ndim)], x)


@pytest.mark.parametrize("length", [5, 41])
def test_infinite_and_masked_rows(length):
    x = normal(8, length)
    x[0], x[1, 1:], x[2, -1], x[3, 0], x[4, -1], x[5], x[6, 0] = -np.inf, -np.inf, np.inf, np.nan, -np.nan, -3e38, 3e38
    for values, dim in ((x, 1), (x.T.copy(), 0)):
        crosscheck(
            lambda torch, x, dim: (x.softmax(dim), x.log_softmax(dim), torch._safe_softmax(x, dim)),
            values,
            dim,
            gradients=0,
        )


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_cross_entropy(shape, reduction):
    def losses(torch, x, target, weight):
        options, functional = {"ignore_index": 1, "reduction": reduction}, torch.nn.functional
        return [
            functional.cross_entropy(x, target, reduction=reduction),
            functional.cross_entropy(x, target, weight.detach(), **options),
            functional.cross_entropy(x, target, weight.detach(), label_smoothing=0.2, **options),
            functional.nll_loss(x, target, weight.detach(), **options),
        ]

    crosscheck(losses, normal(*shape), classes(shape[1], shape[0], *shape[2:]), abs(normal(shape[1])), gradients=2)


def test_logits_and_loss_may_be_overwritten_before_backward():
    def loss(torch, x, target):
        logits = x * 2
        value = torch.nn.functional.cross_entropy(logits, target)
        logits.zero_()
        return value.div_(4)

    crosscheck(loss, normal(6, 5), classes(5, 6))


def test_a_batch_of_ignored_targets_has_a_zero_gradient():
    crosscheck(lambda torch, x, target: torch.nn.functional.cross_entropy(x, target), normal(3, 4), np.full(3, -100))


@pytest.mark.parametrize("target", [-1, 4, 2**40])
def test_a_target_out_of_range_is_refused(target):
    with pytest.raises(IndexError, match=f"Target {target} is out of bounds"):
        F.cross_entropy(bt.zeros(2, 4), bt.tensor([0, target]))


@pytest.mark.parametrize("name", ["mse_loss", "huber_loss", "smooth_l1_loss", "binary_cross_entropy_with_logits"])
def test_elementwise_losses(name):
    x, target = several(2, 37, 41)
    crosscheck(lambda torch, x, target: getattr(torch.nn.functional, name)(30 * x, target.sigmoid()), x, target)


def test_binary_cross_entropy_at_the_ends():
    p, target = np.float32([0, 0, 1, 1, 1e-30, 0.5] * 7), np.float32([0, 1, 0, 1, 0, 0.3] * 7)
    crosscheck(lambda torch, p, t: torch.nn.functional.binary_cross_entropy(p, t.detach(), reduction="none"), p, target)


@pytest.mark.parametrize("zero_infinity", [False, True])
def test_ctc_with_repeats_and_empty_or_impossible_targets(zero_infinity):
    def loss(torch, x, targets):
        times, lengths = [9, 7, 3 if zero_infinity else 8, 9, 1], [4, 0, 4, 2, 1]
        return torch.nn.functional.ctc_loss(x.log_softmax(2), targets, times, lengths, 0, "none", zero_infinity)

    crosscheck(loss, normal(9, 5, 3, dtype="float64"), 1 + classes(2, 5, 4))


@pytest.mark.parametrize("shape", [(5000, 10), (200, 333), (9, 20, 300)], ids=str)
def test_same_bits_at_any_thread_count(shape):
    assert_threads_agree(lambda torch, x: x.softmax(1) + x.log_softmax(1), normal(*shape))
    assert_threads_agree(lambda torch, *a: F.cross_entropy(*a), normal(*shape), classes(10, shape[0], *shape[2:]))


def test_chunked_linear_cross_entropy_equals_the_plain_one():
    def loss(torch, x, matrix, bias, target):
        chunks = torch.nn.LinearCrossEntropyOptions(batch_chunk_size=4) if torch is bt else None
        return torch.nn.functional.linear_cross_entropy(
            x, matrix, target, linear_bias=bias, ignore_index=2, options=chunks
        )

    inputs = [normal(*shape, dtype="float64") for shape in ((11, 3), (5, 3), (5,))]
    crosscheck(loss, *inputs, classes(5, 11), gradients=2)
