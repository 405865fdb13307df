"""Questions about where and how a tensor's elements lie, and the moves that a CPU-only library cannot make."""

from __future__ import annotations

from typing import Any

from bt._core.tensor import Tensor
from bt._ops.declare import method, public
from bt._ops.devices import DeviceLike, channels_last, channels_last_3d


@public()
def get_device(input: Tensor) -> int:
    """The index of the tensor's accelerator, which is -1 for none."""
    return -1


@method
def cuda(self: Tensor, device: DeviceLike = None, non_blocking: bool = False, memory_format: Any = None) -> Tensor:
    """Raises, as in a PyTorch that was built without CUDA."""
    return self.to("cuda")


@method
def is_pinned(self: Tensor, device: DeviceLike = None) -> bool:
    """Whether the memory is locked for an accelerator, which it never is."""
    return False


@method
def pin_memory(self: Tensor, device: DeviceLike = None) -> Tensor:
    """Raises, as there is no accelerator to lock memory for."""
    raise RuntimeError("pinned memory needs an accelerator, and bt runs on the CPU only")


@public()
def is_same_size(input: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same shape."""
    return input.shape == other.shape


@public()
def is_nonzero(input: Tensor) -> bool:
    """Whether the tensor's only element is not zero."""
    return bool(input)


@public()
def is_distributed(input: Tensor) -> bool:
    """Whether the elements are spread over processes, which they never are."""
    return False


@method
def dim_order(self: Tensor, *, ambiguity_check: Any = False) -> tuple[int, ...]:
    """The axes from outermost to innermost in memory."""
    if ambiguity_check:
        raise NotImplementedError("dim_order's ambiguity_check is not implemented")
    if self.is_contiguous():
        return tuple(range(self.ndim))
    if self.is_contiguous(channels_last) or self.is_contiguous(channels_last_3d):
        return (0, *range(2, self.ndim), 1)
    gapless = self.detach().to("meta")
    return tuple(sorted(range(self.ndim), key=gapless.stride, reverse=True))


@method
def dense_dim(self: Tensor) -> int:
    """The number of axes that are stored in full: all of them."""
    return self.ndim


@method
def sparse_dim(self: Tensor) -> int:
    """The number of sparse axes: none."""
    return 0


@method
def to_dense(self: Tensor, dtype: Any = None, *, masked_grad: bool | None = None) -> Tensor:
    """The tensor itself, which is dense already, or its conversion to a dtype."""
    return self.to(dtype)
