"""Context managers and decorators that turn recording on and off for this thread."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from bt._core.modes import Mode, switch_mode

NO_GRAD = int(Mode.NO_GRAD)


class _GradMode:
    mode: bool

    def __enter__(self) -> None:
        self.prev = not switch_mode(NO_GRAD, not self.mode)

    def __exit__(self, *_: object) -> None:
        switch_mode(NO_GRAD, not self.prev)

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def in_mode(*args: Any, **kwargs: Any) -> Any:
            was_off = switch_mode(NO_GRAD, not self.mode)
            try:
                return function(*args, **kwargs)
            finally:
                switch_mode(NO_GRAD, was_off)

        return in_mode


class no_grad(_GradMode):
    """Stops operations from being recorded."""

    mode = False


class enable_grad(_GradMode):
    """Records operations again inside `no_grad`."""

    mode = True


class set_grad_enabled(_GradMode):
    """Turns recording on or off at once; as a context manager, restores it on leaving."""

    def __init__(self, mode: bool) -> None:
        self.mode = mode
        super().__enter__()

    def __enter__(self) -> None:
        switch_mode(NO_GRAD, not self.mode)
