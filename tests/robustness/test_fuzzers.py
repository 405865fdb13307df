"""Short seeded runs of both fuzzers."""

import re

from .children import run_python


def test_no_argument_crashes_or_hangs():
    report = run_python("-m", "tests.robustness.calls", "--sample", "150", "--calls", "8000")
    assert int(re.search(r"(\d+) accepted, 0 slow, 0 crashed", report)[1]) > 1000


def test_no_damage_to_a_checkpoint_does_harm():
    report = run_python("-m", "tests.robustness.checkpoints")
    assert "'loaded'" in report and "'UnpicklingError'" in report
