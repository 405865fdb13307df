"""The RAdam optimizer."""

from __future__ import annotations

import math

from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State, decay_square
from bt.optim.optimizer import Group, ParamsT


class RAdam(Elementwise):
    """Adam that trusts its estimate of the variance only once enough steps stand behind it."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:

        super().__init__(
            params,
            dict(
                lr=lr,
                betas=betas,
                eps=eps,
                weight_decay=weight_decay,
                decoupled_weight_decay=decoupled_weight_decay,
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
                capturable=capturable,
            ),
        )

    def _buffer_names(self, group: Group) -> list[str]:
        return ["exp_avg", "exp_avg_sq"]

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        (beta1, beta2), step = map(float, group["betas"]), float(state["step"])
        mean, square = state["exp_avg"].lerp_(grad, 1 - beta1), decay_square(state["exp_avg_sq"], grad, beta2)
        change = mean * (group["lr"] / (1 - beta1**step))
        limit = 2 / (1 - beta2) - 1
        window = limit - 2 * step * beta2**step / (1 - beta2**step)
        if window > 5:
            trust = (window - 4) * (window - 2) * limit / ((limit - 4) * (limit - 2) * window)
            change = change * math.sqrt(trust * (1 - beta2**step)) / (square.sqrt() + group["eps"])
        weights.sub_(change)
