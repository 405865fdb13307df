"""Dirichlet samples that are differentiable in their concentrations."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import bt
from bt import Tensor
from bt._ops.declare import not_differentiable, primitive

STEP = 1e-30  # an imaginary step gives a derivative without cancellation


def _tail_ratio(a: Any, b: Any, x: Any) -> Any:
    """A beta distribution's cdf over `x (1 - x)` times its density, by the continued fraction of DLMF 8.17.22."""
    fraction = 1.0
    for m in range(8 + math.ceil(np.fmin(np.sqrt(np.minimum(a.real, b.real).max(initial=0)) * 2, 2000)), -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 - odd / (1 + even / fraction)
    return 1 / (a * fraction)


def _slopes(shares: Tensor, concentration: Tensor) -> Tensor:
    """How fast each share grows with its own concentration at a fixed quantile, over one less the share."""
    own, total = concentration.detach().double(), concentration.detach().double().sum(-1, True)
    log_density_slope = (shares.detach().double().log() - own.digamma() + total.digamma()).numpy()
    x, a, b = shares.detach().double().numpy(), own.numpy() + STEP * 1j, (total - own).numpy()
    lower = x * (a.real + b + 2) < a.real + 1  # the fraction converges on one side of this point
    with np.errstate(all="ignore"):
        ratio = _tail_ratio(np.where(lower, a, b), np.where(lower, b, a), np.where(lower, x, 1 - x))
        slopes = np.where(lower, -x, x) * (ratio.real * log_density_slope + ratio.imag / STEP)
    return bt.from_numpy(np.where(b > 0, slopes, 0)).to(shares.dtype)


_refusal = not_differentiable("the gradient of a Dirichlet sample")


@primitive(upstream=_refusal, concentration=_refusal)
def _pulled_back(upstream: Tensor, concentration: Tensor, shares: Tensor) -> Tensor:
    return _slopes(shares, concentration) * (upstream - (upstream * shares).sum(-1, True))


@primitive(
    concentration=lambda grad, concentration, result: _pulled_back(grad, concentration, result),
    node_name="_DirichletBackward",
)
def draw_dirichlet(concentration: Tensor) -> Tensor:
    """One sample for each row of concentrations."""
    return bt._sample_dirichlet(concentration)
