"""Python's `multiprocessing`, with `spawn`. Tensors travel by value, unless `share_memory_()` has been called."""

from __future__ import annotations

import multiprocessing
import traceback
from collections.abc import Callable
from multiprocessing import *  # noqa: F403
from multiprocessing.connection import wait
from typing import Any


class ProcessException(Exception):
    """A process started by `spawn` failed."""

    def __init__(self, msg: str, error_index: int, pid: int | None) -> None:
        super().__init__(msg)
        self.msg, self.error_index, self.pid = msg, error_index, pid


class ProcessRaisedException(ProcessException):
    """It raised an exception, whose traceback is the message."""


class ProcessExitedException(ProcessException):
    """It exited with an error code, or was killed."""


def _run_and_report(fn: Callable[..., Any], index: int, args: Any, report: Any) -> None:
    try:
        fn(index, *args)
    except Exception:
        report.send(traceback.format_exc())
        raise SystemExit(1) from None


class ProcessContext:
    """The processes that `spawn` started."""

    def __init__(self, processes: list[Any], pipes: list[Any]) -> None:
        self.processes, self._pipes = processes, pipes  # with its writing end open here, a pipe never reads as ended
        self._reports = [reader for reader, _ in pipes]

    def pids(self) -> list[int]:
        """Their process IDs."""
        return [process.pid for process in self.processes]

    def join(self, timeout: float | None = None) -> bool:
        """Waits for one to end, and returns whether all have. If one failed, ends the others and raises."""
        running = [process.sentinel for process in self.processes if process.exitcode is None]
        if running and not any(process.exitcode for process in self.processes):
            wait(running + self._reports, timeout)
        for index, (process, report) in enumerate(zip(self.processes, self._reports)):
            trace = report.recv() if report.poll() else None
            if trace or process.exitcode:
                for other in self.processes:
                    other.terminate()
                    other.join()
                if trace:
                    raise ProcessRaisedException(f"process {index} raised:\n{trace}", index, process.pid)
                raise ProcessExitedException(f"process {index} ended with code {process.exitcode}", index, process.pid)
        return all(process.exitcode == 0 for process in self.processes)


def start_processes(
    fn: Callable[..., Any],
    args: Any = (),
    nprocs: int = 1,
    join: bool = True,
    daemon: bool = False,
    start_method: str = "spawn",
) -> ProcessContext | None:
    """Runs `fn(index, *args)` in `nprocs` processes, and waits for them unless `join` is false."""
    context: Any = multiprocessing.get_context(start_method)
    pipes = [context.Pipe(False) for _ in range(nprocs)]
    processes = [
        context.Process(target=_run_and_report, args=(fn, index, args, writer), daemon=daemon)
        for index, (_, writer) in enumerate(pipes)
    ]
    for process in processes:
        process.start()
    started = ProcessContext(processes, pipes)
    while join and not started.join():
        pass
    return None if join else started


spawn = start_processes


def set_sharing_strategy(new_strategy: str) -> None:
    """Accepts either of PyTorch's strategies. Only tensors that asked for it are shared, by file descriptor."""
    if new_strategy not in ("file_descriptor", "file_system"):
        raise ValueError(f"no such sharing strategy: {new_strategy!r}")
