"""Programs that run in a process of their own, because they could crash it, hang it or change its limits."""

import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_python(*arguments, timeout=600):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, timeout=timeout)
    assert done.returncode == 0, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def run_program(source, timeout=120):
    return run_python("-c", textwrap.dedent(source), timeout=timeout)


def start_program(source):
    command = [sys.executable, "-c", textwrap.dedent(source)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
