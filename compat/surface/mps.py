"""Reports that there is no Apple GPU."""

from bt.xpu import device_count, empty_cache, is_available, manual_seed

__all__ = ["device_count", "empty_cache", "is_available", "manual_seed"]
