"""Autocast and gradient scaling against PyTorch's."""

import numpy as np
import pytest

from bt.compat import crosscheck

X = np.random.default_rng(0).integers(-4, 4, (4, 4)).astype("float32") / 4


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_autocast_chooses_dtypes_by_operator(dtype):
    def program(torch, x):
        functional = torch.nn.functional
        with torch.autocast("cpu", getattr(torch, dtype)):
            low = functional.linear(x, x, x[0])
            results = [low, x @ x, low + x, low.relu(), low.sum(), functional.mse_loss(low, x), x.double() @ x.double()]
            with torch.autocast("cpu", enabled=False):
                results += [x @ x, torch.is_autocast_enabled("cpu")]
            results += [torch.einsum("ij,jk", x, x), torch.is_autocast_enabled("cpu")]
        return results, x @ x

    crosscheck(program, X, gradients=0, raises=False)


def test_the_scaler_skips_overflows_and_grows():
    def program(torch, x):
        weight = x.clone().requires_grad_()
        optimizer, scaler = torch.optim.SGD([weight], 0.1), torch.GradScaler("cpu", 8.0, growth_interval=2)
        scales = []
        for factor in (1, float("inf"), 1, 1, 1):
            optimizer.zero_grad()
            scaler.scale((weight * weight).sum() * factor).backward()
            scaler.step(optimizer)
            scaler.update()
            scales.append(scaler.get_scale())
        return weight.detach(), scales, scaler.state_dict()

    assert crosscheck(program, X, gradients=0, raises=False)[1] == [8, 4, 4, 8, 8]
