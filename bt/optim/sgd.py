"""The SGD optimizer."""

from __future__ import annotations

import bt
from bt._core.kernels.updates import Rule
from bt._core.tensor import Tensor
from bt._core.updates import fused_step
from bt.optim._elementwise import Elementwise, State
from bt.optim.optimizer import Group, ParamsT


class SGD(Elementwise):
    """Gradient descent, with momentum if asked."""

    _splits_complex = False

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening):
            raise ValueError("Nesterov momentum requires a momentum and zero dampening")
        super().__init__(
            params,
            dict(
                lr=lr,
                momentum=momentum,
                dampening=dampening,
                weight_decay=weight_decay,
                nesterov=nesterov,
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
                fused=fused,
            ),
        )

    def _prepare(self, parameter: Tensor, group: Group) -> None:
        """The momentum starts as the first gradient, so nothing is set up before it."""

    def _fused(self, parameters: list[Tensor], group: Group) -> list[Tensor]:
        momentum = group["momentum"]
        return fused_step(
            Rule.SGD,
            parameters,
            self.state,
            momentum and "momentum_buffer",
            None,
            None,
            group["lr"],
            group["maximize"],
            group["weight_decay"],
            momentum,
            1 - group["dampening"],
            nesterov=group["nesterov"],
        )

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        if momentum := group["momentum"]:
            if (velocity := state.get("momentum_buffer")) is None:
                velocity = state["momentum_buffer"] = bt.empty_like(weights).copy_(grad)
            else:
                velocity.mul_(momentum).add_(grad, alpha=1 - group["dampening"])
            grad = grad.add(velocity, alpha=momentum) if group["nesterov"] else velocity
        weights.sub_(grad * group["lr"])
