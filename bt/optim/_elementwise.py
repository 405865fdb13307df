"""What the optimizers that treat each parameter on its own have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.optim.optimizer import Group, Optimizer, ParamsT

State = dict[str, Any]

_NOT_NEGATIVE = "lr eps weight_decay momentum lr_decay initial_accumulator_value momentum_decay rho alpha".split()


def scalar(value: float) -> Tensor:
    """A counter or rate, as checkpoints hold it."""
    return bt.tensor(float(value), dtype=bt.promote_types(bt.get_default_dtype(), bt.float32), device="cpu")


def filled_like(parameter: Tensor, value: float) -> Tensor:
    """A buffer with `value` in every element, and in both parts of a complex one."""
    return bt.full_like(parameter, complex(value, value) if parameter.is_complex() else float(value))


def decay_square(average: Tensor, latest: Tensor, memory: float) -> Tensor:
    """Updates a running mean of squares in place."""
    return average.mul_(memory).addcmul_(latest, latest, value=1 - memory)


def check_settings(settings: Group) -> None:
    """Refuses settings that no optimizer can work with."""
    betas = settings.get("betas", ())
    if len({isinstance(beta, Tensor) for beta in betas}) > 1:
        raise ValueError("betas must be either both floats or both Tensors")
    for name, value in [*((name, settings.get(name)) for name in _NOT_NEGATIVE), *(("beta", beta) for beta in betas)]:
        if isinstance(value, Tensor) and value.numel() != 1:
            raise ValueError(f"a Tensor {name} must have one element")
        if value is None or isinstance(value, tuple):
            continue
        if not value >= 0 or name == "beta" and value >= 1 or name == "rho" and value > 1:
            raise ValueError(f"Invalid {name} value: {value}")
    if settings.get("fused") and (settings.get("foreach") or settings.get("differentiable")):
        raise RuntimeError("`fused` cannot be combined with `foreach` or `differentiable`")


def _as_real(value: Any) -> Any:
    return bt.view_as_real(value) if isinstance(value, Tensor) and value.is_complex() else value


class Elementwise(Optimizer):
    """Runs a fused kernel where there is one that suits the parameter, and `_update` elsewhere.

    `foreach`, `fused` and `capturable` choose among implementations of one formula, so they are only recorded.
    """

    _splits_complex = True  # real and imaginary parts count as separate weights

    def __init__(self, params: ParamsT, defaults: Group) -> None:
        check_settings(defaults)
        super().__init__(params, defaults)

    def _buffer_names(self, group: Group) -> list[str]:
        return []

    def _fresh_state(self, parameter: Tensor, group: Group) -> State:
        return {name: bt.zeros_like(parameter) for name in self._buffer_names(group)}

    def _prepare(self, parameter: Tensor, group: Group) -> None:
        state = self.state[parameter]
        if not state:
            state.update(step=scalar(0), **self._fresh_state(parameter, group))
        elif not isinstance(state["step"], Tensor):
            state["step"] = scalar(state["step"])

    def _fused(self, parameters: list[Tensor], group: Group) -> list[Tensor]:
        """Steps what a kernel can, and returns the other parameters that have gradients."""
        return [parameter for parameter in parameters if parameter.grad is not None]

    def _decayed(self, weights: Tensor, grad: Tensor, group: Group) -> Tensor:
        """Applies the weight decay, to the weights or to the gradient that it returns."""
        if not (decay := group.get("weight_decay")):
            return grad
        if not group.get("decoupled_weight_decay"):
            return grad.add(weights, alpha=float(decay))
        weights.mul_(1 - group["lr"] * decay)
        return grad

    def _update(self, weights: Tensor, grad: Tensor, state: State, group: Group) -> None:
        raise NotImplementedError(f"{type(self).__name__} defines no update")

    def _step_with_operators(self, parameter: Tensor, group: Group) -> None:
        weights, grad, state = parameter, parameter.grad, self.state.get(parameter, {})
        if "step" in state:
            state["step"] += 1
        if self._splits_complex and parameter.is_complex():
            weights, grad, state = _as_real(weights), _as_real(grad), {key: _as_real(state[key]) for key in state}
        if isinstance(group["lr"], Tensor):
            group = {**group, "lr": group["lr"].reshape(())}
        self._update(weights, self._decayed(weights, -grad if group.get("maximize") else grad, group), state, group)
        if state:
            self.state.setdefault(parameter, state)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Updates each parameter that has a gradient. `closure` recomputes and returns the loss first."""
        loss = None if closure is None else bt.enable_grad()(closure)()
        for group in self.param_groups:
            recorded = bool(group.get("differentiable"))
            fused = Elementwise._fused if recorded else type(self)._fused
            if left := fused(self, group["params"], group):
                with bt.set_grad_enabled(recorded):
                    for parameter in left:
                        self._prepare(parameter, group)
                    for parameter in fused(self, left, group):
                        self._step_with_operators(parameter, group)
        return loss
