"""Scaled dot-product attention."""

from __future__ import annotations

import math
from typing import Any

from bt._core.attention import attention, attention_gradients
from bt._core.dtypes import bool_, float32
from bt._core.kernels.attention import FEW_QUERIES
from bt._core.layout import broadcast_shapes
from bt._core.modes import is_grad_enabled
from bt._core.operators import Operator
from bt._core.tensor import Tensor, allocate
from bt._ops.declare import primitive
from bt._ops.recomputation import recorded_gradients
from bt._ops.softmax import _safe_softmax


def additive(blocked: Tensor, like: Tensor) -> Tensor:
    """A bool mask as a term of the scores: -inf where it is true."""
    return like.new_zeros(blocked.shape).masked_fill_(blocked, -math.inf)


def _in_steps(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    kept: Tensor | None,
    kept_scale: float,
    causal: bool,
    scale: float,
) -> Tensor:
    """Attention in plain operators, on 4-D tensors. Heads that share their keys are stacked into one product."""
    batches, heads, queries, depth = query.shape
    _, key_heads, keys, _ = key.shape
    stacked = (batches, key_heads, heads // (key_heads or 1) * queries)
    scores = (query.reshape(*stacked, depth) @ key.mT).view(batches, heads, queries, keys) * scale
    if mask is not None:
        scores = scores + mask
    if causal:
        scores = scores.masked_fill(scores.new_ones(queries, keys, dtype=bool_).triu(1), -math.inf)
    weights = _safe_softmax(scores, -1)
    if kept is not None:
        weights = weights * kept * kept_scale
    return (weights.view(*stacked, keys) @ value).view(batches, heads, queries, value.shape[3])


def _gradients(
    grad: Tensor,
    result: Tensor,
    statistics: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    options: tuple[Any, ...],
    needs: list[bool],
) -> Any:
    if is_grad_enabled():
        return recorded_gradients(lambda *inputs: _in_steps(*inputs, *options), (query, key, value), needs, (grad,))
    return attention_gradients(grad, result, statistics, query, key, value, *options)


@primitive(joint=(("query", "key", "value"), _gradients), node_name="ScaledDotProductFlashAttentionForCpuBackward0")
def _record(
    computed: tuple[Tensor], statistics: Tensor, query: Tensor, key: Tensor, value: Tensor, options: tuple[Any, ...]
) -> Tensor:
    return computed[0]


def _check(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, dropout_p: float) -> None:
    if not query.dtype is key.dtype is value.dtype or not query.dtype.is_floating_point:
        raise RuntimeError(
            f"Expected query, key and value of one float dtype, but got {query.dtype}, {key.dtype} and {value.dtype}"
        )
    if (
        min(query.ndim, key.ndim, value.ndim) < 2
        or query.shape[-1] != key.shape[-1]
        or key.shape[-2] != value.shape[-2]
    ):
        raise RuntimeError(f"cannot attend with a query {query.shape}, a key {key.shape} and a value {value.shape}")
    if mask is not None and mask.dtype not in (bool_, float32, query.dtype):
        raise RuntimeError(f"Expected attn_mask to be bool, float32 or of the query's dtype, but got {mask.dtype}")
    if not 0 <= dropout_p <= 1:
        raise RuntimeError(f"dropout probability has to be between 0 and 1, but got {dropout_p}")


def _four_axes(tensor: Tensor, leading: tuple[int, ...]) -> Tensor:
    """Broadcasts to these leading axes, and folds all but the last of them into one."""
    if len(leading) == 2 and tensor.shape[:-2] == leading:
        return tensor
    matrix = tensor.shape[-2:]
    return tensor.expand(*leading, *matrix).reshape(math.prod(leading[:-1]), math.prod(leading[-1:]), *matrix)


def _leading_axes(query: Tensor, key: Tensor, value: Tensor, grouped: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Those of the query, and those of the key and value, which may have fewer heads."""
    own, shared = query.shape[:-2], key.shape[:-2]
    if own == shared == value.shape[:-2]:
        return own, own
    if not grouped:
        own = broadcast_shapes(own, shared, value.shape[:-2])
        return own, own
    heads, key_heads = query.size(-3), key.size(-3)
    if not key_heads or heads % key_heads:
        raise RuntimeError("Number of heads in key and value must divide the number of heads in query")
    batch = broadcast_shapes(own[:-1], shared[:-1], value.shape[:-3])
    return (*batch, heads), (*batch, key_heads)


@Operator
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """softmax(query @ key.mT * scale + attn_mask) @ value, in memory that is linear in the sequence lengths.

    A bool mask is true where a query may look. A query that may look nowhere gives zeros. With `enable_gqa`, each
    head of keys and values serves several consecutive heads of queries.
    """
    _check(query, key, value, attn_mask, dropout_p)
    dtype, shape = query.dtype, query.shape
    leading = shape[:-2]
    if len(shape) != 4 or not leading == key.shape[:-2] == value.shape[:-2]:
        if enable_gqa and key.size(-3) != value.size(-3):
            key, value = [part.repeat_interleave(shape[-3] // (part.size(-3) or 1), -3) for part in (key, value)]
        leading, key_leading = _leading_axes(query, key, value, enable_gqa)
        query, key, value = _four_axes(query, leading), _four_axes(key, key_leading), _four_axes(value, key_leading)
    if dtype.itemsize < 4:
        query, key, value = query.float(), key.float(), value.float()
    queries, depth, keys = shape[-2], shape[-1], key.shape[2]
    mask = kept = None
    if attn_mask is not None:
        mask = additive(~attn_mask, query) if attn_mask.dtype is bool_ else attn_mask.to(query.dtype)
        mask = _four_axes(mask.expand(*leading, queries, keys), leading)
    if dropout_p:
        kept = allocate((*query.shape[:3], keys), bool_, query.is_meta)
        kept = kept.bernoulli_(1 - dropout_p) if dropout_p < 1 else kept.zero_()
    scale = (depth or 1) ** -0.5 if scale is None else scale
    options = (mask, kept, 1 / (1 - dropout_p or 1), is_causal, scale)
    learned_mask = mask is not None and mask.requires_grad and is_grad_enabled()
    tracked = is_grad_enabled() and (query.requires_grad or key.requires_grad or value.requires_grad)
    if tracked and queries <= FEW_QUERIES or learned_mask or query.is_meta or not query.numel() * value.numel():
        out = _in_steps(query, key, value, *options)
        if 0 < query.stride(1) < query.stride(2):
            out = out.transpose(1, 2).contiguous().transpose(1, 2)
    else:
        out, statistics = attention(query, key, value, *options)
        if tracked:
            out = _record((out,), statistics, query, key, value, options)
    # Programs `view` the result, so it has PyTorch's layout: the query's in the usual case, and otherwise row-major.
    if len(leading) != 2 or dropout_p or learned_mask or value.shape[3] != depth or query.stride(3) != 1:
        out = out.contiguous().view(*leading, *out.shape[2:])
    return out if out.dtype is dtype else out.to(dtype)
