"""The NAdam optimizer."""

from __future__ import annotations

import bt
from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State, decay_square, scalar
from bt.optim.optimizer import Group, ParamsT


class NAdam(Elementwise):
    """Adam with Nesterov's look-ahead, and a momentum that warms up."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum_decay: float = 4e-3,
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
                momentum_decay=momentum_decay,
                decoupled_weight_decay=decoupled_weight_decay,
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
                capturable=capturable,
            ),
        )

    def _fresh_state(self, parameter: Tensor, group: Group) -> State:
        return {"mu_product": scalar(1), "exp_avg": bt.zeros_like(parameter), "exp_avg_sq": bt.zeros_like(parameter)}

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        (beta1, beta2), step = map(float, group["betas"]), float(state["step"])
        now, ahead = (beta1 * (1 - 0.5 * 0.96 ** (time * group["momentum_decay"])) for time in (step, step + 1))
        product = float(state["mu_product"].mul_(now))
        mean, square = state["exp_avg"].lerp_(grad, 1 - beta1), decay_square(state["exp_avg_sq"], grad, beta2)
        blend = grad * ((1 - now) / (1 - product)) + mean * (ahead / (1 - product * ahead))
        weights.sub_(blend * group["lr"] / ((square / (1 - beta2**step)).sqrt() + group["eps"]))
