"""The main process's side of a loader's workers."""

from __future__ import annotations

import collections
import contextlib
import itertools
import multiprocessing
import os
import socket
import time
import weakref
from collections.abc import Iterator
from multiprocessing.connection import wait
from typing import Any

from bt.utils.data._utils.fetch import Fetcher
from bt.utils.data._utils.transport import receive
from bt.utils.data._utils.worker import Failure, Signal, WorkerInfo, serve

BUSY_GRACE_SECONDS = 0.5  # for a worker to finish a batch that nobody wants, before it is killed
IDLE_GRACE_SECONDS = 5  # for one that only has to flush its files and exit


class _Worker:
    def __init__(self, loader: Any, number: int, base_seed: int) -> None:
        context = loader.multiprocessing_context or multiprocessing
        its_tasks, self.tasks = context.Pipe(duplex=False)
        its_results, self.results = socket.socketpair()
        info = WorkerInfo(number, loader.num_workers, base_seed + number, loader.dataset)
        arguments = Fetcher(loader), info, loader.worker_init_fn, its_tasks, its_results
        self.process, self.has_more = context.Process(target=serve, args=arguments, daemon=True), True
        with its_tasks, its_results:
            self.process.start()

    def tell(self, message: Any) -> None:
        with contextlib.suppress(BrokenPipeError):  # its death is reported when its answer is due
            self.tasks.send(message)


def _stop(workers: list[_Worker], awaited: collections.deque[_Worker], owner: int) -> None:
    if os.getpid() != owner:  # a forked child has inherited the pool
        return
    for worker in workers:
        with worker.results, contextlib.suppress(OSError):
            worker.results.shutdown(socket.SHUT_RDWR)  # its next answer fails, so it skips the keys that wait
        os.set_blocking(worker.tasks.fileno(), False)
        with contextlib.suppress(BlockingIOError):
            worker.tell(Signal.STOP)
    deadline = time.monotonic() + (BUSY_GRACE_SECONDS if awaited else IDLE_GRACE_SECONDS)
    for worker in workers:
        worker.process.join(max(0, deadline - time.monotonic()))
        worker.process.kill()
        worker.process.join()
        worker.tasks.close()


class WorkerPool:
    """Hands keys to the workers in turn, a few ahead, and collects the batches. Each worker answers in order."""

    def __init__(self, loader: Any, base_seed: int) -> None:
        self.workers: list[_Worker] = []
        self.awaited: collections.deque[_Worker] = collections.deque()
        self.close = weakref.finalize(self, _stop, self.workers, self.awaited, os.getpid())
        self.workers.extend(_Worker(loader, number, base_seed) for number in range(loader.num_workers))
        self.timeout, self.in_order, self.persistent = loader.timeout, loader.in_order, loader.persistent_workers
        self.depth = loader.prefetch_factor * loader.num_workers

    def start(self, keys: Iterator[Any]) -> None:
        """Begins a pass, after dropping what is left of the last one."""
        while self.awaited:
            self._answer()
        self.keys, self.turns = keys, itertools.cycle(self.workers)
        for worker in self.workers:
            worker.has_more = True
            worker.tell(Signal.NEW_PASS)
        for _ in range(self.depth):
            self._request()

    def _request(self) -> None:
        for worker in itertools.islice(self.turns, len(self.workers)):
            if worker.has_more and (self.in_order or self.awaited.count(worker) * len(self.workers) < self.depth):
                for key in itertools.islice(self.keys, 1):
                    worker.tell(key)
                    self.awaited.append(worker)
                return

    def _answer(self) -> tuple[_Worker, Any]:
        """The next answer that is due. A death, a timeout or an interrupt stops all the workers."""
        try:
            due = {worker.results: worker for worker in itertools.islice(self.awaited, 1 if self.in_order else None)}
            alive = {worker.process.sentinel: worker for worker in self.workers}
            ready: list[Any] = wait([*due, *alive], self.timeout or None)
            if not ready:
                raise RuntimeError(f"DataLoader timed out after {self.timeout} seconds")
            for channel in due.keys() & ready:
                with contextlib.suppress(EOFError):
                    answer = receive(channel)
                    self.awaited.remove(due[channel])
                    return due[channel], answer
            process = {**due, **alive}[ready[0]].process
            process.join(BUSY_GRACE_SECONDS)
            raise RuntimeError(
                f"DataLoader worker (pid {process.pid}) exited unexpectedly with code {process.exitcode}"
            )
        except BaseException:
            self.close()
            raise

    def __next__(self) -> Any:
        while self.awaited:
            if not self.close.alive:
                raise RuntimeError("the DataLoader's workers were stopped by an earlier error")
            worker, answer = self._answer()
            worker.has_more &= answer is not Signal.EXHAUSTED
            self._request()
            if isinstance(answer, Failure):
                raise answer.exception()
            if answer is not Signal.EXHAUSTED:
                return answer
        if not self.persistent:
            self.close()
        raise StopIteration
