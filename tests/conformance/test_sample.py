import os
import subprocess
import sys
from pathlib import Path


def test_a_seeded_sample_of_every_entry_conforms():
    # A process of its own, as the run forks and this one may hold threads.
    seed = os.environ.get("CONFORMANCE_SEED", "0")
    # PyTorch picks other kernels for the half types on other processors, so they are left to the whole run.
    dtypes = "float32,float64,complex64,int64,bool"
    command = [sys.executable, "-m", "tests.conformance", "--sample", "1", "--seed", seed, "--dtypes", dtypes]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
