"""Tensors among Python's protocols: subclasses, modes, copies, storages, NumPy, DLPack and `testing`."""

import copy
import importlib
import multiprocessing
import pickle

import numpy as np
import pytest
from bt.compat.checker.check import pytorch

import bt
from bt.compat import crosscheck
from bt.overrides import TorchFunctionMode, has_torch_function


class Tagged(bt.Tensor):
    pass


def agree(program):
    crosscheck(program, gradients=0, raises=False)


def test_subclasses_spread_to_results_and_keep_gradients():
    def program(torch):
        class Sub(torch.Tensor):
            pass

        x = torch.ones(2, 3, requires_grad=True)
        sub = x.as_subclass(Sub)
        results = [sub + 1, x * sub, sub[0], torch.cat([x, sub]), sub.max(0).values, sub.T, Sub([1, 2]), *sub.split(1)]
        results[1].sum().backward()
        return [type(result).__name__ for result in results], repr(results[0]), x.grad

    agree(program)


def test_any_class_with_the_protocol_takes_over():
    class Duck:
        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            return func if func is not bt.sin else NotImplemented

    assert bt.add(bt.ones(1), Duck()) is bt.add and bt.cat([Duck()]) is bt.cat
    with pytest.raises(TypeError, match="no implementation found"):
        bt.sin(Duck())
    assert has_torch_function([Duck()]) and not has_torch_function([bt.ones(1), bt.nn.Parameter(bt.ones(1))])


def test_modes_nest_and_see_only_the_outermost_call():
    log = []

    class Logging(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            log.append((self, func))
            return func(*args, **kwargs)

    x = bt.ones(2, 2)
    with Logging() as outer, Logging() as inner:
        x.flatten()
    x.sin()
    assert log == [(inner, bt.flatten), (outer, bt.flatten)]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_copies_keep_sharing_classes_and_attributes(duplicate):
    base = bt.arange(6.0)
    tagged = base[1::2].as_subclass(Tagged)
    tagged.note = [1]
    new_base, new_tagged, parameter = duplicate([base, tagged, bt.nn.Parameter(base)])
    new_base.add_(1)
    assert (type(new_tagged), new_tagged.note, new_tagged.tolist()) == (Tagged, [1], [2, 4, 6])
    assert type(parameter) is bt.nn.Parameter and parameter.requires_grad and base[0] == 0


def test_a_grad_mode_can_be_copied():
    with copy.deepcopy(bt.inference_mode()), pickle.loads(pickle.dumps(bt.no_grad())):
        assert bt.is_inference_mode_enabled()


def test_small_protocols():
    def program(torch):
        x = torch.arange(6.0).view(2, 3)
        made = torch.Tensor([1, 2]), torch.Tensor(2, 3).shape, torch.Tensor(), torch.Tensor(np.ones(2)), torch.Tensor(x)
        mapped = x.clone().apply_(lambda value: value * 2).map_(x[0], max)
        return 4 in x, 9 in x, reversed(x), {x: 1}[x], x.nbytes, x.is_signed(), f"{x[0, 1]:.2f}", made, mapped

    agree(program)


def test_numpy_operands_on_either_side():
    def program(torch):
        x, array = torch.arange(3.0), np.arange(3.0)
        return (
            x + array,
            x * np.float64(2),
            np.float32(2) * x,
            np.int64(1) - x,
            np.exp(x),
            np.isnan(x),
            x == array,
            (x[None] @ np.eye(3, dtype="f")),
        )

    agree(program)


def test_storages():
    def program(torch):
        x = torch.arange(4, dtype=torch.int16)
        raw, typed = x.untyped_storage(), x.storage()
        raw[2:4].fill_(1)
        typed[3] = 9
        grown = raw.clone().resize_(16).resize_(4)
        other = torch.UntypedStorage(8).copy_(raw)
        assert x.new_empty(0).set_(raw).tolist() == x.tolist()
        return x, raw is x[1:].untyped_storage(), repr(raw), repr(typed), grown.tolist(), other[6]

    agree(program)


def test_a_mapped_file_sees_writes_only_if_shared(tmp_path):
    path = tmp_path / "bytes"
    bt.UntypedStorage.from_file(path, True, 3).fill_(7)
    bt.UntypedStorage.from_file(path, False, 3).fill_(8)
    assert path.read_bytes() == b"\7\7\7"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_shared_memory_reaches_child_processes(method):
    x = bt.ones(3).share_memory_()
    child = multiprocessing.get_context(method).Process(target=bt.fill_, args=(x[1:], 5))
    child.start()
    child.join()
    assert x.is_shared() and x.tolist() == [1, 5, 5]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "bool", "complex64", "int8"])
@pytest.mark.parametrize("capsule", [False, True])
def test_dlpack_shares_memory_both_ways(dtype, capsule):
    for source, target in ((bt, pytorch()), (pytorch(), bt)):
        x = source.ones(2, 3).to(getattr(source, dtype)).t()
        export = importlib.import_module(f"{source.__name__}.utils.dlpack").to_dlpack
        y = target.from_dlpack(export(x) if capsule else x)
        y[0].zero_()
        assert (str(y.dtype), y.stride(), y.tolist()) == (str(x.dtype), x.stride(), x.tolist())


@pytest.mark.parametrize(
    "case",
    [
        "t([1.0, 2.0]), t([1.0, 2.00001])",
        "t([1.0, 2.0]), t([1.0, 2.5])",
        "t([1, 2]), t([1, 4])",
        "t([2**60]), t([2**60]).int()",
        "t(1.0), t([1.0])",
        "{'a': [t(1.0), 2]}, {'a': [t(1.5), 2]}",
        "t([float('nan')]), t([float('nan')]), equal_nan=True",
        "t([float('inf')]), t([float('inf')])",
        "t([1.0]), t([1.5]), rtol=0.5, atol=0",
        "t([1.0]), t([1.5]), rtol=0.5",
        "t([1.0]), [1.0]",
        "1, 1.0",
        "1, 2, msg='mine'",
        "[None, True], [None, True]",
    ],
)
def test_assert_close(case):
    outcomes = []
    for library in (bt, pytorch()):
        try:
            outcomes.append(eval(f"close({case})", {"close": library.testing.assert_close, "t": library.tensor}))
        except Exception as error:
            outcomes.append((type(error), isinstance(error, AssertionError) and str(error).splitlines()[:3]))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("dtype", ["float32", "complex64", "uint8", "int64", "bool"])
@pytest.mark.parametrize("options", [{}, {"low": 0, "high": 2, "exclude_zero": True}, {"noncontiguous": True}])
def test_make_tensor(dtype, options):
    def program(torch):
        return torch.testing.make_tensor(3, 4, dtype=getattr(torch, dtype), device="cpu", **options)

    crosscheck(program, seed=0, raises=False)
