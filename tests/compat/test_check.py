"""`bt check` finds planted faults at their line, and stays quiet on a sound program."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from bt._core.operators import Operator, Primitive
from bt.compat.checker import counterparts

import bt
from bt.compat import Mismatch, check

ROOT = Path(__file__).parents[2]
TRAINING = """
import torch
torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(30, 20), torch.nn.ReLU(True), torch.nn.Dropout(), torch.nn.Linear(20, 3))
optimizer = torch.optim.Adam(model.parameters())
for _ in range(3):
    optimizer.zero_grad()
    x = torch.randn(16, 30)
    x[0] = (x - x.mean()).mul(1e4).sum().clamp(-1, 1)
    loss = torch.nn.functional.cross_entropy(model(x), torch.randint(3, (16,)))
    loss.backward()
    optimizer.step()
print(loss.item())
"""


def command(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, cwd=ROOT)


def test_a_sound_program_agrees_and_prints_what_it_would_alone(tmp_path):
    (script := tmp_path / "train.py").write_text(TRAINING)
    checked = command("-m", "bt", "check", script)
    assert checked.returncode == 0, checked.stderr
    assert re.search(r"\d\d operations agreed with PyTorch, \d\d of them also in their gradients\.$", checked.stderr)
    assert checked.stdout == command("-m", "bt", "run", script).stdout


def test_a_mismatch_fails_the_command_and_its_script_repeats_it(tmp_path):
    (script := tmp_path / "it's.py").write_text("import torch\ntorch.tensor([44], dtype=torch.uint8) == 300\n")
    checked = command("-m", "bt", "check", script)
    assert checked.returncode == 1 and f"{script}:2: bt and PyTorch disagree" in checked.stderr
    repeated = command(re.search(r"to repeat it: python (.*)", checked.stderr)[1])
    assert "bt False, PyTorch True" in repeated.stderr


def test_arrays_reach_pytorch_as_arrays():
    with check() as checker:
        bt.nn.GELU()(bt.tensor([np.ones(4), np.zeros(4)]) + bt.FloatTensor([1]) * np.ones(4))
    assert checker.agreed >= 4 and not checker.not_compared


def wrong_value(input):
    result = input.exp().log().sinh()
    return result * bt.tensor([1, 1.001, 1])


def right_value(input):
    return input.sinh()


@pytest.mark.parametrize(
    "planted, fault",
    [
        (Operator(wrong_value), r"output: 1 of 3 elements differ; worst at \[1\]"),
        (Primitive(right_value, {"input": lambda grad, input: grad * input.cosh() * 1.001}), "gradient of input"),
    ],
)
def test_planted_faults_are_found_at_their_line(monkeypatch, planted, fault):
    monkeypatch.setattr(bt, "sinh", planted)
    monkeypatch.setitem(counterparts._paths_by_operator(), planted, ["sinh"])
    with pytest.raises(Mismatch, match=fault) as caught, check():
        x = bt.tensor([0.5, 1.0, 2.0], requires_grad=True) * 2
        line = sys._getframe().f_lineno + 1
        bt.sinh(x).sum().backward()
    assert f"{__file__}:{line}: " in str(caught.value) and "float32[3]" in str(caught.value)


def test_the_pytest_options(tmp_path):
    (tests := tmp_path / "test_theirs.py").write_text(
        "import torch\n"
        "def test_on_bt(): assert torch.__version__.endswith('+bt') and torch.ones(2).sum() == 2\n"
        "def test_differs(): torch.tensor([44], dtype=torch.uint8) == 300\n"
    )
    pytest_with = ["-m", "pytest", "-p", "no:bendtorch", "-p", "bt.compat.pytest_plugin", tests]
    assert "2 passed" in command(*pytest_with, "--bt").stdout
    assert "1 failed, 1 passed" in command(*pytest_with, "--bt-check").stdout
