"""Factories, the older constructors and the meta device."""

import array

import numpy as np
import pytest

import bt
from bt.compat import crosscheck

CALLS = [
    "torch.Tensor(), torch.Tensor([1, 2]), torch.Tensor((2, 3)), torch.Tensor(np.ones(2)), torch.Tensor(2, 3).shape",
    "torch.Tensor(torch.Size((2, 3))).shape, torch.Tensor(size=(2,)).shape, torch.Tensor(torch.arange(3))",
    "torch.LongTensor([1.5]), torch.BoolTensor([[1, 0]]), torch.FloatTensor(range(3)), torch.ByteTensor(3).shape",
    "torch.Tensor(2.0)",
    "torch.LongTensor(torch.ones(2))",
    "torch.ones(1).double().new([1, 2]), torch.ones(1).new(2, 3).shape, torch.ones(1).new()",
    "[isinstance(torch.ones(1), kind) for kind in (torch.FloatTensor, torch.LongTensor)], repr(torch.IntTensor)",
    "torch.ones(1).type(), torch.ones(1).cfloat().type(), torch.ones(1, device='meta').type()",
    "[torch.ones(1).type(kind) for kind in (torch.int8, torch.LongTensor, 'torch.DoubleTensor', torch.Tensor)]",
    "torch.ones(1).type('torch.Float')",
    "torch.arange(5), torch.arange(2, 9, 3), torch.arange(9, 2, -2), torch.arange(3, dtype=torch.half)",
    "torch.arange(0, 1, 0.1), torch.arange(2**60, 2**60 + 3), torch.arange(torch.tensor(3)), torch.arange(end=2)",
    "torch.arange(100_001.0), torch.linspace(-1, 3, 100_001), torch.linspace(0, 1, 1), torch.linspace(0, 1, 0)",
    "torch.zeros(2, 3, dtype=torch.int8, device=torch.device('cpu')), torch.ones((2,)), torch.zeros(size=(1,))",
    "torch.zeros(2, requires_grad=True), torch.eye(2, 3, requires_grad=True), torch.full((2,), True)",
    "torch.zeros(-1)",
    "torch.frombuffer(array.array('i', [1, 2, 3]), dtype=torch.int32, offset=4, count=1)",
    "torch.frombuffer(bytearray(5), dtype=torch.int32)",
    "torch.asarray([1, 2]), torch.asarray(np.ones(2), dtype=torch.float32), torch.asarray(np.float64(2))",
    "torch.asarray(np.ones(2), dtype=torch.float32, copy=False)",
]


@pytest.mark.parametrize("call", CALLS)
def test_calls(call):
    crosscheck(lambda torch: eval(call, {"torch": torch, "np": np, "array": array}), gradients=0)


def test_a_subclass_can_be_constructed():
    class Tagged(bt.Tensor):
        pass

    assert type(Tagged([1, 2])) is Tagged
    assert Tagged([1, 2]).tolist() == [1, 2]


ON_META = [
    "torch.zeros(2, 3), torch.ones(2), torch.empty(2), torch.full((2,), 1), torch.tensor([1]), torch.eye(2)",
    "torch.arange(4), torch.linspace(0, 1, 3), torch.logspace(0, 1, 3), torch.tril_indices(3, 3)",
    "torch.zeros_like(x), x.new_ones(2), x.new_full((2,), 1), x.new_tensor([1]), x.clone(), x.t().contiguous()",
    "x.double(), x.to(torch.int8), torch.ones(2, device='cpu').to(x), torch.ones(2, device='cpu').to('meta')",
    "x.view(-1), x.t().reshape(-1), x[1], x[:, 1:], x.split(2)[1], x.diagonal(), x.unfold(1, 2, 1), x.flatten()",
    "torch.cat([x, x]), torch.stack([x, x]), x.repeat(2, 1), x.flip(0), x.roll(1), x.tril(), torch.diag(x[0])",
    "x[i], x[i, i], x[:, i], x.index_select(0, i), x.gather(0, i[None]), x.index_add(0, i, x[:2])",
    "torch.constant_pad_nd(x, (1, 1)), x.repeat_interleave(2, 0), x.fill_(1), x.zero_(), x.copy_(x + 1)",
    "x.__setitem__(0, 1) or x, x.__setitem__(i, 1) or x, x.__setitem__(0, x[1]) or x",
    "torch.zeros(1, device='cpu'), torch.zeros_like(x, device='cpu'), x.new_zeros(1, device='cpu')",
]


@pytest.mark.parametrize("call", ON_META)
def test_meta_device(call):
    def describe(torch):
        with torch.device("meta"):
            results = eval(call, {"torch": torch, "x": torch.ones(3, 4), "i": torch.tensor([0, 1])})
        return [(tuple(each.shape), str(each.dtype), each.device.type) for each in results]

    crosscheck(describe, raises=False)


def test_data_cannot_come_from_the_meta_device():
    with pytest.raises(NotImplementedError, match="meta"):
        bt.ones(2, device="meta").to("cpu")
