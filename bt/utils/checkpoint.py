"""Activation checkpointing: a part of the model saves nothing, and runs again in the backward pass."""

from __future__ import annotations

import contextlib
import functools
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bt
from bt._core.engine import running
from bt._core.modes import Mode, get_modes, set_modes
from bt._core.tensor import Tensor
from bt._ops.interception import active_modes, set_active_modes
from bt.autograd import Function, backward
from bt.autograd.graph import saved_tensors_hooks

__all__ = [
    "CheckpointError",
    "CheckpointFunction",
    "checkpoint",
    "checkpoint_sequential",
    "detach_variable",
    "noop_context_fn",
    "set_checkpoint_early_stop",
]


class CheckpointError(RuntimeError):
    """The second run of a checkpointed function did not repeat the first."""


class _Settings(threading.local):
    early_stop: bool | None = None


_settings = _Settings()


@contextlib.contextmanager
def set_checkpoint_early_stop(enable: bool) -> Iterator[None]:
    """Overrides `early_stop` for the checkpoints made inside the block."""
    outer, _settings.early_stop = _settings.early_stop, enable
    try:
        yield
    finally:
        _settings.early_stop = outer


def noop_context_fn() -> tuple[Any, Any]:
    """Contexts for the first and second run that do nothing."""
    return contextlib.nullcontext(), contextlib.nullcontext()


def detach_variable(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """The inputs, with a leaf in place of each tensor."""
    return tuple(x.detach().requires_grad_(x.requires_grad) if isinstance(x, Tensor) else x for x in inputs)


class _Circumstances:
    """The modes and random state of the first run."""

    def __init__(self, preserve_rng_state: bool) -> None:
        self.random_state = bt.get_rng_state() if preserve_rng_state else None
        self.autocast_dtype = bt.get_autocast_dtype("cpu")
        self.modes, self.subclass_bit = active_modes(), get_modes() & Mode.IGNORE_SUBCLASSES

    @contextlib.contextmanager
    def restored(self) -> Iterator[None]:
        bits, modes, random_state = get_modes(), active_modes(), bt.get_rng_state()
        set_modes(bits & ~(Mode.NO_GRAD | Mode.IGNORE_SUBCLASSES) | self.subclass_bit)
        set_active_modes(self.modes)
        autocast_dtype = bt.get_autocast_dtype("cpu")
        bt.set_autocast_dtype("cpu", self.autocast_dtype)
        if self.random_state is not None:
            bt.set_rng_state(self.random_state)
        try:
            yield
        finally:
            bt.set_autocast_dtype("cpu", autocast_dtype)
            set_active_modes(modes)
            set_modes(bits)
            if self.random_state is not None:
                bt.set_rng_state(random_state)


def _keep_arguments(ctx: Any, args: tuple[Any, ...]) -> None:
    ctx.others = [None if isinstance(value, Tensor) else value for value in args]
    ctx.save_for_backward(*(value if isinstance(value, Tensor) else None for value in args))


def _kept_arguments(ctx: Any) -> tuple[Any, ...]:
    pairs = zip(ctx.saved_tensors, ctx.others)
    return tuple(other if tensor is None else tensor for tensor, other in pairs)


class CheckpointFunction(Function):
    """The reentrant variant: one node, whose backward pass runs the function and a backward pass of its own."""

    @staticmethod
    def forward(ctx: Any, run_function: Callable[..., Any], preserve_rng_state: bool, *args: Any) -> Any:
        ctx.run_function, ctx.circumstances = run_function, _Circumstances(preserve_rng_state)
        _keep_arguments(ctx, args)
        return run_function(*args)

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        if running.backward_pass.is_partial:
            raise RuntimeError("use_reentrant=True is incompatible with .grad() or passing `inputs` to .backward()")
        args = detach_variable(_kept_arguments(ctx))
        with ctx.circumstances.restored():
            result = ctx.run_function(*args)
        pairs = zip((result,) if isinstance(result, Tensor) else result, grads)
        live = [(output, seed) for output, seed in pairs if isinstance(output, Tensor) and output.requires_grad]
        if not live:
            raise RuntimeError("none of output has requires_grad=True, this checkpoint() is not necessary")
        backward(*zip(*live))
        return None, None, *(value.grad if isinstance(value, Tensor) else None for value in args)


class _Arguments(Function):
    """Saves arguments as any operation would, so that an enclosing checkpoint can drop them too."""

    @staticmethod
    def forward(ctx: Any, anchor: Tensor, *args: Any) -> Tensor:
        _keep_arguments(ctx, args)
        return anchor.detach()


class _Slot:
    """Stands in the graph for a saved tensor. It holds the recomputed one until its node is released."""

    tensor: Tensor | None = None
    version = 0

    def __init__(self, like: Tensor) -> None:
        self.kind = like.shape, like.dtype


class _Recomputed(BaseException):
    """Ends the second run once it has all that was saved."""


class _Region:
    """One call of the non-reentrant variant."""

    def __init__(self, run: Any, args: tuple[Any, ...], preserve_rng: bool, early_stop: bool, checks: bool) -> None:
        self.run, self.early_stop, self.checks = run, early_stop, checks
        self.circumstances = _Circumstances(preserve_rng)
        self.arguments = _Arguments.apply(bt.empty(0, requires_grad=True), *args).grad_fn
        self.slots: list[weakref.ref[_Slot]] = []

    def pack(self, tensor: Tensor) -> _Slot:
        slot = _Slot(tensor)
        self.slots.append(weakref.ref(slot))
        return slot

    def unpack(self, slot: _Slot) -> Tensor:
        if slot.tensor is None:
            self.recompute()
            if running.backward_pass is not None:
                running.backward_pass.when_done(self.forget)
        if slot.tensor is None or slot.tensor._version != slot.version:
            raise RuntimeError("a tensor needed for gradient computation has been modified by an inplace operation")
        return slot.tensor

    def forget(self) -> None:
        for reference in self.slots:
            if (slot := reference()) is not None:
                slot.tensor = None

    def recompute(self) -> None:
        waiting = self.slots[::-1]

        def refill(tensor: Tensor) -> Tensor:
            if not waiting:
                raise CheckpointError("A checkpointed function saved more tensors in its second run than in its first.")
            kept = tensor.detach()
            if (slot := waiting.pop()()) is not None:
                if self.checks and slot.kind != (kind := (tensor.shape, tensor.dtype)):
                    raise CheckpointError(f"A checkpointed function saved {slot.kind} at first, but now {kind}.")
                slot.tensor, slot.version = kept, kept._version
            if self.early_stop and not waiting:
                raise _Recomputed
            return kept

        args = _kept_arguments(self.arguments)
        with self.circumstances.restored(), saved_tensors_hooks(refill, lambda kept: kept):
            with contextlib.suppress(_Recomputed):
                self.run(*args)
        if waiting:
            raise CheckpointError("A checkpointed function saved fewer tensors in its second run than in its first.")


def checkpoint(
    function: Callable[..., Any],
    *args: Any,
    use_reentrant: bool | None = None,
    context_fn: Callable[[], tuple[Any, Any]] = noop_context_fn,
    determinism_check: str = "default",
    debug: bool = False,
    early_stop: bool = True,
    preserve_rng_state: bool = True,
    **kwargs: Any,
) -> Any:
    """`function(*args, **kwargs)`, keeping only its arguments for the backward pass, which runs it again.

    With `use_reentrant=False` the graph is recorded as usual, so keywords, nested results, `grad` and higher
    derivatives work. `context_fn` then gives a context for each run, and `early_stop` cuts the second one short.
    """
    if use_reentrant is None:
        warnings.warn("checkpoint: pass use_reentrant explicitly; False is recommended.", stacklevel=2)
    if use_reentrant or use_reentrant is None:
        if kwargs or context_fn is not noop_context_fn or debug:
            raise ValueError("keyword arguments, `context_fn` and `debug` need use_reentrant=False")
        if not any(isinstance(value, Tensor) and value.requires_grad for value in args):
            warnings.warn("None of the inputs have requires_grad=True. Gradients will be None", stacklevel=2)
        return CheckpointFunction.apply(function, preserve_rng_state, *args)
    if determinism_check not in ("default", "none"):
        raise ValueError(f"determinism_check should be 'default' or 'none', but got {determinism_check}")
    if debug:
        raise NotImplementedError("checkpoint(debug=True) is not implemented")
    first, second = context_fn()

    def run_again(*values: Any) -> None:
        with second:
            function(*values, **kwargs)

    if not bt.is_grad_enabled():
        with first:
            return function(*args, **kwargs)
    early_stop = early_stop if _settings.early_stop is None else _settings.early_stop
    region = _Region(run_again, args, preserve_rng_state, early_stop, determinism_check == "default")
    with saved_tensors_hooks(region.pack, region.unpack), first:
        return function(*args, **kwargs)


def _in_sequence(functions: list[Callable[[Any], Any]], value: Any) -> Any:
    for function in functions:
        value = function(value)
    return value


def checkpoint_sequential(
    functions: Iterable[Callable[[Any], Any]],
    segments: int,
    input: Any,
    use_reentrant: bool | None = None,
    **kwargs: Any,
) -> Any:
    """Runs functions or a `Sequential` in order, in `segments` parts of which all but the last are checkpointed."""
    steps = list(functions)
    length = len(steps) // segments
    last = length * (segments - 1)
    for start in range(0, last, length):
        segment = functools.partial(_in_sequence, steps[start : start + length])
        input = checkpoint(segment, input, use_reentrant=use_reentrant, **kwargs)
    return _in_sequence(steps[last:], input)
