"""Layers and the functions behind them."""

from bt.nn import functional
from bt.nn.modules import *
