"""The same seed gives PyTorch's initial weights."""

import pytest

from bt.compat import crosscheck

CASES = [
    *(
        (name, (6, 4, 3), {})
        for name in "uniform normal ones zeros xavier_uniform xavier_normal kaiming_normal".split()
    ),
    ("kaiming_uniform", (6, 4), {"mode": "fan_out", "nonlinearity": "tanh"}),
    ("eye", (3, 5), {}),
    ("dirac", (6, 2, 3, 4), {"groups": 2}),
    ("orthogonal", (3, 4, 2), {"gain": 2}),
    ("orthogonal", (7, 3), {}),
    ("sparse", (7, 3), {"sparsity": 0.4}),
    ("trunc_normal", (40,), {"mean": 1, "std": 0.02}),
    *(("trunc_normal", (40,), {"a": a, "b": b}) for a, b in [(-2, 2), (1, 2), (-0.38, 0.38), (-0.39, 0.39), (-9, -3)]),
]


@pytest.mark.filterwarnings("ignore:mean is more than")
@pytest.mark.parametrize(("name", "shape", "options"), CASES)
def test_initialiser(name, shape, options):
    def fill(torch):
        return getattr(torch.nn.init, f"{name}_")(torch.nn.Parameter(torch.empty(shape)), **options), torch.rand(1)

    crosscheck(fill, seed=1, raises=False)
