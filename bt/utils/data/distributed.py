"""A sampler that shares a dataset out among processes."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import bt
from bt.utils.data.sampler import Sampler, T_co, batch_count


class DistributedSampler(Sampler[T_co]):
    """Gives each rank an equal share, by repeating a few samples or with `drop_last` by leaving a few out."""

    def __init__(
        self,
        dataset: Any,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        self.num_replicas = bt.distributed.get_world_size() if num_replicas is None else num_replicas
        self.rank = bt.distributed.get_rank() if rank is None else rank
        if self.rank not in range(self.num_replicas):
            raise ValueError(f"Invalid rank {self.rank} among {self.num_replicas} replicas")
        self.dataset, self.shuffle, self.seed, self.drop_last, self.epoch = dataset, shuffle, seed, drop_last, 0
        self.num_samples = batch_count(len(dataset), self.num_replicas, drop_last)
        self.total_size = self.num_samples * self.num_replicas

    def __iter__(self) -> Iterator[Any]:
        size, generator = len(self.dataset), bt.Generator().manual_seed(self.seed + self.epoch)
        order = bt.randperm(size, generator=generator).tolist() if self.shuffle else range(size)
        return itertools.islice(itertools.cycle(order), self.rank, self.total_size, self.num_replicas)

    def __len__(self) -> int:
        return self.num_samples

    def set_epoch(self, epoch: int) -> None:
        """Chooses the shuffle of the next pass. Without this call every pass has the same order."""
        self.epoch = epoch
