"""Einstein sums, chains and distances beyond the operator database's samples."""

import numpy as np
import pytest

import bt
from bt.compat import crosscheck
from tests.linalg.test_factors import normal
from tests.threads import assert_same_bits


@pytest.mark.parametrize(
    "equation, shapes",
    [
        ("bhid,bhjd->bhij", [(2, 3, 4, 5), (2, 3, 6, 5)]),
        ("bihd,bjhd->bhij", [(2, 4, 3, 5), (2, 6, 3, 5)]),
        ("...ij,...jk", [(2, 1, 3, 4), (5, 4, 2)]),
        ("iij,jii->j", [(3, 3, 2), (2, 3, 3)]),
        ("iii", [(3, 3, 3)]),
        ("ij,ij->i", [(3, 1), (3, 4)]),
        ("Ba,aA", [(2, 3), (3, 4)]),
        ("ij,jk->ik", [(3, 0), (0, 2)]),
        ("i...,i->", [(3, 2, 2), (3,)]),
        ("ab,cd,bc,d->a", [(2, 3), (4, 5), (3, 4), (5,)]),
        ("ij,jk->iz", [(2, 3), (3, 4)]),
        ("ij,jk", [(2, 3), (4, 4)]),
        ("i..j", [(2, 3)]),
    ],
)
def test_einsum(equation, shapes):
    crosscheck(lambda torch, *operands: torch.einsum(equation, *operands), *(normal(*shape) for shape in shapes))


def test_einsum_takes_sublists():
    crosscheck(
        lambda torch, a, b: torch.einsum(a, [..., 0, 30], b, [30, 2], [2, ..., 0]), normal(2, 3, 4), normal(4, 5)
    )


def test_einsum_avoids_a_huge_intermediate():
    x = bt.ones(1_000_000)
    assert bt.einsum("i,j,i,j->", x, x, x, x).item() == pytest.approx(1e12)


def test_chain_matmul():
    crosscheck(lambda torch, *chain: torch.chain_matmul(*chain), normal(9, 2), normal(2, 8), normal(8, 3), normal(3, 1))


@pytest.mark.parametrize("p", [0, 0.5, 1, 2, 3, np.inf])
def test_distances(p):
    crosscheck(lambda torch, a, b: torch.cdist(a, b, p), normal(2, 3, 19), normal(530, 19))
    crosscheck(lambda torch, a: torch.pdist(a, p), normal(41, 19))


def test_distances_in_a_far_off_cloud_stay_accurate():
    points = bt.tensor(normal(40, 3, dtype="float32")) + 1e4
    exact = (points[:, None] - points).norm(dim=-1)
    assert (bt.cdist(points, points) - exact).abs().max() < 5e-3


def test_an_outlier_spoils_no_other_distance():
    points = bt.tensor(normal(40, 3, dtype="float32"))
    points[0] = 1e6
    exact = (points[1:, None] - points[1:]).norm(dim=-1)
    assert (bt.cdist(points, points)[1:, 1:] - exact).abs().max() < 5e-3


def test_distances_have_the_same_bits_at_any_thread_count():
    points = bt.tensor(normal(101, 33, dtype="float32"), requires_grad=True)
    assert_same_bits(lambda: [bt.cdist(points, points, 1), *bt.autograd.grad(bt.pdist(points).sum(), points)])
