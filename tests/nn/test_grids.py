"""Grid sampling: the kernel, and the composite that gives its second derivatives."""

import numpy as np
import pytest

import bt
from bt.compat import crosscheck
from tests.threads import assert_same_bits

MODES = [(2, "bilinear"), (2, "nearest"), (2, "bicubic"), (3, "bilinear"), (3, "nearest")]


def operands(rank, dtype="float64"):
    rng = np.random.default_rng(0)
    images, grid = rng.standard_normal((3, 4, *(6, 9, 5)[:rank])), rng.uniform(-4, 4, (3, *(17, 11, 2)[:rank], rank))
    return images.astype(dtype), (grid**3 / 16).astype(dtype)


@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize(("rank", "mode"), MODES)
def test_values_and_gradients(rank, mode, padding, corners):
    def run(torch, images, grid):
        return torch.nn.functional.grid_sample(images, grid, mode, padding, corners)

    crosscheck(run, *operands(rank), raises=False)
    leaves = [bt.from_numpy(operand).requires_grad_() for operand in operands(rank)]
    fused, composite = (
        bt.autograd.grad(run(bt, *leaves).square().sum(), leaves, create_graph=recorded) for recorded in (False, True)
    )
    assert all(map(bt.allclose, fused, composite))


@pytest.mark.parametrize("padding", ["zeros", "border"])
def test_points_that_are_nowhere(padding):
    images, grid = operands(2, "float32")
    grid[0, 0, :4, 0] = np.nan, np.inf, -np.inf, 1e30
    crosscheck(
        lambda torch, *tensors: torch.nn.functional.grid_sample(*tensors, "bilinear", padding, False),
        images,
        grid,
        gradients=0,
        raises=False,
    )


def test_same_bits_at_any_thread_count():
    def compute():
        leaves = [bt.from_numpy(operand).requires_grad_() for operand in operands(2, "float32")]
        result = bt.nn.functional.grid_sample(*leaves, align_corners=False)
        return [result, *bt.autograd.grad(result, leaves, result.detach())]

    assert_same_bits(compute)
