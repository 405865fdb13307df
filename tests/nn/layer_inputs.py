"""Seeded inputs for the tests of the fused layers, and a check of their bits at several thread counts."""

import numpy as np

import bt
from tests.threads import assert_same_bits

FLOATS = ["float32", "float64"]


def normal(*shape, dtype="float32"):
    return np.random.default_rng([len(shape), *shape]).standard_normal(shape).astype(dtype)


def several(count, *shape, dtype="float32"):
    return [np.ascontiguousarray(part) for part in normal(count, *shape, dtype=dtype)]


def classes(count, *shape):
    return np.random.default_rng(count).integers(0, count, shape)


def assert_threads_agree(function, *arrays):
    """Compares `function(bt, *tensors)` and the gradients of its floating inputs."""

    def compute():
        bt.manual_seed(0)
        inputs = [bt.tensor(array, requires_grad=array.dtype.kind == "f") for array in arrays]
        result = function(bt, *inputs)
        leaves = [tensor for tensor in inputs if tensor.requires_grad]
        return [result, *bt.autograd.grad(result, leaves, bt.randn_like(result))]

    assert_same_bits(compute)
