import os
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import pytest

ROOT = Path(__file__).parents[1]
TUTORIALS = sorted((ROOT / "tutorials").glob("*.py"))
# What each tutorial's text tells the reader to expect, beyond its own assertions.
PROMISED = {
    "1_tensors": [r"view: view size is not compatible", r"shape \(3, 3\): mean squared error 1\.33"],
    "2_autograd": [r"a second time", r"modified by an inplace", r"slope 2\.0\d and intercept -0\.9", "gradcheck: True"],
    "3_classifier": [r"before training: loss 2\.3", r"test accuracy: (9[5-9]|100)\."],
    "4_gpt": [r"test accuracy: (9[5-9]|100)\."],
    "5_porting": [
        r"\+bt: step 30, (loss [\d.]+)\n.*step 30, \1\n",
        r"bt check: [1-9][\d,]+ operations agreed",
        r"faulty\.py:11: bt and PyTorch disagree on torch\.Tensor\.tanh",
        "crosscheck: they agree",
    ],
    "6_inside_bt": [r"the reads saw tensor\(\[7, 9\]\)", r"still hold tensor\(\[0, 9, 0, 4\]\)", "gradgradcheck: True"],
}


@pytest.mark.parametrize("script", TUTORIALS, ids=lambda path: path.stem)
def test_runs_without_a_display_and_prints_what_it_promises(script, tmp_path):
    (folder := tmp_path / "working").mkdir()
    beside = set(script.parent.iterdir())
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    environment |= {"MPLBACKEND": "agg", "PYTHONPATH": str(ROOT), "TMPDIR": str(tmp_path), "OMP_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for promise in PROMISED[script.stem]:
        assert re.search(promise, done.stdout, re.DOTALL), done.stdout
    assert not list(folder.iterdir()) and set(script.parent.iterdir()) == beside


@pytest.mark.parametrize("script", TUTORIALS, ids=lambda path: path.stem)
def test_opens_as_a_notebook_and_is_in_the_index(script):
    cells = jupytext.read(script).cells
    assert cells[0].cell_type == "markdown" and cells[0].source.startswith(f"# {script.name[0]}. ")
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    assert len(code) > 5
    for source in code:
        compile(source, script.name, "exec")
    assert f"(../tutorials/{script.name})" in (ROOT / "docs" / "tutorials.md").read_text()
