"""Running sums, products and extremes along an axis."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt._core.dtypes import DType, complex128, float64
from bt._core.interop import as_array, from_array
from bt._core.kernels.scan import Scan
from bt._core.layout import wrap_dim
from bt._core.scanning import scan
from bt._core.tensor import Tensor
from bt._ops.declare import function, primitive, public
from bt._ops.reductions import accumulated, products_before
from bt._ops.results import result_tuple
from bt._ops.views import view_as_complex, view_as_real

SUMS, PRODUCTS = int(Scan.SUMS), int(Scan.PRODUCTS)
CumMax, CumMin = result_tuple("cummax", "values indices"), result_tuple("cummin", "values indices")


def _sums_after(grad: Tensor, dim: int) -> Tensor:
    return cumsum(grad.flip(dim), dim).flip(dim) if grad.ndim else grad


@public(inplace=True)
@primitive(input=_sums_after)
def cumsum(input: Tensor, dim: int, *, dtype: DType | None = None) -> Tensor:
    """The running sum along an axis. Floats are added in float64, and integers and bools as int64."""
    input, dtype = accumulated(input, dtype)
    if not dtype.is_complex:
        return scan(SUMS, input, dim, dtype)
    axis = wrap_dim(dim, input.ndim)
    return view_as_complex(scan(SUMS, view_as_real(input), axis, dtype.to_real())) if input.ndim else input.clone()


def _products_back(grad: Tensor, input: Tensor, result: Tensor, dim: int) -> Tensor:
    if input.numel() <= 1:
        return grad
    if result.all():
        return _sums_after(grad * result, dim) / input
    # Without division: solve total[i] = grad[i] + input[i + 1] * total[i + 1] by doubling the reach of each step.
    input = input.to(result.dtype)
    totals, links, reach, length = grad, input.roll(-1, dim), 1, input.size(dim)
    while reach < length:
        count = length - reach
        further = links.narrow(dim, 0, count) * totals.narrow(dim, reach, count)
        totals = totals.clone()
        totals.narrow(dim, 0, count).add_(further)
        links, reach = links * links.roll(-reach, dim), 2 * reach
    return products_before(input, dim) * totals


@public(inplace=True)
@primitive(input=_products_back, holomorphic=True)
def cumprod(input: Tensor, dim: int, *, dtype: DType | None = None) -> Tensor:
    """The running product along an axis. Floats are multiplied in float64, and integers and bools as int64."""
    input, dtype = accumulated(input, dtype)
    if not dtype.is_complex:
        return scan(PRODUCTS, input, dim, dtype)
    products = np.cumprod(as_array(input), wrap_dim(dim, input.ndim), np.complex128)
    return from_array(products.reshape(input.shape), dtype).contiguous()


@function
def vander(x: Tensor, N: int | None = None, increasing: bool = False) -> Tensor:
    """A row for each element of a vector, with its powers from `N - 1` down to 0, or up if `increasing`."""
    N = x.numel() if N is None else N
    if x.ndim != 1 or N < 0:
        raise RuntimeError(f"vander expects a vector and N >= 0, but got shape {list(x.shape)} and N={N}")
    factors = x.new_ones(len(x), N)
    if N > 1:
        factors[:, 1:] = x.unsqueeze(1)
    return cumprod(factors, 1) if increasing else cumprod(factors, 1).flip(1)


def _log_sums_back(grad: Tensor, input: Tensor, result: Tensor, dim: int) -> Tensor:
    if input.numel() <= 1:
        return grad
    if input.dtype.itemsize < 4:  # the exponential would magnify the rounding of the result
        input = input.double()
        result = logcumsumexp(input, dim)

    def weighted(logs: Tensor) -> Tensor:
        return (logcumsumexp((logs - result).flip(dim), dim).flip(dim) + input).exp()

    def logs_where(part: Tensor, present: Tensor) -> Tensor:
        return part.where(present, 1).log().where(present, -1e300)  # finite, for the second derivative

    grad = grad.to(complex128 if grad.dtype.is_complex else float64)
    if grad.dtype.is_complex:
        return weighted(logs_where(grad, grad != 0))
    return weighted(logs_where(grad, ~(grad <= 0))) - weighted(logs_where(-grad, grad < 0))


def _complex_log_sums(input: Tensor, axis: int) -> Tensor:
    """Doubles the reach of each partial sum in every step, as no one shift suits a whole axis."""
    logs = np.moveaxis(np.array(as_array(input), np.complex128, ndmin=1), axis, 0)
    reach = 1
    with np.errstate(all="ignore"):
        while reach < len(logs):
            first, second = logs[:-reach], logs[reach:]
            high, low = np.where(first.real > second.real, (first, second), (second, first))
            logs[reach:] = np.where(low.real == -math.inf, high, high + np.log1p(np.exp(low - high)))
            reach *= 2
    return from_array(np.moveaxis(logs, 0, axis).reshape(input.shape), input.dtype).contiguous()


@public()
@primitive(input=_log_sums_back, holomorphic=True)
def logcumsumexp(input: Tensor, dim: int) -> Tensor:
    """`log(cumsum(exp(input)))` along an axis, without overflow."""
    if input.dtype.is_complex:
        return _complex_log_sums(input, wrap_dim(dim, input.ndim))
    return scan(Scan.LOG_SUMS, input, dim, input.dtype)


def _extremes_back(grad: Tensor, result_indices: Tensor, dim: int) -> Tensor:
    return grad.new_zeros(grad.shape).scatter_add_(dim, result_indices, grad) if grad.ndim else grad


@public()
@primitive(input=_extremes_back, outputs=1)
def cummax(input: Tensor, dim: int) -> Any:
    """The running maximum along an axis, and where it last stood."""
    return CumMax._make(scan(Scan.MAXIMA, input, dim, input.dtype))


@public()
@primitive(input=_extremes_back, outputs=1)
def cummin(input: Tensor, dim: int) -> Any:
    """The running minimum along an axis, and where it last stood."""
    return CumMin._make(scan(Scan.MINIMA, input, dim, input.dtype))
