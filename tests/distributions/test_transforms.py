"""Transforms and the constraint registries against PyTorch."""

import numpy as np
import pytest

import bt
from bt.compat import crosscheck

X = np.random.default_rng(0).uniform(0.1, 0.9, (2, 3, 3))
PLAIN = "Exp Sigmoid Softplus Tanh Abs Softmax StickBreaking LowerCholesky PositiveDefinite CorrCholesky".split()
TRANSFORMS = [
    *[lambda d, x, name=name: getattr(d, f"{name}Transform")() for name in PLAIN],
    lambda d, x: d.AffineTransform(1.0, -x[0], event_dim=1),
    lambda d, x: d.PowerTransform(x[0]),
    lambda d, x: d.ReshapeTransform((3, 3), (9,)),
    lambda d, x: d.ComposeTransform([d.TanhTransform(), d.StickBreakingTransform(), d.ExpTransform()], cache_size=1),
    lambda d, x: d.IndependentTransform(d.ExpTransform().inv, 2),
    lambda d, x: d.CatTransform([d.ExpTransform(), d.TanhTransform()], -1, [2, 1]),
    lambda d, x: d.StackTransform([d.ExpTransform(), d.TanhTransform()]),
    lambda d, x: d.CumulativeDistributionTransform(d.Normal(x[0], 2.0)),
    lambda d, x: d.biject_to(d.constraints.interval(-1.0, x[0])),
    lambda d, x: d.transform_to(d.constraints.independent(d.constraints.less_than(2.0), 1)),
]


@pytest.mark.parametrize("make", TRANSFORMS)
def test_maps_inverses_and_jacobians(make):
    def apply(torch, x):
        transform = make(torch.distributions, x)
        y = transform(x)
        stretch = transform.log_abs_det_jacobian(x, y) if transform.bijective else None
        axes = transform.domain.event_dim, transform.codomain.event_dim
        return y, transform.inv(y), stretch, axes, tuple(transform.forward_shape(x.shape)), transform.codomain.check(y)

    crosscheck(apply, X, raises=False, strides=False, aliasing=False)


@pytest.mark.parametrize("diagonal", [-2, -1, 0, 1, 2])
def test_triangles_round_trip(diagonal):
    utils, matrix = bt.distributions.utils, bt.arange(25.0).view(5, 5).tril(diagonal)
    assert utils.vec_to_tril_matrix(utils.tril_matrix_to_vec(matrix, diagonal), diagonal).equal(matrix)
