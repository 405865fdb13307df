"""The RMSprop optimizer."""

from __future__ import annotations

from bt._core.kernels.updates import Rule
from bt._core.tensor import Tensor
from bt._core.updates import fused_step
from bt.optim._elementwise import Elementwise, State, decay_square
from bt.optim.optimizer import Group, ParamsT


class RMSprop(Elementwise):
    """Divides the gradient by its running root mean square, or if `centered` its deviation."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:

        super().__init__(
            params,
            dict(
                lr=lr,
                alpha=alpha,
                eps=eps,
                weight_decay=weight_decay,
                momentum=momentum,
                centered=centered,
                capturable=capturable,
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
            ),
        )

    def _buffer_names(self, group: Group) -> list[str]:
        return [
            "square_avg",
            *(["momentum_buffer"] if group["momentum"] else []),
            *(["grad_avg"] if group["centered"] else []),
        ]

    def _fused(self, parameters: list[Tensor], group: Group) -> list[Tensor]:
        buffers = group["momentum"] and "momentum_buffer", "square_avg", group["centered"] and "grad_avg"
        return fused_step(
            Rule.RMSPROP,
            parameters,
            self.state,
            *buffers,
            group["lr"],
            group["maximize"],
            group["weight_decay"],
            group["momentum"],
            1,
            group["alpha"],
            group["eps"],
        )

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        square = decay_square(state["square_avg"], grad, group["alpha"])
        if group["centered"]:
            square = square - state["grad_avg"].lerp_(grad, 1 - group["alpha"]).clone().square()
        change = grad / (square.sqrt() + group["eps"])
        if group["momentum"]:
            change = state["momentum_buffer"].mul_(group["momentum"]).add_(change)
        weights.sub_(change * group["lr"])
