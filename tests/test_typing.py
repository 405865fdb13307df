import importlib
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROGRAM = """
from typing import assert_type

import numpy as np

import bt as torch
import bt.nn.functional as F
from bt import Tensor, nn
from bt.utils.data import DataLoader, TensorDataset


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(4, 8), nn.ReLU())
        self.weight = nn.Parameter(torch.randn(3, 8))

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(F.dropout(self.hidden(x), 0.1, self.training), self.weight)


torch.manual_seed(0)
x, labels = torch.from_numpy(np.ones((16, 4))).to(torch.float32), torch.randint(3, (16,))
model = Net().to(torch.device("cuda" if torch.cuda.is_available() else "cpu"))
optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1)
loader = DataLoader(TensorDataset(x, labels), batch_size=4)
for inputs, targets in loader:
    loss = F.cross_entropy(model(inputs), targets)
    optimizer.zero_grad()
    assert_type(loss, Tensor).backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    schedule.step()
with torch.no_grad():
    x += 1

assert_type(model, Net)
assert_type(x.sum(), Tensor)
assert_type((1 - x[0] ** 2 @ x.T > 0).float().mul_(2).view(-1, 4).mean(dim=(0, 1)), Tensor)
assert_type(torch.add(x, 1, alpha=2, out=torch.empty_like(x)), Tensor)
assert_type(torch.cat([x, torch.where(x > 0, x, 0.0)]), Tensor)
assert_type(torch.linalg.norm(torch.fft.rfft(torch.special.expit(x))), Tensor)
assert_type(x.max(), Tensor)
assert_type(x.max(dim=1).indices, Tensor)
assert_type(x.chunk(2), tuple[Tensor, ...])
assert_type(x.shape[1:], torch.Size)
assert_type(x.size(0) + x.shape[0] + len(x), int)
assert_type(x.dtype, torch.dtype)
assert_type(model.weight.grad, Tensor | None)


def mistakes() -> None:
    x.summ()  # refused
    torch.zeroes(3)  # refused
    x.softmax(dim="last")  # refused
    F.relu([1.0])  # refused
    nn.Linear(4)  # refused
"""


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True)


def test_the_stubs_are_current():
    # In a process of its own, as other tests add operators.
    stale = "from tools.write_stubs import stubs; print(*(p for p, text in stubs().items() if p.read_text() != text))"
    done = python("-X", "utf8", "-c", stale)
    assert done.returncode == 0, done.stderr
    assert not done.stdout.split(), "run `python -m tools.write_stubs`"


def test_a_program_runs_has_real_types_and_has_its_mistakes_found(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    done = python(program)
    assert done.returncode == 0, done.stderr
    options = "--config-file= --strict --follow-imports=silent --show-absolute-path".split()
    done = python("-m", "mypy", *options, "--cache-dir", tmp_path / "cache", program, *(ROOT / "bt").rglob("*.pyi"))
    errors = set(re.findall(r"^(.*):(\d+): error", done.stdout, re.MULTILINE))
    lines = enumerate(PROGRAM.split("\n"), 1)
    assert errors == {(str(program), str(number)) for number, line in lines if "# refused" in line}, done.stdout


@pytest.mark.parametrize("package", ["bt._ops", "bt.nn.functional", "bt.nn.modules"])
def test_the_index_exports_every_topic(package):
    index = importlib.import_module(package)
    for topic in pkgutil.iter_modules(index.__path__, f"{package}."):
        assert set(getattr(sys.modules[topic.name], "__all__", ())) <= set(vars(index))
