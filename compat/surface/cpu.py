"""The CPU, through the interface that accelerators have."""

from bt._absent import nothing_to_do

synchronize = set_device = nothing_to_do


def is_available() -> bool:
    """Always true."""
    return True


def device_count() -> int:
    """The CPU counts as one device, whatever its cores."""
    return 1


def current_device() -> str:
    """Always "cpu"."""
    return "cpu"
