"""The Adam optimizer."""

from __future__ import annotations

import math

import bt
from bt._core.kernels.updates import Rule
from bt._core.tensor import Tensor
from bt._core.updates import fused_step
from bt.optim._elementwise import Elementwise, State, decay_square
from bt.optim.optimizer import Group, ParamsT


class Adam(Elementwise):
    """Steps by the gradient's running mean over its running root mean square."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:

        if foreach and not capturable and any(isinstance(value, Tensor) for value in (lr, *betas)):
            raise ValueError("with foreach=True, a Tensor lr or beta needs capturable=True")
        super().__init__(
            params,
            dict(
                lr=lr,
                betas=betas,
                eps=eps,
                weight_decay=weight_decay,
                amsgrad=amsgrad,
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
                capturable=capturable,
                fused=fused,
                decoupled_weight_decay=decoupled_weight_decay,
            ),
        )

    def _buffer_names(self, group: Group) -> list[str]:
        return ["exp_avg", "exp_avg_sq", *(["max_exp_avg_sq"] if group["amsgrad"] else [])]

    def _fused(self, parameters: list[Tensor], group: Group) -> list[Tensor]:
        (beta1, beta2), rate, decay = group["betas"], group["lr"], group["weight_decay"]
        penalty, shrink = (0, 1 - rate * decay) if group["decoupled_weight_decay"] else (decay, 1)
        largest = group["amsgrad"] and "max_exp_avg_sq"
        return fused_step(
            Rule.ADAM,
            parameters,
            self.state,
            "exp_avg",
            "exp_avg_sq",
            largest,
            rate,
            group["maximize"],
            penalty,
            beta1,
            1 - beta1,
            beta2,
            group["eps"],
            shrink,
        )

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        (beta1, beta2), step = map(float, group["betas"]), float(state["step"])
        mean, square = state["exp_avg"].lerp_(grad, 1 - beta1), decay_square(state["exp_avg_sq"], grad, beta2)
        if group["amsgrad"]:
            square = state["max_exp_avg_sq"].copy_(bt.maximum(state["max_exp_avg_sq"].clone(), square.clone()))
        weights.sub_(
            mean * (group["lr"] / (1 - beta1**step)) / (square.sqrt() / math.sqrt(1 - beta2**step) + group["eps"])
        )
