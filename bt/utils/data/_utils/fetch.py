"""Making one batch, in the main process or in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import bt
from bt._core.tensor import Tensor
from bt.utils.data._utils.collate import default_collate
from bt.utils.data.dataset import IterableDataset, Subset, TensorDataset, samples_at
from bt.utils.data.sampler import batched


def _gathered(dataset: Any, indices: Any) -> list[Tensor] | None:
    """The default batch of a `TensorDataset`, or of a part of one, as one gather from each tensor."""
    source = dataset
    while type(source) is Subset:
        source = source.dataset
    if type(source) is not TensorDataset or any(type(tensor) is not Tensor for tensor in source.tensors):
        return None
    while dataset is not source:
        dataset, indices = dataset.dataset, list(map(dataset.indices.__getitem__, indices))
    if set(map(type, indices)) - {int, np.int64} or not len(indices):
        return None
    rows = bt.from_numpy(np.array(indices))
    return [tensor[rows].contiguous() for tensor in source.tensors]


class Fetcher:
    """Answers a sampler's keys with batches. For a stream the keys mean nothing, and StopIteration ends it."""

    def __init__(self, loader: Any) -> None:
        self.dataset, self.batch_size, self.drop_last = loader.dataset, loader.batch_size, loader.drop_last
        self.collate: Callable[[Any], Any] = loader.collate_fn
        self.batches = loader.batch_sampler is not None
        self.stream: Iterator[Any] | None = None

    def start(self) -> None:
        """Begins a pass."""
        if isinstance(self.dataset, IterableDataset):
            samples = iter(self.dataset)
            self.stream = batched(samples, self.batch_size, self.drop_last) if self.batches else samples

    def fetch(self, key: Any) -> Any:
        if self.stream is not None:
            return self.collate(next(self.stream))
        if not self.batches:
            return self.collate(self.dataset[key])
        if self.collate is default_collate and type(key) is list and (batch := _gathered(self.dataset, key)):
            return batch
        return self.collate(samples_at(self.dataset, key))
