"""Imports point one way, and only the cross-checker imports PyTorch."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    ["bt._core.runtime"],
    ["bt._core.kernels"],
    ["bt._core"],
    ["bt._ops"],
    ["bt"],
    ["bt.nn", "bt.optim", "bt.distributions", "bt.utils.data", "bt.distributed", "bt.func"],
    ["bt.compat", "bt.__main__"],
]
IMPORT = re.compile(r"^\s*(?:from ([\w.]+) c?import \(?\s*(\w+)|c?import ([\w.]+))", re.MULTILINE)
SOURCES = sorted(
    path for top in ("bt", "compat") for path in (ROOT / top).rglob("*.p*") if path.suffix in (".py", ".pyx", ".pxd")
)


def module_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(("bt", *parts) if parts[0] == "compat" else parts)


def imports_of(path):
    return [plain or f"{package}.{name}" for package, name, plain in IMPORT.findall(path.read_text())]


def layer_of(module):
    matches = [
        (len(name), depth)
        for depth, names in enumerate(LAYERS)
        for name in names
        if f"{module}.".startswith(f"{name}.")
    ]
    return max(matches, default=(0, -1))[1]


def test_imports_point_to_lower_layers():
    upward = [
        f"{module_of(path)} imports {name}"
        for path in SOURCES
        for name in imports_of(path)
        if layer_of(name) > layer_of(module_of(path)) and module_of(path) != "bt.__init__"
    ]
    assert not upward


@pytest.mark.parametrize("top", ["bt", "compat"])
def test_no_source_imports_pytorch(top):
    sources = [path for path in SOURCES if path.is_relative_to(ROOT / top) and "checker" not in path.parts]
    assert not [path for path in sources if any(name.split(".")[0] == "torch" for name in imports_of(path))]
