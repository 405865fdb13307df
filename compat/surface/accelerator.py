"""Reports that there is no accelerator."""

from types import ModuleType
from typing import Any, NoReturn

import bt
from bt._absent import absent_class, never, nothing_to_do, zero
from bt._ops.devices import DeviceLike

Event, Stream = (absent_class(name, "it needs an accelerator") for name in ("Event", "Stream"))
is_available, device_count, empty_cache = never, zero, nothing_to_do


def current_accelerator(check_available: bool = False) -> None:
    """The accelerator's device, of which there is none."""


def _needs_an_accelerator(*args: Any, **kwargs: Any) -> NoReturn:
    raise RuntimeError("Cannot access accelerator device when none is available.")


synchronize = set_device_index = current_device_index = current_stream = _needs_an_accelerator


def get_device_module(device: DeviceLike = None) -> ModuleType:
    """The module of a kind of device, such as `bt.cuda`. By default it is `bt.cpu`."""
    kind = "cpu" if device is None else bt.device(device).type
    if not hasattr(bt, kind):
        raise RuntimeError(f"Device '{kind}' does not have a corresponding module registered as 'torch.{kind}'.")
    return getattr(bt, kind)
