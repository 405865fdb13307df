"""The Adamax optimizer."""

from __future__ import annotations

import bt
from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State
from bt.optim.optimizer import Group, ParamsT


class Adamax(Elementwise):
    """Adam with a decaying maximum in place of the root mean square."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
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
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
                capturable=capturable,
            ),
        )

    def _buffer_names(self, group: Group) -> list[str]:
        return ["exp_avg", "exp_inf"]

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        (beta1, beta2), step = map(float, group["betas"]), float(state["step"])
        peak = state["exp_inf"].copy_(bt.maximum(state["exp_inf"] * beta2, grad.abs() + group["eps"]))
        weights.sub_(state["exp_avg"].lerp_(grad, 1 - beta1) * (group["lr"] / (1 - beta1**step)) / peak)
