"""The Adagrad optimizer."""

from __future__ import annotations

from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State, filled_like
from bt.optim.optimizer import Group, ParamsT


class Adagrad(Elementwise):
    """Divides the gradient by the root of the sum of all its squares so far."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:

        super().__init__(
            params,
            dict(
                lr=lr,
                lr_decay=lr_decay,
                weight_decay=weight_decay,
                initial_accumulator_value=initial_accumulator_value,
                eps=eps,
                foreach=foreach,
                maximize=maximize,
                differentiable=differentiable,
                fused=fused,
            ),
        )
        for group in self.param_groups:
            for parameter in group["params"]:
                self._prepare(parameter, group)

    def share_memory(self) -> None:
        """Moves the sums to memory that child processes share."""
        for state in self.state.values():
            state["sum"].share_memory_()

    def _fresh_state(self, parameter: Tensor, group: Group) -> State:
        return {"sum": filled_like(parameter, group["initial_accumulator_value"])}

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        rate = group["lr"] / (1 + (float(state["step"]) - 1) * group["lr_decay"])
        weights.sub_(grad * rate / (state["sum"].addcmul_(grad, grad).sqrt() + group["eps"]))
