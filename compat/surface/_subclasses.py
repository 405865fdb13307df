"""Tensors that stand in for others during tracing, which bt never does."""

from bt._absent import absent_class

FakeTensor = absent_class("_subclasses.FakeTensor")
