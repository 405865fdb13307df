import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.case import cases_of, group_names
from benchmarks.results import digests, disagreement


@pytest.mark.parametrize("group", group_names())
def test_cases_have_distinct_names_and_follow_from_the_seed(group):
    names = [case.name for case in cases_of(group, 1)]
    assert names == [case.name for case in cases_of(group, 1)]
    assert len(set(names)) == len(names) > 0


def test_wrong_results_are_noticed():
    values = np.random.default_rng(0).random((300, 300))
    counts = np.arange(10**6)
    assert disagreement(digests(values + 1e-6), digests(values), 1e-4) is None
    assert disagreement(digests(values.T), digests(values), 1e-4) == "values differ"
    assert "shapes" in disagreement(digests(values[1:]), digests(values), 1e-4)
    assert disagreement(digests(counts + (counts == 5)), digests(counts), 1e-4)


def test_a_case_runs_on_all_three_libraries():
    command = [sys.executable, "-m", "benchmarks", "small", "-k", "a.exp", "--seconds", "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    row = next(line for line in done.stdout.splitlines() if "a.exp()" in line)
    assert row.count(" us ") == 3 and row.count("x |") == 2
