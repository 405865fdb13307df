"""Instance normalisation."""

from __future__ import annotations

import warnings
from typing import Any

from bt._core.tensor import Tensor
from bt.nn import functional as F
from bt.nn.modules.batchnorm import _LazyNormBase, _NormBase

__all__ = [
    "InstanceNorm1d",
    "InstanceNorm2d",
    "InstanceNorm3d",
    "LazyInstanceNorm1d",
    "LazyInstanceNorm2d",
    "LazyInstanceNorm3d",
]


class _InstanceNorm(_NormBase):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        batch = input if input.ndim == self._ranks[1] else input.unsqueeze(0)
        if batch.shape[1] != self.num_features:
            problem = f"expected the input's channels to match num_features ({self.num_features}), got {batch.shape[1]}"
            if self.affine:
                raise ValueError(problem)
            warnings.warn(problem, stacklevel=2)
        from_input, momentum = self.training or not self.track_running_stats, self.momentum or 0.0
        out = F.instance_norm(
            batch, self.running_mean, self.running_var, self.weight, self.bias, from_input, momentum, self.eps
        )
        return out if batch is input else out.squeeze(0)


class _LazyInstanceNorm(_LazyNormBase, _InstanceNorm):
    def _channels_of(self, input: Tensor) -> int:
        return input.shape[-self._ranks[0]]


class InstanceNorm1d(_InstanceNorm):
    """Standardises each channel of each signal."""

    _ranks = (2, 3)


class InstanceNorm2d(_InstanceNorm):
    """Standardises each channel of each image."""

    _ranks = (3, 4)


class InstanceNorm3d(_InstanceNorm):
    """Standardises each channel of each volume."""

    _ranks = (4, 5)


class LazyInstanceNorm1d(_LazyInstanceNorm):
    """An `InstanceNorm1d` that takes `num_features` from its first input."""

    cls_to_become, _ranks = InstanceNorm1d, InstanceNorm1d._ranks


class LazyInstanceNorm2d(_LazyInstanceNorm):
    """An `InstanceNorm2d` that takes `num_features` from its first input."""

    cls_to_become, _ranks = InstanceNorm2d, InstanceNorm2d._ranks


class LazyInstanceNorm3d(_LazyInstanceNorm):
    """An `InstanceNorm3d` that takes `num_features` from its first input."""

    cls_to_become, _ranks = InstanceNorm3d, InstanceNorm3d._ranks
