"""Context managers and decorators that turn recording on and off for this thread."""

from __future__ import annotations

import functools
from collections.abc import Callable, Generator
from typing import Any

from bt._core.modes import Mode, ModeBlock, get_modes, is_grad_enabled, set_modes

NO_GRAD, INFERENCE = int(Mode.NO_GRAD), int(Mode.INFERENCE)
_IS_GENERATOR = 0x20  # a flag of code objects


def _switch(mask: int, bits: int) -> int:
    """Sets the modes under a mask, and returns what they were."""
    modes = get_modes()
    set_modes(modes & ~mask | bits)
    return modes & mask


def _is_generator_function(function: Any) -> bool:
    while isinstance(function, functools.partial):
        function = function.func
    return bool(getattr(getattr(function, "__code__", None), "co_flags", 0) & _IS_GENERATOR)


class _GradMode(ModeBlock):
    _mask = NO_GRAD
    _bits: int

    def __new__(cls, mode: Any = None, /, **_: Any) -> Any:
        return cls()(mode) if callable(mode) else ModeBlock.__new__(cls)  # a decorator without parentheses

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        mask, bits = self._mask, self._bits

        def in_mode(step: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            outer = _switch(mask, bits)
            try:
                return step(*args, **kwargs)
            finally:
                _switch(mask, outer)

        def call(*args: Any, **kwargs: Any) -> Any:
            return in_mode(function, *args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            steps = function(*args, **kwargs)
            resume, sent = steps.send, None
            while True:  # the caller has its own mode between steps
                try:
                    value = in_mode(resume, sent)
                except StopIteration as stop:
                    return stop.value
                try:
                    resume, sent = steps.send, (yield value)
                except BaseException as error:
                    resume, sent = steps.throw, error

        return functools.wraps(function)(generate if _is_generator_function(function) else call)


class no_grad(_GradMode):
    """Stops operations from being recorded."""

    _bits = NO_GRAD


class enable_grad(_GradMode):
    """Records operations again inside `no_grad`."""

    _bits = 0


class set_grad_enabled(_GradMode):
    """Turns recording on or off at once; as a context manager, restores it on leaving."""

    def __init__(self, mode: bool) -> None:
        if not isinstance(mode, bool):
            raise TypeError(f"set_grad_enabled(): argument 'mode' must be bool, not {type(mode).__name__}")
        self.mode, self.prev, self._bits = mode, is_grad_enabled(), 0 if mode else NO_GRAD
        _switch(NO_GRAD, self._bits)

    def __enter__(self) -> None:
        _switch(NO_GRAD, self._bits)

    def __exit__(self, *_: object) -> None:
        _switch(NO_GRAD, 0 if self.prev else NO_GRAD)

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        self.__exit__()
        return super().__call__(function)


class inference_mode(_GradMode):
    """Like `no_grad`, but `enable_grad` does not undo it."""

    _mask = NO_GRAD | INFERENCE

    def __init__(self, mode: bool = True) -> None:
        self.mode, self._bits = mode, self._mask if mode else 0


class set_multithreading_enabled(_GradMode):
    """Allows or forbids other threads in the backward pass, which in bt always runs on the caller's."""

    _mask = _bits = 0

    def __init__(self, mode: bool) -> None:
        self.mode = mode


def is_inference_mode_enabled() -> bool:
    """Whether this thread is inside `inference_mode`."""
    return bool(get_modes() & INFERENCE)
