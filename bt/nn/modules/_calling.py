"""A module's call when hooks are watching it."""

from __future__ import annotations

import functools
import warnings
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any

import bt
from bt._core.tensor import Tensor

Hooks = OrderedDict[int, Any]

# Hooks on every module. They run before a module's own.
_global_forward_pre_hooks: Hooks = OrderedDict()
_global_forward_hooks: Hooks = OrderedDict()
_global_forward_hooks_with_kwargs: Hooks = OrderedDict()
_global_forward_hooks_always_called: Hooks = OrderedDict()
_global_backward_pre_hooks: Hooks = OrderedDict()
_global_backward_hooks: Hooks = OrderedDict()


class NodeHook:
    """A hook of the older kind, which sees the gradients of the module's last operation alone."""

    def __init__(self, hook: Callable[..., Any]) -> None:
        self.hook = hook


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


@functools.cache
def _tap_function() -> Any:
    class BackwardHookFunction(bt.autograd.Function):
        @staticmethod
        def forward(ctx: Any, edit: Callable[..., Any], *tensors: Tensor) -> tuple[Tensor, ...]:
            ctx.edit = edit
            ctx.set_materialize_grads(False)
            ctx.mark_non_differentiable(*(tensor for tensor in tensors if not tensor.requires_grad))
            return tensors

        @staticmethod
        def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
            return None, *ctx.edit(grads)

    return BackwardHookFunction


def _tapped(values: tuple[Any, ...], edit: Callable[[tuple[Any, ...]], tuple[Any, ...]]) -> tuple[Any, ...]:
    """The values, with their gradients passing together through `edit`; the same tuple if none has a gradient."""
    places = [place for place, value in enumerate(values) if isinstance(value, Tensor)]
    count = len(values)
    if not (bt.is_grad_enabled() and any(values[place].requires_grad for place in places)):
        return values

    def edit_tensors(grads: tuple[Any, ...]) -> list[Any]:
        edited = edit(tuple(map(dict(zip(places, grads)).get, range(count))))
        return [edited[place] for place in places]

    taps = dict(zip(places, _tap_function().apply(edit_tensors, *(values[place] for place in places))))
    items = [taps.get(place, value) for place, value in enumerate(values)]
    return type(values)(*items) if hasattr(values, "_fields") else tuple(items)


def _edited(grads: tuple[Any, ...], replacement: Any) -> tuple[Any, ...]:
    if replacement is None:
        return grads
    if len(replacement) != len(grads):
        raise RuntimeError(f"a backward hook returned {len(replacement)} gradients, but should return {len(grads)}")
    return tuple(replacement)


class _GradientWatch:
    """Shows the backward hooks the gradients on both sides of one call."""

    def __init__(self, module: Any, pre_hooks: list[Any], hooks: list[Any]) -> None:
        self.module, self.pre_hooks, self.hooks = module, pre_hooks, hooks
        self.grad_output: tuple[Any, ...] | None = None

    def watch_inputs(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        watched = _tapped(args, self.at_inputs) if self.hooks else args
        self.input_count, self.inputs_have_grad = len(args), watched is not args
        return watched

    def watch_outputs(self, result: Any) -> Any:
        if not isinstance(result, Tensor | tuple):
            warnings.warn(f"backward hooks need a tensor or a tuple as output, not {type(result)}", stacklevel=4)
        watched = _tapped(_as_tuple(result), self.at_outputs)
        return watched if isinstance(result, tuple) else watched[0]

    def at_outputs(self, grads: tuple[Any, ...]) -> tuple[Any, ...]:
        for hook in self.pre_hooks:
            grads = _edited(grads, hook(self.module, grads))
        self.grad_output = grads
        if not self.inputs_have_grad and any(grad is not None for grad in self.at_inputs((None,) * self.input_count)):
            raise RuntimeError("a backward hook returned a gradient, but no input of its module requires one")
        return grads

    def at_inputs(self, grads: tuple[Any, ...]) -> tuple[Any, ...]:
        grad_output, self.grad_output = self.grad_output, None
        for hook in self.hooks if grad_output is not None else ():
            grads = _edited(grads, hook(self.module, grads, grad_output))
        return grads


def _hook_last_node(module: Any, result: Any, hooks: list[NodeHook]) -> None:
    while not isinstance(result, Tensor):
        result = next(iter(result.values())) if isinstance(result, Mapping) else result[0]
    for wrapper in hooks if result.grad_fn is not None else ():
        result.grad_fn.register_hook(functools.partial(wrapper.hook, module))


def _run_pre_hooks(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
    for key, hook in [*_global_forward_pre_hooks.items(), *module._forward_pre_hooks.items()]:
        if key not in module._forward_pre_hooks_with_kwargs:
            args = args if (changed := hook(module, args)) is None else _as_tuple(changed)
        elif (changed := hook(module, args, kwargs)) is not None:
            if not (isinstance(changed, tuple) and len(changed) == 2):
                raise RuntimeError(f"a forward pre-hook with kwargs returns None or (args, kwargs), not {changed}")
            args, kwargs = changed
    return args, kwargs


def call_with_hooks(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Runs `forward` between the forward hooks, and sets the backward hooks to watch its gradients."""
    result, called = None, set()

    def run_hook(key: int, hook: Callable[..., Any]) -> Any:
        called.add(key)
        with_kwargs = key in module._forward_hooks_with_kwargs or key in _global_forward_hooks_with_kwargs
        changed = hook(module, args, kwargs, result) if with_kwargs else hook(module, args, result)
        return result if changed is None else changed

    pre_hooks = [*_global_backward_pre_hooks.values(), *module._backward_pre_hooks.values()]
    hooks = [*_global_backward_hooks.values(), *module._backward_hooks.values()]
    full_hooks = [hook for hook in hooks if not isinstance(hook, NodeHook)]
    watch = _GradientWatch(module, pre_hooks, full_hooks) if pre_hooks or full_hooks else None
    try:
        args, kwargs = _run_pre_hooks(module, args, kwargs)
        args = watch.watch_inputs(args) if watch else args
        result = module.forward(*args, **kwargs)
        for key, hook in [*_global_forward_hooks.items(), *module._forward_hooks.items()]:
            result = run_hook(key, hook)
    except Exception:
        for key, hook in [*_global_forward_hooks.items(), *module._forward_hooks.items()]:
            if key not in called and (
                key in module._forward_hooks_always_called or key in _global_forward_hooks_always_called
            ):
                try:
                    result = run_hook(key, hook)
                except Exception as error:
                    warnings.warn(f"a forward hook failed too, while an error was being raised: {error}", stacklevel=3)
        raise
    result = watch.watch_outputs(result) if watch else result
    if len(full_hooks) < len(hooks):
        _hook_last_node(module, result, [hook for hook in hooks if isinstance(hook, NodeHook)])
    return result
