"""The Adafactor optimizer."""

from __future__ import annotations

import bt
from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State
from bt.optim.optimizer import Group, ParamsT


class Adafactor(Elementwise):
    """Adam without momentum, which keeps only the row and column means of a matrix's squared gradient."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        beta2_decay: float = -0.8,
        eps: tuple[float | None, float] = (None, 1e-3),
        d: float = 1.0,
        weight_decay: float = 0.0,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
    ) -> None:
        if beta2_decay > 0 or d < 1 or min(eps[0] or 0, eps[1]) < 0:
            raise ValueError(f"Adafactor needs beta2_decay <= 0, d >= 1 and eps >= 0, not {beta2_decay}, {d} and {eps}")
        super().__init__(
            params,
            dict(
                lr=lr,
                beta2_decay=beta2_decay,
                eps=eps,
                d=d,
                weight_decay=weight_decay,
                foreach=foreach,
                maximize=maximize,
            ),
        )

    def _decayed(self, weights: Tensor, grad: Tensor, group: Group) -> Tensor:
        return grad  # the step's size depends on the weights before they decay

    def _fresh_state(self, parameter: Tensor, group: Group) -> State:
        if parameter.is_complex():
            raise RuntimeError("Adafactor does not support complex parameters")
        if parameter.ndim < 2:
            return {"variance": bt.zeros_like(parameter)}
        *batch, rows, columns = parameter.shape
        return {"row_var": parameter.new_zeros(*batch, rows, 1), "col_var": parameter.new_zeros(*batch, 1, columns)}

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        step, rate, (floor, least_scale) = float(state["step"]), float(group["lr"]), group["eps"]
        floor = bt.finfo(weights.dtype).eps if floor is None else floor
        size = max(least_scale, float(weights.square().mean().sqrt())) * min(rate, step**-0.5)
        square, intake = grad.square(), step ** group["beta2_decay"]
        if grad.ndim < 2:
            variance = state["variance"].lerp_(square, intake)
        else:
            rows = state["row_var"].lerp_(square.mean(-1, keepdim=True), intake)
            columns = state["col_var"].lerp_(square.mean(-2, keepdim=True), intake)
            variance = rows * columns / rows.mean(-2, keepdim=True).clamp(min=floor)
        change = variance.clamp(min=floor**2).rsqrt() * grad
        excess = max(1.0, float(change.square().mean().sqrt()) / group["d"])
        weights.mul_(1 - rate * group["weight_decay"]).sub_(change, alpha=size / excess)
