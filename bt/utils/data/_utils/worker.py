"""What runs inside a loader's worker process."""

from __future__ import annotations

import contextlib
import enum
import os
import random
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import bt
from bt.utils.data._utils.fetch import Fetcher


class WorkerInfo(NamedTuple):
    """Which worker this is, its seed, and its copy of the dataset."""

    id: int
    num_workers: int
    seed: int
    dataset: Any


class Signal(enum.Enum):
    NEW_PASS = enum.auto()
    EXHAUSTED = enum.auto()
    STOP = enum.auto()


class _Verbatim(str):
    __repr__ = str.__str__  # a KeyError prints the repr of its message


class Failure:
    """An exception on its way to the main process. It travels as text, since not every exception can be pickled."""

    def __init__(self, error: Exception, worker: int) -> None:
        self.kind = next(kind for kind in type(error).__mro__ if "<locals>" not in kind.__qualname__)
        self.text = (
            f"Caught {type(error).__name__} in DataLoader worker process {worker}.\nOriginal {traceback.format_exc()}"
        )

    def exception(self) -> Exception:
        try:
            return self.kind(_Verbatim(self.text))
        except Exception:  # its constructor wants other arguments
            return RuntimeError(self.text)


_info: WorkerInfo | None = None


def get_worker_info() -> WorkerInfo | None:
    """In a loader's worker, its `WorkerInfo`; elsewhere None."""
    return _info


def _seed_everything(info: WorkerInfo) -> None:
    random.seed(info.seed)
    bt.manual_seed(info.seed)
    high, low = divmod(info.seed - info.id, 2**32)
    np.random.seed(np.random.SeedSequence([info.id, low, high, 0]).generate_state(4))


def serve(
    fetcher: Fetcher, info: WorkerInfo, initialize: Callable[[int], Any] | None, tasks: Any, results: Any
) -> None:
    """Answers each key from `tasks` with a batch or a `Failure`, until it is told to stop or its parent dies."""
    from bt.utils.data._utils.transport import send

    global _info
    _info, parent, broken = info, os.getppid(), None
    bt.set_num_threads(1)
    _seed_everything(info)
    with contextlib.suppress(KeyboardInterrupt, EOFError, ConnectionError):
        while os.getppid() == parent:
            if not tasks.poll(0.5):
                continue
            if (key := tasks.recv()) is Signal.STOP:
                return
            try:
                if key is not Signal.NEW_PASS:
                    send(results, broken or _batch(fetcher, key))
                    continue
                if initialize:
                    initialize(info.id)
                initialize, broken = None, None
                fetcher.start()
            except Exception as error:
                if key is Signal.NEW_PASS:
                    broken = Failure(error, info.id)
                else:
                    send(results, Failure(error, info.id))


def _batch(fetcher: Fetcher, key: Any) -> Any:
    try:
        return fetcher.fetch(key)
    except StopIteration:
        if fetcher.stream is None:
            raise RuntimeError("the dataset raised StopIteration") from None
        return Signal.EXHAUSTED
