"""Factorisations, solvers and matrix functions. `bt.linalg` gives them their names, and `spellings` the older ones."""

from bt._ops.algebra import lowrank, spellings
