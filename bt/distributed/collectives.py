"""Collectives on tensors and on Python objects. Ranks given as `src` and `dst` are global."""

from __future__ import annotations

import enum
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

import bt
from bt import Tensor
from bt.distributed.groups import ProcessGroup, Work, mpi, resolved


class ReduceOp(enum.Enum):
    """How a reduction combines the ranks' values."""

    SUM, AVG, PRODUCT, MIN, MAX, BAND, BOR, BXOR = range(8)


_MPI_NAMES = {ReduceOp.AVG: "SUM", ReduceOp.PRODUCT: "PROD"}


def _bytes_of(dense: Tensor) -> np.ndarray:
    return dense.view(-1).view(bt.uint8).numpy()


def _dense(tensor: Tensor) -> Tensor:
    return tensor.detach().contiguous()


def _started(
    group: ProcessGroup, request: Any, async_op: bool, finish: Callable[[], Any] | None = None, peer: int | None = None
) -> Work | None:
    work = Work(group, request, finish, peer)
    if async_op:
        return work
    work.wait()
    return None


def _local(group: ProcessGroup, rank: int | None) -> int:
    if rank not in group.ranks:
        raise ValueError(f"rank {rank} is not in the group of ranks {group.ranks}")
    return group.ranks.index(rank)


def _check_list(tensors: Any, like: Tensor, count: int) -> None:
    if len(tensors or ()) != count or any(t.shape != like.shape or t.dtype is not like.dtype for t in tensors):
        raise ValueError(f"expected a list of {count} tensors of {like.dtype} and size {list(like.shape)}")


def _reduce(tensor: Tensor, op: ReduceOp, group: Any, async_op: bool, dst: int | None) -> Work | None:
    if (members := resolved(group)) is None:
        return None
    narrow = tensor.dtype is bt.bool or tensor.dtype.is_floating_point and tensor.dtype.itemsize < 4
    keeps = dst is None or _local(members, dst) == members.rank()
    values = _dense(tensor).to(bt.float32 if tensor.is_floating_point() else bt.int32) if narrow else _dense(tensor)
    values = values if keeps else values.clone()
    operation = getattr(mpi(), _MPI_NAMES.get(op, op.name))
    request = members.communicator.Iallreduce(mpi().IN_PLACE, values.view(-1).numpy(), operation)

    def finish() -> None:
        if keeps:
            tensor.detach().copy_(values / members.size() if op is ReduceOp.AVG else values)

    return _started(members, request, async_op, finish)


def all_reduce(tensor: Tensor, op: ReduceOp = ReduceOp.SUM, group: Any = None, async_op: bool = False) -> Work | None:
    """Replaces the tensor on every rank with the reduction of them all."""
    return _reduce(tensor, op, group, async_op, None)


def reduce(tensor: Tensor, dst: int, op: ReduceOp = ReduceOp.SUM, group: Any = None, async_op: bool = False) -> Any:
    """Replaces the tensor on rank `dst` with the reduction of them all."""
    return _reduce(tensor, op, group, async_op, dst)


def broadcast(tensor: Tensor, src: int, group: Any = None, async_op: bool = False) -> Work | None:
    """Replaces the tensor on every rank with that of rank `src`."""
    if (members := resolved(group)) is None:
        return None
    values = _dense(tensor)
    request = members.communicator.Ibcast(_bytes_of(values), _local(members, src))
    return _started(members, request, async_op, lambda: tensor.detach().copy_(values))


def _gather(tensor: Tensor, members: ProcessGroup, async_op: bool, deliver: Callable[[Tensor], Any]) -> Work | None:
    stacked = tensor.new_empty((members.size(), *tensor.shape))
    request = members.communicator.Iallgather(_bytes_of(_dense(tensor)), _bytes_of(stacked))
    return _started(members, request, async_op, lambda: deliver(stacked))


def _copy_each(targets: list[Tensor]) -> Callable[[Tensor], Any]:
    return lambda stacked: [target.detach().copy_(part) for target, part in zip(targets, stacked)]


def all_gather(tensor_list: list[Tensor], tensor: Tensor, group: Any = None, async_op: bool = False) -> Work | None:
    """Fills the list on every rank with each rank's tensor."""
    if (members := resolved(group)) is None:
        return None
    _check_list(tensor_list, tensor, members.size())
    return _gather(tensor, members, async_op, _copy_each(tensor_list))


def all_gather_into_tensor(
    output_tensor: Tensor, input_tensor: Tensor, group: Any = None, async_op: bool = False
) -> Any:
    """Fills the output on every rank with the ranks' inputs, one after another."""
    if (members := resolved(group)) is None:
        return None
    output = output_tensor.detach()
    return _gather(input_tensor, members, async_op, lambda stacked: output.copy_(stacked.view(output.shape)))


def gather(tensor: Tensor, gather_list: Any = None, dst: int = 0, group: Any = None, async_op: bool = False) -> Any:
    """Fills the list on rank `dst` with each rank's tensor."""
    if (members := resolved(group)) is None:
        return None
    _check_list(gather_list or [], tensor, members.size() if _local(members, dst) == members.rank() else 0)
    return _gather(tensor, members, async_op, _copy_each(gather_list or []))


def scatter(tensor: Tensor, scatter_list: Any = None, src: int = 0, group: Any = None, async_op: bool = False) -> Any:
    """Gives each rank its tensor from the list on rank `src`."""
    if (members := resolved(group)) is None:
        return None
    root, values = _local(members, src), _dense(tensor)
    _check_list(scatter_list or [], tensor, members.size() if root == members.rank() else 0)
    sent = _bytes_of(bt.stack(scatter_list).detach()) if scatter_list else None
    request = members.communicator.Iscatter(sent, _bytes_of(values), root)
    return _started(members, request, async_op, lambda: tensor.detach().copy_(values))


def barrier(group: Any = None, async_op: bool = False, device_ids: Any = None) -> Work | None:
    """Waits until every rank has reached it."""
    members = resolved(group)
    return None if members is None else _started(members, members.communicator.Ibarrier(), async_op)


def send(tensor: Tensor, dst: int, group: Any = None, tag: int = 0) -> None:
    """Sends a tensor to one rank."""
    if (members := resolved(group)) is not None:
        peer = _local(members, dst)
        _started(members, members.communicator.Isend(_bytes_of(_dense(tensor)), peer, tag), False, peer=peer)


def recv(tensor: Tensor, src: int, group: Any = None, tag: int = 0) -> int:
    """Fills a tensor with the one that rank `src` sends."""
    if (members := resolved(group)) is None:
        return -1
    peer, values = _local(members, src), _dense(tensor)
    request = members.communicator.Irecv(_bytes_of(values), peer, tag)
    _started(members, request, False, lambda: tensor.detach().copy_(values), peer)
    return src


def _everyones(value: Any, members: ProcessGroup) -> list[Any]:
    """Each rank's object. They travel pickled, so the ranks must trust one another."""
    own, sizes = pickle.dumps(value), np.zeros(members.size(), np.int64)
    _started(members, members.communicator.Iallgather(np.array([len(own)]), sizes), False)
    joined = np.empty(sizes.sum(), np.uint8)
    _started(members, members.communicator.Iallgatherv(own, (joined, sizes.tolist())), False)
    return [pickle.loads(part.tobytes()) for part in np.split(joined, sizes.cumsum()[:-1])]


def all_gather_object(object_list: list[Any], obj: Any, group: Any = None) -> None:
    """Fills the list on every rank with each rank's object."""
    if (members := resolved(group)) is not None:
        object_list[: members.size()] = _everyones(obj, members)


def gather_object(obj: Any, object_gather_list: Any = None, dst: int = 0, group: Any = None) -> None:
    """Fills the list on rank `dst` with each rank's object."""
    if (members := resolved(group)) is not None:
        objects = _everyones(obj, members)
        if _local(members, dst) == members.rank():
            object_gather_list[: members.size()] = objects


def broadcast_object_list(object_list: list[Any], src: int = 0, group: Any = None, device: Any = None) -> None:
    """Replaces the list's items on every rank with those of rank `src`."""
    if (members := resolved(group)) is not None:
        root = _local(members, src)
        objects = _everyones(object_list if root == members.rank() else None, members)[root]
        if root != members.rank():
            object_list[:] = objects
