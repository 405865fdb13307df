"""Convolutions. The product, its transpose and the weight's gradient are each other's gradients, to any order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from operator import index
from typing import Any

from bt._core import convolution as fronts
from bt._core.dtypes import DTYPES
from bt._core.matmul import product
from bt._core.tensor import Tensor
from bt._core.views import has_channels_last
from bt._ops import complex_numbers
from bt._ops.declare import function, primitive
from bt._ops.spatial import Ints, Sizes, check_tensor, in_format_of, named, per_axis

Window = tuple[Sizes, Sizes, Sizes, int]  # stride, padding before the image, dilation, groups
_LIMB_BITS = 16


def _mixes_channels_only(images: Tensor, weight: Tensor, shape: Sizes, window: Window) -> bool:
    plain = window[3] == 1 and not any(window[1]) and images.shape[2:] == shape[2:] and max(window[0]) == 1
    return plain and max(weight.shape[2:]) == 1


def _input_rule(grad: Tensor, weight: Tensor, input_shape: Sizes, window: Window, backward: bool) -> Tensor:
    return convolve(grad, weight, None, input_shape, window, not backward)


def _weight_rule(grad: Tensor, input: Tensor, weight_shape: Sizes, window: Window, backward: bool) -> Tensor:
    return correlate(grad, input, weight_shape, window) if backward else correlate(input, grad, weight_shape, window)


@primitive(
    input=_input_rule,
    weight=_weight_rule,
    bias=lambda grad: grad.sum((0, *range(2, grad.ndim))),
    node_name="ConvolutionBackward0",
)
def convolve(
    input: Tensor, weight: Tensor, bias: Tensor | None, shape: Sizes, window: Window, backward: bool
) -> Tensor:
    """A convolution of real floats with a result of this shape, or if `backward` the transpose of one."""
    channels_last = has_channels_last(input) or has_channels_last(weight)
    if channels_last and _mixes_channels_only(input, weight, shape, window):
        return product(input.movedim(1, -1), weight.flatten(1), bias, not backward).movedim(-1, 1)
    return fronts.convolution(input, weight, bias, shape, window, backward, channels_last)


@primitive(
    input=lambda grad, output_grad, input_shape, window: convolve(output_grad, grad, None, input_shape, window, True),
    output_grad=lambda grad, input, output_grad_shape, window: convolve(
        input, grad, None, output_grad_shape, window, False
    ),
    node_name="ConvolutionBackwardBackward0",
)
def correlate(input: Tensor, output_grad: Tensor, shape: Sizes, window: Window) -> Tensor:
    """The gradient of a convolution's weight, which has this shape."""
    return fronts.weight_gradient(input, output_grad, shape, window, has_channels_last(input))


def _convolve_complex(input: Tensor, weight: Tensor, *geometry: Any) -> Tensor:
    def part(images: Tensor, filters: Tensor) -> Tensor:
        return convolve(images, filters, None, *geometry)

    real = part(input.real, weight.real) - part(input.imag, weight.imag)
    return complex_numbers.complex(real, part(input.real, weight.imag) + part(input.imag, weight.real))


def _convolve_integers(input: Tensor, weight: Tensor, *geometry: Any) -> Tensor:
    """Exact, by cutting the integers into limbs whose products sum without rounding in float64."""
    if input.dtype is DTYPES["bool"]:
        raise NotImplementedError("convolution is not implemented for bool")
    shifts = range(0, 8 * input.dtype.itemsize, _LIMB_BITS)
    images, filters = (
        [((whole.long() >> shift) & (2**_LIMB_BITS - 1)).double() for shift in shifts] for whole in (input, weight)
    )
    terms = [
        convolve(images[i], filters[j], None, *geometry).long() << shifts[i + j]
        for i in range(len(shifts))
        for j in range(len(shifts) - i)
    ]
    result = sum(terms[1:], terms[0]).to(input.dtype)
    return in_format_of(result, weight if has_channels_last(weight) else input)


def _string_padding(padding: str, extents: list[int], stride: Sizes) -> list[int]:
    """The padding of both sides together."""
    if padding not in ("same", "valid"):
        raise RuntimeError(f"Invalid padding string: '{padding}'")
    if padding == "same" and max(stride) > 1:
        raise RuntimeError("padding='same' is not supported for strided convolutions")
    return [extent - 1 if padding == "same" else 0 for extent in extents]


def _check_channels(images: Sizes, weight: Sizes, groups: int, transposed: bool) -> None:
    if groups < 1:
        raise RuntimeError("non-positive groups is not supported")
    if weight[0] < groups or weight[0] % groups:
        raise RuntimeError(
            f"Given groups={groups}, expected weight to be a positive multiple of {groups} at dimension 0, "
            f"but got weight of size {list(weight)} instead"
        )
    expected = weight[0] if transposed else weight[1] * groups
    if images[1] != expected:
        raise RuntimeError(
            f"Given groups={groups}, weight of size {list(weight)}, expected input{list(images)} to have "
            f"{expected} channels, but got {images[1]} channels instead"
        )


@lru_cache(maxsize=1024)
def plan(
    images: Sizes, weight: Sizes, stride: Sizes, padding: Sizes | str, dilation: Sizes, groups: int, extra: Sizes | None
) -> tuple[Sizes, Window]:
    """The result's shape and the window. `extra` is the output padding of a transposed convolution, or None."""
    _check_channels(images, weight, groups, extra is not None)
    for name, values in (("stride", stride), ("dilation", dilation), ("kernel size", weight[2:])):
        if min(values) < 1:
            raise RuntimeError(f"{name} should be greater than zero, but got {list(values)}")
    extents = [step * (taps - 1) + 1 for step, taps in zip(dilation, weight[2:], strict=True)]
    margins = _string_padding(padding, extents, stride) if isinstance(padding, str) else [2 * side for side in padding]
    if min(margins) < 0:
        raise RuntimeError("negative padding is not supported")
    if 0 in images[2:] and 0 not in images[:2]:
        raise RuntimeError(f"Only zero batch or zero channel inputs are supported, but got input shape: {list(images)}")
    axes = list(zip(images[2:], margins, extents, stride, strict=True))
    if extra is None:
        channels, sizes = weight[0], [(size + margin - extent) // step + 1 for size, margin, extent, step in axes]
        if min(sizes) < 1:
            raise RuntimeError(
                f"Calculated padded input size per channel: {[size + margin for size, margin, _, _ in axes]}. "
                f"Kernel size: {extents}. Kernel size can't be greater than actual input size"
            )
    else:
        if any(not 0 <= more < max(steps) for more, *steps in zip(extra, stride, dilation, strict=True)):
            raise RuntimeError("output padding must be non-negative, and smaller than either stride or dilation")
        channels = weight[1] * groups
        sizes = [
            (size - 1) * step - margin + extent + more
            for (size, margin, extent, step), more in zip(axes, extra, strict=True)
        ]
        if min(sizes) < 1 and 0 not in images:
            raise RuntimeError(f"Calculated output size per channel: {sizes}. Output size is too small")
    window = (stride, tuple([margin // 2 for margin in margins]), dilation, groups)
    return (images[0], channels if images[1] else 0, *sizes), window


def _volumes_keep_their_format(input: Tensor, weight: Tensor, window: Window, extra: Sizes | None) -> bool:
    """PyTorch gives a 3-D result its channels last only in single precision, and not for the smallest problems."""
    if extra and any(more >= step for more, step in zip(extra, window[0], strict=True)):
        return False
    is_large = len(input) > 1 or window[3] > 1 or min(weight.shape[3:]) > 3
    return is_large and input.dtype.to_real() is DTYPES["float32"]


def _convolution(
    rank: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Ints,
    padding: Ints | str,
    dilation: Ints,
    groups: int,
    output_padding: Ints | None,
) -> Tensor:
    check_tensor(input, "input")
    check_tensor(weight, "weight")
    if input.ndim == rank + 1:
        batch = input.unsqueeze(0)
        return _convolution(rank, batch, weight, bias, stride, padding, dilation, groups, output_padding).squeeze(0)
    if input.ndim != rank + 2 or weight.ndim != rank + 2:
        raise RuntimeError(
            f"Expected {rank + 1}D (unbatched) or {rank + 2}D (batched) input and {rank + 2}D weight to conv{rank}d, "
            f"but got input of size {list(input.shape)} and weight of size {list(weight.shape)}"
        )
    transposed = output_padding is not None
    extra = per_axis(output_padding, rank, "output_padding") if transposed else None
    shape, window = plan(
        input.shape,
        weight.shape,
        per_axis(stride, rank, "stride"),
        padding if isinstance(padding, str) and not transposed else per_axis(padding, rank, "padding"),
        per_axis(dilation, rank, "dilation"),
        index(groups),
        extra,
    )
    dtype = input.dtype
    if weight.dtype is not dtype:
        raise RuntimeError(f"Input type ({dtype}) and weight type ({weight.dtype}) should be the same")
    if not input.shape[1]:
        return input.new_empty(shape) + (input.sum() + weight.sum()).to(dtype)
    if bias is not None:
        check_tensor(bias, "bias")
        if bias.dtype is not dtype:
            raise RuntimeError(f"Input type ({dtype}) and bias type ({bias.dtype}) should be the same")
        if bias.shape != (shape[1],):
            raise RuntimeError(
                f"Given weight of size {list(weight.shape)}, expected bias to be 1-dimensional with {shape[1]} "
                f"elements, but got bias of size {list(bias.shape)} instead"
            )
    channels_first = rank == 3 and not _volumes_keep_their_format(input, weight, window, extra)
    if channels_first:
        input, weight = input.contiguous(), weight.contiguous()
    if dtype.is_floating_point:
        result = convolve(input, weight, bias, shape, window, transposed)
    else:
        in_parts = _convolve_complex if dtype.is_complex else _convolve_integers
        result = in_parts(input, weight, shape, window, transposed)
        result = result if bias is None else result + bias.reshape(-1, *[1] * rank)
    return result.contiguous() if channels_first else result


def _declare(rank: int) -> tuple[Any, Any]:
    def conv(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Ints = 1,
        padding: Ints | str = 0,
        dilation: Ints = 1,
        groups: int = 1,
    ) -> Tensor:
        """Slides filters of shape (outputs, inputs / groups, *kernel) over the input. Padding may be "same"."""
        return _convolution(rank, input, weight, bias, stride, padding, dilation, groups, None)

    def conv_transpose(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Ints = 1,
        padding: Ints = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        dilation: Ints = 1,
    ) -> Tensor:
        """The transpose of a convolution, with filters of shape (inputs, outputs / groups, *kernel)."""
        extra = per_axis(output_padding, rank, "output_padding")
        return _convolution(rank, input, weight, bias, stride, padding, dilation, groups, extra)

    return function(named(conv, f"conv{rank}d")), function(named(conv_transpose, f"conv_transpose{rank}d"))


conv1d, conv_transpose1d = _declare(1)
conv2d, conv_transpose2d = _declare(2)
conv3d, conv_transpose3d = _declare(3)


@function
def convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    output_padding: Sequence[int],
    groups: int,
) -> Tensor:
    """A convolution or its transpose, of the rank that the weight implies."""
    check_tensor(weight, "weight")
    if not 3 <= weight.ndim <= 5:
        raise RuntimeError(f"weight should have 3, 4 or 5 dimensions, but has {weight.ndim}")
    extra = output_padding if transposed else None
    return _convolution(weight.ndim - 2, input, weight, bias, stride, padding, dilation, groups, extra)


@function
def conv_tbc(input: Tensor, weight: Tensor, bias: Tensor, pad: int = 0) -> Tensor:
    """A 1-D convolution of a (time, batch, channels) input with a (kernel, inputs, outputs) weight."""
    return conv1d(input.permute(1, 2, 0), weight.permute(2, 1, 0), bias, 1, pad).permute(2, 0, 1).contiguous()
