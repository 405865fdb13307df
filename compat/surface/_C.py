"""The few names of PyTorch's extension module that libraries reach for."""

from bt._absent import nothing_to_do
from bt._ops.interception import disabled_torch_function
from bt.overrides import DisableTorchFunctionSubclass

from bt import Generator, Size, Tensor, device, dtype

__all__ = ["DisableTorchFunctionSubclass", "Generator", "Size", "TensorBase", "device", "dtype"]

TensorBase = _TensorBase = Tensor
_disabled_torch_function_impl = disabled_torch_function
_log_api_usage_once = _get_tracing_state = nothing_to_do
