"""Dropout's masks from a seed, and tables of vectors."""

import numpy as np
import pytest

import bt
from bt.compat import crosscheck

from .layer_inputs import assert_threads_agree, classes, normal


@pytest.mark.parametrize("name", ["Dropout", "Dropout2d", "Dropout3d", "AlphaDropout", "FeatureAlphaDropout"])
@pytest.mark.parametrize("inplace", [False, True])
def test_masks_follow_the_seed_in_memory_order(name, inplace):
    x = normal(6, 9, 11, 8).transpose(0, 3, 1, 2)
    crosscheck(lambda torch, x: (getattr(torch.nn, name)(0.3, inplace)(x * 1), torch.rand(2)), x, seed=3)


@pytest.mark.parametrize("options", [{}, {"padding_idx": -2}, {"scale_grad_by_freq": True}, {"max_norm": 1.5}], ids=str)
def test_embedding(options):
    def run(torch, indices):
        layer = torch.nn.Embedding(20, 5, **options)
        return layer(indices), layer.weight

    crosscheck(run, classes(20, 30, 7), seed=0)


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_bags_that_are_empty_or_all_padding(mode):
    def run(torch, table, indices, offsets):
        return torch.nn.functional.embedding_bag(indices, table, offsets, mode=mode, padding_idx=2)

    crosscheck(run, normal(5, 3), np.array([2, 2, 1, 4, 1, 2, 0]), np.array([0, 2, 2, 6]))


@pytest.mark.parametrize("index", [-1, 3])
def test_an_index_out_of_range_is_refused(index):
    with pytest.raises(IndexError):
        bt.nn.Embedding(3, 2)(bt.tensor([index]))


def test_same_bits_at_any_thread_count():
    assert_threads_agree(lambda torch, table, i: torch.embedding(table, i), normal(50, 96), classes(50, 4000))
