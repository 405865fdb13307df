"""The layer that mixes groups of channels."""

from __future__ import annotations

from bt._core.tensor import Tensor
from bt._ops.shuffling import channel_shuffle
from bt.nn.modules._settings import SettingsModule

__all__ = ["ChannelShuffle"]


class ChannelShuffle(SettingsModule):
    """Deals out the channels, one from each group in turn."""

    _shown = ("groups",)

    def __init__(self, groups: int) -> None:
        super().__init__()
        self.groups = groups

    def forward(self, input: Tensor) -> Tensor:
        return channel_shuffle(input, self.groups)
