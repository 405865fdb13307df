"""Times each operator beside PyTorch, on its largest sample and on that sample tiled to a large size.

With `--sample`, seeded other samples are timed too, and the worst ratio at each size is the one shown.
"""

import contextlib
import functools
import math
import random
import re
import time
import warnings
from dataclasses import replace

import numpy as np
import torch
from bt.compat.checker.bridge import freeze_array, map_tensors, tensors_in, thaw

from .case import call_text
from .isolation import Died, run_isolated
from .operators import OPERATORS, frozen_sample, samples_of
from .rebinding import is_random, is_test_code, rebind, resolve
from .scope import DTYPES

LARGE_ELEMENTS, LARGE_SECONDS, ROUND_SECONDS, ROUNDS = 2**19, 0.003, 0.0004, 7
WRAPPERS_THAT_COMPUTE = {"normal.in_place", "svd_lowrank", "pca_lowrank"}


def _size(inputs):
    return max((math.prod(tensor.shape) for tensor in tensors_in(inputs)), default=0)


def _callee(op, library):
    """The function itself, looked up before the clock starts. Test wrappers that only seed it are left out."""
    if is_random(op.op) and op.full_name not in WRAPPERS_THAT_COMPUTE or not is_test_code(op.op):
        with contextlib.suppress(AttributeError):
            return resolve(library, f"Tensor.{op.name}" if op.op is getattr(torch.Tensor, op.name, None) else op.name)
    return rebind(op.op, library)


def _bound(op, library, inputs):
    x, args, kwargs = thaw(inputs, library)[0]
    return functools.partial(_callee(op, library), x, *args, **kwargs)


def _seconds(run, repeats=1):
    """By this thread's CPU time, which other work on the machine does not add to."""
    start = time.thread_time()
    for _ in range(repeats):
        run()
    return max(time.thread_time() - start, 1e-7) / repeats


def _doubled(inputs, axes, first_only):
    def double(tensor):
        rank = len(tensor.shape)
        chosen = range(rank)[axes]
        tiled = freeze_array(np.tile(tensor.array(), [2 if axis in chosen else 1 for axis in range(rank)]))
        return replace(tiled, dtype=tensor.dtype) if rank else tensor

    return (map_tensors(double, inputs[0]), *inputs[1:]) if first_only else map_tensors(double, inputs)


def _enlarged(op, inputs):
    """Keep doubling in the first way that PyTorch accepts: every axis, or else the leading one."""
    for axes, first_only in ((slice(None), False), (slice(1), False), (slice(1), True), (slice(-1, None), True)):
        large, seconds = inputs, 0
        try:
            while _size(large) < LARGE_ELEMENTS and seconds < LARGE_SECONDS:
                bigger = _doubled(large, axes, first_only)
                if _size(bigger) == _size(large):
                    break
                large, run = bigger, _bound(op, torch, bigger)
                seconds = _seconds(run)
                if seconds >= LARGE_SECONDS:  # a first call may only have been slow to start
                    seconds = _seconds(run)
            else:
                return large
        except (RuntimeError, ValueError, IndexError, AssertionError):
            continue
    return None


def _race(op, library, inputs):
    """The best seconds a call of (library, PyTorch), taking turns."""
    runs = [_bound(op, each, inputs) for each in (library, torch)]
    repeats = [math.ceil(ROUND_SECONDS / min(_seconds(run), _seconds(run))) for run in runs]
    rounds = [[_seconds(run, count) for run, count in zip(runs, repeats, strict=True)] for _ in range(ROUNDS)]
    return [min(column) for column in zip(*rounds, strict=True)]


def _worst(op, library, cases):
    """(seconds, PyTorch's seconds, the call) for the case with the lowest ratio."""
    races = [
        (*_race(op, library, inputs), call_text(op.name, (inputs[0], *inputs[1]), inputs[2]))
        for inputs in filter(None, cases)
    ]
    return min(races, key=lambda race: race[1] / race[0], default=None)


def _time_operator(name, library, selection, leave_note):
    warnings.simplefilter("ignore")
    # Two thread pools in one process would fight over the cores.
    library.set_num_threads(1)
    torch.set_num_threads(1)
    op = OPERATORS[name]
    dtype = next(dtype for dtype in (*selection.dtypes, *DTYPES) if getattr(torch, dtype) in op.supported_dtypes("cpu"))
    samples = sorted(filter(None, map(frozen_sample, samples_of(op, dtype))), key=_size)
    filled = [sample for sample in samples if all(0 not in tensor.shape for tensor in tensors_in(sample))]
    *others, largest = filled or samples
    small = [largest, *random.Random(selection.seed).sample(others, min((selection.sample or 1) - 1, len(others)))]
    leave_note("timing")
    try:
        return [_worst(op, library, cases) for cases in (small, [_enlarged(op, inputs) for inputs in small])]
    except Exception as error:
        return Died(type(error).__name__, str(error))


def listed_operators(path):
    """The entries for a file whose lines start with names such as `torch.cat`, `torch.Tensor.mul`, `torch.nn.GELU`."""

    def key(name):
        return name.replace("_", "").lower()

    used = set(map(key, re.findall(r"^torch\.(?:Tensor\.|nn\.(?:functional\.)?)?(\w+)(?!\S)", path.read_text(), re.M)))
    used |= {re.sub(r"(?<=norm)\dd$", "", name) for name in used}  # BatchNorm2d calls batch_norm
    return {name for name, op in OPERATORS.items() if key(op.name.removeprefix("nn.functional.")) in used}


def print_times(names, library, selection, timeout, listed=()):
    """Ratios are PyTorch's time over bt's, on one thread. Returns the `listed` operators that are slower."""
    ratios = {"small": {}, "large": {}}
    names = [name for name in names if name in OPERATORS]
    for name, result in run_isolated(
        lambda name, note: _time_operator(name, library, selection, note), names, 1, timeout
    ):
        if isinstance(result, Died):
            print(f"{name:44} not timed: {result.how}: {' '.join(result.note.split())[:100]}")
            continue
        cells, losses = [], []
        for size, times in zip(ratios, result, strict=True):
            if times:
                ratio = ratios[size][name] = times[1] / times[0]
                cells.append(f"{size} {times[0] * 1e6:9.1f} vs {times[1] * 1e6:9.1f} us {ratio:6.2f}x")
                losses += [f"\n    {times[2]:.200}"] * (ratio < 1)
        print(f"{name:43}{'*' if name in listed else ' '}", "   ".join(cells) + "".join(losses), flush=True)
    for size, found in ratios.items():
        if found:
            slow = " ".join(name for name, ratio in found.items() if ratio < 0.5) or "none"
            mean = math.exp(np.mean(np.log(list(found.values()))))
            print(f"{size}: geometric mean {mean:.2f}x over {len(found)} operators; under 0.5x: {slow}")
    behind = sorted({name for found in ratios.values() for name in found if name in listed and found[name] < 1})
    if listed:
        print("listed (*) and slower than PyTorch:", *behind or ["none"])
    return behind
