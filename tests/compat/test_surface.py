import pytest

import bt
from bt.compat import crosscheck
from bt.utils import _pytree as pytree

from .test_command import command

SPAWNING = """
import sys, torch, torch.multiprocessing as mp

def work(index, totals, fail):
    if fail and index:
        raise ValueError("from the child")
    totals[index] = index + 1

if __name__ == "__main__":
    totals = torch.zeros(2).share_memory_()
    mp.spawn(work, (totals, False), nprocs=2)
    print(totals.tolist())
    try:
        mp.spawn(work, (totals, True), nprocs=2)
    except mp.ProcessRaisedException as error:
        print(error.error_index, "from the child" in str(error))
"""


def test_no_accelerator_is_reported():
    for module in (bt.cuda, bt.mps, bt.xpu, bt.accelerator):
        assert (module.is_available(), module.device_count()) == (False, 0)
    assert not bt.backends.mps.is_available() and bt.accelerator.current_accelerator() is None
    assert bt.get_device_module() is bt.cpu and bt.get_device_module("cuda:1") is bt.cuda
    with pytest.raises(AssertionError, match="CPU only"):
        bt.ones(1).cuda()


@pytest.mark.parametrize("name", ["jit.load", "onnx.export", "fx.symbolic_trace", "ops.load_library", "cuda.Event"])
def test_absent_features_name_themselves(name):
    module, _, attribute = name.partition(".")
    with pytest.raises(NotImplementedError, match=name):
        getattr(getattr(bt, module), attribute)("anything")


def test_compiled_module_shares_its_parameters_under_pytorchs_keys():
    layer, x = bt.nn.Linear(3, 2), bt.ones(3)
    compiled = bt.compile(layer, mode="max-autotune")
    assert list(compiled.state_dict()) == ["_orig_mod.weight", "_orig_mod.bias"]
    assert compiled.weight is layer.weight and bt.equal(compiled(x), layer(x))
    assert not compiled.eval().training and not layer.training


def test_compiled_scripted_and_traced_functions_give_the_same_results():
    def double(x):
        return x * 2

    for wrapped in (bt.compile(dynamic=True)(double), bt.jit.script(double), bt.jit.trace(double, bt.ones(1))):
        assert wrapped(bt.arange(3)).tolist() == [0, 2, 4]


def test_custom_operator_uses_its_registered_gradient():
    @bt.library.custom_op("surface_test::scale", mutates_args=())
    def scale(x, factor=2.0):
        return x * factor

    x = bt.ones(2, requires_grad=True)
    with pytest.raises(RuntimeError, match="no autograd formula"):
        scale(x, 2.0).sum().backward()
    scale.register_autograd(lambda ctx, grad: (grad * 7, None))
    result = bt.ops.surface_test.scale(x, factor=3.0)
    result.sum().backward()
    assert (result.tolist(), x.grad.tolist()) == ([3, 3], [7, 7])


def test_spawn_shares_memory_and_reports_a_failed_child(tmp_path):
    (tmp_path / "spawning.py").write_text(SPAWNING)
    done = command("run", tmp_path / "spawning.py")
    assert done.stdout == "[1.0, 2.0]\n1 True\n", done.stderr


def test_pytree_rebuilds_what_it_flattens():
    tree = {"b": (1, [2, None]), "a": {"c": 3}}
    leaves, spec = pytree.tree_flatten(tree)
    assert leaves == [1, 2, None, 3] and pytree.tree_unflatten(leaves, spec) == tree
    assert pytree.tree_map_only(int, str, tree) == {"b": ("1", ["2", None]), "a": {"c": "3"}}
    with pytest.raises(ValueError, match="3 leaves"):
        pytree.tree_unflatten(leaves[1:], spec)


def test_tensorboard_writes_tensors(tmp_path):
    from bt.utils.tensorboard import SummaryWriter

    with SummaryWriter(tmp_path) as writer:
        writer.add_scalar("loss", bt.tensor(1.25, requires_grad=True), 3)
    (events,) = tmp_path.iterdir()
    assert b"loss\x15" + bt.tensor(1.25).numpy().tobytes() in events.read_bytes()


@pytest.mark.parametrize("holds", [True, False])
@pytest.mark.parametrize(
    "assertion",
    [
        lambda torch, holds: torch._assert(holds, "no"),
        lambda torch, holds: torch._check(holds),
        lambda torch, holds: torch._check_value(holds, lambda: "no"),
        lambda torch, holds: torch._check_with(KeyError, holds, lambda: "no"),
        lambda torch, holds: torch._check_tensor_all(torch.tensor([True, holds])),
    ],
)
def test_assertions(assertion, holds):
    crosscheck(assertion, holds, raises=not holds)


def test_arguments_of_to_are_parsed():
    crosscheck(lambda torch: repr(torch._C._nn._parse_to("cpu", torch.float16, True)), raises=False)


def test_asarray_reads_a_storage_slice_without_copying_it():
    values = bt.arange(4.0)
    view = bt.asarray(values.untyped_storage()[4:12], dtype=bt.uint8).view(bt.float32)
    assert view.tolist() == [1, 2] and view.data_ptr() == values.data_ptr() + 4


def test_sharding_can_be_imported_but_not_used():
    from bt.distributed.tensor import DTensor, Shard, distribute_tensor, placement_types

    assert placement_types.Shard is Shard and not isinstance(bt.ones(1), DTensor)
    with pytest.raises(NotImplementedError, match="distributed.tensor.distribute_tensor"):
        distribute_tensor(bt.ones(2), None, [Shard(0)])
