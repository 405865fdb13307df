"""Averages of a model's weights over training."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.nn.modules.batchnorm import _BatchNorm
from bt.nn.modules.module import Module
from bt.optim.lr_scheduler._base import LRScheduler, per_group
from bt.optim.lr_scheduler._cycles import annealed
from bt.optim.optimizer import Optimizer

Average = Callable[..., Any]


def _over_all(average: Average) -> Average:
    @bt.no_grad()
    def update(means: Sequence[Tensor], latest: Sequence[Tensor], count: Any) -> None:
        for mean, value in zip(means, latest):
            mean.copy_(average(mean, value, count))

    return update


def get_swa_avg_fn() -> Average:
    """The `avg_fn` that weighs every model equally."""
    return lambda mean, latest, count: mean + (latest - mean) / (count + 1)


def get_ema_avg_fn(decay: float = 0.999) -> Average:
    """The `avg_fn` of an exponential moving average."""
    if not 0 <= decay <= 1:
        raise ValueError(f"decay must lie between 0 and 1, not {decay}")
    return lambda mean, latest, count: decay * mean + (1 - decay) * latest


def get_swa_multi_avg_fn() -> Average:
    """The `multi_avg_fn` that weighs every model equally."""
    return _over_all(get_swa_avg_fn())


def get_ema_multi_avg_fn(decay: float = 0.999) -> Average:
    """The `multi_avg_fn` of an exponential moving average."""
    return _over_all(get_ema_avg_fn(decay))


class AveragedModel(Module):
    """A copy of a model whose parameters, and with `use_buffers` its buffers, are a running average."""

    def __init__(
        self,
        model: Module,
        device: Any = None,
        avg_fn: Average | None = None,
        multi_avg_fn: Average | None = None,
        use_buffers: bool = False,
    ) -> None:
        super().__init__()
        if avg_fn and multi_avg_fn:
            raise AssertionError("give avg_fn or multi_avg_fn, not both")
        self.module = copy.deepcopy(model).to(device)
        self.register_buffer("n_averaged", bt.tensor(0, device=device))
        self.avg_fn, self.multi_avg_fn, self.use_buffers = avg_fn, multi_avg_fn, use_buffers

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    @bt.no_grad()
    def update_parameters(self, model: Module) -> None:
        """Takes a model's current weights into the average."""
        means, latest = (
            [*each.parameters(), *(each.buffers() if self.use_buffers else ())] for each in (self.module, model)
        )
        overwrite = _over_all(lambda mean, value, count: value)
        update = self.multi_avg_fn or _over_all(self.avg_fn or get_swa_avg_fn())
        (update if self.n_averaged else overwrite)(means, latest, self.n_averaged)
        if not self.use_buffers:
            overwrite(self.module.buffers(), model.buffers(), None)
        self.n_averaged.add_(1)


@bt.no_grad()
def update_bn(loader: Iterable[Any], model: Module, device: Any = None) -> None:
    """Recomputes the statistics of a model's batch norms in one pass over the data."""
    momentums = {layer: layer.momentum for layer in model.modules() if isinstance(layer, _BatchNorm)}
    if not momentums:
        return
    was_training = model.training
    try:
        for layer in momentums:
            layer.reset_running_stats()
            layer.momentum = None
        model.train()
        for batch in loader:
            input = batch[0] if isinstance(batch, list | tuple) else batch
            model(input if device is None else input.to(device))
    finally:
        for layer, momentum in momentums.items():
            layer.momentum = momentum
        model.train(was_training)


class SWALR(LRScheduler):
    """Brings the rate to `swa_lr` over `anneal_epochs` epochs, and holds it there."""

    def __init__(
        self,
        optimizer: Optimizer,
        swa_lr: Any,
        anneal_epochs: int = 10,
        anneal_strategy: str = "cos",
        last_epoch: int = -1,
    ) -> None:
        if not isinstance(anneal_epochs, int) or anneal_epochs < 0:
            raise ValueError(f"anneal_epochs must be an integer of at least 0, not {anneal_epochs}")
        for group, rate in zip(optimizer.param_groups, per_group("swa_lr", swa_lr, optimizer)):
            group["swa_lr"] = rate
        self._anneal_strategy, self.anneal_epochs = anneal_strategy, anneal_epochs
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        step = self._step_count - 1 if self.anneal_epochs else 1
        progress = (min(max(time / max(self.anneal_epochs, 1), 0), 1) for time in (step - 1, step))
        before, now = (annealed(self._anneal_strategy, 1, 0, each) for each in progress)
        kept = now / before if now else 0
        return [goal + (rate - goal) * kept for rate, goal in zip(self._rates(), self._rates("swa_lr"))]
