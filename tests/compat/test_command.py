import subprocess
import sys

import pytest

import bt

CHILDREN = """
import multiprocessing, sys
import torch

def report():
    print(torch.__name__, flush=True)

def start(target):
    child = multiprocessing.get_context(sys.argv[1]).Process(target=target)
    child.start()
    child.join()

def report_and_start():
    report()
    start(report)

if __name__ == "__main__":
    start(report_and_start)
"""


def command(*arguments, cwd=None):
    return subprocess.run([sys.executable, "-m", "bt", *map(str, arguments)], capture_output=True, text=True, cwd=cwd)


def test_script_runs_as_main_with_its_arguments_and_neighbours(tmp_path):
    (tmp_path / "neighbour.py").write_text("import torch")
    script = tmp_path / "my script.py"
    script.write_text("import sys, neighbour\nprint(__name__, neighbour.torch.__name__, sys.argv[1:])\nsys.exit(7)")
    done = command("run", script, "--", "-m", "--help", "a b")
    assert (done.returncode, done.stdout) == (7, "__main__ bt ['--', '-m', '--help', 'a b']\n")


def test_module_runs_from_the_working_directory(tmp_path):
    (tmp_path / "program.py").write_text("import sys, torch\nprint(__name__, torch.__name__, sys.argv[1:])")
    assert command("run", "-m", "program", "-h", cwd=tmp_path).stdout == "__main__ bt ['-h']\n"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_alias_holds_in_children_and_grandchildren(tmp_path, method):
    (tmp_path / "children.py").write_text(CHILDREN)
    done = command("run", tmp_path / "children.py", method)
    assert done.stdout.split() == ["bt", "bt"], done.stderr


def test_traceback_starts_in_the_script(tmp_path):
    (tmp_path / "broken.py").write_text("raise ValueError('mine')")
    done = command("run", tmp_path / "broken.py")
    assert done.returncode == 1
    assert done.stderr.count("File ") == 1 and "ValueError: mine" in done.stderr


@pytest.mark.parametrize("target", [["absent.py"], ["-m", "absent"]])
def test_missing_target_is_named(target):
    done = command("run", *target)
    assert done.returncode != 0
    assert "absent" in done.stderr and "Traceback" not in done.stderr


def test_info():
    printed = command("info").stdout
    assert bt.__version__ in printed and bt.backends.cpu.get_cpu_capability() in printed
