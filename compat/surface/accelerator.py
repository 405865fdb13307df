"""Reports that there is no accelerator."""

from typing import Any, NoReturn

from bt._absent import never, nothing_to_do, zero

is_available, device_count, empty_cache = never, zero, nothing_to_do


def current_accelerator(check_available: bool = False) -> None:
    """The accelerator's device, of which there is none."""


def _needs_an_accelerator(*args: Any, **kwargs: Any) -> NoReturn:
    raise RuntimeError("Cannot access accelerator device when none is available.")


synchronize = set_device_index = current_device_index = current_stream = _needs_an_accelerator
