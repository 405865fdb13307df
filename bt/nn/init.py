"""Ways to fill a weight before training. None of them is recorded by autograd."""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Callable
from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.autograd import no_grad

_GAINS = {
    **dict.fromkeys(["linear", "sigmoid"], 1),
    **{f"{kind}{rank}d": 1 for kind in ("conv", "conv_transpose") for rank in (1, 2, 3)},
    "tanh": 5 / 3,
    "relu": math.sqrt(2),
    "selu": 0.75,
}


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor on a weight's deviation that makes up for a nonlinearity. `param` is a leaky ReLU's slope."""
    if nonlinearity == "leaky_relu":
        slope = 0.01 if param is None else param
        if isinstance(slope, bool) or not isinstance(slope, int | float):
            raise ValueError(f"negative_slope {param} not a valid number")
        return math.sqrt(2 / (1 + slope**2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"Unsupported nonlinearity {nonlinearity}")
    return _GAINS[nonlinearity]


def _calculate_fan_in_and_fan_out(tensor: Tensor) -> tuple[int, int]:
    if tensor.ndim < 2:
        raise ValueError(f"fan in and fan out need a tensor of at least 2 dimensions, not {tensor.ndim}")
    outputs, inputs, *window = tensor.shape
    return inputs * math.prod(window), outputs * math.prod(window)


def _calculate_correct_fan(tensor: Tensor, mode: str) -> int:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError(f"mode is 'fan_in' or 'fan_out', not {mode!r}")
    return _calculate_fan_in_and_fan_out(tensor)[mode.lower() == "fan_out"]


def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Any = None) -> Tensor:
    """Draws every element uniformly from `a` to `b`."""
    with no_grad():
        return tensor.uniform_(a, b, generator=generator)


def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Any = None) -> Tensor:
    """Draws every element from a normal distribution."""
    with no_grad():
        return tensor.normal_(mean, std, generator=generator)


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Sets every element to `val`."""
    with no_grad():
        return tensor.fill_(val)


# The public names get patched to skip initialisation, one by one, so these do not call each other through them.
_no_grad_uniform_, _no_grad_normal_, _no_grad_fill_ = uniform_, normal_, constant_


def ones_(tensor: Tensor) -> Tensor:
    """Sets every element to one."""
    return _no_grad_fill_(tensor, 1)


def zeros_(tensor: Tensor) -> Tensor:
    """Sets every element to zero."""
    return _no_grad_fill_(tensor, 0)


def trunc_normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0, generator: Any = None
) -> Tensor:
    """Draws every element from the part of a normal distribution between `a` and `b`."""
    if not (a <= b and std > 0):
        raise RuntimeError(f"trunc_normal_ needs a <= b and std > 0, but got a={a}, b={b} and std={std}")
    if tensor.is_meta:
        return tensor
    low, high = (math.erf((bound - mean) / std / math.sqrt(2)) / 2 for bound in (a, b))
    peak = (min(max(mean, a), b) - mean) / std
    reach = std * math.hypot(peak, 100)  # nothing beyond is ever accepted, so drawing there would only take time
    a, b = max(a, min(mean - reach, b)), min(b, max(mean + reach, a))
    with no_grad():
        pending, draws = bt.ones_like(tensor, dtype=bt.bool), bt.empty_like(tensor)
        while pending.any():
            if high - low > 0.3:
                rejected = (draws.normal_(mean, std, generator=generator) < a) | (draws > b)
            else:  # normal draws would mostly miss, so uniform ones are thinned by the density
                log_density = (peak**2 - ((draws.uniform_(a, b, generator=generator) - mean) / std).square()) / 2
                rejected = bt.empty_like(tensor).uniform_(generator=generator).log_() > log_density
            tensor.copy_(bt.where(pending, draws, tensor))
            pending &= rejected
    return tensor


def eye_(tensor: Tensor) -> Tensor:
    """Makes a matrix the identity, as far as its shape allows."""
    if tensor.ndim != 2:
        raise ValueError(f"eye_ fills a matrix, not a tensor of {tensor.ndim} dimensions")
    with no_grad():
        tensor.zero_().diagonal().fill_(1)
    return tensor


def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    """Makes a convolution's weight pass its input channels through, within each group."""
    if not 3 <= tensor.ndim <= 5:
        raise ValueError(f"dirac_ fills a tensor of 3, 4 or 5 dimensions, not {tensor.ndim}")
    outputs, _, *window = tensor.shape
    if outputs % groups:
        raise ValueError("dim 0 must be divisible by groups")
    with no_grad():
        centres = tensor.zero_()[(..., *(size // 2 for size in window))]
        centres.unflatten(0, (groups, outputs // groups)).diagonal(0, 1, 2).fill_(1)
    return tensor


def _xavier_deviation(tensor: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / sum(_calculate_fan_in_and_fan_out(tensor)))


def xavier_uniform_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Tensor:
    """Glorot's scheme, uniform: the variance is `gain**2` over the mean of the two fans."""
    bound = math.sqrt(3) * _xavier_deviation(tensor, gain)
    return _no_grad_uniform_(tensor, -bound, bound, generator)


def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Tensor:
    """Glorot's scheme, normal: the variance is `gain**2` over the mean of the two fans."""
    return _no_grad_normal_(tensor, 0.0, _xavier_deviation(tensor, gain), generator)


def _kaiming_deviation(tensor: Tensor, slope: float, mode: str, nonlinearity: str) -> float:
    if not tensor.numel():
        warnings.warn("Initializing zero-element tensors is a no-op", stacklevel=3)
        return 0.0
    return calculate_gain(nonlinearity, slope) / math.sqrt(_calculate_correct_fan(tensor, mode))


def kaiming_uniform_(
    tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu", generator: Any = None
) -> Tensor:
    """He's scheme, uniform: the variance is the squared gain over one fan. `a` is a leaky ReLU's slope."""
    bound = math.sqrt(3) * _kaiming_deviation(tensor, a, mode, nonlinearity)
    return _no_grad_uniform_(tensor, -bound, bound, generator)


def kaiming_normal_(
    tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu", generator: Any = None
) -> Tensor:
    """He's scheme, normal: the variance is the squared gain over one fan. `a` is a leaky ReLU's slope."""
    return _no_grad_normal_(tensor, 0.0, _kaiming_deviation(tensor, a, mode, nonlinearity), generator)


def orthogonal_(tensor: Tensor, gain: float = 1, generator: Any = None) -> Tensor:
    """Draws orthonormal rows, or columns if they are fewer, times `gain`. Trailing axes count as one."""
    if tensor.ndim < 2:
        raise ValueError(f"orthogonal_ fills a tensor of at least 2 dimensions, not {tensor.ndim}")
    if not tensor.numel() or tensor.is_meta:
        return tensor
    noise = tensor.new_empty(len(tensor), tensor.numel() // len(tensor)).normal_(generator=generator)
    wide = noise.shape[0] < noise.shape[1]
    basis, triangle = bt.linalg.qr(noise.t() if wide else noise)
    basis = basis * triangle.diagonal().sign()  # without this the draw is not uniform over rotations
    with no_grad():
        return tensor.copy_((basis.t() if wide else basis).reshape(tensor.shape)).mul_(gain)


def sparse_(tensor: Tensor, sparsity: float, std: float = 0.01, generator: Any = None) -> Tensor:
    """Draws a normal matrix, then zeroes the fraction `sparsity` of each column."""
    if tensor.ndim != 2:
        raise ValueError(f"sparse_ fills a matrix, not a tensor of {tensor.ndim} dimensions")
    zeros = math.ceil(sparsity * len(tensor))
    with no_grad():
        for column in tensor.normal_(0, std, generator=generator).t():
            column[bt.randperm(len(tensor), generator=generator)[:zeros]] = 0
    return tensor


def _old_spelling(fill: Any) -> Callable[..., Tensor]:
    @functools.wraps(fill)
    def warn_and_fill(*args: Any, **kwargs: Any) -> Tensor:
        warnings.warn(f"nn.init.{fill.__name__[:-1]} is deprecated: use {fill.__name__}", FutureWarning, stacklevel=2)
        return fill(*args, **kwargs)

    return warn_and_fill


uniform, normal, constant, eye, dirac = map(_old_spelling, (uniform_, normal_, constant_, eye_, dirac_))
xavier_uniform, xavier_normal, orthogonal = map(_old_spelling, (xavier_uniform_, xavier_normal_, orthogonal_))
kaiming_uniform, kaiming_normal, sparse = map(_old_spelling, (kaiming_uniform_, kaiming_normal_, sparse_))
