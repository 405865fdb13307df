"""The tensor as a Python object: hashing, membership, and small facts about it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from bt._core.interop import from_data
from bt._core.tensor import Tensor, detached
from bt._ops.declare import FUNCTIONS, attribute, method, public


@method
def __contains__(self: Tensor, element: Any) -> bool:
    if not isinstance(element, Tensor | int | float | complex | np.number | np.bool_):
        raise RuntimeError(f"Tensor.__contains__ only supports Tensor or scalar, but you passed in a {type(element)}.")
    return bool((self == element).any())


@method
def __reversed__(self: Tensor) -> Tensor:
    return self.flip(0) if self.ndim else self


@attribute
def nbytes(self: Tensor) -> int:
    """The bytes that the elements would take without gaps or repeats."""
    return self.numel() * self.dtype.itemsize


@public()
def is_signed(input: Tensor) -> bool:
    """Whether the dtype has negative numbers."""
    return input.dtype.is_signed


@public()
def is_inference(input: Tensor) -> bool:
    """Whether the tensor's memory was allocated inside `inference_mode`."""
    return input._storage.is_inference


@method
def dim_order(self: Tensor) -> tuple[int, ...]:
    """The axes from the outermost in memory to the innermost."""
    strides = self.stride()
    return tuple(range(self.ndim) if self.is_contiguous() else sorted(range(self.ndim), key=lambda i: -strides[i]))


@method
def is_pinned(self: Tensor, device: Any = None) -> bool:
    """False, as only accelerators pin memory."""
    return False


@method
def pin_memory(self: Tensor, device: Any = None) -> Tensor:
    """Raises, as only accelerators pin memory."""
    raise RuntimeError("pinned memory needs an accelerator, and bt runs on the CPU only")


@method
def to_dense(self: Tensor, dtype: Any = None, *, masked_grad: bool | None = None) -> Tensor:
    """The tensor itself, which is dense, or with `dtype` a conversion."""
    return self.to(dtype=dtype)


@method
def module_load(self: Tensor, other: Tensor, assign: bool = False) -> Tensor:
    """What a module keeps on loading `other` in place of this tensor: `other` if `assign`, or else a copy in this."""
    return (other if assign else self.copy_(other)).detach()


def typename(obj: Any, /) -> str:
    """The legacy type name of a tensor, such as "torch.FloatTensor", or the full name of any other object's class."""
    if isinstance(obj, Tensor):
        return obj.type()
    named = obj if hasattr(obj, "__qualname__") else type(obj)
    module = getattr(obj, "__module__", None)
    return named.__qualname__ if module in (None, "builtins") else f"{module}.{named.__qualname__}"


def _overwrite_with_calls(target: Tensor, function: Callable[..., Any], *others: Tensor) -> Tensor:
    if any(tensor.requires_grad for tensor in (target, *others)):
        raise RuntimeError("Can't map a Python function over a tensor that requires grad. Use detach() first.")
    columns = [detached(tensor).expand(target.shape).reshape(-1).tolist() for tensor in (target, *others)]
    return target.copy_(from_data(list(map(function, *columns)), target.dtype).view(target.shape))


@method
def apply_(self: Tensor, callable: Callable[[Any], Any]) -> Tensor:
    """Replaces each element with a Python function of it."""
    return _overwrite_with_calls(self, callable)


@method
def map_(self: Tensor, tensor: Tensor, callable: Callable[[Any, Any], Any]) -> Tensor:
    """Replaces each element with a Python function of it and of the matching element of `tensor`."""
    return _overwrite_with_calls(self, callable, tensor)


@method
def map2_(self: Tensor, x: Tensor, y: Tensor, callable: Callable[[Any, Any, Any], Any]) -> Tensor:
    """Replaces each element with a Python function of it and of the matching elements of `x` and `y`."""
    return _overwrite_with_calls(self, callable, x, y)


Tensor.__hash__ = object.__hash__
Tensor.const_data_ptr, Tensor.dense_dim, Tensor.sparse_dim = Tensor.data_ptr, Tensor.dim, lambda self: 0
Tensor.is_ipu = Tensor.is_maia = Tensor.is_mkldnn = Tensor.is_mtia = Tensor.is_vulkan = Tensor.is_xla = False
Tensor.is_sparse_csr = Tensor.volatile = False
FUNCTIONS["typename"] = typename
