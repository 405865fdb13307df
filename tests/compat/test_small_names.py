"""Public names that PyTorch's databases leave out."""

import functools

import pytest

import bt
from bt.compat import crosscheck


@pytest.mark.parametrize(
    "name", ["sparse_coo_tensor", "spmm", "Tensor.to_sparse", "sparse.mm", "hub.load", "quasirandom.SobolEngine"]
)
def test_what_is_not_built_names_itself(name):
    with pytest.raises(NotImplementedError, match=f"torch.{name} is not implemented"):
        functools.reduce(getattr, name.split("."), bt)(bt.ones(2))


@pytest.mark.parametrize("values", [[2, 3, 5], [0.5, -2.0], []])
@pytest.mark.parametrize("options", [(), (0,), (1,), (4, True), (-1,)])
def test_vander(values, options):
    crosscheck(lambda torch, x: torch.vander(x, *options), bt.tensor(values), strides=False)


@pytest.mark.parametrize("values", [[0.0], [[2.0]], [], [1.0, 2.0]])
def test_is_nonzero(values):
    crosscheck(lambda torch, x: (torch.is_nonzero(x), x.is_nonzero()), bt.tensor(values))


def test_symbolic_arithmetic_on_plain_numbers():
    crosscheck(lambda torch: (torch.sym_int(-2.5), torch.sym_float(2), torch.sym_max(3, 2.0), torch.sym_min(3, 2)))


def test_older_autocast_queries():
    def ask(torch):
        with torch.autocast("cpu", torch.float16):
            return torch.is_autocast_cpu_enabled(), torch.get_autocast_cpu_dtype(), torch.get_autocast_gpu_dtype()

    crosscheck(ask)
