"""Anomaly detection: an error or NaN in the backward pass names the forward line that it came from."""

from __future__ import annotations

import os
import sys
import warnings

from bt._core.graph import set_observer
from bt._core.node import Node

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_state = {"enabled": False, "check_nan": True}


def _remember_origin(node: Node) -> None:
    import traceback

    frame = sys._getframe()
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    node.metadata["traceback_"] = traceback.format_stack(frame)
    node.hooks.check_nan = _state["check_nan"]


def set_anomaly_enabled(enabled: bool, check_nan: bool = True) -> None:
    """Turns anomaly detection on or off for the operations that any thread records from now on."""
    _state.update(enabled=enabled, check_nan=check_nan)
    set_observer(_remember_origin if enabled else None)


def is_anomaly_enabled() -> bool:
    """Whether anomaly detection is on."""
    return _state["enabled"]


def is_anomaly_check_nan_enabled() -> bool:
    """Whether anomaly detection takes a NaN gradient for an error."""
    return _state["check_nan"]


class set_detect_anomaly:
    """Turns anomaly detection on or off at once; as a context manager, restores it on leaving."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        self._outer = dict(_state)
        set_anomaly_enabled(mode, check_nan)

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_: object) -> None:
        set_anomaly_enabled(**self._outer)


class detect_anomaly:
    """Turns anomaly detection on inside a block."""

    def __init__(self, check_nan: bool = True) -> None:
        self.check_nan = check_nan
        warnings.warn("Anomaly Detection has been enabled. It is slow, and meant for debugging.", stacklevel=2)

    def __enter__(self) -> None:
        self._switch = set_detect_anomaly(True, self.check_nan)

    def __exit__(self, *_: object) -> None:
        self._switch.__exit__()
