"""Sharded tensors are not implemented. Libraries import the class to ask whether a tensor is one."""

from bt._absent import absent_class

DTensor = absent_class("distributed.tensor.DTensor")
