"""Valid calls to start from: samples of PyTorch's operator and module databases, and a few that those lack."""

import collections
import itertools
import random
import warnings

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db

from .values import Made, Source

SAMPLES_READ, SAMPLES_KEPT = 60, 12


def _described(value):
    if isinstance(value, torch.Tensor):
        first = value.detach().flatten()[:24]
        values = (
            [round(number, 2) for number in first[:5].tolist()] if value.is_floating_point() else first.long().tolist()
        )
        dtype = str(value.dtype).removeprefix("torch.")
        return Made(tuple(value.shape), dtype, tuple(values) or (1,), grad=value.is_floating_point())
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_described, value))
    if isinstance(value, dict):
        return {key: _described(item) for key, item in value.items()}
    if isinstance(value, torch.dtype | torch.memory_format | torch.layout | slice):
        return Source(repr(value).replace("torch.", "bt."))
    return value if type(value) in (bool, int, float, complex, str) else None


def _some(samples):
    samples = list(itertools.islice(samples, SAMPLES_READ))
    return random.Random(0).sample(samples, min(SAMPLES_KEPT, len(samples)))


def _written_out():
    def floats(*shape):
        return Made(shape, values=(0.3, -1.2, 0.9, 2.0, 0.1), grad=True)

    def ints(*values):
        return Made((len(values),), "int64", values)

    for name, gates in {"lstm": 4, "gru": 3, "rnn_tanh": 1, "rnn_relu": 1}.items():
        weights = [floats(5 * gates, 3), floats(5 * gates, 5), floats(5 * gates), floats(5 * gates)]
        state, cell = ((floats(*shape),) * 2 if gates == 4 else floats(*shape) for shape in [(1, 2, 5), (2, 5)])
        yield name, [floats(4, 2, 3), state, weights, True, 1, 0.0, True, False, False]
        yield name, [floats(5, 3), ints(2, 2, 1), state, weights, True, 1, 0.0, True, False]
        yield f"{name}_cell", [floats(2, 3), cell, *weights]
    for channels, groups in [(16, 1), (16, 16), (64, 1)]:  # wide enough for the special convolution kernels
        yield "conv2d", [floats(2, channels, 12, 13), floats(channels, channels // groups, 3, 3), None, 1, 1, 1, groups]
    yield "convolution", [floats(2, 4, 6, 7), floats(4, 2, 3, 3), None, [2, 1], [1, 1], [1, 1], True, [1, 0], 2]
    yield "fold", [floats(2, 12, 9), (4, 4), (2, 2), 1, 0, 1]
    yield "ctc_loss", [floats(6, 2, 4), Made((2, 3), "int64", (1, 2, 3)), ints(6, 5), ints(3, 2)]
    yield "pack_padded_sequence", [floats(4, 2, 3), ints(4, 2)]
    yield "set", [Made((6,)), Source("bt.UntypedStorage(24)"), 1, (2, 2), (2, 1)]
    for key in [(ints(1, 0), Source("slice(1, 3)")), (Source("..."), None, 1), Made((3, 4), "bool", (0, 1)), [0, 2]]:
        yield "getitem", [floats(3, 4), key]
        yield "setitem", [Made((3, 4)), key, floats(1)]


def valid_calls():
    """Lists of (args, kwargs) by the last part of a name."""
    calls = collections.defaultdict(list)
    torch.manual_seed(0)
    with warnings.catch_warnings(action="ignore"):
        for op in op_db:
            dtypes = op.supported_dtypes("cpu")
            dtype = next((kind for kind in (torch.float32, torch.int64, torch.complex64) if kind in dtypes), None)
            if dtype is None or "sparse" in op.name or op.name.startswith(("_", "torch.")) and op.name[1] != "_":
                continue
            for sample in _some(op.sample_inputs_func(op, "cpu", dtype, False)):
                for name in (op.name, *(alias.name for alias in op.aliases)):
                    described = _described(([sample.input, *sample.args], sample.kwargs))
                    calls[name.rpartition(".")[2].strip("_")].append(described)
        for info in module_db:
            for sample in _some(info.module_inputs_func(info, "cpu", torch.float32, False, True)):
                build, call = sample.constructor_input, sample.forward_input
                if call is not None:
                    args = [(call.args, call.kwargs), *build.args]
                    calls[info.module_cls.__name__].append(_described((args, build.kwargs)))
    for name, args in _written_out():
        calls[name] += [(args, {})] * 3
    return dict(calls)
