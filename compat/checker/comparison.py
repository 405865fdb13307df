"""Lists the differences between what bt and PyTorch were seen to do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .closeness import EPSILONS, TOLERANCES, as_accurate, describe_worst, excess
from .observation import Numbers, Observation


@dataclass(frozen=True)
class Options:
    """What to compare and how closely; see `crosscheck`."""

    gradients: int = 1
    seed: int | None = None
    strides: bool = True
    aliasing: bool = True
    rtol: float | None = None
    atol: float | None = None


@dataclass(frozen=True)
class Difference:
    aspect: str
    text: str
    cause: Exception | None = None


def _describe(error: Exception | None) -> str:
    return "returned" if error is None else f"raised {type(error).__name__}: {error}"


def _is_same_error(actual: Exception, expected: Exception) -> bool:
    """Whether a handler for PyTorch's error catches bt's. "Not built" never passes for a refusal of bad input."""
    if isinstance(actual, NotImplementedError) and not isinstance(expected, NotImplementedError):
        return False
    return type(expected).__name__.lstrip("_") in [kind.__name__.lstrip("_") for kind in type(actual).__mro__]


def _compare_values(actual: Numbers, expected: Numbers, options: Options, exact: Callable[[], Any]) -> str | None:
    ours, theirs = actual.values, expected.values
    if ours is None or theirs is None:
        return None if ours is theirs else "only one is on the meta device"
    if ours.tobytes() == theirs.tobytes():
        return None
    rtol, atol = TOLERANCES.get(expected.dtype.removeprefix("numpy."), (0, 0))
    rtol, atol = rtol if options.rtol is None else options.rtol, atol if options.atol is None else options.atol
    misses = excess(ours, theirs, rtol, atol)
    if (misses > 0).any() and expected.dtype in EPSILONS and options.rtol is None and options.atol is None:
        wide = exact()
        if isinstance(wide, Numbers) and wide.values is not None and wide.shape == expected.shape:
            accurate = as_accurate(ours, theirs, wide.values, expected.dtype, options.seed is not None)
            misses = np.where(accurate, 0, misses)
    return describe_worst(ours, theirs, misses) if (misses > 0).any() else None


def _compare_fact(actual: Any, expected: Any, options: Options, exact: Callable[[], Any]) -> Iterator[tuple[str, str]]:
    if not (isinstance(actual, Numbers) and isinstance(expected, Numbers)):
        if isinstance(actual, Numbers) or isinstance(expected, Numbers) or actual != expected:
            ours, theirs = (f"{x.dtype}{list(x.shape)}" if isinstance(x, Numbers) else x for x in (actual, expected))
            yield "result", f"bt {ours}, PyTorch {theirs}"
        return
    for aspect in ("shape", "dtype"):
        if getattr(actual, aspect) != getattr(expected, aspect):
            yield aspect, f"{aspect} bt {getattr(actual, aspect)}, PyTorch {getattr(expected, aspect)}"
            return
    if text := _compare_values(actual, expected, options, exact):
        yield "values", text
    for aspect, wanted in (("strides", options.strides), ("aliasing", options.aliasing), ("requires_grad", True)):
        ours, theirs = getattr(actual, aspect), getattr(expected, aspect)
        if wanted and theirs is not None and ours != theirs:
            yield aspect, f"{aspect} bt {ours}, PyTorch {theirs}".replace("None", "_")


def _fill_absent(gradient: Any, other: Any, stage: str) -> Any:
    """Zeros for an absent gradient where no program could tell them apart. Optimizers can, at the first order."""
    if gradient is None and other is not None and (stage == "second gradient" or 0 in other.shape):
        return Numbers(other.dtype, other.shape, np.zeros_like(other.values))
    return gradient


def compare(
    actual: Observation, expected: Observation, options: Options, exact: Callable[[], Observation]
) -> Iterator[Difference]:
    """Each difference, up to the first stage with a wrong result. `exact` gives PyTorch's double-precision run."""
    if "output" in actual.errors or "output" in expected.errors:
        ours, theirs = actual.errors.get("output"), expected.errors.get("output")
        if ours is None or theirs is None or not _is_same_error(ours, theirs):
            yield Difference("error", f"bt {_describe(ours)}; PyTorch {_describe(theirs)}", ours)
        return
    # A derivative that PyTorch lacks leaves no stage here, so bt is free to have it.
    for stage, facts in expected.stages.items():
        if stage in actual.errors:
            yield Difference(stage, f"{stage}: bt {_describe(actual.errors[stage])}", actual.errors[stage])
            return
        is_wrong = False
        for place, fact in facts.items():
            own = actual.stages.get(stage, {}).get(place)
            if "gradient" in stage:
                own, fact = _fill_absent(own, fact, stage), _fill_absent(fact, own, stage)

            def exact_fact(stage: str = stage, place: str = place) -> Any:
                return exact().stages.get(stage, {}).get(place)

            for aspect, text in _compare_fact(own, fact, options, exact_fact):
                yield Difference(aspect if stage == "output" else stage, f"{place}: {text}")
                is_wrong |= aspect not in ("strides", "aliasing")
        if is_wrong:
            return
