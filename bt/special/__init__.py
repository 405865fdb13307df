"""Special functions."""

from bt._ops.declare import FUNCTIONS as _FUNCTIONS
from bt._ops.rounding import round
from bt._ops.special import digamma, erf, erfc, erfinv, i0, i1
from bt._ops.special import digamma as psi
from bt._ops.special import igamma as gammainc
from bt._ops.special import igammac as gammaincc
from bt._ops.special import lgamma as gammaln
from bt._ops.special import mvlgamma as multigammaln
from bt._ops.transcendental import exp2, expm1, log1p, logit, xlogy
from bt._ops.transcendental import sigmoid as expit
from bt._ops.trigonometry import sinc
from bt.special.bessel import *
from bt.special.polynomials import *
from bt.special.probability import *

log_softmax, logsumexp, polygamma, softmax = map(
    _FUNCTIONS.__getitem__, ("log_softmax", "logsumexp", "polygamma", "softmax")
)
__all__ = [name for name, value in globals().items() if callable(value) and not name.startswith("_")]
