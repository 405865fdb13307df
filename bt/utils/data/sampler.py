"""Orders in which to visit a dataset."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, Generic, TypeVar

import bt

T_co = TypeVar("T_co", covariant=True)


def draw_seed(generator: Any = None) -> int:
    return bt.empty((), dtype=bt.int64, device="cpu").random_(generator=generator).item()


def _check_count(name: str, value: Any) -> None:
    if type(value) is bool or not isinstance(value, int) or value <= 0:
        raise ValueError(f"{name} should be a positive integer value, but got {name}={value}")


def _check_flag(name: str, value: Any, error: type[Exception] = ValueError) -> None:
    if not isinstance(value, bool):
        raise error(f"{name} should be a boolean value, but got {name}={value}")


def batched(items: Iterable[Any], size: int, drop_last: bool) -> Iterator[list[Any]]:
    source = iter(items)
    while (batch := list(itertools.islice(source, size))) and not (drop_last and len(batch) < size):
        yield batch


def batch_count(samples: int, size: int, drop_last: bool) -> int:
    return samples // size if drop_last else -(-samples // size)


class Sampler(Generic[T_co]):
    """Subclasses define `__iter__`, which gives indices, and usually `__len__`."""

    def __init__(self, data_source: Sized | None = None) -> None:
        pass

    def __iter__(self) -> Iterator[T_co]:
        raise NotImplementedError(f"{type(self).__name__} does not define __iter__")


class SequentialSampler(Sampler[int]):
    """Every index, in order."""

    def __init__(self, data_source: Sized) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler[int]):
    """Shuffled indices, or with `replacement` independent ones. Each pass has a new order."""

    def __init__(
        self, data_source: Sized, replacement: bool = False, num_samples: int | None = None, generator: Any = None
    ) -> None:
        self.data_source, self.replacement, self._num_samples, self.generator = (
            data_source,
            replacement,
            num_samples,
            generator,
        )
        _check_flag("replacement", replacement, TypeError)
        _check_count("num_samples", self.num_samples)

    @property
    def num_samples(self) -> int:
        """The length of a pass, which follows the dataset's unless it was given."""
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def _rounds(self) -> Iterator[list[int]]:
        size, generator = len(self.data_source), self.generator or bt.Generator().manual_seed(draw_seed())
        length = 32 if self.replacement else size
        whole, rest = divmod(self.num_samples, length)
        for count in itertools.chain(itertools.repeat(length, whole), [rest]):  # the last round is drawn even if empty
            if self.replacement:
                yield bt.randint(size, (count,), generator=generator).tolist()
            elif count or self.generator:
                yield bt.randperm(size, generator=generator)[:count].tolist()

    def __iter__(self) -> Iterator[int]:
        return itertools.chain.from_iterable(self._rounds())

    def __len__(self) -> int:
        return self.num_samples


class SubsetRandomSampler(Sampler[int]):
    """The given indices, shuffled."""

    def __init__(self, indices: Sequence[int], generator: Any = None) -> None:
        self.indices, self.generator = indices, generator

    def __iter__(self) -> Iterator[int]:
        yield from map(self.indices.__getitem__, bt.randperm(len(self), generator=self.generator).tolist())

    def __len__(self) -> int:
        return len(self.indices)


class WeightedRandomSampler(Sampler[int]):
    """Indices drawn in proportion to their weights."""

    def __init__(self, weights: Any, num_samples: int, replacement: bool = True, generator: Any = None) -> None:
        _check_count("num_samples", num_samples)
        _check_flag("replacement", replacement)
        self.weights = bt.as_tensor(weights, dtype=bt.float64)
        if self.weights.ndim != 1:
            raise ValueError(f"weights should be a 1-D sequence, but have shape {tuple(self.weights.shape)}")
        self.num_samples, self.replacement, self.generator = num_samples, replacement, generator

    def __iter__(self) -> Iterator[int]:
        yield from self.weights.multinomial(self.num_samples, self.replacement, generator=self.generator).tolist()

    def __len__(self) -> int:
        return self.num_samples


class BatchSampler(Sampler[list[int]]):
    """Another sampler's indices in lists of `batch_size`."""

    def __init__(self, sampler: Any, batch_size: int, drop_last: bool) -> None:
        _check_count("batch_size", batch_size)
        _check_flag("drop_last", drop_last)
        self.sampler, self.batch_size, self.drop_last = sampler, batch_size, drop_last

    def __iter__(self) -> Iterator[list[int]]:
        return batched(self.sampler, self.batch_size, self.drop_last)

    def __len__(self) -> int:
        return batch_count(len(self.sampler), self.batch_size, self.drop_last)
