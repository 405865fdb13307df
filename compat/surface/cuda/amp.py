"""The older spellings of `amp` for a GPU, which turn themselves off where there is none."""

from functools import partial
from typing import Any

from bt import amp

autocast = partial(amp.autocast, "cuda")
custom_fwd = partial(amp.custom_fwd, device_type="cuda")
custom_bwd = partial(amp.custom_bwd, device_type="cuda")


class GradScaler(amp.GradScaler):
    """`amp.GradScaler` for the "cuda" device."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__("cuda", *args, **options)
