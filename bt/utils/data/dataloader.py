"""The loader: batches of a dataset, made here or in worker processes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, cast

from bt.utils.data._utils.collate import default_collate, default_convert
from bt.utils.data._utils.fetch import Fetcher
from bt.utils.data._utils.worker import get_worker_info
from bt.utils.data.dataset import Dataset, IterableDataset, T_co
from bt.utils.data.sampler import BatchSampler, RandomSampler, Sampler, SequentialSampler, batch_count, draw_seed

__all__ = ["DataLoader", "Dataset", "default_collate", "default_convert", "get_worker_info"]

_FIXED = {"batch_size", "batch_sampler", "sampler", "drop_last", "dataset", "persistent_workers"}


class _InfiniteConstantSampler(Sampler[None]):
    def __iter__(self) -> Iterator[None]:
        return itertools.repeat(None)


class DataLoader(Generic[T_co]):
    """Iterates over a dataset in batches. `pin_memory` is for accelerators, and changes nothing here."""

    def __init__(
        self,
        dataset: Dataset[T_co] | Sequence[T_co],
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        batch_sampler: Any = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Callable[[int], None] | None = None,
        multiprocessing_context: Any = None,
        generator: Any = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        ordered, streams = shuffle or sampler is not None, isinstance(dataset, IterableDataset)
        worker_options = prefetch_factor is not None or persistent_workers or multiprocessing_context is not None
        for wrong, reason in (
            (num_workers < 0 or timeout < 0, "num_workers and timeout cannot be negative"),
            (
                worker_options and not num_workers,
                "prefetch_factor, persistent_workers and multiprocessing_context need num_workers > 0",
            ),
            (prefetch_factor is not None and prefetch_factor < 1, "prefetch_factor must be positive"),
            (
                streams and (ordered or batch_sampler is not None),
                "an IterableDataset takes no shuffle, sampler or batch_sampler",
            ),
            (shuffle and sampler is not None, "sampler option is mutually exclusive with shuffle"),
            (
                batch_sampler is not None and (batch_size != 1 or ordered or drop_last),
                "batch_sampler excludes batch_size, shuffle, sampler and drop_last",
            ),
            (batch_size is None and drop_last, "drop_last needs a batch_size"),
        ):
            if wrong:
                raise ValueError(reason)
        if streams:
            sampler = _InfiniteConstantSampler()
        elif sampler is None:
            sized = cast(Sequence[T_co], dataset)
            sampler = RandomSampler(sized, generator=generator) if shuffle else SequentialSampler(sized)
        if batch_sampler is not None:
            batch_size = None
        elif batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        if isinstance(multiprocessing_context, str):
            import multiprocessing

            multiprocessing_context = multiprocessing.get_context(multiprocessing_context)
        self.dataset, self.batch_size, self.drop_last, self.generator = dataset, batch_size, drop_last, generator
        self.sampler, self.batch_sampler = sampler, batch_sampler
        self.collate_fn = (
            collate_fn if collate_fn is not None else default_convert if batch_sampler is None else default_collate
        )
        self.num_workers, self.timeout, self.worker_init_fn = num_workers, timeout, worker_init_fn
        self.multiprocessing_context, self.persistent_workers, self.in_order = (
            multiprocessing_context,
            persistent_workers,
            in_order,
        )
        self.prefetch_factor = prefetch_factor or (2 if num_workers else None)
        self.pin_memory, self.pin_memory_device = pin_memory, pin_memory_device
        self._iterator: Any = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _FIXED and "_iterator" in self.__dict__:
            raise ValueError(f"{name} cannot be set once the {type(self).__name__} is initialized")
        super().__setattr__(name, value)

    @property
    def _index_sampler(self) -> Any:
        return self.sampler if self.batch_sampler is None else self.batch_sampler

    def _get_iterator(self) -> _BaseDataLoaderIter:
        return (_MultiProcessingDataLoaderIter if self.num_workers else _SingleProcessDataLoaderIter)(self)

    def __iter__(self) -> _BaseDataLoaderIter:
        if not (self.persistent_workers and self.num_workers):
            return self._get_iterator()
        if self._iterator is not None and self._iterator._pool.close.alive:
            self._iterator._pool.start(iter(self._index_sampler))
        else:
            self._iterator = self._get_iterator()
        return self._iterator

    def __len__(self) -> int:
        if not isinstance(self.dataset, IterableDataset):
            return len(self._index_sampler)
        stream: Any = self.dataset
        return batch_count(len(stream), self.batch_size or 1, self.drop_last)


class _BaseDataLoaderIter(Iterator[Any]):
    def __init__(self, loader: DataLoader[Any]) -> None:
        self._index_sampler = loader._index_sampler
        self._sampler_iter = iter(self._index_sampler)
        self._base_seed = draw_seed(loader.generator)  # even with no workers, so that the stream is PyTorch's

    def __next__(self) -> Any:
        return self._next_data()

    def _next_data(self) -> Any:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self._index_sampler)


class _SingleProcessDataLoaderIter(_BaseDataLoaderIter):
    def __init__(self, loader: DataLoader[Any]) -> None:
        super().__init__(loader)
        self._fetcher = Fetcher(loader)
        self._fetcher.start()

    def _next_data(self) -> Any:
        return self._fetcher.fetch(next(self._sampler_iter))


class _MultiProcessingDataLoaderIter(_BaseDataLoaderIter):
    def __init__(self, loader: DataLoader[Any]) -> None:
        from bt.utils.data._utils.pool import WorkerPool

        super().__init__(loader)
        loader.prefetch_factor = loader.prefetch_factor or 2  # `num_workers` may have been set since
        self._pool = WorkerPool(loader, self._base_seed)
        self._pool.start(iter(self._index_sampler))

    def _next_data(self) -> Any:
        return next(self._pool)

    def _shutdown_workers(self) -> None:
        self._pool.close()
