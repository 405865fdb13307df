"""Layers that trade channels for pixels."""

from __future__ import annotations

from bt._core.tensor import Tensor
from bt._ops.shuffling import pixel_shuffle, pixel_unshuffle
from bt.nn.modules._settings import SettingsModule

__all__ = ["PixelShuffle", "PixelUnshuffle"]


class PixelShuffle(SettingsModule):
    """Spreads runs of channels over squares of pixels."""

    _shown = ("upscale_factor",)

    def __init__(self, upscale_factor: int) -> None:
        super().__init__()
        self.upscale_factor = upscale_factor

    def forward(self, input: Tensor) -> Tensor:
        return pixel_shuffle(input, self.upscale_factor)


class PixelUnshuffle(SettingsModule):
    """Turns squares of pixels into runs of channels."""

    _shown = ("downscale_factor",)

    def __init__(self, downscale_factor: int) -> None:
        super().__init__()
        self.downscale_factor = downscale_factor

    def forward(self, input: Tensor) -> Tensor:
        return pixel_unshuffle(input, self.downscale_factor)
