"""bt: PyTorch's CPU API on a small Cython core."""

import importlib as _importlib
import os as _os
from math import e, inf, nan, pi
from typing import Any as _Any

try:
    from bt._core.runtime.threads import get_num_threads, set_num_threads
except ModuleNotFoundError as _error:
    raise ImportError(
        "bt is not built: run `pip install -e .` in the checkout, or import it from elsewhere"
    ) from _error

from bt import _ops, _pickling, _unimplemented, autograd, storage
from bt._core.dtypes import DTYPES as _DTYPES
from bt._core.dtypes import DType as dtype
from bt._core.dtypes import can_cast, get_default_dtype, promote_types, set_default_dtype
from bt._core.layout import Size, broadcast_shapes
from bt._core.modes import is_grad_enabled
from bt._core.pointwise import result_type
from bt._core.runtime.memory import OutOfMemoryError
from bt._core.tensor import Tensor
from bt._ops.conversion import SHORT_NAMES as _SHORT_NAMES
from bt._ops.declare import FUNCTIONS as _FUNCTIONS
from bt.autograd import enable_grad, inference_mode, no_grad, set_grad_enabled
from bt.autograd.anomaly_mode import is_anomaly_check_nan_enabled, is_anomaly_enabled, set_anomaly_enabled
from bt.autograd.grad_mode import is_inference_mode_enabled
from bt.torch_version import TorchVersion as _TorchVersion

__version__ = _TorchVersion("2.13.0+bt")
newaxis = None
has_lapack = has_spectral = True
has_mkl = False

# `bt.cuda`, `bt.jit` and their like exist only because PyTorch has them, and live with the rest of that kind.
__path__.append(_os.path.join(_importlib.import_module("bt.compat").__path__[0], "surface"))

_LAZY_NAMES = {
    "save": "serialization",
    "load": "serialization",
    "compile": "compiler",
    "vmap": "func",
    **dict.fromkeys(["Event", "Stream", "get_device_module"], "accelerator"),
    **dict.fromkeys(["SymBool", "SymFloat", "SymInt"], "fx"),
    **dict.fromkeys(["autocast", "GradScaler", "is_autocast_enabled", "set_autocast_enabled"], "amp"),
    **dict.fromkeys(["get_autocast_dtype", "set_autocast_dtype", "clear_autocast_cache"], "amp"),
    **dict.fromkeys(["is_autocast_cpu_enabled", "get_autocast_cpu_dtype", "get_autocast_gpu_dtype"], "amp"),
    **dict.fromkeys(["sym_int", "sym_float", "sym_max", "sym_min"], "_symbolic"),
}

globals().update(_FUNCTIONS, **_DTYPES, **{short: _DTYPES[name] for short, name in _SHORT_NAMES.items()})


def __getattr__(name: str) -> _Any:
    """Submodules load on first use."""
    if name in _LAZY_NAMES:
        return getattr(_importlib.import_module(f"bt.{_LAZY_NAMES[name]}"), name)
    try:
        return _importlib.import_module(f"bt.{name}")
    except ModuleNotFoundError as error:
        if error.name != f"bt.{name}":
            raise
    raise AttributeError(f"module 'bt' has no attribute '{name}'")
