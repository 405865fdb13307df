"""The few names of PyTorch's extension module that libraries reach for."""

from bt._absent import nothing_to_do

from bt import Generator, Size, Tensor, device, dtype

__all__ = ["Generator", "Size", "TensorBase", "device", "dtype"]

TensorBase = _TensorBase = Tensor
_log_api_usage_once = _get_tracing_state = nothing_to_do
