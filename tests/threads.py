"""Running code at several thread counts."""

from contextlib import contextmanager

import bt

THREAD_COUNTS = [1, 2, 3, 7]


@contextmanager
def using_threads(count):
    before = bt.get_num_threads()
    bt.set_num_threads(count)
    try:
        yield
    finally:
        bt.set_num_threads(before)


def assert_same_bits(compute):
    """`compute()` returns a list of tensors."""
    runs = []
    for count in THREAD_COUNTS:
        with using_threads(count):
            runs.append(
                [result.detach().reshape(-1).contiguous().view(bt.uint8).numpy().tobytes() for result in compute()]
            )
    for count, run in zip(THREAD_COUNTS, runs):
        different = [number for number, (ours, first) in enumerate(zip(run, runs[0])) if ours != first]
        assert not different, f"results {different} differ between 1 and {count} threads"
