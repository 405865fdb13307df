"""Broadcasting and converting the parameters of distributions. PyTorch calls this module `utils`."""

from __future__ import annotations

from functools import cached_property
from numbers import Number
from typing import Any

import bt
from bt import Tensor

euler_constant = 0.5772156649015329


class lazy_property(cached_property[Any]):
    """A property that is computed once, with gradients on, as it may be used again outside `no_grad`."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        with bt.enable_grad():
            value = self.func(instance)
        setattr(instance, self.func.__name__, value)
        return value


def broadcast_all(*values: Any) -> tuple[Tensor, ...]:
    """Tensors and numbers as tensors of one shape. Numbers take the dtype of the first tensor."""
    tensors = [value for value in values if isinstance(value, Tensor)]
    if len(tensors) < len(values):
        if not all(isinstance(value, Tensor | Number) for value in values):
            raise ValueError("Input arguments must all be instances of Number or Tensor.")
        dtype = tensors[0].dtype if tensors else bt.get_default_dtype()
        tensors = [value if isinstance(value, Tensor) else bt.tensor(value, dtype=dtype) for value in values]
    shape = bt.broadcast_shapes(*[tensor.shape for tensor in tensors])
    return tuple([tensor if tensor.shape == shape else tensor.expand(shape) for tensor in tensors])


def clamp_probs(probs: Tensor) -> Tensor:
    """Probabilities kept one rounding step away from 0 and 1."""
    step = bt.finfo(probs.dtype).eps
    return probs.clamp(step, 1 - step)


def logits_to_probs(logits: Tensor, is_binary: bool = False) -> Tensor:
    """Probabilities from log-odds, or from log-weights along the last axis."""
    return logits.sigmoid() if is_binary else logits.softmax(-1)


def probs_to_logits(probs: Tensor, is_binary: bool = False) -> Tensor:
    """Finite log-odds, or log-probabilities."""
    inside = clamp_probs(probs)
    return inside.log() - (-inside).log1p() if is_binary else inside.log()


def _sum_rightmost(value: Tensor, dim: int) -> Tensor:
    return value.sum(tuple(range(-dim, 0))) if dim else value


def _standard_normal(shape: Any, dtype: Any, device: Any = None) -> Tensor:
    return bt.empty(shape, dtype=dtype, device=device).normal_()


def _lower_triangle(size: int, diag: int) -> Tensor:
    if not -size <= diag < size:
        raise ValueError(f"diag ({diag}) provided is outside [{-size}, {size - 1}].")
    return bt.ones(size, size, dtype=bt.bool).tril(diag)


def tril_matrix_to_vec(mat: Tensor, diag: int = 0) -> Tensor:
    """The elements on and below a diagonal of square matrices, row by row."""
    return mat[..., _lower_triangle(mat.size(-1), diag)]


def vec_to_tril_matrix(vec: Tensor, diag: int = 0) -> Tensor:
    """The inverse of `tril_matrix_to_vec`, with zeros above the diagonal."""
    # A side of n holds (n + diag) (n + diag + 1) / 2 elements, less those that would lie outside the matrix.
    outside = diag * (diag + 1) if diag > 0 else 0
    size = ((8 * vec.size(-1) + 8 * outside + 1) ** 0.5 - 1) / 2 - diag
    if abs(size - round(size)) > 1e-9:
        raise ValueError(f"{vec.size(-1)} elements do not fill the part of a square matrix up to diagonal {diag}")
    matrix = vec.new_zeros(*vec.shape[:-1], round(size), round(size))
    matrix[..., _lower_triangle(round(size), diag)] = vec
    return matrix
