"""Schedules that scale the rate by a function of the epoch."""

from __future__ import annotations

import math
import types
from collections import Counter
from collections.abc import Iterable
from typing import Any

from bt.optim.lr_scheduler._base import LRScheduler, per_group
from bt.optim.optimizer import Optimizer, StateDict


def function_state(function: Any) -> StateDict | None:
    """The attributes of a callable object. A plain function has no state to save."""
    return None if isinstance(function, types.FunctionType) else dict(getattr(function, "__dict__", {})) or None


class _ByFunctions(LRScheduler):
    def __init__(self, optimizer: Optimizer, lr_lambda: Any, last_epoch: int = -1) -> None:
        self.lr_lambdas = per_group("lr_lambda", lr_lambda, optimizer)
        super().__init__(optimizer, last_epoch)

    def state_dict(self) -> StateDict:
        return {**super().state_dict(), "lr_lambdas": list(map(function_state, self.lr_lambdas))}

    def load_state_dict(self, state_dict: StateDict) -> None:
        super().load_state_dict({**state_dict, "lr_lambdas": self.lr_lambdas})
        for function, state in zip(self.lr_lambdas, state_dict["lr_lambdas"]):
            if state:
                vars(function).update(state)


class LambdaLR(_ByFunctions):
    """The initial rate times `lr_lambda(epoch)`."""

    def get_lr(self) -> list[Any]:
        return [rate * factor(self.last_epoch) for rate, factor in zip(self.base_lrs, self.lr_lambdas)]


class MultiplicativeLR(_ByFunctions):
    """The last rate times `lr_lambda(epoch)`."""

    def get_lr(self) -> list[Any]:
        if self._is_initial:
            return self._rates()
        return [rate * factor(self.last_epoch) for rate, factor in zip(self._rates(), self.lr_lambdas)]


class _Scaling(LRScheduler):
    """Each step multiplies the current rate, so that it composes with other schedules and with edits by hand."""

    def _factor(self, epoch: int) -> float:
        """The rate at an epoch over the initial rate."""
        raise NotImplementedError

    def _ratio(self, epoch: int) -> float:
        before = self._factor(epoch - 1)
        return self._factor(epoch) / before if before else 1.0

    def get_lr(self) -> list[Any]:
        ratio = self._factor(0) if self.last_epoch == 0 else 1 if self._is_initial else self._ratio(self.last_epoch)
        return [rate * ratio for rate in self._rates()]

    def _get_closed_form_lr(self) -> list[Any]:
        return [rate * self._factor(self.last_epoch) for rate in self.base_lrs]


class StepLR(_Scaling):
    """Multiplies the rate by `gamma` every `step_size` epochs."""

    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1) -> None:
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma ** (epoch // self.step_size)

    def get_lr(self) -> list[Any]:
        due = self.last_epoch and self.last_epoch % self.step_size == 0
        return [rate * self.gamma if due else rate for rate in self._rates()]


class MultiStepLR(_Scaling):
    """Multiplies the rate by `gamma` at each milestone."""

    def __init__(
        self, optimizer: Optimizer, milestones: Iterable[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones, self.gamma = Counter(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma ** sum(count for milestone, count in self.milestones.items() if milestone <= epoch)

    def get_lr(self) -> list[Any]:
        return [rate * self.gamma ** self.milestones.get(self.last_epoch, 0) for rate in self._rates()]


class ExponentialLR(_Scaling):
    """Multiplies the rate by `gamma` every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma**epoch

    def _ratio(self, epoch: int) -> float:
        return self.gamma


class ConstantLR(_Scaling):
    """Holds the rate at `factor` of its value for `total_iters` epochs."""

    def __init__(self, optimizer: Optimizer, factor: float = 1 / 3, total_iters: int = 5, last_epoch: int = -1) -> None:
        if not 0 <= factor <= 1:
            raise ValueError(f"factor must lie between 0 and 1, not {factor}")
        self.factor, self.total_iters = factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.factor if epoch < self.total_iters else 1.0

    def get_lr(self) -> list[Any]:
        leaves_zero = self.factor == 0 and self.last_epoch == self.total_iters
        return self._get_closed_form_lr() if leaves_zero else super().get_lr()


class LinearLR(_Scaling):
    """Moves the rate's factor evenly from `start_factor` to `end_factor` over `total_iters` epochs."""

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not (0 < start_factor <= 1 and 0 <= end_factor <= 1):
            raise ValueError(
                f"start_factor must lie in (0, 1] and end_factor in [0, 1], not {start_factor} and {end_factor}"
            )
        self.start_factor, self.end_factor, self.total_iters = start_factor, end_factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        progress = min(epoch, self.total_iters) / (self.total_iters or 1)
        return self.start_factor * (1 - progress) + self.end_factor * progress


class PolynomialLR(_Scaling):
    """Brings the rate to zero over `total_iters` epochs, as a power of the share that remains."""

    def __init__(self, optimizer: Optimizer, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1) -> None:
        self.total_iters, self.power = total_iters, power
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return (1 - min(epoch, self.total_iters) / (self.total_iters or 1)) ** self.power


class CosineAnnealingLR(_Scaling):
    """Brings the rate to `eta_min` along half a cosine over `T_max` epochs, and then back up."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return (1 + math.cos(math.pi * epoch / self.T_max)) / 2

    def get_lr(self) -> list[Any]:
        epoch = self.last_epoch
        if self._is_initial:
            return self._rates()
        if (epoch - 1) % (2 * self.T_max) == self.T_max:  # at the trough there is nothing left to scale
            return [
                rate + (base - self.eta_min) * self._factor(epoch) for rate, base in zip(self._rates(), self.base_lrs)
            ]
        return [self.eta_min + (rate - self.eta_min) * self._ratio(epoch) for rate in self._rates()]

    def _get_closed_form_lr(self) -> list[Any]:
        return [self.eta_min + (rate - self.eta_min) * self._factor(self.last_epoch) for rate in self.base_lrs]
