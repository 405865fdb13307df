"""Datasets, samplers and collation give PyTorch's batches in PyTorch's order."""

import collections

import numpy as np
import pytest

from bt.compat import crosscheck

Pair = collections.namedtuple("Pair", "left right")

LOADERS = {
    "plain": lambda torch, data, rows: data.DataLoader(rows, 4),
    "shuffled": lambda torch, data, rows: data.DataLoader(rows, 4, shuffle=True, drop_last=True),
    "generator": lambda torch, data, rows: data.DataLoader(rows, 4, True, generator=torch.Generator().manual_seed(3)),
    "unbatched": lambda torch, data, rows: data.DataLoader(rows, None),
    "split": lambda torch, data, rows: data.DataLoader(data.random_split(rows, [0.7, 0.3])[0], 3, True),
    "joined": lambda torch, data, rows: data.DataLoader(data.StackDataset(a=rows + rows, b=range(22)), 5, True),
    "replacement": lambda torch, data, rows: data.DataLoader(rows, 9, sampler=data.RandomSampler(rows, True, 70)),
    "rounds": lambda torch, data, rows: data.DataLoader(rows, 9, sampler=data.RandomSampler(rows, num_samples=25)),
    "subset": lambda torch, data, rows: data.DataLoader(rows, 2, sampler=data.SubsetRandomSampler([1, -1, 4, 7])),
    "weighted": lambda torch, data, rows: data.DataLoader(rows, 4, sampler=data.WeightedRandomSampler(range(11), 9)),
    "distributed": lambda torch, data, rows: data.DataLoader(rows, 2, sampler=data.DistributedSampler(rows, 3, 2)),
    "workers": lambda torch, data, rows: data.DataLoader(rows, 2, True, num_workers=2),
    "persistent": lambda torch, data, rows: data.DataLoader(rows, 2, True, num_workers=2, persistent_workers=True),
}


@pytest.mark.parametrize("name", LOADERS)
def test_two_epochs(name):
    def load(torch):
        rows = torch.utils.data.TensorDataset(torch.rand(3, 11).t(), torch.arange(11))
        loader = LOADERS[name](torch, torch.utils.data, rows)
        return len(loader), list(loader), list(loader), torch.rand(1)

    crosscheck(load, seed=0, gradients=0, raises=False, strides=name != "unbatched")


@pytest.mark.parametrize(
    "sample",
    [
        1,
        1.5,
        True,
        "text",
        np.float32(2),
        np.ones((2, 3), np.uint8).T,
        {"a": (1, "b"), "c": [np.int16(1)]},
        Pair(1, 2.0),
        range(2),
        None,
        np.array(["a"]),
    ],
    ids=repr,
)
def test_collation(sample):
    crosscheck(lambda torch: torch.utils.data.default_collate([sample, sample]), gradients=0)


def test_ragged_samples_are_refused():
    crosscheck(lambda torch: torch.utils.data.default_collate([[1], [1, 2]]), raises=True)
    crosscheck(lambda torch: torch.utils.data.default_collate([np.ones(1), np.ones(2)]), raises=True)
