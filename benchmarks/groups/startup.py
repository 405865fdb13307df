"""From the start of a new process to its first result."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..case import Case, Sizes

PROGRAMS = {
    "import and add": "print((torch.ones(3) + 1).sum().item())",
    "import, build a layer and an optimizer": (
        "torch.manual_seed(0); layer = torch.nn.Linear(784, 128); torch.optim.SGD(layer.parameters(), lr=0.1);"
        " print(layer.weight[0, 0].item())"
    ),
}


def _launcher(program: str, torch: Any) -> dict[str, Any]:
    command = [sys.executable, "-c", f"import {torch.__name__} as torch; {program}"]
    return {"launch": lambda: float(subprocess.check_output(command))}


def cases(sizes: Sizes) -> Iterator[Case]:
    for name, program in PROGRAMS.items():
        yield Case(name, "launch()", setup=partial(_launcher, program))
