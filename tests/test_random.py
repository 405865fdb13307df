"""A seed gives PyTorch's numbers, and leaves the stream where PyTorch leaves it."""

import copy

import numpy as np
import pytest
import torch as pytorch

import bt
from bt.compat import crosscheck

FLOATS = ["float32", "float64", "float16", "bfloat16"]
FILLS = {
    "uniform": lambda t: t.uniform_(-2, 3),
    "normal": lambda t: t.normal_(1, 2),
    "bernoulli": lambda t: t.bernoulli_(0.3),
    "random": lambda t: t.random_(),
    "random range": lambda t: t.random_(-5, 90),
    "exponential": lambda t: t.exponential_(2),
    "cauchy": lambda t: t.cauchy_(),
    "geometric": lambda t: t.geometric_(0.2),
    "log normal": lambda t: t.log_normal_(0, 0.5),
}
DRAWS = {
    "rand": lambda torch: [torch.rand(3, 700), torch.rand(5, dtype=torch.complex64)],
    "randn": lambda torch: [torch.randn(n) for n in (3, 15, 16, 17, 70001)],
    "randint": lambda torch: [torch.randint(-3, high, (900,)) for high in (1, 10, 2**28 - 4, 2**28, 2**33, 2**62)],
    "randint dtypes": lambda torch: [torch.randint(2**30, size=(9,), dtype=d) for d in (torch.int32, torch.float64)],
    "whole range": lambda torch: [
        torch.empty(9, dtype=d).random_() for d in (torch.bool, torch.int8, torch.int, torch.long)
    ],
    "randperm": lambda torch: [torch.randperm(n) for n in (0, 1, 7, 3000)],
    "bernoulli": lambda torch: [torch.bernoulli(torch.rand(50, dtype=d)) for d in (torch.float32, torch.float64)],
    "normal": lambda torch: [torch.normal(torch.rand(20), torch.rand(20)), torch.normal(1, 2, (3,))],
    "multinomial": lambda torch: [
        torch.multinomial(torch.rand(6, 9), n, again) for n in (1, 4) for again in (False, True)
    ],
    "poisson": lambda torch: torch.poisson(torch.rand(500) * 40),
    "binomial": lambda torch: torch.binomial(torch.randint(100, (500,)).float(), torch.rand(500)),
    "gamma": lambda torch: torch._standard_gamma(torch.rand(500) * 4),
    "dirichlet": lambda torch: torch._sample_dirichlet(torch.rand(50, 3) * 4),
}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", FILLS)
def test_fills(name, dtype):
    def fill(torch):
        tensors = [torch.zeros(shape, dtype=getattr(torch, dtype)) for shape in [(5,), (37,), (6, 7), (6, 9)]]
        targets = [*tensors[:2], tensors[2].t(), tensors[3][:, ::2]]
        return [FILLS[name](target) for target in targets], torch.rand(2)

    crosscheck(fill, seed=5)


@pytest.mark.parametrize("name", DRAWS)
def test_draws(name):
    crosscheck(lambda torch: (DRAWS[name](torch), torch.rand(2)), seed=11)


@pytest.mark.parametrize("drawn", [0, 3, 700])
def test_state_moves_between_the_libraries(drawn):
    ours, theirs = bt.Generator().manual_seed(-7), pytorch.Generator().manual_seed(-7)
    bt.randn(drawn, generator=ours)
    pytorch.randn(drawn, generator=theirs)
    from_theirs = bt.Generator().set_state(bt.from_numpy(theirs.get_state().numpy()))
    theirs.set_state(pytorch.from_numpy(ours.get_state().numpy()))
    expected = pytorch.randn(5, generator=theirs).numpy()
    for generator in (copy.deepcopy(ours), from_theirs):
        assert generator.initial_seed() == theirs.initial_seed()
        np.testing.assert_allclose(bt.randn(5, generator=generator).numpy(), expected, rtol=1e-6)


def test_gamma_gradient_keeps_the_quantile():
    from scipy.special import gammainc, gammaincinv

    bt.manual_seed(0)
    alpha = bt.tensor([0.1, 0.5, 1, 3, 40, 3000, 1e7] * 20, dtype=bt.float64, requires_grad=True)
    sample = bt._standard_gamma(alpha)
    sample.sum().backward()
    a = alpha.detach().numpy()
    quantile = gammainc(a, sample.detach().numpy())
    slope = (gammaincinv(a * (1 + 1e-6), quantile) - gammaincinv(a * (1 - 1e-6), quantile)) / (2e-6 * a)
    np.testing.assert_allclose(alpha.grad.numpy(), slope, rtol=1e-5)
