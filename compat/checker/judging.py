"""Decides whether one call of a real program disagrees by more than its rounding can explain."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import bt

from ..alias import suspended
from .bridge import FrozenTensor, map_tensors
from .check import Outcome, pytorch, run_both
from .closeness import EPSILONS, excess
from .comparison import Difference, Options
from .observation import Numbers, observe

OPTIONS = Options(gradients=1, seed=0, strides=False, aliasing=False)
NUDGE = 4  # units in the last place
ALLOWANCE = 16  # times the effect of a nudge, or of rounding the largest element


def _nudged(frozen: Any) -> Any:
    random = np.random.default_rng(0)

    def nudge(tensor: FrozenTensor) -> FrozenTensor:
        if tensor.storage is None or tensor.storage.dtype.kind not in "fc":
            return tensor
        noise = random.uniform(-NUDGE, NUDGE, tensor.storage.shape) * np.finfo(tensor.storage.dtype).eps
        with np.errstate(all="ignore"):
            return replace(tensor, storage=(tensor.storage * (1 + noise)).astype(tensor.storage.dtype))

    return map_tensors(nudge, frozen)


def _within_noise(ours: Any, theirs: Any, nudged: Any) -> bool:
    if not all(
        isinstance(x, Numbers) and x.values is not None and x.shape == theirs.shape for x in (theirs, ours, nudged)
    ):
        return False
    finite = np.isfinite(theirs.values) & np.isfinite(nudged.values)
    expected, shaken = (np.asarray(x.values)[finite].astype(complex) for x in (theirs, nudged))
    noise = np.abs(expected - shaken).max(initial=0) + EPSILONS.get(theirs.dtype, 0) * np.abs(expected).max(initial=0)
    return ours.dtype == theirs.dtype and not (excess(ours.values, theirs.values, 0, ALLOWANCE * noise) > 0).any()


def judge(program: Callable[..., Any], frozen: Any) -> Outcome:
    """Runs the call on both libraries, and keeps the differences that matter.

    A result that moves as far when PyTorch's inputs change in their last bits is no fault: that is what cancellation
    and ties look like.
    """
    actual, expected, differences = run_both(bt, program, frozen, OPTIONS)
    differences = [difference for difference in differences if difference.aspect != "requires_grad"]
    if differences and not (actual.errors or expected.errors):
        with suspended():
            nudged = observe(pytorch(), program, _nudged(frozen), OPTIONS.gradients, OPTIONS.seed)

        def explained(difference: Difference) -> bool:
            place = difference.text.partition(": ")[0]
            return any(
                _within_noise(*(seen.stages.get(stage, {}).get(place) for seen in (actual, expected, nudged)))
                for stage in expected.stages
            )

        differences = [difference for difference in differences if not explained(difference)]
    return Outcome(actual, expected, differences)
