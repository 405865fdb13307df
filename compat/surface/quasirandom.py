"""Quasirandom sequences are not implemented."""

from bt._absent import absent_class

SobolEngine = absent_class("quasirandom.SobolEngine", "use scipy.stats.qmc.Sobol")
