"""The SparseAdam optimizer."""

from __future__ import annotations

from bt._core.tensor import Tensor
from bt.optim._elementwise import Elementwise
from bt.optim.optimizer import Group, ParamsT


class SparseAdam(Elementwise):
    """Adam for sparse gradients. There are no sparse tensors, so it can be built but takes no step."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        maximize: bool = False,
    ) -> None:

        super().__init__(params, dict(lr=lr, betas=betas, eps=eps, maximize=maximize))
        if any(parameter.is_complex() for group in self.param_groups for parameter in group["params"]):
            raise ValueError("SparseAdam does not support complex parameters")

    def _prepare(self, parameter: Tensor, group: Group) -> None:
        raise NotImplementedError("SparseAdam needs sparse gradients, which are not implemented: use Adam")
