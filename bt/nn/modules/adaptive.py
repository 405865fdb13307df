"""Adaptive softmax, for many classes of very unequal frequency."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import bt
from bt._core.tensor import Tensor
from bt.nn.modules.container import ModuleList, Sequential
from bt.nn.modules.linear import Linear
from bt.nn.modules.module import Module

__all__ = ["AdaptiveLogSoftmaxWithLoss"]


class _ASMoutput(NamedTuple):
    output: Tensor
    loss: Tensor


class AdaptiveLogSoftmaxWithLoss(Module):
    """A softmax over the frequent classes and over clusters of rare ones, each with a narrower softmax of its own.

    Classes are numbered from the most frequent, and `cutoffs` are where the clusters start.
    """

    def __init__(
        self,
        in_features: int,
        n_classes: int,
        cutoffs: Sequence[int],
        div_value: float = 4.0,
        head_bias: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if not len(cutoffs) or any(
            low >= high or int(high) != high for low, high in pairwise([0, *cutoffs, n_classes])
        ):
            raise ValueError("cutoffs should be one or more increasing integers from 1 to n_classes - 1")
        self.in_features, self.n_classes, self.cutoffs = in_features, n_classes, [*cutoffs, n_classes]
        self.div_value, self.head_bias = div_value, head_bias
        self.shortlist_size, self.n_clusters = cutoffs[0], len(cutoffs)
        self.head_size = self.shortlist_size + self.n_clusters
        self.head = Linear(in_features, self.head_size, head_bias, device, dtype)
        self.tail = ModuleList()
        for rank, (low, high) in enumerate(pairwise(self.cutoffs), 1):
            width = int(in_features // div_value**rank)
            layers = Linear(in_features, width, False, device, dtype), Linear(width, high - low, False, device, dtype)
            self.tail.append(Sequential(*layers))

    def reset_parameters(self) -> None:
        for layer in (self.head, *[layer for cluster in self.tail for layer in cluster]):
            layer.reset_parameters()

    def forward(self, input_: Tensor, target_: Tensor) -> _ASMoutput:
        """The log-probability of each target, and their negated mean."""
        if target_.ndim > 1 or input_.shape[:-1] != target_.shape:
            raise RuntimeError(f"an input of shape {list(input_.shape)} does not suit targets {list(target_.shape)}")
        input, target = input_.reshape(-1, input_.shape[-1]), target_.reshape(-1)
        if bool(((target < 0) | (target >= self.n_classes)).any()):
            raise RuntimeError(f"Target values should be in [0, {self.n_classes - 1}]")
        within, entries = input.new_zeros(len(target)), target.clone()
        for cluster, (low, high) in enumerate(pairwise(self.cutoffs)):
            rows = ((target >= low) & (target < high)).nonzero().view(-1)
            if len(rows):
                entries[rows] = self.shortlist_size + cluster
                logs = self.tail[cluster](input[rows]).log_softmax(1)
                within = within.index_copy(0, rows, logs.gather(1, (target[rows] - low).unsqueeze(1)).squeeze(1))
        output = within + self.head(input).log_softmax(1).gather(1, entries.unsqueeze(1)).squeeze(1)
        return _ASMoutput(output.view(target_.shape), -output.mean())

    def log_prob(self, input: Tensor) -> Tensor:
        """The log-probability of every class."""
        shortlist, *clusters = self.head(input).log_softmax(1).split([self.shortlist_size] + [1] * self.n_clusters, 1)
        rare = [layers(input).log_softmax(1) + share for layers, share in zip(self.tail, clusters, strict=True)]
        return bt.cat([shortlist, *rare], 1)

    def predict(self, input: Tensor) -> Tensor:
        """The likeliest class, found without the clusters wherever a frequent class beats them all."""
        best = self.head(input).argmax(1)
        unsure = best >= self.shortlist_size
        if unsure.any():
            best[unsure] = self.log_prob(input[unsure]).argmax(1)
        return best
