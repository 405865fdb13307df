"""Operations whose forward and backward passes the user writes."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import Any

from bt._core.custom import gradients_needed, start_custom_node, unrecorded_result
from bt._core.modes import is_grad_enabled, switch_mode
from bt._core.tensor import Tensor
from bt.autograd.grad_mode import NO_GRAD, no_grad


class FunctionCtx:
    """What a `Function`'s forward pass leaves for its backward pass. It takes any attribute."""

    needs_input_grad: tuple[bool, ...] = ()
    to_save: tuple[Any, ...] = ()
    dirty_tensors: tuple[Tensor, ...] = ()
    non_differentiable: tuple[Tensor, ...] = ()
    _materialize_grads = True
    _node: Callable[[], Any] | None = None  # weak, as the node owns the context

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """Keeps tensors for `saved_tensors`, which checks that nothing has overwritten them."""
        for position, tensor in enumerate(tensors):
            if tensor is not None and not isinstance(tensor, Tensor):
                kind = type(tensor).__name__
                raise TypeError(f"save_for_backward can only save variables, but argument {position} is of type {kind}")
        self.to_save = tensors

    def save_for_forward(self, *tensors: Tensor | None) -> None:
        """Keeps tensors for `jvp`."""
        self.saved_for_forward = tensors

    def mark_dirty(self, *args: Tensor) -> None:
        """Names the inputs that the forward pass overwrote, each of which it must return."""
        self.dirty_tensors = args

    def mark_non_differentiable(self, *args: Tensor) -> None:
        """Names the outputs that take no gradient."""
        self.non_differentiable = args

    def set_materialize_grads(self, value: bool) -> None:
        """Whether `backward` gets zeros for an unused output, as by default, or None."""
        self._materialize_grads = value

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        """The tensors given to `save_for_backward`."""
        if self._node is None:
            return self.to_save
        if (node := self._node()) is None:
            raise RuntimeError("the saved tensors were freed with the graph that this context belongs to")
        return node.saved_tensors

    saved_variables = saved_tensors


class Function:
    """Subclass this with static `forward(ctx, ...)` and `backward(ctx, *grads)`, and call `apply`.

    `forward` takes no `ctx` if the class also defines `setup_context(ctx, inputs, output)`.
    """

    generate_vmap_rule = False

    @staticmethod
    def forward(*args: Any, **kwargs: Any) -> Any:
        """Computes the results, unrecorded."""
        raise NotImplementedError("You must implement the forward function for custom autograd.Function.")

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> Any:
        """Fills the context from the arguments and results of `forward`."""
        raise NotImplementedError("setup_context is not implemented.")

    @staticmethod
    def backward(ctx: Any, *grad_outputs: Any) -> Any:
        """Turns a gradient for each result into one, or None, for each argument."""
        raise NotImplementedError("a custom autograd.Function needs a backward or vjp method to be differentiated")

    vjp = backward

    @staticmethod
    def jvp(ctx: Any, *grad_inputs: Any) -> Any:
        """The rule for forward mode."""
        raise NotImplementedError("forward-mode differentiation is not implemented")

    @classmethod
    def _backward(cls, ctx: FunctionCtx, *grads: Any) -> Any:
        if cls.vjp is Function.vjp:
            return cls.backward(ctx, *grads)
        if cls.backward is not Function.backward:
            raise RuntimeError("a custom Function may implement 'backward' or 'vjp', but not both")
        return cls.vjp(ctx, *grads)

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Runs `forward`, and records it as one step whose gradient `backward` gives."""
        for arg in args:  # a tensor that stands for several, as under `vmap`, applies the function to each
            if type(arg) is not Tensor and (each := getattr(type(arg), "_apply_function", None)) is not None:
                return each(lambda *values: cls.apply(*values, **kwargs), args)
        takes_context = cls.setup_context is Function.setup_context
        if kwargs or not takes_context:
            args = _positional(cls.forward, takes_context, args, kwargs)
        ctx = FunctionCtx()
        ctx.needs_input_grad = gradients_needed(args)
        node = start_custom_node(cls, ctx, args)
        was_off = switch_mode(NO_GRAD, True)
        try:
            if takes_context:
                result = cls.forward(ctx, *args)
            else:
                result = cls.forward(*args)
                cls.setup_context(ctx, args, result)
        finally:
            switch_mode(NO_GRAD, was_off)
        if node is None:
            return unrecorded_result(result, args, ctx.dirty_tensors)
        marked = ctx.dirty_tensors, ctx.non_differentiable, tuple(ctx.to_save or ())
        ctx.dirty_tensors = ctx.non_differentiable = ctx.to_save = ()  # results among them would own themselves
        ctx._node = weakref.ref(node)
        return node.finish(result, args, *marked)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise RuntimeError("a Function is used through its static `apply` method, not by calling an instance")


@functools.lru_cache(maxsize=256)
def _signature(function: Callable[..., Any]) -> Any:
    import inspect

    return inspect.signature(function)


def _positional(forward: Any, takes_context: bool, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    bound = _signature(forward).bind(*[None] * takes_context, *args, **kwargs)
    if not takes_context or bound.kwargs:
        bound.apply_defaults()
    if bound.kwargs:
        raise TypeError(f"apply() cannot pass the keyword-only arguments {list(bound.kwargs)}")
    return bound.args[takes_context:]


class InplaceFunction(Function):
    """The former base of functions that overwrite an input."""


class _Undifferentiable(Function):
    @staticmethod
    def forward(ctx: Any, values: tuple[Any, ...], *causes: Any) -> Any:
        return tuple(value.detach() if isinstance(value, Tensor) else value for value in values)

    @staticmethod
    def backward(ctx: Any, *grad_outputs: Any) -> Any:
        raise RuntimeError("trying to differentiate twice a function that was marked with @once_differentiable")


def once_differentiable(fn: Callable[..., Any]) -> Callable[..., Any]:
    """Marks a `backward` that runs unrecorded, so that differentiating it raises."""

    @functools.wraps(fn)
    def backward(ctx: Any, *grads: Any) -> Any:
        with no_grad():
            found = fn(ctx, *grads)
        if not is_grad_enabled():
            return found
        return _Undifferentiable.apply(found if isinstance(found, tuple) else (found,), *grads)

    return backward
