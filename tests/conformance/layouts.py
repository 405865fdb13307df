"""The same values in other memory layouts."""

from dataclasses import replace

import numpy as np
from bt.compat.checker.bridge import map_tensors


def _relaid(tensor, axes_from_inner, step, offset):
    if tensor.storage is None or 0 in tensor.shape or 0 in tensor.strides:
        return tensor
    strides = [0] * len(tensor.shape)
    for axis in axes_from_inner:
        strides[axis] = step
        step *= tensor.shape[axis]
    # The gaps hold a value that shows if it is read.
    storage = np.full(offset + step, 77).astype(tensor.storage.dtype)
    moved = replace(tensor, storage=storage, strides=tuple(strides), offset=offset)
    moved.array()[...] = tensor.array()
    return moved


def _gapped(tensor):
    return _relaid(tensor, reversed(range(len(tensor.shape))), 2, 1)


def _permuted(tensor):
    """Channels last where there is such a format, and otherwise with the axes reversed."""
    rank = len(tensor.shape)
    if rank < 2:
        return _gapped(tensor)
    return _relaid(tensor, [1, *range(rank - 1, 1, -1), 0] if rank in (4, 5) else range(rank), 1, 0)


def strided(frozen, turn, name):
    """Every tensor with gaps and an offset on even turns, and with permuted axes on odd ones."""
    if name in ("nn.functional.ctc_loss", "nn.CTCLoss"):
        # PyTorch misreads concatenated targets that have gaps.
        return map_tensors(lambda tensor: tensor if "int" in tensor.dtype else strided(tensor, turn, None), frozen)
    return map_tensors(_permuted if turn % 2 else _gapped, frozen)
