"""Time by operator."""

from __future__ import annotations

import enum
import json
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bt import Tensor
from bt._ops.interception import active_modes, set_active_modes


class ProfilerActivity(enum.Enum):
    """What to watch. Only the CPU does any work."""

    CPU, XPU, CUDA = range(3)


class ProfilerAction(enum.Enum):
    """What a schedule does in one step."""

    NONE, WARMUP, RECORD, RECORD_AND_SAVE = range(4)


@dataclass
class FunctionEvent:
    """One call, or the sum of `count` calls. Times are in microseconds, and self time leaves out nested events."""

    key: str
    input_shapes: list[list[int]]
    start: float = 0
    cpu_time_total: float = 0
    self_cpu_time_total: float = 0
    count: int = 1

    @property
    def name(self) -> str:
        return self.key

    @property
    def cpu_time(self) -> float:
        return self.cpu_time_total / self.count


def _duration(microseconds: float) -> str:
    unit, scale = ("s", 1e6) if microseconds >= 1e6 else ("ms", 1e3) if microseconds >= 1e3 else ("us", 1)
    return f"{microseconds / scale:.3f}{unit}"


class EventList(list[FunctionEvent]):
    """Events that print as a table."""

    def table(self, sort_by: str | None = None, row_limit: int = 100, **layout: Any) -> str:
        """The events as text, largest first by the attribute `sort_by`. Columns are as wide as their text."""
        events = sorted(self, key=lambda event: -getattr(event, sort_by, 0)) if sort_by else list(self)
        total = sum(event.self_cpu_time_total for event in events)
        rows = [["Name", "Self CPU %", "Self CPU", "CPU total", "CPU time avg", "# of Calls", "Input Shapes"]]
        for event in events[: row_limit if row_limit >= 0 else None]:
            times = map(_duration, (event.self_cpu_time_total, event.cpu_time_total, event.cpu_time))
            share = f"{event.self_cpu_time_total / (total or 1):.2%}"
            rows.append([event.key, share, *times, str(event.count), str(event.input_shapes)])
        widths = [max(map(len, column)) for column in zip(*rows)][: 6 + any(event.input_shapes for event in events)]
        lines = ["  ".join(cell.rjust(width) for cell, width in zip(row, widths)) for row in rows]
        rule = "  ".join("-" * width for width in widths)
        return "\n".join([rule, lines[0], rule, *lines[1:], rule, f"Self CPU time total: {_duration(total)}\n"])

    __str__ = table


class _Running(threading.local):
    profile: profile | None = None


_running = _Running()


@contextmanager
def record_function(name: str, args: str | None = None) -> Iterator[None]:
    """Shows a block, or a function's calls, as one row."""
    if _running.profile is None:
        yield
    else:
        with _running.profile._event(name, []):
            yield


def schedule(*, wait: int, warmup: int, active: int, repeat: int = 0, skip_first: int = 0) -> Callable[[int], Any]:
    """A schedule that records `active` steps of each cycle, for `repeat` cycles or for ever."""

    def action(step: int) -> ProfilerAction:
        cycle, place = divmod(step - skip_first, wait + warmup + active)
        if cycle < 0 or 0 < repeat <= cycle or place < wait:
            return ProfilerAction.NONE
        if place < wait + warmup:
            return ProfilerAction.WARMUP
        return ProfilerAction.RECORD_AND_SAVE if place == wait + warmup + active - 1 else ProfilerAction.RECORD

    return action


def tensorboard_trace_handler(dir_name: str, worker_name: str | None = None) -> Callable[[profile], None]:
    """An `on_trace_ready` that writes each cycle's trace to a folder."""

    def save(finished: profile) -> None:
        os.makedirs(dir_name, exist_ok=True)
        finished.export_chrome_trace(Path(dir_name, f"{worker_name or os.getpid()}.{time.time_ns()}.pt.trace.json"))

    return save


class profile:
    """Times each operator that this thread calls in a block. The operators of gradient rules count under backward."""

    def __init__(
        self,
        *,
        activities: Any = None,
        schedule: Callable[[int], ProfilerAction] | None = None,
        on_trace_ready: Callable[[profile], Any] | None = None,
        record_shapes: bool = False,
        profile_memory: bool = False,
        with_stack: bool = False,
        with_flops: bool = False,
    ) -> None:
        if profile_memory or with_stack or with_flops:
            warnings.warn("bt's profiler records times and shapes, and no memory, stacks or FLOPs", stacklevel=2)
        self.schedule = schedule or (lambda step: ProfilerAction.RECORD)
        self.on_trace_ready, self.record_shapes, self.step_num = on_trace_ready, record_shapes, 0
        self._events, self._nested_time = EventList(), [0.0]

    def __enter__(self) -> profile:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Begins at the schedule's first step."""
        self._record(self.schedule(self.step_num) in (ProfilerAction.RECORD, ProfilerAction.RECORD_AND_SAVE))

    def stop(self) -> None:
        """Ends the recording, and hands any that was under way to `on_trace_ready`."""
        was_recording = _running.profile is self
        self._record(False)
        if was_recording and self.on_trace_ready is not None:
            self.on_trace_ready(self)

    def step(self) -> None:
        """Moves to the schedule's next step."""
        if self.schedule(self.step_num) is ProfilerAction.RECORD_AND_SAVE:
            self.stop()
        self.step_num += 1
        self.start()

    def _record(self, on: bool) -> None:
        if on and _running.profile is not self:
            self._events = EventList()
        _running.profile = self if on else None
        set_active_modes((*[self] * on, *(mode for mode in active_modes() if mode is not self)))

    @contextmanager
    def _event(self, name: str, shapes: list[list[int]]) -> Iterator[None]:
        self._nested_time.append(0.0)
        start = time.perf_counter() * 1e6
        try:
            yield
        finally:
            taken = time.perf_counter() * 1e6 - start
            self._events.append(FunctionEvent(name, shapes, start, taken, taken - self._nested_time.pop()))
            self._nested_time[-1] += taken

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        shapes = [list(arg.shape) if isinstance(arg, Tensor) else [] for arg in args] if self.record_shapes else []
        name = func.__name__
        with self._event(name[2:-2] if name.startswith("__") else name.lstrip("_"), shapes):
            if name != "backward":
                return func(*args, **(kwargs or {}))
            set_active_modes((*active_modes(), self))
            return func.function(*args, **(kwargs or {}))

    def events(self) -> EventList:
        """Every call recorded."""
        return self._events

    def key_averages(self, group_by_input_shape: bool = False) -> EventList:
        """The calls summed by name, and if asked also by the shapes of their inputs."""
        sums: dict[str, FunctionEvent] = {}
        for event in self._events:
            shapes = event.input_shapes if group_by_input_shape else []
            total = sums.setdefault(f"{event.key}{shapes}", FunctionEvent(event.key, shapes, count=0))
            total.count += 1
            total.cpu_time_total += event.cpu_time_total
            total.self_cpu_time_total += event.self_cpu_time_total
        return EventList(sums.values())

    def export_chrome_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the calls in the Trace Event format, which Perfetto opens."""
        spans = [
            {"name": e.key, "ph": "X", "ts": e.start, "dur": e.cpu_time_total, "pid": 0, "tid": 0} for e in self._events
        ]
        Path(path).write_text(json.dumps({"traceEvents": spans}))
