"""The Rprop optimizer."""

from __future__ import annotations

import bt
from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State, filled_like
from bt.optim.optimizer import Group, ParamsT


class Rprop(Elementwise):
    """Moves each weight by a step of its own, which grows while the gradient keeps its sign."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50),
        *,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        if not 0 < etas[0] < 1 < etas[1]:
            raise ValueError(f"Invalid eta values: {etas[0]}, {etas[1]}")
        super().__init__(
            params,
            dict(
                lr=lr,
                etas=etas,
                step_sizes=step_sizes,
                capturable=capturable,
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
            ),
        )

    def _fresh_state(self, parameter: Tensor, group: Group) -> State:
        return {"prev": bt.zeros_like(parameter), "step_size": filled_like(parameter, group["lr"])}

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        agreement, (shrink, grow) = grad * state["prev"].clone(), group["etas"]
        factor = bt.ones_like(grad).masked_fill_(agreement > 0, grow).masked_fill_(agreement < 0, shrink)
        sizes = state["step_size"].mul_(factor).clamp_(*group["step_sizes"])
        weights.sub_(state["prev"].copy_(grad.masked_fill(agreement < 0, 0)).sign() * sizes)
