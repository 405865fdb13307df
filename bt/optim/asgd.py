"""The ASGD optimizer."""

from __future__ import annotations

import bt
from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State, scalar
from bt.optim.optimizer import Group, ParamsT


class ASGD(Elementwise):
    """Gradient descent at a falling rate, which keeps the mean of the weights after step `t0` in `ax`."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:

        super().__init__(
            params,
            dict(
                lr=lr,
                lambd=lambd,
                alpha=alpha,
                t0=t0,
                weight_decay=weight_decay,
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
                capturable=capturable,
            ),
        )

    def _fresh_state(self, parameter: Tensor, group: Group) -> State:
        return {"eta": scalar(group["lr"]), "mu": scalar(1), "ax": bt.zeros_like(parameter)}

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        step, rate, share = float(state["step"]), float(state["eta"]), float(state["mu"])
        weights.mul_(1 - group["lambd"] * rate).sub_(grad, alpha=rate)
        state["ax"].lerp_(weights, share)
        state["eta"].fill_(float(group["lr"] / (1 + group["lambd"] * group["lr"] * step) ** group["alpha"]))
        state["mu"].fill_(1 / max(1, step - group["t0"]))
