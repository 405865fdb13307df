"""The connectionist temporal classification loss."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from bt._core.alignment import alignments
from bt._core.dtypes import float32, float64
from bt._core.interop import as_array, from_array
from bt._core.tensor import Tensor
from bt._ops.declare import function, not_differentiable, primitive
from bt._ops.losses import REDUCTIONS, reduced
from bt._ops.ranges import arange

Lengths: TypeAlias = Tensor | Sequence[int] | int


@primitive(joint=(("log_probs", "upstream"), not_differentiable("_ctc_loss_backward")))
def _slopes(log_probs: Tensor, upstream: Tensor, layout: tuple[Any, ...], zero_infinity: bool) -> Tensor:
    """As in PyTorch this includes exp(log_probs), a term that the log_softmax before the loss cancels."""
    likelihoods, posteriors = alignments(log_probs, *layout, True)
    impossible = (likelihoods == -math.inf).unsqueeze(1)
    slopes = (log_probs.exp() - posteriors.to(log_probs.dtype)).masked_fill_(impossible, math.nan)
    unused = (arange(len(slopes)).unsqueeze(1) >= layout[1]).unsqueeze(2) | (impossible & zero_infinity)
    return (slopes * upstream.unsqueeze(1)).masked_fill_(unused, 0)


@primitive(
    log_probs=lambda grad, log_probs, layout, zero_infinity: _slopes(log_probs, grad, layout, zero_infinity),
    node_name="CtcLossBackward0",
)
def _losses(log_probs: Tensor, layout: tuple[Any, ...], zero_infinity: bool) -> Tensor:
    """`layout` has the padded labels, each sequence's numbers of steps and of labels, and the blank."""
    losses = -alignments(log_probs, *layout, False)[0].to(log_probs.dtype)
    return losses.masked_fill_(losses == math.inf, 0) if zero_infinity else losses


def _lengths(name: str, lengths: Any, batch: int, most: int) -> np.ndarray:
    values = np.array(lengths.tolist() if isinstance(lengths, Tensor) else lengths).reshape(-1)
    if values.dtype.kind != "i" or len(values) != batch:
        raise RuntimeError(f"{name} must be {batch} integers, one for each sequence")
    if values.min() < 0 or values.max() > most:
        raise RuntimeError(f"Expected {name} to have values from 0 to {most}, but got {values.tolist()}")
    return values


def _padded_labels(targets: Tensor, lengths: np.ndarray, blank: int, classes: int) -> np.ndarray:
    used, given = np.arange(lengths.max()) < lengths[:, None], as_array(targets.detach().long())
    if given.shape[:1] != ((lengths.sum(),) if given.ndim == 1 else lengths.shape) or given.ndim > 2:
        raise RuntimeError(f"targets of shape {list(given.shape)} do not suit target_lengths {lengths.tolist()}")
    labels = np.full(used.shape, blank)
    labels[used] = given if given.ndim == 1 else given[:, : used.shape[1]][used]
    if ((labels < 0) | (labels >= classes)).any():
        raise RuntimeError(f"every target must be one of the {classes} classes")
    return labels


@function
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Lengths,
    target_lengths: Lengths,
    blank: int = 0,
    reduction: int = 1,
    zero_infinity: bool = False,
) -> Tensor:
    """Minus the log-probability of each label sequence over all its alignments, from (time, batch, class) inputs."""
    if log_probs.ndim not in (2, 3) or log_probs.numel() == 0:
        raise RuntimeError(f"log_probs must be 2-D or 3-D and not empty, but has shape {list(log_probs.shape)}")
    if log_probs.dtype not in (float32, float64):
        raise NotImplementedError(f"ctc_loss is not implemented for {log_probs.dtype}")
    batched = log_probs if log_probs.ndim == 3 else log_probs.unsqueeze(1)
    steps, batch, classes = batched.shape
    if not 0 <= blank < classes:
        raise RuntimeError("blank must be in label range")
    times = _lengths("input_lengths", input_lengths, batch, steps)
    lengths = _lengths("target_lengths", target_lengths, batch, targets.size(-1))
    labels = _padded_labels(targets, lengths, blank, classes)
    losses = _losses(batched, (*map(from_array, (labels, times, lengths)), blank), zero_infinity)
    if REDUCTIONS[reduction] == "mean":
        losses = losses / from_array(np.maximum(lengths, 1))
    return reduced(losses.view(log_probs.shape[1:-1]), REDUCTIONS[reduction])
