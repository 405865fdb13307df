"""The profiler's older interface."""

from typing import Any

from bt import profiler
from bt.profiler import record_function

__all__ = ["profile", "record_function"]


class profile(profiler.profile):
    """`torch.profiler.profile` without a schedule."""

    def __init__(self, enabled: bool = True, *, use_cuda: bool = False, use_device: Any = None, **options: Any) -> None:
        action = profiler.ProfilerAction.RECORD if enabled else profiler.ProfilerAction.NONE
        super().__init__(schedule=lambda step: action, **options)

    def table(self, *args: Any, **options: Any) -> str:
        """Every call recorded, as text."""
        return self.events().table(*args, **options)

    __str__ = table
