"""The base class of the schedules, and those that combine others."""

from __future__ import annotations

import bisect
from collections.abc import Iterable, Sequence
from typing import Any

from bt._core.tensor import Tensor
from bt.optim.optimizer import Optimizer, StateDict


def per_group(name: str, value: Any, optimizer: Optimizer) -> list[Any]:
    """A setting that may be given once, or for each parameter group."""
    count = len(optimizer.param_groups)
    values = list(value) if isinstance(value, list | tuple) else [value] * count
    if len(values) != count:
        raise ValueError(f"expected {count} values of {name}, one for each parameter group, but got {len(values)}")
    return values


def _snapshot(rate: Any) -> Any:
    return rate.clone() if isinstance(rate, Tensor) else rate


class LRScheduler:
    """Sets an optimizer's learning rates at each `step`. Subclasses define `get_lr`."""

    _get_lr_called_within_step = _is_initial = False

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        self._attach(optimizer)
        for number, group in enumerate(optimizer.param_groups):
            if last_epoch == -1:
                group.setdefault("initial_lr", _snapshot(group["lr"]))
            elif "initial_lr" not in group:
                raise KeyError(f"group {number} has no 'initial_lr' to resume from: load the optimizer's state first")
        self.base_lrs, self.last_epoch = self._rates("initial_lr"), last_epoch
        self._initial_step()

    def _attach(self, optimizer: Optimizer) -> None:
        if not isinstance(optimizer, Optimizer):
            raise TypeError(f"{type(optimizer).__name__} is not an Optimizer")
        self.optimizer = optimizer

    def _initial_step(self) -> None:
        self._step_count, self._is_initial = 0, True
        self.step()
        self._is_initial = False

    def _rates(self, key: str = "lr") -> list[Any]:
        return [_snapshot(group[key]) for group in self.optimizer.param_groups]

    def _set_rates(self, rates: Iterable[Any]) -> None:
        for group, rate in zip(self.optimizer.param_groups, rates):
            group["lr"] = group["lr"].fill_(float(rate)) if isinstance(group["lr"], Tensor) else rate
        self._last_lr = self._rates()

    def state_dict(self) -> StateDict:
        """Every attribute but the optimizer."""
        return {name: value for name, value in vars(self).items() if name != "optimizer"}

    def load_state_dict(self, state_dict: StateDict) -> None:
        """Takes back a saved state."""
        vars(self).update(state_dict)

    def get_last_lr(self) -> list[Any]:
        """The rate of each group, as last set."""
        return self._last_lr

    def get_lr(self) -> list[Any]:
        """The rate of each group for `last_epoch`, which may build on the current one."""
        raise NotImplementedError(f"{type(self).__name__} does not define get_lr()")

    def step(self, epoch: int | None = None) -> None:
        """Moves on by one epoch, or to the given one."""
        self._update_lr(epoch, 1)

    def _update_lr(self, epoch: int | None = None, steps: int = 0) -> None:
        self._step_count += steps
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        self._get_lr_called_within_step = True
        try:
            self._set_rates((self.get_lr if epoch is None else getattr(self, "_get_closed_form_lr", self.get_lr))())
        finally:
            self._get_lr_called_within_step = False


class _LRScheduler(LRScheduler):
    """The older name of `LRScheduler`."""


class _Combination(LRScheduler):
    def __init__(self, optimizer: Optimizer | None, schedulers: Sequence[LRScheduler]) -> None:
        if not schedulers:
            raise ValueError(f"{type(self).__name__} needs at least one scheduler")
        self._attach(optimizer or schedulers[0].optimizer)
        for scheduler in schedulers:
            if not isinstance(scheduler, LRScheduler):
                raise TypeError(f"{type(scheduler).__name__} is not a scheduler")
            if scheduler.optimizer is not self.optimizer or hasattr(scheduler, "patience"):
                raise ValueError("combined schedulers must share their optimizer, and step without a metric")
        self._schedulers, self._last_lr = schedulers, self._rates()

    def state_dict(self) -> StateDict:
        return {**super().state_dict(), "_schedulers": [scheduler.state_dict() for scheduler in self._schedulers]}

    def load_state_dict(self, state_dict: StateDict) -> None:
        super().load_state_dict({**state_dict, "_schedulers": self._schedulers})
        for scheduler, state in zip(self._schedulers, state_dict["_schedulers"]):
            scheduler.load_state_dict(state)


class ChainedScheduler(_Combination):
    """Steps several schedules together, each on the result of the one before."""

    def __init__(self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None = None) -> None:
        super().__init__(optimizer, schedulers)

    def step(self, epoch: int | None = None) -> None:
        for scheduler in self._schedulers:
            scheduler.step(*(() if epoch is None else (epoch,)))
        self._last_lr = self._rates()

    def _initial_step(self) -> None:
        for scheduler in self._schedulers:
            scheduler._initial_step()
        self._last_lr = self._rates()


def _rewind(scheduler: LRScheduler) -> None:
    """Takes back the step that a scheduler made when it was built."""
    if isinstance(scheduler, _Combination):
        for part in scheduler._schedulers:
            _rewind(part)
    else:
        scheduler.last_epoch -= 1


class SequentialLR(_Combination):
    """Follows one schedule after another, changing at the `milestones`."""

    def __init__(
        self, optimizer: Optimizer, schedulers: Sequence[LRScheduler], milestones: list[int], last_epoch: int = -1
    ) -> None:
        super().__init__(optimizer, schedulers)
        if len(milestones) != len(schedulers) - 1:
            raise ValueError(
                f"{len(schedulers)} schedulers need {len(schedulers) - 1} milestones, not {len(milestones)}"
            )
        self._milestones, self.last_epoch = milestones, last_epoch + 1
        self._set_rates(self._rates("initial_lr"))
        _rewind(self)
        self._initial_step()

    def _initial_step(self) -> None:
        self._schedulers[0]._initial_step()
        self._last_lr = self._rates()

    def step(self, epoch: int | None = None) -> None:
        if epoch is not None:
            raise TypeError("SequentialLR.step() takes no epoch")
        self.last_epoch += 1
        current = self._schedulers[bisect.bisect_right(self._milestones, self.last_epoch)]
        if self.last_epoch not in self._milestones:
            current.step()
        elif isinstance(current, _Combination):
            self._set_rates(self._rates("initial_lr"))
            current._initial_step()
        else:
            current._update_lr(0)
        self._last_lr = self._rates()
