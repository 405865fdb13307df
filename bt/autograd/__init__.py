"""Automatic differentiation."""

import importlib as _importlib
from typing import Any as _Any

from bt.autograd import graph, tensor_hooks
from bt.autograd.anomaly_mode import detect_anomaly, set_detect_anomaly
from bt.autograd.function import Function
from bt.autograd.grad_mode import enable_grad, inference_mode, no_grad, set_grad_enabled, set_multithreading_enabled
from bt.autograd.gradcheck import gradcheck, gradgradcheck
from bt.autograd.gradients import backward, grad
from bt.autograd.variable import Variable


def __getattr__(name: str) -> _Any:
    """The larger submodules load on first use."""
    if name in ("functional", "profiler"):
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
