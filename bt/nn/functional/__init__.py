"""The functions behind the layers, by topic."""

import sys as _sys

from bt._core.operators import Operator as _Operator
from bt.nn.functional.activation import *
from bt.nn.functional.attention import *
from bt.nn.functional.classification import *
from bt.nn.functional.convolution import *
from bt.nn.functional.distances import *
from bt.nn.functional.grids import *
from bt.nn.functional.interpolation import *
from bt.nn.functional.linear import *
from bt.nn.functional.linear_loss import *
from bt.nn.functional.lookup import *
from bt.nn.functional.margins import *
from bt.nn.functional.normalization import *
from bt.nn.functional.padding import *
from bt.nn.functional.pooling import *
from bt.nn.functional.probabilities import *
from bt.nn.functional.regression import *
from bt.nn.functional.regularization import *
from bt.nn.functional.shuffling import *

__all__ = [name for name, value in globals().items() if callable(value) and not name.startswith("_")]

# Plain functions become operators, here and in their topic, so that modes and subclasses see each call whole.
for _name in __all__:
    if not isinstance(_function := globals()[_name], _Operator):
        globals()[_name] = vars(_sys.modules[_function.__module__])[_name] = _Operator(_function)
