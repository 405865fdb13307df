"""A module whose gradients are averaged over the ranks of a process group."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bt
from bt import Tensor, distributed
from bt.autograd import Variable
from bt.nn.modules.module import Module

DEFAULT_BUCKET_MB = 25


def _buckets_of(tensors: Iterable[Tensor], most_bytes: float) -> list[list[Tensor]]:
    """Runs of tensors of one dtype that travel together."""
    buckets: list[list[Tensor]] = []
    filled = 0
    for tensor in tensors:
        if not buckets or filled >= most_bytes or tensor.dtype is not buckets[-1][0].dtype:
            buckets.append([])
            filled = 0
        buckets[-1].append(tensor)
        filled += tensor.nbytes
    return buckets


def _parts(flat: Tensor, tensors: list[Tensor]) -> list[Tensor]:
    pieces = flat.split([tensor.numel() for tensor in tensors])
    return [piece.view(tensor.shape) for piece, tensor in zip(pieces, tensors)]


class _Averager:
    """Sends each bucket of gradients as soon as it and those before it are ready, while backward goes on."""

    def __init__(self, parameters: list[Tensor], group: Any, most_bytes: float) -> None:
        self.group, self.buckets = group, _buckets_of(reversed(parameters), most_bytes)
        self.expecting = self.running = False
        self.ready: set[Tensor] = set()
        self.sent: list[tuple[Tensor, Any]] = []
        reference = weakref.ref(self)

        def on_gradient(parameter: Tensor) -> None:
            if (averager := reference()) is not None and averager.expecting:
                averager.mark_ready(parameter)

        for parameter in parameters:
            parameter.register_post_accumulate_grad_hook(on_gradient)

    def expect(self, backward: bool) -> None:
        self.expecting, self.running, self.ready, self.sent = backward, False, set(), []

    def mark_ready(self, parameter: Tensor) -> None:
        if not self.running:
            self.running = True
            Variable._execution_engine.queue_callback(self.finish)
        self.ready.add(parameter)
        while len(self.sent) < len(self.buckets) and self.ready.issuperset(self.buckets[len(self.sent)]):
            self.send_next()

    @bt.no_grad()
    def send_next(self) -> None:
        """The gradients, then a flag for each parameter that has one, so that unused ones can stay without."""
        bucket = self.buckets[len(self.sent)]
        grads = [p.new_zeros(p.numel()) if p.grad is None else p.grad.reshape(-1) for p in bucket]
        flat = bt.cat([*grads, bucket[0].new_tensor([p.grad is not None for p in bucket])])
        flat /= distributed.get_world_size(self.group)
        self.sent.append((flat, distributed.all_reduce(flat, group=self.group, async_op=True)))

    @bt.no_grad()
    def finish(self) -> None:
        while len(self.sent) < len(self.buckets):
            self.send_next()
        for bucket, (flat, work) in zip(self.buckets, self.sent):
            work.wait()
            means, used = _parts(flat[: -len(bucket)], bucket), flat[-len(bucket) :].tolist()
            for parameter, mean, is_used in zip(bucket, means, used):
                if is_used:
                    parameter.grad = (bt.empty_like(parameter) if parameter.grad is None else parameter.grad).copy_(
                        mean
                    )
        self.expect(True)


class DistributedDataParallel(Module):
    """Starts every rank from rank 0's state, and averages the gradients in each backward pass.

    Parameters that some or all ranks did not use are always allowed for, so `find_unused_parameters` and
    `static_graph` change nothing; nor does `gradient_as_bucket_view`, which only saves memory.
    """

    def __init__(
        self,
        module: Module,
        device_ids: Any = None,
        output_device: Any = None,
        dim: int = 0,
        broadcast_buffers: bool = True,
        init_sync: bool = True,
        process_group: Any = None,
        bucket_cap_mb: float | None = None,
        find_unused_parameters: bool = False,
        check_reduction: bool = False,
        gradient_as_bucket_view: bool = False,
        static_graph: bool = False,
    ) -> None:
        super().__init__()
        if device_ids or output_device is not None:
            raise ValueError("device_ids and output_device are for GPUs: leave them out for a module on the CPU")
        trained = [parameter for parameter in module.parameters() if parameter.requires_grad]
        if not trained:
            raise RuntimeError("DistributedDataParallel needs a module with a parameter that requires a gradient")
        self.module, self.process_group, self.broadcast_buffers = module, process_group, broadcast_buffers
        self.require_backward_grad_sync = self.require_forward_param_sync = True
        self._most_bytes = 2**20 * (DEFAULT_BUCKET_MB if bucket_cap_mb is None else bucket_cap_mb)
        shapes: list[Any] = []
        distributed.all_gather_object(shapes, [(tuple(p.shape), str(p.dtype)) for p in trained], process_group)
        if any(theirs != shapes[0] for theirs in shapes):
            raise RuntimeError("DistributedDataParallel needs the same parameters on every rank")
        if init_sync:
            self._take_from_first_rank([*module.parameters(), *(module.buffers() if broadcast_buffers else ())])
        self._averager = _Averager(trained, process_group, self._most_bytes)

    def _take_from_first_rank(self, tensors: list[Tensor]) -> None:
        first = 0 if self.process_group is None else self.process_group.ranks[0]
        by_dtype = sorted(tensors, key=lambda tensor: str(tensor.dtype))
        for bucket in _buckets_of([tensor.data for tensor in by_dtype], self._most_bytes):
            flat = bt.cat([tensor.reshape(-1) for tensor in bucket])
            distributed.broadcast(flat, first, self.process_group)
            for tensor, part in zip(bucket, _parts(flat, bucket)):
                tensor.copy_(part)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        if self.broadcast_buffers and self.require_forward_param_sync:
            self._take_from_first_rank(list(self.module.buffers()))
        self.require_forward_param_sync = bt.is_grad_enabled() and self.require_backward_grad_sync
        if bt.is_grad_enabled():
            self._averager.expect(self.require_backward_grad_sync)
        return self.module(*args, **kwargs)

    @contextmanager
    def no_sync(self) -> Iterator[None]:
        """Forward passes in this block only accumulate; the first one after it averages what they added."""
        before, self.require_backward_grad_sync = self.require_backward_grad_sync, False
        try:
            yield
        finally:
            self.require_backward_grad_sync = before
