"""The reductions of losses, and the two flags that older programs choose them with."""

from __future__ import annotations

import warnings

from bt._ops.losses import REDUCTIONS, checked_reduction


def get_enum(reduction: str) -> int:
    """The number by which the losses in `bt` know a reduction."""
    return REDUCTIONS.index(checked_reduction(reduction))


def chosen(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """The reduction that the deprecated flags ask for, if either is given."""
    if size_average is None and reduce is None:
        return reduction
    reduction = "none" if reduce not in (None, True) else "mean" if size_average in (None, True) else "sum"
    warnings.warn(f"size_average and reduce are deprecated: pass reduction='{reduction}'.", stacklevel=3)
    return reduction
