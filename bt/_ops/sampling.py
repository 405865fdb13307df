"""Random sampling. Each operator draws as PyTorch does, so a seed gives the same numbers."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from bt._core.copying import copy_into
from bt._core.dtypes import DType, bfloat16, bool_, float16, float32, float64, int64
from bt._core.interop import as_array, from_array
from bt._core.layout import broadcast_shapes
from bt._core.operators import Operator
from bt._core.tensor import Tensor, allocate, allocate_like
from bt._ops.declare import Number, function, inplace_method, primitive, public
from bt._ops.factories import empty_like, new_tensor_of, sized
from bt._ops.generator import Generator, stream_of
from bt._ops.mutation import no_gradient
from bt._ops.searching import searchsorted
from bt._ops.views import view_as_real

MANTISSA_BITS = {bfloat16: 8, float16: 11, float32: 24, float64: 53}
LARGEST = {bfloat16: 3.3895313892515355e38, float16: 65504.0, float32: 3.4028234663852886e38}
TWO_WORDS_FROM = 2**28  # a wider range of integers takes two words a sample

fills = primitive(input=no_gradient, mutates=True)


def _require(condition: Any, message: str) -> None:
    if not condition:
        raise RuntimeError(message)


def _floats_to_fill(name: str, tensor: Tensor) -> bool:
    if not tensor.dtype.is_floating_point:
        raise NotImplementedError(f"{name} is not implemented for {tensor.dtype}")
    return not tensor.is_meta


def _doubles_like(tensor: Tensor, generator: Generator | None) -> Tensor:
    return stream_of(generator).uniform(allocate_like(tensor, float64), 0, 1)


@inplace_method
@fills
def _uniform(input: Tensor, a: float = 0, b: float = 1, *, generator: Generator | None = None, **bounds: float) -> None:
    """Fills the tensor from the uniform distribution on [from, to)."""
    low, high = bounds.pop("from", a), bounds.pop("to", b)
    if bounds:
        raise TypeError(f"uniform_() got an unexpected keyword argument '{bounds.popitem()[0]}'")
    parts = view_as_real(input) if input.dtype.is_complex else input
    if not 0 <= high - low <= LARGEST.get(parts.dtype, 1.7976931348623157e308):
        raise RuntimeError(f"uniform_ expects a finite [from, to) range, but found from={low} and to={high}")
    if _floats_to_fill("uniform_", parts):
        stream_of(generator).uniform(parts, low, high)
        if parts.dtype.itemsize < 4:  # rounding may have reached the open end
            parts.masked_fill_(parts == high, low)


@inplace_method
@fills
def _normal(input: Tensor, mean: float = 0, std: float = 1, *, generator: Generator | None = None) -> None:
    """Fills the tensor from a normal distribution."""
    if not std >= 0:
        raise RuntimeError(f"normal expects std >= 0.0, but found std {std}")
    if input.dtype.is_complex:
        input, std = view_as_real(input), std / math.sqrt(2)
    if not _floats_to_fill("normal_", input):
        return
    count = input.numel()
    if input.dtype.itemsize < 4 and count > 16 and count % 16 and input.is_contiguous():
        # For half types, PyTorch skips the ragged uniforms and takes the last 16 from one more block.
        draws = stream_of(generator).normal(allocate(count + -count % 16, float32), mean, std)
        copy_into(input.view(-1), draws[:count])
        copy_into(input.view(-1)[-16:], draws[-16:])
    else:
        stream_of(generator).normal(input, mean, std)


def _integer_range(dtype: DType) -> tuple[int, int]:
    """The least and greatest of the integers that a dtype holds without gaps."""
    if dtype in MANTISSA_BITS:
        return -(2 ** MANTISSA_BITS[dtype]), 2 ** MANTISSA_BITS[dtype]
    if dtype.is_floating_point or dtype.is_complex:
        raise NotImplementedError(f"random integers are not implemented for {dtype}")
    bits = 1 if dtype is bool_ else 8 * dtype.itemsize - dtype.is_signed
    return -(2**bits) * dtype.is_signed, min(2**bits, 2**63) - 1


@lru_cache(maxsize=256)
def _integer_span(dtype: DType, low: int, high: int | None) -> int:
    """How many integers lie in [low, high), which the dtype must hold."""
    least, greatest = _integer_range(dtype)
    high = greatest + 1 if high is None else high
    _require(low < high, f"random_ expects 'from' to be less than 'to', but got from={low} >= to={high}")
    if dtype.is_floating_point:
        greatest = int(min(LARGEST.get(dtype, math.inf), 2**63 - 1))
        least = -greatest - 1
    _require(least <= low and high - 1 <= greatest, f"[{low}, {high}) is out of bounds for {dtype}")
    return high - low


def _integers(input: Tensor, low: Any, high: Any, *, generator: Generator | None, bounded: bool = True) -> None:
    low = int(low or 0)
    span = _integer_span(input.dtype, low, None if high is None else int(high))
    wide = span >= TWO_WORDS_FROM if bounded else input.dtype.itemsize == 8
    if not input.is_meta:
        stream_of(generator).integers(input, low, span % 2**64, wide)


@inplace_method
@fills
def _random(input: Tensor, *bounds: int | None, generator: Generator | None = None, **named: int | None) -> None:
    """Fills the tensor with integers from [from, to), by default from 0 to the most that the dtype holds exactly."""
    given = dict(zip(("from", "to") if len(bounds) + ("to" in named) > 1 else ("to",), bounds), **named)
    if len(bounds) > 2 or given.keys() - {"from", "to"}:
        raise TypeError("random_() takes (), (to) or (from, to)")
    _integers(input, given.get("from"), given.get("to"), generator=generator, bounded=bool(given))


@inplace_method
@primitive(input=no_gradient, p=lambda grad: no_gradient(grad), mutates=True)
def _bernoulli(input: Tensor, p: Tensor | float = 0.5, *, generator: Generator | None = None) -> None:
    """Fills the tensor with 1 with probability `p`, and otherwise 0."""
    if input.is_meta:
        return
    if not isinstance(p, Tensor):
        _require(0 <= p <= 1, f"bernoulli_ expects p to be in [0, 1], but got p={p}")
        stream_of(generator).bernoulli(input, p)
        return
    _floats_to_fill("bernoulli", p)
    _require(not p.numel() or p.min() >= 0 and p.max() <= 1, "bernoulli expects every p to be in [0, 1]")
    draws = allocate_like(input, float64 if p.dtype is float64 else float32)
    copy_into(input, stream_of(generator).uniform(draws, 0, 1) < p)


@public()
def bernoulli(input: Tensor, p: float | None = None, *, generator: Generator | None = None) -> Tensor:
    """1 with each element's probability, or with `p`, and otherwise 0."""
    return _bernoulli(input.new_empty(input.shape), input if p is None else p, generator=generator)


@inplace_method
@fills
def _exponential(input: Tensor, lambd: float = 1, *, generator: Generator | None = None) -> None:
    """Fills the tensor from the exponential distribution with this rate."""
    _require(lambd > 0, f"exponential_ expects lambda > 0.0, but found lambda={lambd}")
    _require(input.dtype.is_floating_point, f"the exponential distribution is continuous, and {input.dtype} is not")
    if not input.is_meta:  # 1 - u is exact for a multiple of 2^-53
        copy_into(input, (1 - _doubles_like(input, generator)).log_().mul_(-1 / lambd))


@inplace_method
@fills
def _cauchy(input: Tensor, median: float = 0, sigma: float = 1, *, generator: Generator | None = None) -> None:
    """Fills the tensor from a Cauchy distribution."""
    _require(sigma > 0, f"cauchy_ expects sigma > 0.0, but found sigma={sigma}")
    _require(input.dtype.is_floating_point, f"the Cauchy distribution is continuous, and {input.dtype} is not")
    copy_into(input, median + sigma * (math.pi * (_doubles_like(input, generator) - 0.5)).tan_())


@inplace_method
@fills
def _geometric(input: Tensor, p: float, *, generator: Generator | None = None) -> None:
    """Fills the tensor with the number of trials up to the first success."""
    _require(0 < p < 1, f"geometric_ expects p to be in (0, 1), but got p={p}")
    copy_into(input, _doubles_like(input, generator).log_().div_(math.log1p(-p)).ceil_())


@inplace_method
@fills
def _log_normal(input: Tensor, mean: float = 1, std: float = 2, *, generator: Generator | None = None) -> None:
    """Fills the tensor with numbers whose logarithm is normal."""
    _require(std > 0, f"log_normal_ expects std > 0.0, but found std={std}")
    if _floats_to_fill("log_normal_", input):
        copy_into(input, stream_of(generator).normal(allocate_like(input, float64), mean, std, True).exp_())


def _drawn(fill: Any, tensor: Tensor, requires_grad: bool, *bounds: Any, generator: Generator | None) -> Tensor:
    fill(tensor, *bounds, generator=generator)
    return tensor.requires_grad_() if requires_grad else tensor


def _laid_out_as(out: Tensor | None, blank: Tensor) -> Tensor:
    """Where to draw for `out=`: a seed's numbers depend on the strides of what is filled."""
    if out is None or out.shape != blank.shape or out.is_contiguous():
        return blank
    return blank.new_empty_strided(out.shape, out.stride())


def _blank(size: Any, out: Tensor | None, options: dict[str, Any]) -> Tensor:
    if out is not None and options.get("dtype") is None:
        options["dtype"] = out.dtype
    return _laid_out_as(out, new_tensor_of(size, **options))


@Operator
def _delivered(input: Tensor) -> Tensor:
    """The tensor itself, for the `out=` form that every operator has."""
    return input


def _sampled(name: str, fill: Any, description: str) -> None:
    def new(
        *size: Any,
        generator: Generator | None = None,
        out: Tensor | None = None,
        requires_grad: bool = False,
        **options: Any,
    ) -> Tensor:
        result = _drawn(fill, _blank(sized(size, options), out, options), requires_grad, generator=generator)
        return result if out is None else _delivered(result, out=out)

    def like(
        input: Tensor, *, generator: Generator | None = None, requires_grad: bool = False, **options: Any
    ) -> Tensor:
        return _drawn(fill, empty_like(input, **options), requires_grad, generator=generator)

    new.__name__, new.__doc__ = name, f"A tensor of {description}."
    like.__name__, like.__doc__ = f"{name}_like", f"A tensor like another, of {description}."
    function(new)
    function(like)


_sampled("rand", _uniform, "uniform samples from [0, 1)")
_sampled("randn", _normal, "standard normal samples")


def _arguments(name: str, given: tuple[Any, ...], names: tuple[str, ...], options: dict[str, Any]) -> list[Any]:
    """The values of `names`, of which the first, `low`, may be left out."""
    values = [*given, *[options.pop(key) for key in names if key in options]]
    if len(values) not in (len(names) - 1, len(names)):
        raise TypeError(f"{name}() takes ({', '.join(names)}), where low may be left out")
    return [0, *values][-len(names) :]


@function
def randint(
    *bounds_and_size: Any, generator: Generator | None = None, requires_grad: bool = False, **options: Any
) -> Tensor:
    """`randint(low=0, high, size)`: a tensor of uniform integers from [low, high)."""
    low, high, size = _arguments("randint", bounds_and_size, ("low", "high", "size"), options)
    if not isinstance(size, (tuple, list)):
        raise TypeError(f"randint(): size must be a tuple of ints, not {type(size).__name__}")
    tensor = new_tensor_of(size, options.pop("dtype", None) or int64, **options)
    return _drawn(_integers, tensor, requires_grad, low, high, generator=generator)


@function
def randint_like(
    input: Tensor, *bounds: Any, generator: Generator | None = None, requires_grad: bool = False, **options: Any
) -> Tensor:
    """`randint_like(input, low=0, high)`: a tensor like another, of uniform integers from [low, high)."""
    low, high = _arguments("randint_like", bounds, ("low", "high"), options)
    return _drawn(_integers, empty_like(input, **options), requires_grad, low, high, generator=generator)


@function
def randperm(n: int, *, generator: Generator | None = None, dtype: DType | None = None, **options: Any) -> Tensor:
    """The integers of range(n) in a random order."""
    tensor = new_tensor_of(n, dtype or int64, **options)
    _require(n - 1 <= _integer_range(tensor.dtype)[1], f"n is too large for {tensor.dtype}")
    return tensor if tensor.is_meta else stream_of(generator).permutation(tensor)


@function
def normal(
    mean: Tensor | Number,
    std: Tensor | Number = 1.0,
    size: Any = None,
    *,
    generator: Generator | None = None,
    out: Tensor | None = None,
    **options: Any,
) -> Tensor:
    """Normal samples with these means and standard deviations: tensors, or two numbers and a size."""
    if not isinstance(mean, Tensor) and not isinstance(std, Tensor):
        requires_grad = options.pop("requires_grad", False)
        result = _drawn(_normal, _blank(size, out, options), requires_grad, mean, std, generator=generator)
    elif size is not None or options:
        raise TypeError("normal() takes a size and tensor options only when mean and std are numbers")
    else:
        result = _normal_around(mean, std, generator, out)
    return result if out is None else _delivered(result, out=out)


@primitive(mean=no_gradient, std=no_gradient, node_name="NormalBackward0")
def _normal_around(mean: Any, std: Any, generator: Generator | None, layout_of: Tensor | None) -> Tensor:
    if not isinstance(std, Tensor):
        return _normal(_laid_out_as(layout_of, mean.new_empty(mean.shape)), 0, std, generator=generator).add_(mean)
    _require(not std.is_complex(), "normal expects standard deviation to be non-complex")
    _require(not std.numel() or std.is_meta or std.min() >= 0, "normal expects all elements of std >= 0.0")
    like = mean if isinstance(mean, Tensor) else std
    blank = _laid_out_as(layout_of, like.new_empty(broadcast_shapes(like.shape, std.shape)))
    return _normal(blank, generator=generator).mul_(std).add_(mean)


@public()
def multinomial(
    input: Tensor,
    num_samples: int,
    replacement: bool = False,
    *,
    generator: Generator | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """For each row of weights, the indices of categories drawn in proportion to them."""
    if out is None:
        return _categories(input, num_samples, replacement, generator)
    _require(out.dtype is int64, f"multinomial writes int64 indices, but out has dtype {out.dtype}")
    return _delivered(_categories(input, num_samples, replacement, generator), out=out)


@primitive()
def _categories(input: Tensor, num_samples: int, replacement: bool, generator: Generator | None) -> Tensor:
    _require(input.ndim in (1, 2), "prob_dist must be 1 or 2 dim")
    _require(input.dtype.is_floating_point, f"multinomial only supports floating-point dtypes, got: {input.dtype}")
    _require(num_samples > 0, "cannot sample n_sample <= 0 samples")
    _require(
        replacement or num_samples <= input.shape[-1], "cannot sample more than every category without replacement"
    )
    shape = (*input.shape[:-1], num_samples)
    if not math.prod(shape):
        return allocate(shape, int64)
    peaks = input.amax(-1)
    _require(
        input.min().item() >= 0 and peaks.max().item() < math.inf,
        "probability tensor contains either `inf`, `nan` or element < 0",
    )
    _require(peaks.min().item() > 0, "invalid multinomial distribution (sum of probabilities <= 0)")
    if num_samples == 1 or not replacement:  # the exponential race
        scores = input / _exponential(allocate_like(input), generator=generator)
        return scores.argmax(-1, keepdim=True) if num_samples == 1 else scores.topk(num_samples).indices
    totals = np.cumsum(as_array(input if input.dtype.itemsize >= 4 else input.float()), -1)
    draws = stream_of(generator).uniform(allocate(shape, float64), 0, 1)
    return searchsorted(from_array(totals / totals[..., -1:], float64), draws)


@function
@primitive(input=no_gradient)
def poisson(input: Tensor, generator: Generator | None = None) -> Tensor:
    """A Poisson sample for each rate."""
    _floats_to_fill("poisson", input)
    _require(not input.numel() or input.min() >= 0, "invalid Poisson rate, expected rate to be non-negative")
    return stream_of(generator).poisson(input).to(input.dtype)


@function
@primitive()
def binomial(count: Tensor, prob: Tensor, generator: Generator | None = None) -> Tensor:
    """The successes in `count` trials of probability `prob`."""
    if not (count.dtype.is_floating_point and prob.dtype.is_floating_point):
        raise ValueError(f"binomial only supports floating-point dtypes, got: {count.dtype} and {prob.dtype}")
    return stream_of(generator).binomial(count, prob.expand(count.shape)).to(count.dtype)


def _smallest_normal(dtype: DType) -> float:
    return 2.0 ** {float64: -1022, float16: -14}.get(dtype, -126)


@function
@primitive(input=lambda grad, input, result: grad * stream_of(None).gamma_slope(input, result))
def _standard_gamma(input: Tensor, generator: Generator | None = None) -> Tensor:
    """A gamma sample of scale 1 for each concentration, differentiable by it."""
    return stream_of(generator).gamma(input).to(input.dtype).clamp_(min=_smallest_normal(input.dtype))


@function
@primitive()
def _sample_dirichlet(input: Tensor, generator: Generator | None = None) -> Tensor:
    """A Dirichlet sample for each row of concentrations."""
    gammas = stream_of(generator).gamma(input).clamp_(min=_smallest_normal(float64))
    shares = (gammas / gammas.sum(-1, keepdim=True)).to(input.dtype)
    return shares.clamp_(_smallest_normal(input.dtype), 1 - 2.0 ** -MANTISSA_BITS[input.dtype])
