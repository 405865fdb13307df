"""The machine's limits as measured here, so that a result can be told from what the hardware allows."""

import functools
import timeit
from typing import Any

PEAK_SIDE = 768


def _best_seconds(run: Any, seconds: float) -> float:
    calls = max(1, int(seconds / timeit.timeit(run, number=1) / 7))
    return min(timeit.repeat(run, number=calls, repeat=7)) / calls


@functools.cache
def seconds_a_flop(torch: Any, dtype: str) -> float:
    """From a product whose operands stay in the cache, which is as near to the FMA peak as a real loop gets."""
    matrix = torch.ones(PEAK_SIDE, PEAK_SIDE, dtype=getattr(torch, dtype))
    return _best_seconds(lambda: matrix @ matrix, 0.2) / (2 * PEAK_SIDE**3)


def seconds_to_move(torch: Any, size: int) -> float:
    """For a plain copy that reads and writes this many bytes in all, and so meets the same level of cache."""
    source, target = torch.ones(size // 8), torch.ones(size // 8)
    return _best_seconds(lambda: target.copy_(source), 0.01)
