"""Arguments and memory formats, as the operators on batches of images read them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from bt._core.layout import int_tuple
from bt._core.tensor import Tensor
from bt._core.views import has_channels_last, is_dense_channels_last
from bt._ops.devices import channels_last, channels_last_3d

Ints = int | Sequence[int]
Sizes = tuple[int, ...]


def per_axis(value: Any, rank: int, name: str) -> Sizes:
    """An integer for each spatial axis, from that many or from one for all."""
    if type(value) is int:
        return (value,) * rank
    values = int_tuple(value)
    if len(values) == rank:
        return values
    if len(values) != 1:
        raise RuntimeError(f"expected {name} to be a single integer or a list of {rank} values, but got {list(values)}")
    return values * rank


def named(body: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Names one rank's version of a function that is written once for all ranks."""
    body.__name__ = body.__qualname__ = name
    return body


def check_tensor(value: Any, name: str) -> None:
    if not isinstance(value, Tensor):
        raise TypeError(f"argument '{name}' must be Tensor, not {type(value).__name__}")


def in_format_of(result: Tensor, images: Tensor) -> Tensor:
    """A result with its channels where the images have theirs."""
    if has_channels_last(images):
        if is_dense_channels_last(result):
            return result
        return result.contiguous(channels_last if result.ndim == 4 else channels_last_3d)
    return result.contiguous()
