"""The normalisation layers, on shapes that take each path of their kernels."""

import numpy as np
import pytest

import bt
import bt.nn.functional as F
from bt.compat import crosscheck

from .layer_inputs import FLOATS, assert_threads_agree, normal, several

NORMS = {
    "layer": lambda f, x, w, b: f.layer_norm(x.movedim(1, -1), w.shape, w, b),
    "rms": lambda f, x, w, b: f.rms_norm(x.movedim(1, -1).contiguous(), w.shape, w + b),
    "batch": lambda f, x, w, b: f.batch_norm(x, None, None, w, b, True),
    "evaluated batch": lambda f, x, w, b: f.batch_norm(x, b.detach(), w.detach().exp(), w, b),
    "group": lambda f, x, w, b: f.group_norm(x, 2, w, b),
}
SHAPES = [(131, 6), (70, 300), (5, 6, 7, 9), (3, 4, 2100)]


def applied(name):
    return lambda torch, *inputs: NORMS[name](torch.nn.functional, *inputs)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("name", NORMS)
def test_values_and_gradients(name, shape, dtype):
    inputs = normal(*shape, dtype=dtype), *several(2, shape[1], dtype=dtype)
    crosscheck(applied(name), *inputs, gradients=2 if dtype == "float64" else 1)


@pytest.mark.parametrize("name", ["batch", "evaluated batch", "group"])
def test_channels_last(name):
    crosscheck(applied(name), normal(5, 7, 9, 6).transpose(0, 3, 1, 2), *several(2, 6))


@pytest.mark.parametrize("shape", [(20000, 2), (4, 2, 5000)], ids=str)
def test_a_large_mean_costs_no_accuracy(shape):
    x = normal(*shape) + np.float32(1e4)
    x.flat[0] = 0 if len(shape) == 2 else x.flat[0]  # an outlier among the samples that the mean is guessed from
    exact = np.moveaxis(x.astype("float64"), 1, 0).reshape(2, -1)
    mean, variance = bt.zeros(2), bt.zeros(2)
    F.batch_norm(bt.tensor(x), mean, variance, training=True, momentum=1.0)
    np.testing.assert_allclose(mean.numpy(), exact.mean(1), rtol=2e-7)
    np.testing.assert_allclose(variance.numpy(), exact.var(1, ddof=1), rtol=2e-6)
    standard = (exact - exact.mean(1, keepdims=True)) / exact.std(1, keepdims=True)
    rows = F.layer_norm(bt.tensor(exact).float(), exact.shape[1:], eps=0.0)
    np.testing.assert_allclose(rows.numpy(), standard, rtol=2e-6, atol=2e-6)


@pytest.mark.parametrize("layer", ["BatchNorm1d", "InstanceNorm1d", "LazyBatchNorm1d"])
@pytest.mark.parametrize("momentum", [0.3, None])
def test_running_statistics_over_several_steps(layer, momentum):
    def steps(torch, batches):
        norm = getattr(torch.nn, layer)(*[4] * ("Lazy" not in layer), momentum=momentum, track_running_stats=True)
        outputs = [norm(batch).relu_() for batch in batches]
        return outputs, norm.eval()(batches[0]), dict(norm.state_dict())

    crosscheck(steps, several(3, 5, 4, 6))


@pytest.mark.parametrize("shape", [(1000, 70), (12, 10, 1500)], ids=str)
@pytest.mark.parametrize("name", NORMS)
def test_same_bits_at_any_thread_count(name, shape):
    assert_threads_agree(applied(name), normal(*shape), *several(2, shape[1]))
