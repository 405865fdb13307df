"""Reports that there is no XPU device."""

from bt._absent import never, nothing_to_do, zero

is_available = is_initialized = is_current_stream_capturing = never
manual_seed = manual_seed_all = empty_cache = nothing_to_do
device_count = zero
