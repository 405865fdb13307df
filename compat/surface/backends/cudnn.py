from contextlib import AbstractContextManager, nullcontext
from typing import Any

from bt._absent import never

is_available = never
enabled, benchmark, deterministic, allow_tf32, fp32_precision = True, False, False, True, "none"


def version() -> None:
    """There is no cuDNN, and so no version."""


def flags(*args: Any, **switches: Any) -> AbstractContextManager[None]:
    """Sets cuDNN's switches for a block. No operation here reads them."""
    return nullcontext()
