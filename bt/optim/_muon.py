"""The Muon optimizer."""

from __future__ import annotations

import math

import bt
from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise, State
from bt.optim.optimizer import Group, ParamsT


class Muon(Elementwise):
    """Momentum for matrices, made nearly orthogonal by Newton-Schulz iterations before each step."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        weight_decay: float = 0.1,
        momentum: float = 0.95,
        nesterov: bool = True,
        ns_coefficients: tuple[float, float, float] = (3.4445, -4.775, 2.0315),
        eps: float = 1e-7,
        ns_steps: int = 5,
        adjust_lr_fn: str | None = None,
    ) -> None:
        if adjust_lr_fn not in (None, "original", "match_rms_adamw"):
            raise ValueError(f"adjust_lr_fn is 'original' or 'match_rms_adamw', not {adjust_lr_fn!r}")
        super().__init__(
            params,
            dict(
                lr=lr,
                weight_decay=weight_decay,
                momentum=momentum,
                nesterov=nesterov,
                ns_coefficients=ns_coefficients,
                eps=eps,
                ns_steps=ns_steps,
                adjust_lr_fn=adjust_lr_fn,
            ),
        )
        if any(parameter.ndim != 2 for group in self.param_groups for parameter in group["params"]):
            raise ValueError("Muon only supports 2D parameters: give the others to another optimizer")

    def _prepare(self, parameter: Tensor, group: Group) -> None:
        if parameter.is_complex():
            raise RuntimeError("Muon does not support complex parameters")
        if not self.state[parameter]:
            self.state[parameter]["momentum_buffer"] = bt.zeros_like(parameter)

    def _decayed(self, weights: Tensor, grad: Tensor, group: Group) -> Tensor:
        weights.mul_(1 - group["lr"] * group["weight_decay"])
        return grad

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        velocity = state["momentum_buffer"].lerp_(grad, 1 - group["momentum"])
        change = (grad.lerp(velocity, group["momentum"]) if group["nesterov"] else velocity).bfloat16()
        (rows, columns), (linear, cubic, quintic) = weights.shape, group["ns_coefficients"]
        wide = change.t() if rows > columns else change
        wide = wide / wide.norm().clamp(min=group["eps"])
        for _ in range(group["ns_steps"]):
            gram = wide @ wide.t()
            wide = bt.addmm(wide, bt.addmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
        like_adam = group["adjust_lr_fn"] == "match_rms_adamw"
        scale = 0.2 * math.sqrt(max(rows, columns)) if like_adam else math.sqrt(max(1, rows / columns))
        weights.sub_(wide.t() if rows > columns else wide, alpha=float(group["lr"]) * scale)
