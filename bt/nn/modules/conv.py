"""Convolution layers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import bt
from bt._core.tensor import Tensor
from bt._ops import convolution
from bt._ops.spatial import Ints, Sizes
from bt.nn import init
from bt.nn.functional.padding import pad
from bt.nn.modules.lazy import LazyModuleMixin
from bt.nn.modules.module import Module
from bt.nn.modules.utils import _ntuple, _reverse_repeat_tuple
from bt.nn.parameter import Parameter, UninitializedParameter

__all__ = [
    "Conv1d",
    "Conv2d",
    "Conv3d",
    "ConvTranspose1d",
    "ConvTranspose2d",
    "ConvTranspose3d",
    "LazyConv1d",
    "LazyConv2d",
    "LazyConv3d",
    "LazyConvTranspose1d",
    "LazyConvTranspose2d",
    "LazyConvTranspose3d",
]

_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


def _sides(padding: Sizes | str, kernel_size: Sizes, stride: Sizes, dilation: Sizes) -> Sequence[int]:
    """The padding in the order that `pad` takes."""
    if not isinstance(padding, str):
        return _reverse_repeat_tuple(padding, 2)
    if padding not in ("same", "valid"):
        raise ValueError(f"Invalid padding string {padding!r}, should be 'same' or 'valid'")
    if padding == "same" and set(stride) != {1}:
        raise ValueError("padding='same' is not supported for strided convolutions")
    margins = [step * (taps - 1) * (padding == "same") for step, taps in zip(dilation, kernel_size, strict=False)]
    return [side for margin in margins[::-1] for side in (margin // 2, margin - margin // 2)]


class _ConvNd(Module):
    """The settings and parameters of every convolution layer."""

    _rank: ClassVar[int]
    _function: ClassVar[Any]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes,
        padding: Any,
        dilation: Sizes,
        transposed: bool,
        output_padding: Sizes,
        groups: int,
        bias: bool,
        padding_mode: str,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if groups < 1:
            raise ValueError("groups must be a positive integer")
        if padding_mode not in _PADDING_MODES:
            raise ValueError(f"padding_mode must be one of {_PADDING_MODES}, but got padding_mode={padding_mode!r}")
        self.in_channels, self.out_channels, self.kernel_size = in_channels, out_channels, kernel_size
        self.stride, self.padding, self.dilation, self.transposed = stride, padding, dilation, transposed
        self.output_padding, self.groups, self.padding_mode = output_padding, groups, padding_mode
        self._reversed_padding_repeated_twice = _sides(padding, kernel_size, stride, dilation)
        self.weight = Parameter(bt.empty(self._weight_shape(), device=device, dtype=dtype))
        self.register_parameter("bias", Parameter(bt.empty(out_channels, device=device, dtype=dtype)) if bias else None)
        self.reset_parameters()

    def _weight_shape(self) -> Sizes:
        for name in ("in_channels", "out_channels"):
            if getattr(self, name) % self.groups:
                raise ValueError(f"{name} must be divisible by groups")
        if self.transposed:
            return (self.in_channels, self.out_channels // self.groups, *self.kernel_size)
        return (self.out_channels, self.in_channels // self.groups, *self.kernel_size)

    def reset_parameters(self) -> None:
        """Draws the weight and bias uniformly within `fan_in ** -0.5` of zero."""
        if self.weight.numel():
            init.kaiming_uniform_(self.weight, a=math.sqrt(5))
        fan_in = math.prod(self.weight.shape[1:])
        if self.bias is not None and fan_in:
            init.uniform_(self.bias, -1 / math.sqrt(fan_in), 1 / math.sqrt(fan_in))

    def extra_repr(self) -> str:
        zeros, ones = (0,) * len(self.kernel_size), (1,) * len(self.kernel_size)
        defaults = {"kernel_size": None, "stride": None, "padding": zeros, "dilation": ones, "output_padding": zeros}
        settings = [f"{name}={getattr(self, name)}" for name in defaults if getattr(self, name) != defaults[name]]
        settings += [f"groups={self.groups}"] * (self.groups != 1) + ["bias=False"] * (self.bias is None)
        settings += [f"padding_mode={self.padding_mode}"] * (self.padding_mode != "zeros")
        return ", ".join([str(self.in_channels), str(self.out_channels), *settings])


class _ConvForwardNd(_ConvNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints | str = 0,
        dilation: Ints = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        each = _ntuple(self._rank)
        window = each(kernel_size), each(stride), padding if isinstance(padding, str) else each(padding), each(dilation)
        super().__init__(in_channels, out_channels, *window, False, each(0), groups, bias, padding_mode, device, dtype)

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros":
            input, padding = pad(input, self._reversed_padding_repeated_twice, self.padding_mode), 0
        return self._function(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)


class _ConvTransposeNd(_ConvNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Ints = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        if padding_mode != "zeros":
            raise ValueError(f'Only "zeros" padding mode is supported for {type(self).__name__}')
        each = _ntuple(self._rank)
        window = each(kernel_size), each(stride), each(padding), each(dilation), True, each(output_padding)
        super().__init__(in_channels, out_channels, *window, groups, bias, padding_mode, device, dtype)

    def _padding_for(self, input: Tensor, output_size: Sequence[int]) -> list[int]:
        """The output padding that gives this size."""
        rank = self._rank
        if len(output_size) not in (rank, input.ndim):
            raise ValueError(f"output_size must have {rank} or {input.ndim} elements (got {len(output_size)})")
        least = [
            (size - 1) * self.stride[i] - 2 * self.padding[i] + self.dilation[i] * (self.kernel_size[i] - 1) + 1
            for i, size in enumerate(input.shape[-rank:])
        ]
        extra = [wanted - size for wanted, size in zip(output_size[-rank:], least, strict=True)]
        if any(not 0 <= more < step for more, step in zip(extra, self.stride, strict=True)):
            raise ValueError(
                f"requested an output size of {output_size}, but valid sizes are within a stride of {least}"
            )
        return extra

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        extra = self.output_padding if output_size is None else self._padding_for(input, output_size)
        return self._function(
            input, self.weight, self.bias, self.stride, self.padding, extra, self.groups, self.dilation
        )


class Conv1d(_ConvForwardNd):
    """Slides learned filters over sequences."""

    _rank, _function = 1, staticmethod(convolution.conv1d)


class Conv2d(_ConvForwardNd):
    """Slides learned filters over images."""

    _rank, _function = 2, staticmethod(convolution.conv2d)


class Conv3d(_ConvForwardNd):
    """Slides learned filters over volumes."""

    _rank, _function = 3, staticmethod(convolution.conv3d)


class ConvTranspose1d(_ConvTransposeNd):
    """The transpose of a `Conv1d`, whose stride enlarges sequences."""

    _rank, _function = 1, staticmethod(convolution.conv_transpose1d)


class ConvTranspose2d(_ConvTransposeNd):
    """The transpose of a `Conv2d`, whose stride enlarges images."""

    _rank, _function = 2, staticmethod(convolution.conv_transpose2d)


class ConvTranspose3d(_ConvTransposeNd):
    """The transpose of a `Conv3d`, whose stride enlarges volumes."""

    _rank, _function = 3, staticmethod(convolution.conv_transpose3d)


class _LazyConvXdMixin(LazyModuleMixin):
    def __init__(self: Any, out_channels: int, *args: Any, **kwargs: Any) -> None:
        """Takes the arguments of the layer that it becomes, without `in_channels`."""
        super().__init__(0, out_channels, *args, **kwargs)
        like = {"device": self.weight.device, "dtype": self.weight.dtype}
        self.weight = UninitializedParameter(**like)
        if self.bias is not None:
            self.bias = UninitializedParameter(**like)

    def reset_parameters(self: Any) -> None:
        if self.in_channels and not self.has_uninitialized_params():
            _ConvNd.reset_parameters(self)

    def initialize_parameters(self: Any, input: Tensor, *args: Any, **kwargs: Any) -> None:
        if not self.has_uninitialized_params():
            self.in_channels = self.weight.shape[0] if self.transposed else self.weight.shape[1] * self.groups
            return
        if input.ndim - self._rank not in (1, 2):
            raise RuntimeError(f"Expected {self._rank + 1}D or {self._rank + 2}D input, but got {list(input.shape)}")
        self.in_channels = input.shape[-self._rank - 1]
        self.weight.materialize(self._weight_shape())
        if self.bias is not None:
            self.bias.materialize((self.out_channels,))
        self.reset_parameters()


class LazyConv1d(_LazyConvXdMixin, Conv1d):
    """A `Conv1d` that takes `in_channels` from its first input."""

    cls_to_become = Conv1d


class LazyConv2d(_LazyConvXdMixin, Conv2d):
    """A `Conv2d` that takes `in_channels` from its first input."""

    cls_to_become = Conv2d


class LazyConv3d(_LazyConvXdMixin, Conv3d):
    """A `Conv3d` that takes `in_channels` from its first input."""

    cls_to_become = Conv3d


class LazyConvTranspose1d(_LazyConvXdMixin, ConvTranspose1d):
    """A `ConvTranspose1d` that takes `in_channels` from its first input."""

    cls_to_become = ConvTranspose1d


class LazyConvTranspose2d(_LazyConvXdMixin, ConvTranspose2d):
    """A `ConvTranspose2d` that takes `in_channels` from its first input."""

    cls_to_become = ConvTranspose2d


class LazyConvTranspose3d(_LazyConvXdMixin, ConvTranspose3d):
    """A `ConvTranspose3d` that takes `in_channels` from its first input."""

    cls_to_become = ConvTranspose3d
