"""A gradient that needs only the indices leaves the values free to be overwritten, as by `ReLU(inplace=True)`."""

import numpy as np
import pytest

from bt.compat import crosscheck


@pytest.mark.parametrize(
    "pick",
    [
        lambda torch, x: torch.nn.functional.max_pool1d(x[0], 2),
        lambda torch, x: torch.nn.functional.max_pool2d(x, 2),
        lambda torch, x: torch.nn.functional.adaptive_max_pool2d(x, 2),
        lambda torch, x: x.max(1).values,
        lambda torch, x: x.topk(2).values,
        lambda torch, x: x.sort().values,
        lambda torch, x: x.median(1).values,
        lambda torch, x: x.kthvalue(2).values,
        lambda torch, x: x.cummin(1).values,
    ],
)
def test_picked_values_may_be_overwritten(pick):
    images = np.random.default_rng(0).standard_normal((2, 3, 4, 4))
    crosscheck(lambda torch, x: pick(torch, x).relu_(), images, gradients=2, raises=False)
