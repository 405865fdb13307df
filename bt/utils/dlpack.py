"""Tensors to and from DLPack capsules."""

from bt._ops.exchange import from_dlpack, to_dlpack

__all__ = ["from_dlpack", "to_dlpack"]
