"""The connectionist temporal classification loss."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from bt._core.dtypes import float32, float64
from bt._core.interop import as_array, from_array
from bt._core.tensor import Tensor
from bt._ops.declare import function, not_differentiable, primitive
from bt._ops.losses import REDUCTIONS, reduced

Lengths = Tensor | Sequence[int] | int


def _sweep(emissions: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The log-probability of arriving in each state at each time, before that time's emission."""
    barred = np.full(states.shape, -np.inf)
    barred[:, 2:][states[:, 2:] != states[:, :-2]] = 0  # a blank can be skipped between different labels
    arrivals = np.full((len(emissions) + 1, *states.shape), -np.inf)
    arrivals[0, :, :2] = 0
    before = np.full((states.shape[0], states.shape[1] + 2), -np.inf)
    for time, emission in enumerate(emissions):
        np.add(arrivals[time], emission, out=before[:, 2:])
        paths = np.stack([before[:, 2:], before[:, 1:-1], before[:, :-2] + barred])
        top = np.maximum(paths.max(0), -1e300)
        arrivals[time + 1] = np.log(np.exp(np.maximum(paths - top, -700)).sum(0)) + paths.max(0)
    return arrivals


class _Lattice:
    """All alignments of a batch. A sequence's states are its labels, with a blank before, between and after them."""

    def __init__(self, log_probs: Tensor, labels: np.ndarray, times: np.ndarray, lengths: np.ndarray, blank: int):
        self.times, self.last, self.batch = times, 2 * lengths, np.arange(len(labels))
        self.states = np.full((len(labels), 2 * labels.shape[1] + 1), blank)
        self.states[:, 1::2] = labels
        self.emissions = as_array(log_probs.detach())[:, self.batch[:, None], self.states].astype(np.float64)
        self.arrivals = _sweep(self.emissions, self.states)
        # One more step would bring both ways of ending, on the last label or the last blank, into that blank.
        self.likelihoods = self.arrivals[times, self.batch, self.last]
        self.likelihoods[(times == 0) & (lengths > 0)] = -np.inf

    def posteriors(self, classes: int) -> np.ndarray:
        """The probability that each class is emitted at each time."""
        steps, batch = len(self.emissions), self.batch[:, None]
        times = (self.times - 1 - np.arange(steps)[:, None])[:, :, None]  # each sequence, from its own end
        states = self.last[:, None] - np.arange(self.states.shape[1])
        departures = _sweep(self.emissions[times, batch, states], self.states[batch, states])[times, batch, states]
        with np.errstate(all="ignore"):
            visits = np.exp(self.arrivals[:-1] + self.emissions + departures - self.likelihoods[:, None])
        visits = np.where((times >= 0) & (states >= 0), visits, 0)
        cells = np.arange(steps * len(batch)).reshape(steps, -1, 1) * classes + self.states
        return np.bincount(cells.ravel(), visits.ravel(), steps * len(batch) * classes).reshape(steps, -1, classes)


@primitive(joint=(("log_probs", "upstream"), not_differentiable("_ctc_loss_backward")))
def _slopes(log_probs: Tensor, upstream: Tensor, lattice: _Lattice, zero_infinity: bool) -> Tensor:
    """As in PyTorch this includes exp(log_probs), a term that the log_softmax before the loss cancels."""
    slopes = log_probs.exp() - from_array(lattice.posteriors(log_probs.shape[2]), log_probs.dtype)
    impossible = np.isneginf(lattice.likelihoods)
    slopes = slopes.masked_fill(from_array(impossible[:, None]), np.nan) * upstream.unsqueeze(1)
    unused = (np.arange(len(slopes))[:, None] >= lattice.times) | (impossible & zero_infinity)
    return slopes.masked_fill(from_array(unused[:, :, None]), 0)


@primitive(
    log_probs=lambda grad, log_probs, lattice, zero_infinity: _slopes(log_probs, grad, lattice, zero_infinity),
    node_name="CtcLossBackward0",
)
def _losses(log_probs: Tensor, lattice: _Lattice, zero_infinity: bool) -> Tensor:
    losses = -lattice.likelihoods
    return from_array(np.where(np.isposinf(losses) & zero_infinity, 0, losses), log_probs.dtype)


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
    lattice = _Lattice(batched, _padded_labels(targets, lengths, blank, classes), times, lengths, blank)
    losses = _losses(batched, lattice, zero_infinity)
    if REDUCTIONS[reduction] == "mean":
        losses = losses / from_array(np.maximum(lengths, 1))
    return reduced(losses.view(log_probs.shape[1:-1]), REDUCTIONS[reduction])
