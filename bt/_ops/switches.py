"""Process-wide settings that programs set and read back. No result in bt depends on them."""

from __future__ import annotations

from typing import Any

from bt._core.runtime.threads import get_num_threads
from bt._ops.declare import FUNCTIONS

_DEBUG_MODES = ("default", "warn", "error")
_settings: dict[str, Any] = {
    "deterministic": False,
    "warn_only": False,
    "matmul_precision": "highest",
    "warn_always": False,
    "interop_threads": None,
}


def _exported(function: Any) -> Any:
    FUNCTIONS[function.__name__] = function
    return function


@_exported
def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """Asks for results that repeat bit for bit, as all of bt's do."""
    if not isinstance(mode, bool):
        raise TypeError(f"use_deterministic_algorithms(): argument 'mode' must be bool, not {type(mode).__name__}")
    _settings.update(deterministic=mode, warn_only=warn_only)


@_exported
def are_deterministic_algorithms_enabled() -> bool:
    """The mode last given to `use_deterministic_algorithms`."""
    return _settings["deterministic"]


@_exported
def is_deterministic_algorithms_warn_only_enabled() -> bool:
    """The `warn_only` last given to `use_deterministic_algorithms`."""
    return _settings["warn_only"]


@_exported
def set_deterministic_debug_mode(debug_mode: int | str) -> None:
    """`use_deterministic_algorithms` by level: 0 or "default", 1 or "warn", 2 or "error"."""
    if debug_mode not in (0, 1, 2, *_DEBUG_MODES):
        raise RuntimeError(f"invalid value of debug_mode, expected 0, 1, 2 or one of {_DEBUG_MODES}: {debug_mode!r}")
    level = _DEBUG_MODES.index(debug_mode) if isinstance(debug_mode, str) else debug_mode
    use_deterministic_algorithms(level > 0, warn_only=level == 1)


@_exported
def get_deterministic_debug_mode() -> int:
    """The level of `set_deterministic_debug_mode`."""
    return (1 if _settings["warn_only"] else 2) if _settings["deterministic"] else 0


@_exported
def set_float32_matmul_precision(precision: str) -> None:
    """Names the least precision that float32 products may have. bt always uses the highest."""
    if precision not in ("highest", "high", "medium"):
        raise ValueError(f"precision must be 'highest', 'high' or 'medium', not {precision!r}")
    _settings["matmul_precision"] = precision


@_exported
def get_float32_matmul_precision() -> str:
    """What `set_float32_matmul_precision` was last given."""
    return _settings["matmul_precision"]


@_exported
def set_warn_always(b: bool, /) -> None:
    """Asks that no warning be limited to once a process. bt leaves that to Python's filters."""
    _settings["warn_always"] = b


@_exported
def is_warn_always_enabled() -> bool:
    """What `set_warn_always` was last given."""
    return _settings["warn_always"]


@_exported
def set_num_interop_threads(num: int, /) -> None:
    """Limits the threads that run separate operators at once. bt runs each on the thread that calls it."""
    if not isinstance(num, int) or num < 1:
        raise RuntimeError("set_num_interop_threads expects a positive integer")
    _settings["interop_threads"] = num


@_exported
def get_num_interop_threads() -> int:
    """What `set_num_interop_threads` was last given, or else the thread count."""
    return _settings["interop_threads"] or get_num_threads()


@_exported
def set_flush_denormal(mode: bool, /) -> bool:
    """Returns whether subnormal numbers can be flushed to zero, which in bt they cannot."""
    return False
