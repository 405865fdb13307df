"""Pointwise comparison and selection."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt._core.operators import Infix
from bt._core.tensor import Tensor
from bt._ops.declare import Operand, function, pointwise, public


def _comparison(name: str, alias: str | None, symbol: str, **options: Any) -> Any:
    def compare(input: Tensor, other: Operand) -> Any: ...

    compare.__name__, compare.__doc__ = name, f"`input {symbol} other`, as a bool tensor."
    operator = public(*filter(None, [alias]), inplace=True)(pointwise(comparison=True, **options)(compare))
    setattr(Tensor, f"__{name}__", Infix(operator, f"__{name}__"))
    return operator


eq = _comparison("eq", None, "==", ufunc=np.equal)
ne = _comparison("ne", "not_equal", "!=", ufunc=np.not_equal)
lt = _comparison("lt", "less", "<", kinds="bif")
le = _comparison("le", "less_equal", "<=", kinds="bif")
gt = _comparison("gt", "greater", ">", kinds="bif")
ge = _comparison("ge", "greater_equal", ">=", kinds="bif")


@function
@pointwise(
    input=lambda grad, condition: where(condition, grad, 0),
    other=lambda grad, condition: where(condition, 0, grad),
    masks=1,
)
def where(condition: Tensor, input: Operand, other: Operand) -> Any:
    """`input` where the condition holds, and `other` elsewhere."""
