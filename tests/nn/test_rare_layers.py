"""Adaptive softmax, and the other layers that PyTorch's module database leaves out."""

import numpy as np
import pytest

import bt
from bt.compat import crosscheck

from .layer_inputs import classes, normal


def test_adaptive_softmax():
    def run(torch, x, target):
        layer = torch.nn.AdaptiveLogSoftmaxWithLoss(16, 12, [3, 7], 2.0, head_bias=True)
        return tuple(layer(x, target)), layer.log_prob(x), layer.predict(3 * x), list(layer.parameters())

    crosscheck(run, normal(20, 16), classes(12, 20), seed=0)


@pytest.mark.parametrize("hard", [False, True])
def test_gumbel_softmax_follows_the_seed(hard):
    crosscheck(lambda torch, x: torch.nn.functional.gumbel_softmax(x, 0.7, hard), normal(9, 5), seed=0)


@pytest.mark.parametrize("size", [3, 4])
def test_cross_map_response_norm_drops_the_first_channel_from_distant_windows(size):
    x, layer = normal(2, 7, 3, 3), bt.nn.CrossMapLRN2d(size, 0.5)
    distant = layer(bt.tensor(x))[:, 2:]
    x[:, 0] = 0  # PyTorch leaves this channel in every window
    crosscheck(lambda torch, x: torch.nn.CrossMapLRN2d(size, 0.5)(x), x, gradients=0)
    assert layer(bt.tensor(x))[:, 2:].equal(distant)


def test_embedding_bag_from_a_given_table():
    def run(torch, table, indices):
        return torch.nn.EmbeddingBag.from_pretrained(table, mode="sum", include_last_offset=True)(indices)

    crosscheck(run, normal(5, 3), np.array([[0, 4], [2, 2]]), gradients=0)
