"""The few names of PyTorch's extension module that libraries reach for."""

from types import SimpleNamespace
from typing import Any

from bt import Generator, Size, Tensor, device, dtype
from bt._absent import nothing_to_do
from bt._ops.interception import disabled_torch_function
from bt.nn.modules.module import _device_and_dtype
from bt.overrides import DisableTorchFunctionSubclass

__all__ = ["DisableTorchFunctionSubclass", "Generator", "Size", "TensorBase", "device", "dtype"]

TensorBase = _TensorBase = Tensor
_disabled_torch_function_impl = disabled_torch_function
_log_api_usage_once = _get_tracing_state = nothing_to_do


def _get_accelerator() -> device:
    return device("cpu")


def _parse_to(*args: Any, non_blocking: bool = False, memory_format: Any = None, **kwargs: Any) -> tuple[Any, ...]:
    non_blocking = non_blocking or any(argument is True for argument in args)
    return *_device_and_dtype(*args, **kwargs), non_blocking, memory_format


_nn = SimpleNamespace(_parse_to=_parse_to)
