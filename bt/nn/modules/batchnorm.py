"""Batch normalisation, and the running statistics that it shares with instance normalisation."""

from __future__ import annotations

from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.nn import functional as F
from bt.nn.modules.lazy import LazyModuleMixin
from bt.nn.modules.module import Module
from bt.nn.modules.normalization import add_parameters, reset_to_identity
from bt.nn.parameter import UninitializedBuffer, UninitializedParameter, is_lazy

__all__ = [
    "BatchNorm1d",
    "BatchNorm2d",
    "BatchNorm3d",
    "LazyBatchNorm1d",
    "LazyBatchNorm2d",
    "LazyBatchNorm3d",
    "SyncBatchNorm",
]


class _NormBase(Module):
    _version = 2
    _ranks: tuple[int, ...] = ()  # that an input may have; any, if there are none

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        add_parameters(self, num_features, device, dtype, weight=affine, bias=affine and bias)
        for name, shape, kind in (
            ("running_mean", num_features, dtype),
            ("running_var", num_features, dtype),
            ("num_batches_tracked", (), bt.int64),
        ):
            self.register_buffer(name, bt.empty(shape, device=device, dtype=kind) if track_running_stats else None)
        self.reset_parameters()

    def reset_running_stats(self) -> None:
        """Forgets the batches seen so far."""
        if self.track_running_stats:
            reset_to_identity(self.running_var, self.running_mean)
            self.num_batches_tracked.zero_()

    def reset_parameters(self) -> None:
        self.reset_running_stats()
        reset_to_identity(self.weight, self.bias)

    def _check_input_dim(self, input: Tensor) -> None:
        if self._ranks and input.ndim not in self._ranks:
            raise ValueError(
                f"expected {' or '.join(f'{rank}D' for rank in self._ranks)} input (got {input.ndim}D input)"
            )

    def extra_repr(self) -> str:
        return (
            f"{self.num_features}, eps={self.eps}, momentum={self.momentum}, affine={self.affine}, "
            f"bias={self.bias is not None}, track_running_stats={self.track_running_stats}"
        )

    def _load_from_state_dict(
        self, state_dict: Any, prefix: str, local_metadata: Any, *args: Any, **kwargs: Any
    ) -> None:
        if self.track_running_stats and (local_metadata.get("version") or 0) < 2:  # saved before batches were counted
            count = self.num_batches_tracked
            count = bt.zeros((), dtype=bt.int64) if count is None or count.is_meta else count
            state_dict.setdefault(prefix + "num_batches_tracked", count)
        super()._load_from_state_dict(state_dict, prefix, local_metadata, *args, **kwargs)


class _BatchNorm(_NormBase):
    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        mean, variance, momentum = self.running_mean, self.running_var, self.momentum
        if self.training and not self.track_running_stats:
            mean = variance = None
        elif self.training and self.num_batches_tracked is not None:
            count = self.num_batches_tracked.add_(1)
            momentum = 1 / float(count) if momentum is None else momentum
        from_batch = self.training or mean is None and variance is None
        return F.batch_norm(input, mean, variance, self.weight, self.bias, from_batch, momentum or 0.0, self.eps)


class _LazyNormBase(LazyModuleMixin, _NormBase):
    def __init__(
        self,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(0, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)
        for name in self._vectors():
            placeholder = UninitializedParameter if name in self._parameters else UninitializedBuffer
            setattr(self, name, placeholder(device=device, dtype=dtype))

    def _vectors(self) -> list[str]:
        return [name for name in ("weight", "bias", "running_mean", "running_var") if getattr(self, name) is not None]

    def _channels_of(self, input: Tensor) -> int:
        return input.shape[1]

    def reset_parameters(self) -> None:
        if not self.has_uninitialized_params():
            super().reset_parameters()

    def initialize_parameters(self, input: Tensor) -> None:
        self.num_features = self._channels_of(input)
        if self.has_uninitialized_params():
            for vector in filter(is_lazy, [getattr(self, name) for name in self._vectors()]):
                vector.materialize((self.num_features,))
            self.reset_parameters()


class BatchNorm1d(_BatchNorm):
    """Standardises each feature, or each channel of a signal, over the batch."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Standardises each channel over a batch of images."""

    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    """Standardises each channel over a batch of volumes."""

    _ranks = (5,)


class LazyBatchNorm1d(_LazyNormBase, _BatchNorm):
    """A `BatchNorm1d` that takes `num_features` from its first input."""

    cls_to_become, _ranks = BatchNorm1d, BatchNorm1d._ranks


class LazyBatchNorm2d(_LazyNormBase, _BatchNorm):
    """A `BatchNorm2d` that takes `num_features` from its first input."""

    cls_to_become, _ranks = BatchNorm2d, BatchNorm2d._ranks


class LazyBatchNorm3d(_LazyNormBase, _BatchNorm):
    """A `BatchNorm3d` that takes `num_features` from its first input."""

    cls_to_become, _ranks = BatchNorm3d, BatchNorm3d._ranks


class SyncBatchNorm(_BatchNorm):
    """Batch normalisation of any rank. Sharing the statistics among several processes is not implemented."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)
        self.process_group = process_group

    def forward(self, input: Tensor) -> Tensor:
        distributed = getattr(bt, "distributed", None)
        if self.training and distributed is not None and distributed.is_initialized():
            if distributed.get_world_size(self.process_group) > 1:
                raise NotImplementedError("SyncBatchNorm across several processes is not implemented")
        return super().forward(input)

    @classmethod
    def convert_sync_batchnorm(cls, module: Module, process_group: Any = None) -> Module:
        """Replaces every batch norm in a module with a `SyncBatchNorm` that shares its tensors."""
        converted = module
        if isinstance(module, _BatchNorm):
            settings = (module.num_features, module.eps, module.momentum, module.affine, module.track_running_stats)
            converted = cls(*settings, process_group).train(module.training)
            for name in ("weight", "bias", "running_mean", "running_var", "num_batches_tracked"):
                setattr(converted, name, getattr(module, name))
        for name, child in module.named_children():
            converted.add_module(name, cls.convert_sync_batchnorm(child, process_group))
        return converted
