"""The base class of every layer and model."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Self

import bt
from bt._core.dtypes import as_dtype
from bt._core.members import module_call
from bt._core.tensor import Tensor
from bt.autograd import no_grad
from bt.nn.modules._calling import (
    Hooks,
    NodeHook,
    _global_backward_hooks,
    _global_backward_pre_hooks,
    _global_forward_hooks,
    _global_forward_hooks_always_called,
    _global_forward_hooks_with_kwargs,
    _global_forward_pre_hooks,
    call_with_hooks,
)
from bt.nn.modules._members import REGISTRATION_HOOKS
from bt.nn.modules._state import EXTRA_STATE, Stateful
from bt.nn.modules._state import _IncompatibleKeys as _IncompatibleKeys
from bt.nn.parameter import is_lazy
from bt.utils.hooks import RemovableHandle, add_hook

__all__ = ["Module"]

Hook = Callable[..., Any]
_EXTRA_STATE_KEY_SUFFIX = EXTRA_STATE
_HOOK_TABLES = """_backward_pre_hooks _backward_hooks _forward_hooks _forward_hooks_with_kwargs
    _forward_hooks_always_called _forward_pre_hooks _forward_pre_hooks_with_kwargs _state_dict_hooks
    _state_dict_pre_hooks _load_state_dict_pre_hooks _load_state_dict_post_hooks""".split()


def _addindent(text: str, spaces: int) -> str:
    return text.replace("\n", "\n" + " " * spaces)


def _add_backward_hook(hooks: Hooks, hook: Hook | NodeHook, prepend: bool = False) -> RemovableHandle:
    if any(isinstance(other, NodeHook) != isinstance(hook, NodeHook) for other in hooks.values()):
        raise RuntimeError("regular and full backward hooks cannot be mixed: use one kind")
    return add_hook(hooks, hook, prepend)


def _add_forward_hook(hooks: Hooks, hook: Hook, prepend: bool, *options: tuple[bool, Hooks]) -> RemovableHandle:
    return add_hook(hooks, hook, prepend, *(table for wanted, table in options if wanted))


class Module(Stateful):
    """A function with state. Subclasses assign parameters and submodules as attributes, and define `forward`."""

    training: bool
    call_super_init = False
    dump_patches = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if (args or kwargs) and not self.call_super_init:
            raise TypeError(f"{type(self).__name__}.__init__() takes no arguments, but got {[*args, *kwargs]}")
        fields = self.__dict__
        fields.update(training=True, _parameters={}, _buffers={}, _non_persistent_buffers_set=set(), _modules={})
        fields["_is_full_backward_hook"] = None  # PyTorch reads it from a pickled module
        for table in _HOOK_TABLES:
            fields[table] = OrderedDict()
        if self.call_super_init:
            super().__init__(*args, **kwargs)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "_call_impl" in vars(cls) and cls.__call__ is Module.__call__:  # the usual call does not go through it
            cls.__call__ = lambda self, *args, **kwargs: self._call_impl(*args, **kwargs)  # type: ignore[method-assign]

    def _missing_forward(self, *input: Any, **kwargs: Any) -> Any:
        """Computes the module's result. Call the module itself, so that its hooks run."""
        raise NotImplementedError(f'Module [{type(self).__name__}] is missing the required "forward" function')

    forward: Callable[..., Any] = _missing_forward

    __call__ = _wrapped_call_impl = _call_impl = module_call(
        call_with_hooks,
        (_global_forward_hooks, _global_forward_pre_hooks, _global_backward_hooks, _global_backward_pre_hooks),
    )

    def register_forward_pre_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False
    ) -> RemovableHandle:
        """Calls `hook(module, args[, kwargs])` before `forward`. It may return new arguments."""
        return _add_forward_hook(
            self._forward_pre_hooks, hook, prepend, (with_kwargs, self._forward_pre_hooks_with_kwargs)
        )

    def register_forward_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False, always_call: bool = False
    ) -> RemovableHandle:
        """Calls `hook(module, args[, kwargs], output)` after `forward`. It may return a new output."""
        options = (with_kwargs, self._forward_hooks_with_kwargs), (always_call, self._forward_hooks_always_called)
        return _add_forward_hook(self._forward_hooks, hook, prepend, *options)

    def register_full_backward_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(module, grad_output)` as gradients reach the module. It may return new ones."""
        return add_hook(self._backward_pre_hooks, hook, prepend)

    def register_full_backward_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(module, grad_input, grad_output)` as gradients leave. It may return a new `grad_input`."""
        return _add_backward_hook(self._backward_hooks, hook, prepend)

    def register_backward_hook(self, hook: Hook) -> RemovableHandle:
        """The older `register_full_backward_hook`, whose gradients are those of the module's last operation."""
        return _add_backward_hook(self._backward_hooks, NodeHook(hook))

    def apply(self, fn: Callable[[Any], Any]) -> Self:
        """Calls `fn` on every descendant and then on this module."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """Converts every tensor. Parameters stay the same objects, so optimizers and ties remain valid."""
        for child in self.children() if recurse else ():
            child._apply(fn)
        with no_grad():
            for parameter in self._parameters.values():
                if parameter is not None:
                    grad = parameter.grad
                    parameter.data = fn(parameter)
                    if grad is not None:
                        grad.data = fn(grad)
        for name, buffer in self._buffers.items():
            if is_lazy(buffer):
                buffer.data = fn(buffer)
            elif buffer is not None:
                self._buffers[name] = fn(buffer)
        return self

    def to(self, *args: Any, memory_format: Any = None, **kwargs: Any) -> Self:
        """Converts the module in place, with the arguments of `Tensor.to`. Integer tensors keep their dtype."""
        device, dtype = _device_and_dtype(*args, **kwargs)
        if dtype is not None and not (dtype.is_floating_point or dtype.is_complex):
            raise TypeError(f"a module can be converted to a floating point or complex dtype, not to {dtype}")

        def convert(tensor: Tensor) -> Tensor:
            if tensor.is_meta and device is not None and device.type != "meta":
                raise NotImplementedError("Cannot copy out of meta tensor; no data! Use Module.to_empty() instead.")
            converts = tensor.is_floating_point() or tensor.is_complex()
            layout = memory_format if tensor.ndim in (4, 5) else None
            return tensor.to(device=device, dtype=dtype if converts else None, memory_format=layout)

        return self._apply(convert)

    def to_empty(self, *, device: Any, recurse: bool = True) -> Self:
        """Gives every tensor new, uninitialised memory on a device."""
        return self._apply(lambda tensor: bt.empty_like(tensor, device=device), recurse=recurse)

    def type(self, dst_type: Any) -> Self:
        """Converts every tensor to a type, integer ones too."""
        return self._apply(lambda tensor: tensor.type(dst_type))

    def _floats_to(self, dtype: Any) -> Self:
        return self._apply(lambda tensor: tensor.to(dtype) if tensor.is_floating_point() else tensor)

    def float(self) -> Self:
        """Converts the real floating tensors to float32."""
        return self._floats_to(bt.float32)

    def double(self) -> Self:
        """Converts the real floating tensors to float64."""
        return self._floats_to(bt.float64)

    def half(self) -> Self:
        """Converts the real floating tensors to float16."""
        return self._floats_to(bt.float16)

    def bfloat16(self) -> Self:
        """Converts the real floating tensors to bfloat16."""
        return self._floats_to(bt.bfloat16)

    def cpu(self) -> Self:
        """Leaves the module on the CPU, where it is unless it has no data."""
        return self._apply(lambda tensor: tensor.cpu())

    def cuda(self, device: Any = None) -> Self:
        """Fails for a module with any tensor, as there is no GPU."""
        return self._apply(lambda tensor: tensor.to("cuda"))

    def xpu(self, device: Any = None) -> Self:
        """Fails for a module with any tensor, as there is no GPU."""
        return self._apply(lambda tensor: tensor.to("xpu"))

    def share_memory(self) -> Self:
        """Moves every tensor to memory that child processes share."""
        return self._apply(lambda tensor: tensor.share_memory_())

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """Does nothing: modules run eagerly, with the results that compiling would give."""

    def train(self, mode: bool = True) -> Self:
        """Sets `training` on this module and its descendants."""
        if not isinstance(mode, bool):
            raise ValueError("training mode is expected to be boolean")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        """The same as `train(False)`."""
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Freezes or thaws every parameter."""
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drops the parameters' gradients, or fills them with zeros."""
        for parameter in self.parameters():
            if set_to_none:
                parameter.grad = None
            elif parameter.grad is not None:
                parameter.grad.detach_().requires_grad_(False).zero_()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__.copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({table: OrderedDict() for table in _HOOK_TABLES}, _non_persistent_buffers_set=set())
        self.__dict__.update(state)

    def extra_repr(self) -> str:
        """Override this to show the module's settings in its `repr`."""
        return ""

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._modules.items()]

    def __repr__(self) -> str:
        settings, children = self.extra_repr(), self._child_lines()
        if not children and "\n" not in settings:
            return f"{self._get_name()}({settings})"
        return _addindent("\n".join([f"{self._get_name()}(", *filter(None, [settings]), *children]), 2) + "\n)"


def _device_and_dtype(
    *args: Any, device: Any = None, dtype: Any = None, tensor: Tensor | None = None, non_blocking: bool = False
) -> tuple[Any, Any]:
    for argument in (*args, tensor):
        if isinstance(argument, Tensor):
            device, dtype = argument.device, argument.dtype
        elif isinstance(argument, type | bt.dtype):
            dtype = argument
        elif argument is not None and not isinstance(argument, bool):
            device = argument
    return None if device is None else bt.device(device), None if dtype is None else as_dtype(dtype)


def register_module_forward_pre_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_forward_pre_hook` for all modules."""
    return add_hook(_global_forward_pre_hooks, hook)


def register_module_forward_hook(
    hook: Hook, *, with_kwargs: bool = False, always_call: bool = False
) -> RemovableHandle:
    """`Module.register_forward_hook` for all modules."""
    options = (with_kwargs, _global_forward_hooks_with_kwargs), (always_call, _global_forward_hooks_always_called)
    return _add_forward_hook(_global_forward_hooks, hook, False, *options)


def register_module_full_backward_pre_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_full_backward_pre_hook` for all modules."""
    return add_hook(_global_backward_pre_hooks, hook)


def register_module_full_backward_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_full_backward_hook` for all modules."""
    return _add_backward_hook(_global_backward_hooks, hook)


def register_module_backward_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_backward_hook` for all modules."""
    return _add_backward_hook(_global_backward_hooks, NodeHook(hook))


def register_module_parameter_registration_hook(hook: Hook) -> RemovableHandle:
    """Calls `hook(module, name, parameter)` as any module takes a parameter. It may return another."""
    return add_hook(REGISTRATION_HOOKS["_parameters"], hook)


def register_module_buffer_registration_hook(hook: Hook) -> RemovableHandle:
    """Calls `hook(module, name, buffer)` as any module takes a buffer. It may return another."""
    return add_hook(REGISTRATION_HOOKS["_buffers"], hook)


def register_module_module_registration_hook(hook: Hook) -> RemovableHandle:
    """Calls `hook(module, name, child)` as any module takes a child. It may return another."""
    return add_hook(REGISTRATION_HOOKS["_modules"], hook)
