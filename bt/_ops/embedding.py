"""Look-ups in a table of vectors."""

from __future__ import annotations

from bt._core.kernels.replay import Action
from bt._core.modes import is_grad_enabled
from bt._core.replay import read_at, replay_at
from bt._core.tensor import Tensor
from bt._ops.declare import function, primitive

ADD = int(Action.ADD)


def _table_gradient(
    grad: Tensor,
    weight_shape: tuple[int, int],
    indices: Tensor,
    padding_idx: int,
    scale_grad_by_freq: bool,
    sparse: bool,
) -> Tensor:
    if sparse:
        raise NotImplementedError("the sparse gradient of an embedding is not implemented: pass sparse=False")
    flat, table = indices.reshape(-1), grad.new_zeros(weight_shape)
    rows = grad.reshape(flat.shape[0], weight_shape[1])
    if scale_grad_by_freq:
        rows = rows / flat.bincount()[flat].unsqueeze(1)
    table = table.index_add(0, flat, rows) if is_grad_enabled() else replay_at(ADD, table, 0, flat, rows)
    if 0 <= padding_idx < weight_shape[0]:
        table[padding_idx] = 0
    return table


@function
@primitive(weight=_table_gradient)
def embedding(
    weight: Tensor, indices: Tensor, padding_idx: int = -1, scale_grad_by_freq: bool = False, sparse: bool = False
) -> Tensor:
    """The row of the table at each index. The row at `padding_idx` takes no gradient."""
    if weight.ndim != 2:
        raise RuntimeError("'weight' must be 2-D")
    return read_at(weight, 0, indices.reshape(-1)).view(*indices.shape, weight.shape[1])


@function
def embedding_renorm_(input: Tensor, indices: Tensor, max_norm: float, norm_type: float) -> Tensor:
    """Shrinks each indexed row whose norm is above `max_norm` to that norm."""
    flat = indices.reshape(-1)
    rows = embedding(input, flat)
    norms = rows.norm(norm_type, 1, True)
    return input.index_copy_(0, flat.long(), rows.where(norms <= max_norm, rows * (max_norm / (norms + 1e-7))))
