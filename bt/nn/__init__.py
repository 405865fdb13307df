"""Layers and the functions behind them."""

import importlib as _importlib
from typing import Any as _Any

from bt.nn import functional, init
from bt.nn.modules import *
from bt.nn.parameter import Buffer, Parameter, UninitializedBuffer, UninitializedParameter


def __getattr__(name: str) -> _Any:
    """The less used subpackages load on first use."""
    if name in ("utils", "common_types", "parallel", "attention", "grad"):
        return _importlib.import_module(f"{__name__}.{name}")
    if name == "DataParallel":
        return __getattr__("parallel").DataParallel
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
