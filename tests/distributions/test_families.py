"""Every family against PyTorch: seeded samples, densities, statistics, gradients and divergences."""

import importlib
import pickle

import numpy as np
import pytest

import bt
from bt.compat import crosscheck

rng = np.random.default_rng(0)
REAL, LOW, HIGH = rng.normal(size=(2, 3)), rng.uniform(0.6, 1.9, 3), rng.uniform(4.2, 7, (2, 3))
CHANCE, COUNT, COOL = rng.uniform(0.1, 0.9, (2, 3)), np.array(6.0), np.array(0.7)
FACTOR = np.tril(rng.uniform(0.5, 1, (3, 3)))
COVARIANCE = FACTOR @ FACTOR.T

FAMILIES = [
    *[(name, {"loc": REAL, "scale": LOW}) for name in "Normal Cauchy Laplace Gumbel LogNormal LogisticNormal".split()],
    *[(name, {"scale": LOW}) for name in ("HalfNormal", "HalfCauchy")],
    *[(name, {"rate": HIGH}) for name in ("Exponential", "Poisson")],
    *[(name, {"concentration": HIGH, "rate": LOW}) for name in ("Gamma", "InverseGamma")],
    *[(name, {"concentration1": HIGH, "concentration0": LOW}) for name in ("Beta", "Kumaraswamy")],
    *[
        (name, {**others, **chance})
        for chance in ({"probs": CHANCE}, {"logits": REAL})
        for name, others in [
            *[(name, {}) for name in "Bernoulli Geometric Categorical OneHotCategorical ContinuousBernoulli".split()],
            ("OneHotCategoricalStraightThrough", {}),
            *[(name, {"total_count": 6}) for name in ("Binomial", "NegativeBinomial", "Multinomial")],
            *[(name, {"temperature": COOL}) for name in ("RelaxedBernoulli", "RelaxedOneHotCategorical")],
        ]
    ],
    ("Chi2", {"df": HIGH}),
    ("Dirichlet", {"concentration": HIGH}),
    ("FisherSnedecor", {"df1": HIGH, "df2": LOW + 3}),
    # PyTorch's cdf of this one takes float32 only.
    ("GeneralizedPareto", {"loc": 0.5, "scale": 2.0, "concentration": np.array([-0.3, 0.2, 0.7], "float32")}),
    ("LKJCholesky", {"dim": 4, "concentration": LOW}),
    ("LowRankMultivariateNormal", {"loc": REAL, "cov_factor": HIGH.T, "cov_diag": LOW}),
    ("MultivariateNormal", {"loc": REAL, "covariance_matrix": COVARIANCE}),
    ("MultivariateNormal", {"loc": LOW, "precision_matrix": np.stack([COVARIANCE, 2 * COVARIANCE])}),
    ("MultivariateNormal", {"loc": LOW, "scale_tril": FACTOR}),
    ("Pareto", {"scale": LOW, "alpha": HIGH}),
    ("StudentT", {"df": HIGH, "loc": REAL, "scale": LOW}),
    ("Uniform", {"low": CHANCE / 4, "high": LOW / 2}),
    ("VonMises", {"loc": REAL, "concentration": HIGH}),
    ("Weibull", {"scale": LOW, "concentration": HIGH}),
    ("Wishart", {"df": HIGH[0], "covariance_matrix": COVARIANCE}),
]
each_family = pytest.mark.parametrize(("name", "parameters"), FAMILIES, ids=[name for name, _ in FAMILIES])
LAYOUT_FREE = {"strides": False, "aliasing": False}
# PyTorch's Bessel functions here are polynomials good to about 1e-7.
TOLERANCES = {"VonMises": {"rtol": 1e-5, "atol": 1e-6}}
# PyTorch's gradients of gamma and beta samples are rational approximations.
FROM_GAMMAS = "Gamma InverseGamma Beta Chi2 Dirichlet FisherSnedecor StudentT Wishart".split()


def make(torch, name, parameters):
    return getattr(torch.distributions, name)(**parameters)


def reparameterized(family, shape):
    # By default PyTorch's Wishart draws again ten times although nothing is singular.
    return family.rsample(shape, 0) if type(family).__name__ == "Wishart" else family.rsample(shape)


def defined(function, *arguments):
    try:
        return function(*arguments)
    except NotImplementedError:
        return None


@each_family
def test_statistics_and_densities(name, parameters):
    def describe(torch, parameters):
        family = make(torch, name, parameters)
        draws = reparameterized(family, (4,)).detach() if name == "Wishart" else family.sample((4,))
        statistics = [defined(getattr, family, statistic) for statistic in ("mean", "variance", "stddev")]
        levels = defined(family.cdf, draws) if "Gamma" not in name and name != "Chi2" else None
        quantiles = None if levels is None else defined(family.icdf, levels.detach())
        shapes = tuple(family.batch_shape), tuple(family.event_shape), family.has_rsample
        mode = defined(getattr, family, "mode") if name != "Kumaraswamy" else None
        mode = None if mode is None else mode.detach()
        entropy = defined(family.entropy) if name != "Poisson" else None
        if name == "Multinomial":
            entropy = entropy.detach().float()  # PyTorch takes part of it in float32
        values = defined(family.enumerate_support)
        return draws, family.log_prob(draws), statistics, mode, entropy, levels, quantiles, shapes, values

    crosscheck(describe, parameters, seed=1, raises=False, **LAYOUT_FREE, **TOLERANCES.get(name, {}))


@each_family
def test_reparameterized_samples(name, parameters):
    tolerance = {"rtol": 1e-2, "atol": 2e-3} if name in FROM_GAMMAS else {}
    draw = lambda torch, parameters: defined(reparameterized, make(torch, name, parameters), (2,))  # noqa: E731
    crosscheck(draw, parameters, seed=2, raises=False, **LAYOUT_FREE, **tolerance)


@each_family
def test_expand_and_pickle(name, parameters):
    family = make(
        bt, name, {k: bt.tensor(v).float() if isinstance(v, np.ndarray) else v for k, v in parameters.items()}
    )
    wider = pickle.loads(pickle.dumps(family.expand((2, *family.batch_shape))))
    draws = wider.sample()
    assert type(wider) is type(family) and draws.shape == (2, *family.batch_shape, *family.event_shape)
    assert bt.allclose(wider.log_prob(draws), family.log_prob(draws), atol=1e-4)


def test_divergences():
    real = importlib.import_module("torch.distributions.kl")._KL_REGISTRY
    pairs = {(p.__name__, q.__name__) for p, q in real}
    checked = 0
    for p_name, p in FAMILIES:
        for q_name, q in FAMILIES:
            same_events = "Multivariate" not in p_name or "Multivariate" in q_name
            if (p_name, q_name) in pairs and same_events:
                q = {key: value * 0.9 if isinstance(value, np.ndarray) else value for key, value in q.items()}

                def divergence(torch, p, q, names=(p_name, q_name)):
                    return names, torch.distributions.kl_divergence(make(torch, names[0], p), make(torch, names[1], q))

                crosscheck(divergence, p, q, gradients=0, raises=False, **LAYOUT_FREE)
                checked += 1
    assert checked > 80


def test_mixtures_and_independent():
    def mixture(torch, weights, loc):
        d = torch.distributions
        family = d.MixtureSameFamily(d.Categorical(weights), d.Independent(d.Normal(loc, 0.5), 1))
        draws = family.sample((5,))
        return draws, family.log_prob(draws), family.mean, family.variance, family.expand((3,)).log_prob(draws[:3])

    crosscheck(mixture, LOW[:2], REAL, seed=3, raises=False, **LAYOUT_FREE)


@pytest.mark.parametrize(
    "call",
    [
        lambda d, x: d.Normal(x, 0.0),
        lambda d, x: d.Normal(x * np.nan, 1.0),
        lambda d, x: d.Categorical(x),
        lambda d, x: d.Categorical(logits=x).log_prob(x.new_tensor([3, 0]).long()),
        lambda d, x: d.Categorical(logits=x).log_prob(x.new_tensor([0.5, 0])),
        lambda d, x: d.Normal(x, 1.0).log_prob(x.t()),
        lambda d, x: d.Bernoulli(),
        lambda d, x: d.Uniform(x, x),
        lambda d, x: d.MultivariateNormal(x, -x.t() @ x),
    ],
)
def test_validation(call):
    assert isinstance(crosscheck(lambda torch, x: call(torch.distributions, x), REAL, raises=True), ValueError)


def test_pytorch_module_paths():
    for module, name in [("normal", "Normal"), ("categorical", "Categorical"), ("studentT", "StudentT")]:
        assert getattr(importlib.import_module(f"bt.distributions.{module}"), name) is getattr(bt.distributions, name)
