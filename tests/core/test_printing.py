"""Tensors and dtype limits print as PyTorch's do."""

import random

import numpy as np
import pytest
from bt.compat.checker.check import pytorch

import bt

DTYPES = "float32 float32 float64 float16 bfloat16 int64 int32 uint8 bool complex64 complex128".split()


@pytest.fixture(autouse=True)
def default_options():
    yield
    for library in (bt, pytorch()):
        library.set_printoptions(profile="default")


def test_random_tensors_and_options():
    for seed in range(600):
        pick, numbers = random.Random(seed).choice, np.random.default_rng(seed)
        shape = [pick([1, 2, 3, 3, 7, 13, 0 if seed % 9 == 0 else 2]) for _ in range(pick([0, 1, 1, 2, 2, 3]))]
        dtype, tracked, device = pick(DTYPES), pick([0, 0, 1, 2]), pick(["cpu"] * 12 + ["meta"])
        values = np.array(numbers.normal(size=shape) * pick([1, 1, 100, 1e-5, 1e9]) + pick([0, 0, 5]))
        if "complex" in dtype:
            values = np.array(values + 1j * numbers.normal(size=shape) * pick([0, 1, 1e4]))
        elif "float" not in dtype:
            values = np.array(numbers.integers(0 if dtype == "uint8" else -20, 120, size=shape))
        values = np.array(values.round()) if pick([0, 0, 1]) else values
        if "float" in dtype and values.size:
            values.flat[0] = pick([values.flat[0]] * 4 + [np.nan, -np.inf, 0.0, -0.0])
        options = {"precision": pick([None, None, 1, 8]), "threshold": pick([None, 5]), "edgeitems": pick([None, 0, 1])}
        options |= {"linewidth": pick([None, 30, 45]), "sci_mode": pick([None, None, True, False])}
        texts = []
        for library in (bt, pytorch()):
            library.set_printoptions(profile="default", **options)
            tensor = library.tensor(values).to(device, getattr(library, dtype))
            if tracked and (tensor.is_floating_point() or tensor.is_complex()):
                tensor = tensor.requires_grad_() if tracked == 1 else tensor.requires_grad_().clone()
            texts.append((repr(tensor), f"{tensor}"))
        assert texts[0] == texts[1], (seed, options)


@pytest.mark.parametrize("name", [name for name in bt._DTYPES if name not in ("bool", "float4_e2m1fn_x2")])
def test_limits(name):
    found = []
    for library in (bt, pytorch()):
        info = (library.iinfo if "int" in name else library.finfo)(getattr(library, name))
        found.append([repr(info), *(getattr(info, field, None) for field in "bits min max eps tiny dtype".split())])
    assert found[0] == found[1]
