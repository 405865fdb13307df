"""Schedules that rise and fall."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

from bt.optim.lr_scheduler._base import LRScheduler, per_group
from bt.optim.lr_scheduler._decay import function_state
from bt.optim.optimizer import Optimizer, StateDict


def annealed(strategy: str, start: Any, end: Any, progress: float) -> Any:
    """A value on its way from `start` to `end`, along a line or half a cosine."""
    if strategy not in ("cos", "linear"):
        raise ValueError(f"anneal_strategy is 'cos' or 'linear', not {strategy!r}")
    return end + (start - end) * ((1 + math.cos(math.pi * progress)) / 2 if strategy == "cos" else 1 - progress)


class CosineAnnealingWarmRestarts(LRScheduler):
    """Falls to `eta_min` along half a cosine and starts again, with each period `T_mult` times the last."""

    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        if not all(isinstance(value, int) and value > 0 for value in (T_0, T_mult)):
            raise ValueError(f"T_0 and T_mult must be positive integers, not {T_0} and {T_mult}")
        self.T_0, self.T_i, self.T_mult, self.eta_min = T_0, T_0, T_mult, eta_min
        self.T_cur: float = last_epoch
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        return [annealed("cos", rate, self.eta_min, self.T_cur / self.T_i) for rate in self.base_lrs]

    def step(self, epoch: float | None = None) -> None:
        """Moves on by one epoch, or to the given one, which may have a fraction."""
        if epoch is None:
            epoch = self.last_epoch + 1
            self.T_cur = self.T_cur + 1 if epoch else 0
        elif epoch < 0:
            raise ValueError(f"the epoch cannot be negative, but is {epoch}")
        else:
            self.T_cur, self.T_i = epoch % self.T_0 if self.T_mult == 1 else epoch, self.T_0
        while self.T_cur >= self.T_i:
            self.T_cur, self.T_i = self.T_cur - self.T_i, self.T_i * self.T_mult
        self._update_lr(math.floor(epoch))


class _MomentumCycling(LRScheduler):
    def _prepare_momentum(self, optimizer: Optimizer, wanted: bool, base: Any, peak: Any, fresh: bool) -> None:
        self._attach(optimizer)
        self.cycle_momentum = wanted
        if not wanted:
            return
        if not optimizer.defaults.keys() & {"momentum", "betas"}:
            raise ValueError("cycle_momentum needs an optimizer with momentum or betas")
        self.use_beta1 = "betas" in optimizer.defaults
        bounds = per_group("base_momentum", base, optimizer), per_group("max_momentum", peak, optimizer)
        for group, low, high in zip(optimizer.param_groups, *bounds) if fresh else ():
            group.update(max_momentum=high, base_momentum=low)

    def _set_momentums(self, values: Iterable[float]) -> None:
        for group, value in zip(self.optimizer.param_groups, values):
            group.update({"betas": (value, *group["betas"][1:])} if self.use_beta1 else {"momentum": value})


class CyclicLR(_MomentumCycling):
    """Moves the rate up and down between two bounds in triangles, and the momentum the other way."""

    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: Any,
        max_lr: Any,
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: str = "triangular",
        gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        cycle_momentum: bool = True,
        base_momentum: Any = 0.8,
        max_momentum: Any = 0.9,
        last_epoch: int = -1,
    ) -> None:
        if scale_fn is None and mode not in ("triangular", "triangular2", "exp_range"):
            raise ValueError(f"without a scale_fn, mode is 'triangular', 'triangular2' or 'exp_range', not {mode!r}")
        self._prepare_momentum(optimizer, cycle_momentum, base_momentum, max_momentum, last_epoch == -1)
        if cycle_momentum:
            self.base_momentums = per_group("base_momentum", base_momentum, optimizer)
            self.max_momentums = per_group("max_momentum", max_momentum, optimizer)
        self.max_lrs = per_group("max_lr", max_lr, optimizer)
        if last_epoch == -1:
            self._set_rates(per_group("base_lr", base_lr, optimizer))
        self.total_size = float(step_size_up + (step_size_up if step_size_down is None else step_size_down))
        self.step_ratio, self.mode, self.gamma, self._scale_fn_custom = (
            step_size_up / self.total_size,
            mode,
            gamma,
            scale_fn,
        )
        self.scale_mode = scale_mode if scale_fn else "iterations" if mode == "exp_range" else "cycle"
        super().__init__(optimizer, last_epoch)
        self.base_lrs = per_group("base_lr", base_lr, optimizer)

    def scale_fn(self, x: float) -> float:
        """The height of the triangle at a cycle or an iteration, as `scale_mode` says."""
        if self._scale_fn_custom:
            return self._scale_fn_custom(x)
        return 1.0 if self.mode == "triangular" else 0.5 ** (x - 1) if self.mode == "triangular2" else self.gamma**x

    def get_lr(self) -> list[Any]:
        cycles, phase = divmod(self.last_epoch / self.total_size, 1)
        height = phase / self.step_ratio if phase < self.step_ratio else (1 - phase) / (1 - self.step_ratio)
        height *= self.scale_fn(int(cycles) + 1 if self.scale_mode == "cycle" else self.last_epoch)
        if self.cycle_momentum:
            self._set_momentums(
                high - (high - low) * height for low, high in zip(self.base_momentums, self.max_momentums)
            )
        return [low + (high - low) * height for low, high in zip(self.base_lrs, self.max_lrs)]

    def state_dict(self) -> StateDict:
        return {**super().state_dict(), "_scale_fn_custom": function_state(self._scale_fn_custom)}

    def load_state_dict(self, state_dict: StateDict) -> None:
        super().load_state_dict({**state_dict, "_scale_fn_custom": self._scale_fn_custom})
        if state_dict["_scale_fn_custom"]:
            vars(self._scale_fn_custom).update(state_dict["_scale_fn_custom"])


class OneCycleLR(_MomentumCycling):
    """Raises the rate to `max_lr` once, then takes it far below where it began. The momentum moves the other way."""

    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: Any,
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: str = "cos",
        cycle_momentum: bool = True,
        base_momentum: Any = 0.85,
        max_momentum: Any = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
        three_phase: bool = False,
        last_epoch: int = -1,
    ) -> None:
        counts: list[Any] = [epochs, steps_per_epoch] if total_steps is None else [total_steps]
        if not all(isinstance(count, int) and count > 0 for count in counts):
            raise ValueError(f"give total_steps, or epochs and steps_per_epoch, as positive integers, not {counts}")
        if not 0 <= pct_start <= 1:
            raise ValueError(f"pct_start must lie between 0 and 1, not {pct_start}")
        self.total_steps, self._anneal_func_type = math.prod(counts), anneal_strategy
        rise = float(pct_start * self.total_steps)
        ends = [rise - 1, *([2 * rise - 2] if three_phase else []), self.total_steps - 1]
        rates = ["initial_lr", "max_lr", *(["initial_lr"] if three_phase else []), "min_lr"]
        momentums = ["max_momentum", "base_momentum", "max_momentum", "max_momentum"]
        fields = "end_step", "start_lr", "end_lr", "start_momentum", "end_momentum"
        self._schedule_phases: list[dict[str, Any]] = [
            dict(zip(fields, phase)) for phase in zip(ends, rates, rates[1:], momentums, momentums[1:])
        ]
        self._prepare_momentum(optimizer, cycle_momentum, base_momentum, max_momentum, last_epoch == -1)
        for group, peak in (
            zip(optimizer.param_groups, per_group("max_lr", max_lr, optimizer)) if last_epoch == -1 else ()
        ):
            group.update(initial_lr=peak / div_factor, max_lr=peak, min_lr=peak / div_factor / final_div_factor)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        if self.last_epoch > self.total_steps:
            raise ValueError(f"Tried to step {self.last_epoch} times, but the schedule has {self.total_steps} steps")
        start, (phase, *later) = 0.0, self._schedule_phases
        while later and self.last_epoch > phase["end_step"]:
            start, phase = phase["end_step"], later.pop(0)
        progress = (self.last_epoch - start) / (phase["end_step"] - start) if phase["end_step"] != start else 1.0

        def values(name: str) -> list[Any]:
            ends = zip(self._rates(phase[f"start_{name}"]), self._rates(phase[f"end_{name}"]))
            return [annealed(self._anneal_func_type, first, last, progress) for first, last in ends]

        if self.cycle_momentum:
            self._set_momentums(values("momentum"))
        return values("lr")
