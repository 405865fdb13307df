"""Scales a loss so that small half-precision gradients do not vanish."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from bt import Tensor, float16, no_grad

SETTINGS = ("growth_factor", "backoff_factor", "growth_interval")


class GradScaler:
    """Keeps a scale that grows while the gradients stay finite, and skips the steps in which they do not."""

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        self._enabled = enabled and device == "cpu"
        if enabled and not self._enabled:
            warnings.warn(f"GradScaler is enabled, but {device} is not available. Disabling.", stacklevel=2)
        if self._enabled and not backoff_factor < 1 < growth_factor:
            raise ValueError("the growth factor must be above 1, and the backoff factor below it")
        self._scale, self._growth_tracker = float(init_scale), 0
        self._settings: dict[str, Any] = dict(zip(SETTINGS, (growth_factor, backoff_factor, growth_interval)))
        self._finite: dict[Any, bool] = {}  # for each optimizer unscaled since the last update
        self._stepped: set[Any] = set()

    def scale(self, outputs: Any) -> Any:
        """A tensor, or each of a list or tuple of them, times the scale."""
        if not self._enabled:
            return outputs
        return outputs * self._scale if isinstance(outputs, Tensor) else type(outputs)(map(self.scale, outputs))

    @no_grad()
    def unscale_(self, optimizer: Any) -> None:
        """Divides the optimizer's gradients by the scale, once a step."""
        if not self._enabled:
            return
        if optimizer in self._finite:
            raise RuntimeError("unscale_() or step() has already been called on this optimizer since update().")
        grads = [p.grad for group in optimizer.param_groups for p in group["params"] if p.grad is not None]
        if any(grad.dtype is float16 for grad in grads):
            raise ValueError("Attempting to unscale FP16 gradients.")
        self._finite[optimizer] = all([bool(grad.mul_(1 / self._scale).isfinite().all()) for grad in grads])

    def step(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        """Steps the optimizer on unscaled gradients, unless one of them is infinite or NaN."""
        if self._enabled:
            if "closure" in kwargs or optimizer in self._stepped:
                raise RuntimeError("a scaled step takes no closure, and comes once between calls of update()")
            if optimizer not in self._finite:
                self.unscale_(optimizer)
            self._stepped.add(optimizer)
        return optimizer.step(*args, **kwargs) if self._finite.get(optimizer, True) else None

    def update(self, new_scale: float | Tensor | None = None) -> None:
        """Shrinks the scale after a skipped step, and grows it after `growth_interval` good ones."""
        if not self._enabled:
            return
        if new_scale is not None:
            self._scale = float(new_scale)
        elif not all(self._finite.values()):
            self._scale, self._growth_tracker = self._scale * self._settings["backoff_factor"], 0
        else:
            self._growth_tracker = (self._growth_tracker + 1) % self._settings["growth_interval"]
            grown = self._scale * self._settings["growth_factor"]
            if self._growth_tracker == 0 and grown <= float(np.finfo(np.float32).max):
                self._scale = grown
        self._finite, self._stepped = {}, set()

    def get_scale(self) -> float:
        """The scale, which is 1 when disabled."""
        return self._scale if self._enabled else 1.0

    def is_enabled(self) -> bool:
        """Whether it scales at all."""
        return self._enabled

    def state_dict(self) -> dict[str, Any]:
        """The scale and settings; empty when disabled."""
        state = {"scale": self._scale, **self._settings, "_growth_tracker": self._growth_tracker}
        return state if self._enabled else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Continues from a `state_dict`."""
        if self._enabled:
            if not state_dict:
                raise RuntimeError("the state is empty, as that of a disabled GradScaler is")
            self._settings = {name: state_dict[name] for name in SETTINGS}
            self._scale, self._growth_tracker = state_dict["scale"], state_dict["_growth_tracker"]
