"""Optimizers and learning rate schedules."""

from bt.optim import lr_scheduler, swa_utils
from bt.optim._adafactor import Adafactor
from bt.optim._muon import Muon
from bt.optim.adadelta import Adadelta
from bt.optim.adagrad import Adagrad
from bt.optim.adam import Adam
from bt.optim.adamax import Adamax
from bt.optim.adamw import AdamW
from bt.optim.asgd import ASGD
from bt.optim.lbfgs import LBFGS
from bt.optim.nadam import NAdam
from bt.optim.optimizer import Optimizer
from bt.optim.radam import RAdam
from bt.optim.rmsprop import RMSprop
from bt.optim.rprop import Rprop
from bt.optim.sgd import SGD
from bt.optim.sparse_adam import SparseAdam

__all__ = [
    "ASGD",
    "Adadelta",
    "Adafactor",
    "Adagrad",
    "Adam",
    "AdamW",
    "Adamax",
    "Muon",
    "NAdam",
    "RAdam",
    "RMSprop",
    "Rprop",
    "SGD",
    "SparseAdam",
    "LBFGS",
    "Optimizer",
    "lr_scheduler",
    "swa_utils",
]
