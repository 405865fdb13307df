"""The von Mises distribution of angles."""

from __future__ import annotations

import math
from typing import Any

import bt
from bt import Tensor
from bt.distributions import constraints
from bt.distributions.distribution import Distribution, Shape


class VonMises(Distribution):
    """Angles that gather about `loc`, the more tightly the greater `concentration` is."""

    arg_constraints: Any = {"loc": constraints.real, "concentration": constraints.positive}
    support = constraints.real
    mean = mode = property(lambda self: self.loc)
    variance = property(lambda self: 1 - bt.special.i1e(self.concentration) / bt.special.i0e(self.concentration))
    loc: Tensor
    concentration: Tensor

    def __init__(self, loc: Any, concentration: Any, validate_args: bool | None = None) -> None:
        self._set_parameters(validate_args, loc=loc, concentration=concentration)

    def log_prob(self, value: Tensor) -> Tensor:
        closeness = (self._checked(value) - self.loc).cos() - 1
        return closeness * self.concentration - (bt.special.i0e(self.concentration) * math.tau).log()

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        """Draws by rejection from a wrapped Cauchy distribution (Best and Fisher, 1979), in float64."""
        kappa, shape = self.concentration.detach().double(), self._extended_shape(sample_shape)
        radius = (1 + (1 + 4 * kappa.square()).sqrt()) / (2 * kappa)
        angles, pending = kappa.new_full(shape, math.nan), radius.isfinite().expand(shape)
        while pending.any():
            turn, level, side = bt.rand((3, *shape), dtype=kappa.dtype)
            z = (turn * math.pi).cos()
            cosine = (radius * z + 1) / (radius + z)
            gap = (radius - cosine) * kappa
            accepted = (gap * (2 - gap) > level) | ((gap / level).log() + 1 >= gap)
            angles, pending = ((side - 0.5).sign() * cosine.acos()).where(accepted, angles), pending & ~accepted
        return ((angles + math.pi + self.loc.detach()) % math.tau - math.pi).to(self.loc.dtype)
