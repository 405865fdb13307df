"""Writes a short script, and the tensors that it needs, to repeat one disagreement."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import bt

from .bridge import Constant, FrozenArray, FrozenTensor, PerLibrary, map_leaves, thaw

SCRIPT = """\
# Repeats a disagreement between bt and PyTorch at {location!r}.
from math import inf, nan
from pathlib import Path

import bt as torch
from bt.compat import crosscheck
from bt.compat.checker.bridge import FrozenArray
from bt.compat.checker.counterparts import as_program, optimizer_program

rng_state, *tensors = torch.load(Path(__file__).with_name("inputs.pt"))
crosscheck({program}, *{inputs}, strides=False, aliasing=False)
"""


class _Source(str):
    __repr__ = str.__str__


def write_reproducer(location: str, program: str, frozen: Any, rng_state: np.ndarray) -> Path:
    """Returns the script's path. It goes to a new private folder, as the inputs are the user's data."""
    tensors: list[Any] = []

    def as_source(leaf: Any) -> Any:
        if isinstance(leaf, FrozenTensor):
            tensors.append(thaw(leaf, bt)[0])
            return _Source(f"tensors[{len(tensors) - 1}]")
        if isinstance(leaf, FrozenArray):
            tensors.append(bt.tensor(leaf.values))
            return _Source(f"FrozenArray(tensors[{len(tensors) - 1}].numpy())")
        if isinstance(leaf, PerLibrary | Constant):
            return _Source(f"torch.{repr(leaf).removeprefix('torch.')}")
        if isinstance(leaf, type):
            return _Source(leaf.__name__)
        return leaf.item() if isinstance(leaf, np.generic) else leaf

    script = Path(tempfile.mkdtemp(prefix="bt-check-"), "reproduce.py")
    text = SCRIPT.format(location=location, program=program, inputs=map_leaves(as_source, frozen))
    script.write_text(text, encoding="utf-8")
    bt.save([bt.from_numpy(rng_state), *tensors], script.with_name("inputs.pt"))
    return script
