"""Tensors that a module registers when they are assigned to it."""

from __future__ import annotations

import copy
from typing import Any

import bt
from bt._core.tensor import Tensor, detached
from bt._ops.interception import disabled_torch_function
from bt._pickling import reduce_parameter

__all__ = ["Buffer", "Parameter", "UninitializedBuffer", "UninitializedParameter", "is_lazy"]


class _ParameterType(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        if type.__instancecheck__(cls, instance):
            return True
        return cls is Parameter and isinstance(instance, Tensor) and getattr(instance, "_is_param", False)


class Parameter(Tensor, metaclass=_ParameterType):
    """A leaf tensor that its module lists in `parameters()`. It shares the elements of `data`."""

    __torch_function__ = disabled_torch_function

    def __new__(cls, data: Tensor | None = None, requires_grad: bool = True) -> Any:
        source = bt.empty(0) if data is None else data
        if cls is Parameter and isinstance(source, Tensor) and type(source) not in (Tensor, Parameter):
            parameter = detached(source, type(source))  # a user's subclass keeps its behaviour
            parameter._is_param = True
        else:
            parameter = detached(source, cls)
        parameter.requires_grad = requires_grad
        return parameter

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __deepcopy__(self, memo: dict[int, Any]) -> Parameter:
        twin = memo[id(self)] = detached(detached(self).clone(), type(self))
        twin.requires_grad = self.requires_grad
        twin.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return twin

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return reduce_parameter(self)

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


class _BufferType(_ParameterType):
    def __instancecheck__(cls, instance: Any) -> bool:
        if type.__instancecheck__(cls, instance):
            return True
        return cls is Buffer and isinstance(instance, Tensor) and getattr(instance, "_is_buffer", False)


class Buffer(Tensor, metaclass=_BufferType):
    """Marks a tensor as state that is not trained. If `persistent`, it is part of the `state_dict`."""

    def __new__(cls, data: Tensor | None = None, *, persistent: bool = True) -> Any:
        source = bt.empty(0) if data is None else data
        buffer = source.detach().requires_grad_(source.requires_grad)
        buffer.persistent, buffer._is_buffer = persistent, True
        return buffer


class UninitializedTensorMixin:
    """A placeholder that turns into a real tensor, in place, once its shape is known."""

    __torch_function__ = disabled_torch_function
    cls_to_become: type
    data: Tensor

    def materialize(self, shape: Any, device: Any = None, dtype: Any = None) -> None:
        """Gives the placeholder uninitialised elements of this shape."""
        self.data = bt.empty(shape, device=device or self.data.device, dtype=dtype or self.data.dtype)
        self.__class__ = self.cls_to_become

    def _refuse(self, *args: Any, **kwargs: Any) -> Any:
        raise ValueError("a lazy parameter or buffer has no elements yet: run the module once, or load its state")

    # These would succeed on the empty stand-in, and an initialisation or a count would be silently wrong.
    numel = share_memory_ = copy_ = fill_ = zero_ = uniform_ = normal_ = _refuse

    @property
    def shape(self) -> Any:
        raise RuntimeError("a lazy parameter or buffer has no shape yet: run the module once, or load its state")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        this: Any = self
        return type(self), (this.requires_grad, self.data.device, self.data.dtype), this.__dict__ or None

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        cls, arguments, state = self.__reduce_ex__(None)
        twin = memo[id(self)] = cls(*arguments)
        twin.__dict__.update(state or {})
        return twin


def is_lazy(param: Any) -> bool:
    """Whether a parameter or buffer is still waiting for its shape."""
    return isinstance(param, UninitializedTensorMixin)


class UninitializedParameter(UninitializedTensorMixin, Parameter):
    """A parameter whose shape is not known yet."""

    cls_to_become = Parameter

    def __new__(cls, requires_grad: bool = True, device: Any = None, dtype: Any = None) -> Any:
        return Parameter.__new__(cls, bt.empty(0, device=device, dtype=dtype), requires_grad)


class UninitializedBuffer(UninitializedTensorMixin, Tensor):
    """A buffer whose shape is not known yet."""

    cls_to_become = Tensor

    def __new__(
        cls, requires_grad: bool = False, device: Any = None, dtype: Any = None, persistent: bool = True
    ) -> Any:
        buffer = detached(bt.empty(0, device=device, dtype=dtype), cls)
        buffer.requires_grad, buffer.persistent, buffer._is_buffer = requires_grad, persistent, True
        return buffer

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass
