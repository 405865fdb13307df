"""Splitting a batch over GPUs, which with none is a plain call."""

from __future__ import annotations

from typing import Any

from bt.nn.modules.module import Module


class DataParallel(Module):
    """Calls the module, which it holds as `module`. There are no GPUs to split the batch over."""

    def __init__(self, module: Module, device_ids: Any = None, output_device: Any = None, dim: int = 0) -> None:
        super().__init__()
        self.module = module
        self.device_ids: list[int] = []

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.module(*inputs, **kwargs)
