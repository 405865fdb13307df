"""The numerical limits of dtypes."""

from __future__ import annotations

import math
from typing import Any

from bt._core.dtypes import DType, as_dtype
from bt._ops.declare import FUNCTIONS

# The bits after the point, the exponent of the least normal number, and the greatest number.
_FLOATS = {
    "float8_e4m3fn": (3, -6, 448.0),
    "float8_e4m3fnuz": (3, -7, 240.0),
    "float8_e5m2": (2, -14, 57344.0),
    "float8_e5m2fnuz": (3, -15, 57344.0),
    "float8_e8m0fnu": (0, -127, 2.0**127),
    "float16": (10, -14, 65504.0),
    "bfloat16": (7, -126, (2 - 2.0**-7) * 2.0**127),
    "float32": (23, -126, (2 - 2.0**-23) * 2.0**127),
    "float64": (52, -1022, (2 - 2.0**-52) * 2.0**1023),
}


class _Limits:
    dtype: str
    _printed: tuple[str, ...]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Limits) and other.dtype == self.dtype

    def __hash__(self) -> int:
        return hash(self.dtype)

    def __repr__(self) -> str:
        fields = "".join(f"{name}={getattr(self, name):g}, " for name in self._printed)
        return f"{type(self).__name__}({fields}dtype={self.dtype})"


class finfo(_Limits):
    """The range and precision of a floating-point dtype (by default the default one), or of a complex one's parts."""

    __module__ = "bt"
    _printed = ("resolution", "min", "max", "eps", "smallest_normal", "tiny")

    def __init__(self, type: DType | Any = None) -> None:
        real = as_dtype(type).to_real()
        if real.name not in _FLOATS:
            raise TypeError(f"torch.finfo() requires a floating point input type. Use torch.iinfo to handle '{real}'")
        fraction, exponent, self.max = _FLOATS[real.name]
        self.dtype, self.bits, self.eps = real.name, 8 * real.itemsize, 2.0**-fraction
        self.tiny = self.smallest_normal = 2.0**exponent
        self.min = -self.max if real.is_signed else self.tiny
        self.resolution = 10.0 ** -int(fraction * math.log10(2))


class iinfo(_Limits):
    """The range of an integer dtype."""

    __module__ = "bt"
    _printed = ("min", "max")

    def __init__(self, type: DType | Any) -> None:
        dtype = as_dtype(type)
        if "int" not in dtype.name:
            raise TypeError(f"torch.iinfo() requires an integer input type. Use torch.finfo to handle '{dtype}'")
        self.dtype, self.bits = dtype.name, 8 * dtype.itemsize
        self.max = 2 ** (self.bits - dtype.is_signed) - 1
        self.min = -self.max - 1 if dtype.is_signed else 0


FUNCTIONS.update(finfo=finfo, iinfo=iinfo)
