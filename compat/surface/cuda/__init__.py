"""Reports that there is no GPU, as PyTorch's CPU build does."""

from typing import Any, NoReturn

from bt.cuda import amp

from bt import OutOfMemoryError
from bt._absent import absent_class, never, nothing_to_do, zero

is_available = is_initialized = is_bf16_supported = is_tf32_supported = is_current_stream_capturing = never
manual_seed = manual_seed_all = seed = seed_all = empty_cache = set_rng_state_all = nothing_to_do
device_count = memory_allocated = max_memory_allocated = memory_reserved = max_memory_reserved = zero


def _needs_a_gpu(*args: Any, **kwargs: Any) -> NoReturn:
    raise AssertionError("Torch not compiled with CUDA enabled: bt runs on the CPU only")


init = synchronize = current_device = set_device = current_stream = default_stream = stream = _needs_a_gpu
get_device_name = get_device_capability = get_device_properties = mem_get_info = memory_summary = _needs_a_gpu
reset_peak_memory_stats = get_rng_state = set_rng_state = _needs_a_gpu
Stream, StreamContext, Event, CUDAGraph, graph, device, FloatTensor, LongTensor = (
    absent_class(f"cuda.{name}", "it needs a GPU")
    for name in ("Stream", "StreamContext", "Event", "CUDAGraph", "graph", "device", "FloatTensor", "LongTensor")
)


def get_rng_state_all() -> list[Any]:
    """The generator state of every GPU."""
    return []
