"""Padding layers."""

from __future__ import annotations

from typing import ClassVar

from bt._core.tensor import Tensor
from bt._ops.spatial import Ints
from bt.nn.functional.padding import pad
from bt.nn.modules.module import Module
from bt.nn.modules.utils import _ntuple

__all__ = [
    "CircularPad1d",
    "CircularPad2d",
    "CircularPad3d",
    "ConstantPad1d",
    "ConstantPad2d",
    "ConstantPad3d",
    "ReflectionPad1d",
    "ReflectionPad2d",
    "ReflectionPad3d",
    "ReplicationPad1d",
    "ReplicationPad2d",
    "ReplicationPad3d",
    "ZeroPad1d",
    "ZeroPad2d",
    "ZeroPad3d",
]


class _PadNd(Module):
    _rank: ClassVar[int]
    _mode: ClassVar[str]

    def __init__(self, padding: Ints) -> None:
        super().__init__()
        self.padding = _ntuple(2 * self._rank)(padding)

    def forward(self, input: Tensor) -> Tensor:
        return pad(input, self.padding, self._mode)

    def extra_repr(self) -> str:
        return str(self.padding)


class _ConstantPadNd(_PadNd):
    def __init__(self, padding: Ints, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def forward(self, input: Tensor) -> Tensor:
        return pad(input, self.padding, "constant", self.value)

    def extra_repr(self) -> str:
        return f"padding={self.padding}, value={self.value}"


class _ZeroPadNd(_ConstantPadNd):
    def __init__(self, padding: Ints) -> None:
        super().__init__(padding, 0.0)

    extra_repr = _PadNd.extra_repr


class _CircularPadNd(_PadNd):
    def forward(self, input: Tensor) -> Tensor:
        if input.ndim - self._rank not in (1, 2):
            raise ValueError(f"expected {self._rank + 1}D or {self._rank + 2}D input (got {input.ndim}D input)")
        return pad(input, self.padding, "circular")


class ConstantPad1d(_ConstantPadNd):
    """Extends sequences with a value."""

    _rank = 1


class ConstantPad2d(_ConstantPadNd):
    """Extends images with a value."""

    _rank = 2


class ConstantPad3d(_ConstantPadNd):
    """Extends volumes with a value."""

    _rank = 3


class ZeroPad1d(_ZeroPadNd, ConstantPad1d):
    """Extends sequences with zeros."""


class ZeroPad2d(_ZeroPadNd, ConstantPad2d):
    """Extends images with zeros."""


class ZeroPad3d(_ZeroPadNd, ConstantPad3d):
    """Extends volumes with zeros."""


class ReflectionPad1d(_PadNd):
    """Extends sequences with their mirror image."""

    _rank, _mode = 1, "reflect"


class ReflectionPad2d(_PadNd):
    """Extends images with their mirror image."""

    _rank, _mode = 2, "reflect"


class ReflectionPad3d(_PadNd):
    """Extends volumes with their mirror image."""

    _rank, _mode = 3, "reflect"


class ReplicationPad1d(_PadNd):
    """Extends sequences by repeating their edges."""

    _rank, _mode = 1, "replicate"


class ReplicationPad2d(_PadNd):
    """Extends images by repeating their edges."""

    _rank, _mode = 2, "replicate"


class ReplicationPad3d(_PadNd):
    """Extends volumes by repeating their edges."""

    _rank, _mode = 3, "replicate"


class CircularPad1d(_CircularPadNd):
    """Extends sequences by wrapping around."""

    _rank = 1


class CircularPad2d(_CircularPadNd):
    """Extends images by wrapping around."""

    _rank = 2


class CircularPad3d(_CircularPadNd):
    """Extends volumes by wrapping around."""

    _rank = 3
