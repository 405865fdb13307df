"""The base of layers that hold nothing but their settings."""

from __future__ import annotations

from typing import ClassVar

from bt.nn.modules.module import Module


class SettingsModule(Module):
    """Prints the attributes named in `_shown`."""

    _shown: ClassVar[tuple[str, ...]] = ()

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)}" for name in self._shown)
