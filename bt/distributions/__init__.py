"""Probability distributions, their transforms and their divergences."""

import sys

from bt.distributions import constraints as constraints
from bt.distributions import transforms
from bt.distributions.categorical import Categorical, Multinomial, OneHotCategorical, OneHotCategoricalStraightThrough
from bt.distributions.constraint_registry import biject_to, transform_to
from bt.distributions.counts import Bernoulli, Binomial, Geometric, NegativeBinomial, Poisson
from bt.distributions.derived import Independent, MixtureSameFamily, TransformedDistribution
from bt.distributions.distribution import Distribution, ExponentialFamily
from bt.distributions.gamma import Beta, Chi2, Dirichlet, Exponential, FisherSnedecor, Gamma
from bt.distributions.kl import kl_divergence, register_kl
from bt.distributions.location_scale import Cauchy, GeneralizedPareto, Laplace, Normal, StudentT, Uniform
from bt.distributions.multivariate import LKJCholesky, LowRankMultivariateNormal, MultivariateNormal, Wishart
from bt.distributions.relaxed import ContinuousBernoulli, RelaxedBernoulli, RelaxedOneHotCategorical
from bt.distributions.transformed_families import (
    Gumbel,
    HalfCauchy,
    HalfNormal,
    InverseGamma,
    Kumaraswamy,
    LogisticNormal,
    LogNormal,
    Pareto,
    Weibull,
)
from bt.distributions.transforms import *  # noqa: F403
from bt.distributions.von_mises import VonMises

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Cauchy",
    "Chi2",
    "ContinuousBernoulli",
    "Dirichlet",
    "Distribution",
    "Exponential",
    "ExponentialFamily",
    "FisherSnedecor",
    "Gamma",
    "GeneralizedPareto",
    "Geometric",
    "Gumbel",
    "HalfCauchy",
    "HalfNormal",
    "Independent",
    "InverseGamma",
    "Kumaraswamy",
    "LKJCholesky",
    "Laplace",
    "LogNormal",
    "LogisticNormal",
    "LowRankMultivariateNormal",
    "MixtureSameFamily",
    "Multinomial",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "OneHotCategorical",
    "OneHotCategoricalStraightThrough",
    "Pareto",
    "Poisson",
    "RelaxedBernoulli",
    "RelaxedOneHotCategorical",
    "StudentT",
    "TransformedDistribution",
    "Uniform",
    "VonMises",
    "Weibull",
    "Wishart",
    "biject_to",
    "kl_divergence",
    "register_kl",
    "transform_to",
]
__all__ += transforms.__all__

# PyTorch has a module for each family, and programs import from them.
_PYTORCH_MODULES = {
    "categorical": "multinomial one_hot_categorical",
    "counts": "bernoulli binomial geometric negative_binomial poisson",
    "derived": "independent mixture_same_family transformed_distribution",
    "distribution": "exp_family",
    "gamma": "beta chi2 dirichlet exponential fishersnedecor",
    "location_scale": "cauchy generalized_pareto laplace normal studentT uniform",
    "multivariate": "lkj_cholesky lowrank_multivariate_normal multivariate_normal wishart",
    "parameters": "utils",
    "relaxed": "continuous_bernoulli relaxed_bernoulli relaxed_categorical",
    "transformed_families": "gumbel half_cauchy half_normal inverse_gamma kumaraswamy log_normal logistic_normal "
    "pareto weibull",
}
for _home, _names in _PYTORCH_MODULES.items():
    for _name in _names.split():
        globals()[_name] = sys.modules[f"{__name__}.{_name}"] = sys.modules[f"{__name__}.{_home}"]
