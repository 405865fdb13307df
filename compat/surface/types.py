"""Type aliases that programs annotate with."""

from bt import Size, Tensor, device

__all__ = ["Device", "Number", "Size", "Tensor"]

Number = int | float | bool
Device = device | str | int | None
