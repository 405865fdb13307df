"""Process groups as MPI communicators, and waits that end when a rank has gone."""

from __future__ import annotations

import atexit
import importlib.util
import os
import sys
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cache
from typing import Any

DEFAULT_TIMEOUT = timedelta(minutes=30)
BUSY_SECONDS = 0.2  # MPI only moves data while it is polled, so a wait sleeps between polls only after this long


class Backend:
    """The names that `init_process_group` takes. Both mean MPI."""

    GLOO, MPI = "gloo", "mpi"


def is_available() -> bool:
    """Whether the `mpi` extra is installed."""
    return importlib.util.find_spec("mpi4py") is not None


is_gloo_available = is_mpi_available = is_available


def is_nccl_available() -> bool:
    """NCCL needs GPUs."""
    return False


def is_torchelastic_launched() -> bool:
    """bt's ranks are started by MPI."""
    return False


@cache
def mpi() -> Any:
    if not is_available():
        raise RuntimeError("torch.distributed needs MPI: pip install 'bendtorch[mpi]'")
    import mpi4py

    mpi4py.rc.finalize = False  # finalising waits for every rank, which a failed one must not do
    from mpi4py import MPI

    atexit.register(_leave, MPI)
    return MPI


class Work:
    """A collective in progress."""

    def __init__(self, group: ProcessGroup, request: Any, finish: Callable[[], Any] | None, peer: int | None = None):
        self._group, self._request, self._finish, self._peer = group, request, finish, peer
        if peer is None:
            group.started += 1
        self._number = group.started

    def is_completed(self) -> bool:
        """Whether the result has arrived."""
        if not self._request.Test():
            return False
        finish, self._finish = self._finish, None
        if finish is not None:
            finish()
        return True

    def wait(self, timeout: timedelta | None = None) -> bool:
        """Blocks until the result has arrived. Raises if a rank has left without taking part, or time runs out."""
        start, limit = time.monotonic(), (timeout or self._group.timeout).total_seconds()
        while not self.is_completed():
            waited = time.monotonic() - start
            if waited < BUSY_SECONDS:
                os.sched_yield()
                continue
            for rank, started in self._group.departures().items():
                if started < self._number if self._peer is None else rank == self._peer and waited > 1:
                    raise RuntimeError(f"rank {self._group.ranks[rank]} has ended without joining this operation")
            if waited > limit:
                raise RuntimeError(f"timed out after {limit:g} seconds waiting for the other ranks")
            time.sleep(min(waited / 1000, 0.01))
        return True


class ProcessGroup:
    """Some ranks that take part in collectives together."""

    def __init__(self, communicator: Any, ranks: Sequence[int], timeout: timedelta) -> None:
        self.communicator, self.ranks, self.timeout = communicator, list(ranks), timeout
        self.started = 0  # collectives
        self._farewells = communicator.Dup()
        self._departed: dict[int, int] = {}
        _groups.append(self)

    def rank(self) -> int:
        """This process's place in the group."""
        return self.communicator.rank

    def size(self) -> int:
        """The number of ranks."""
        return self.communicator.size

    def departures(self) -> dict[int, int]:
        """For each rank that has ended, the collectives that it had started."""
        while self._farewells.iprobe():
            rank, started = self._farewells.recv()
            self._departed[rank] = started
        return self._departed

    def say_farewell(self) -> list[Any]:
        others = [rank for rank in range(self.size()) if rank != self.rank()]
        return [self._farewells.isend((self.rank(), self.started), rank) for rank in others]


class group:
    """Holds the default group, which is None before `init_process_group`."""

    WORLD: ProcessGroup | None = None


class GroupMember(group):
    """Also names what `new_group` gives a rank that is not in the group."""

    NON_GROUP_MEMBER = -100


_groups: list[ProcessGroup] = []
_backend = Backend.MPI


def _leave(library: Any) -> None:
    """A rank that failed ends the job. Any other tells its groups that it will join nothing more."""
    if hasattr(sys, "last_value"):
        sys.stdout.flush()
        status = getattr(sys.last_value, "code", 1)
        if library.COMM_WORLD.size > 1:
            os._exit(status if isinstance(status, int) and status % 256 else 1)
    sent = [request for ended in _groups for request in ended.say_farewell()]
    while any(len(ended.departures()) < ended.size() - 1 for ended in _groups):
        time.sleep(0.005)
    library.Request.waitall(sent)
    library.Finalize()


def init_process_group(
    backend: str | None = None,
    init_method: str | None = None,
    timeout: timedelta | None = None,
    world_size: int = -1,
    rank: int = -1,
    store: Any = None,
    group_name: str = "",
    pg_options: Any = None,
    device_id: Any = None,
) -> None:
    """Joins the ranks that MPI started. They need no address or store to find each other."""
    global _backend
    if group.WORLD is not None:
        raise ValueError("trying to initialize the default process group twice!")
    if backend is not None and backend.lower().removeprefix("cpu:").split(",")[0] not in (Backend.GLOO, Backend.MPI):
        raise RuntimeError(f"the {backend} backend is not available: bt has 'gloo' and 'mpi', both on MPI")
    world = mpi().COMM_WORLD
    asked = int(os.environ.get("WORLD_SIZE", world.size)) if world_size == -1 else world_size
    if asked != world.size or rank not in (-1, world.rank):
        raise RuntimeError(
            f"this is rank {world.rank} of {world.size} under MPI, but the script asked for rank {rank} of {asked}: "
            f"start it with `bt run --nproc {asked} script.py`, or with mpiexec"
        )
    _backend = (backend or Backend.GLOO).lower()
    group.WORLD = ProcessGroup(world.Dup(), range(world.size), timeout or DEFAULT_TIMEOUT)


def is_initialized() -> bool:
    """Whether `init_process_group` has been called."""
    return group.WORLD is not None


def resolved(given: Any) -> ProcessGroup | None:
    """The group that a `group=` argument means, or None if this rank is not in it."""
    if group.WORLD is None:
        raise ValueError("Default process group has not been initialized, please make sure to call init_process_group.")
    return None if given == GroupMember.NON_GROUP_MEMBER else given or group.WORLD


def new_group(ranks: Sequence[int] | None = None, timeout: timedelta | None = None, backend: str | None = None) -> Any:
    """A group of some of the ranks. Every rank must make the call."""
    world = resolved(None)
    assert world is not None
    members = world.ranks if ranks is None else sorted(ranks)
    if len(set(members) & set(world.ranks)) != len(members):
        raise ValueError(f"the ranks of a group must be distinct and below {world.size()}, not {members}")
    Work(world, world.communicator.Ibarrier(), None).wait()  # the split itself could wait for ever
    inside = world.rank() in members
    communicator = world.communicator.Split(0 if inside else mpi().UNDEFINED)
    return ProcessGroup(communicator, members, timeout or world.timeout) if inside else GroupMember.NON_GROUP_MEMBER


def destroy_process_group(given: Any = None, /) -> None:
    """Ends the use of the default group. MPI itself stays up until the process ends."""
    if resolved(given) is group.WORLD:
        group.WORLD = None


def get_rank(group: Any = None) -> int:
    """This process's rank in the group, or -1 if it is not in it."""
    found = resolved(group)
    return -1 if found is None else found.rank()


def get_world_size(group: Any = None) -> int:
    """The number of ranks in the group, or -1 if this one is not in it."""
    found = resolved(group)
    return -1 if found is None else found.size()


def get_backend(group: Any = None) -> str:
    """The backend that the script asked for."""
    resolved(group)
    return _backend
