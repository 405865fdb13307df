"""Times each operator beside PyTorch, on one of its samples and on that sample tiled to a large size."""

import math
import time
import warnings
from dataclasses import replace

import numpy as np
import torch
from bt.compat.checker.bridge import freeze_array, map_tensors, tensors_in, thaw

from .isolation import Died, run_isolated
from .operators import OPERATORS, frozen_sample, function_of, samples_of
from .scope import DTYPES

LARGE_ELEMENTS, LARGE_SECONDS, ROUND_SECONDS, ROUNDS = 2**19, 0.005, 0.002, 5


def _size(inputs):
    return max((math.prod(tensor.shape) for tensor in tensors_in(inputs)), default=0)


def _bound(call, library, inputs):
    arguments = thaw(inputs, library)[0]
    return lambda: call(library, *arguments)


def _seconds(run, repeats=1):
    start = time.perf_counter()
    for _ in range(repeats):
        run()
    return (time.perf_counter() - start) / repeats


def _doubled(inputs, axes, first_only):
    def double(tensor):
        rank = len(tensor.shape)
        chosen = range(rank)[axes]
        tiled = freeze_array(np.tile(tensor.array(), [2 if axis in chosen else 1 for axis in range(rank)]))
        return replace(tiled, dtype=tensor.dtype) if rank else tensor

    return (map_tensors(double, inputs[0]), *inputs[1:]) if first_only else map_tensors(double, inputs)


def _enlarged(call, inputs):
    """Keep doubling in the first way that PyTorch accepts: every axis, or else the leading one."""
    for axes, first_only in ((slice(None), False), (slice(1), False), (slice(1), True), (slice(-1, None), True)):
        large, seconds = inputs, 0
        try:
            while _size(large) < LARGE_ELEMENTS and seconds < LARGE_SECONDS:
                bigger = _doubled(large, axes, first_only)
                if _size(bigger) == _size(large):
                    break
                large, seconds = bigger, _seconds(_bound(call, torch, bigger))
            else:
                return large
        except (RuntimeError, ValueError, IndexError, AssertionError):
            continue
    return None


def _race(call, library, inputs):
    """The best seconds a call of (library, PyTorch), taking turns."""
    runs = [_bound(call, each, inputs) for each in (library, torch)]
    repeats = [math.ceil(ROUND_SECONDS / min(_seconds(run), _seconds(run))) for run in runs]
    rounds = [[_seconds(run, count) for run, count in zip(runs, repeats, strict=True)] for _ in range(ROUNDS)]
    return [min(column) for column in zip(*rounds, strict=True)]


def _time_operator(name, library, leave_note):
    warnings.simplefilter("ignore")
    # Two thread pools in one process would fight over the cores.
    library.set_num_threads(1)
    torch.set_num_threads(1)
    op = OPERATORS[name]
    dtype = next(dtype for dtype in DTYPES if getattr(torch, dtype) in op.supported_dtypes("cpu"))
    call = function_of(op)
    small = max(filter(None, map(frozen_sample, samples_of(op, dtype))), key=_size)
    leave_note("timing")
    try:
        return [inputs and _race(call, library, inputs) for inputs in (small, _enlarged(call, small))]
    except Exception as error:
        return Died(type(error).__name__, str(error))


def print_times(names, library, timeout):
    """Ratios are PyTorch's time over bt's, on one thread. The small one includes this harness's own call."""
    ratios = {"small": {}, "large": {}}
    names = [name for name in names if name in OPERATORS]
    for name, result in run_isolated(lambda name, note: _time_operator(name, library, note), names, 1, timeout):
        if isinstance(result, Died):
            print(f"{name:44} not timed: {result.how}: {' '.join(result.note.split())[:100]}")
            continue
        cells = []
        for size, times in zip(ratios, result, strict=True):
            if times:
                ratio = ratios[size][name] = times[1] / times[0]
                cells.append(f"{size} {times[0] * 1e6:9.1f} vs {times[1] * 1e6:9.1f} us {ratio:6.2f}x")
        print(f"{name:44}", "   ".join(cells))
    for size, found in ratios.items():
        if found:
            slow = " ".join(name for name, ratio in found.items() if ratio < 0.5) or "none"
            mean = math.exp(np.mean(np.log(list(found.values()))))
            print(f"{size}: geometric mean {mean:.2f}x over {len(found)} operators; under 0.5x: {slow}")
