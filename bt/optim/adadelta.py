"""The Adadelta optimizer."""

from __future__ import annotations

from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State, decay_square
from bt.optim.optimizer import Group, ParamsT


class Adadelta(Elementwise):
    """Scales the gradient by the ratio of recent updates to recent gradients."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:

        super().__init__(
            params,
            dict(
                lr=lr,
                rho=rho,
                eps=eps,
                weight_decay=weight_decay,
                foreach=foreach,
                capturable=capturable,
                maximize=maximize,
                differentiable=differentiable,
            ),
        )

    def _buffer_names(self, group: Group) -> list[str]:
        return ["square_avg", "acc_delta"]

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        square = decay_square(state["square_avg"], grad, group["rho"])
        change = (state["acc_delta"] + group["eps"]).sqrt() / (square + group["eps"]).sqrt() * grad
        decay_square(state["acc_delta"], change, group["rho"])
        weights.sub_(change * group["lr"])
