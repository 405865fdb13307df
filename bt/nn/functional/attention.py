"""Attention with one head or many."""

from __future__ import annotations

from bt._core.dtypes import bool_
from bt._core.tensor import Tensor
from bt._ops.attention import additive, scaled_dot_product_attention
from bt._ops.dropout import dropout
from bt._ops.joining import cat
from bt._ops.products import affine

__all__ = ["multi_head_attention_forward", "scaled_dot_product_attention"]


def _as_term(mask: Tensor, name: str, like: Tensor) -> Tensor:
    if mask.dtype is not bool_ and not mask.is_floating_point():
        raise AssertionError(f"only bool and floating types of {name} are supported")
    return additive(mask, like) if mask.dtype is bool_ else mask


def _merged_mask(attn_mask: Tensor | None, padding: Tensor | None, query: Tensor, keys: int) -> Tensor | None:
    """Both masks as one term that broadcasts against the scores, for a query that is already split into heads."""
    batch, heads, queries, _ = query.shape
    if attn_mask is not None:
        if attn_mask.shape not in ((queries, keys), (batch * heads, queries, keys)):
            raise RuntimeError(
                f"The shape of attn_mask is {tuple(attn_mask.shape)}, but should be {(queries, keys)} or "
                f"{(batch * heads, queries, keys)}."
            )
        attn_mask = _as_term(attn_mask, "attn_mask", query)
        attn_mask = attn_mask if attn_mask.ndim == 2 else attn_mask.reshape(batch, heads, queries, keys)
    if padding is None:
        return attn_mask
    if padding.shape != (batch, keys):
        raise AssertionError(f"Expected key_padding_mask of shape {(batch, keys)}, but got {tuple(padding.shape)}")
    padding = _as_term(padding, "key_padding_mask", query)[:, None, None]
    return padding if attn_mask is None else attn_mask + padding


def _project(input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """From (position, batch, feature) to (batch, position, feature), without reordering the input's memory."""
    swapped = input.transpose(0, 1)
    return affine(swapped, weight, bias) if swapped.is_contiguous() else affine(input, weight, bias).transpose(0, 1)


def _split_heads(features: Tensor, heads: int) -> Tensor:
    return features.view(*features.shape[:2], heads, features.shape[2] // heads).transpose(1, 2)


def _static(given: Tensor | None, projected: Tensor) -> Tensor:
    if given is None:
        return projected
    batch, heads, _, depth = projected.shape
    if given.ndim != 3 or given.shape[::2] != (batch * heads, depth):
        raise AssertionError(f"expected static keys and values of shape ({batch * heads}, *, {depth}): {given.shape}")
    return given.reshape(batch, heads, given.shape[1], depth)


def _check_shapes(query: Tensor, key: Tensor, value: Tensor, embed_dim: int, heads: int) -> None:
    if query.ndim not in (2, 3) or not query.ndim == key.ndim == value.ndim:
        raise AssertionError(
            f"query, key and value must all be 2-D or all 3-D, but are {query.ndim}-D, {key.ndim}-D and {value.ndim}-D"
        )
    if query.shape[-1] != embed_dim:
        raise AssertionError(f"was expecting embedding dimension of {embed_dim}, but got {query.shape[-1]}")
    if embed_dim % heads:
        raise AssertionError(f"embed_dim {embed_dim} not divisible by num_heads {heads}")
    if key.shape[:-1] != value.shape[:-1]:
        raise AssertionError(f"key shape {key.shape} does not match value shape {value.shape}")
    if key.shape[1:-1] != query.shape[1:-1]:
        raise RuntimeError(f"the query {query.shape} and the key {key.shape} have different batch sizes")


def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    need_weights: bool = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
) -> tuple[Tensor, Tensor | None]:
    """Multi-head attention on (position, batch, feature) inputs, and if asked its weights.

    A bool mask is true where a query may not look. `is_causal` promises that `attn_mask` is the causal mask.
    """
    _check_shapes(query, key, value, embed_dim_to_check, num_heads)
    if is_causal and attn_mask is None:
        raise RuntimeError("Need attn_mask if specifying the is_causal hint.")
    if (bias_k is None) != (bias_v is None) or bias_k is not None and not (static_k is None and static_v is None):
        raise AssertionError("bias_k and bias_v go together, and cannot be added to static keys or values")
    batched, weights = query.ndim == 3, [q_proj_weight, k_proj_weight, v_proj_weight]
    inputs = [part if batched else part.unsqueeze(1) for part in (query, key, value)]
    if not use_separate_proj_weight and in_proj_weight is not None and query is key is value:
        parts = _project(inputs[0], in_proj_weight, in_proj_bias).chunk(3, -1)
    else:
        if not use_separate_proj_weight:
            weights = [None] if in_proj_weight is None else in_proj_weight.chunk(3)
        if any(weight is None for weight in weights):
            raise AssertionError("a weight of the input projection is None")
        parts = map(_project, inputs, weights, [None] * 3 if in_proj_bias is None else in_proj_bias.chunk(3))
    q, k, v = [_split_heads(part, num_heads) for part in parts]
    k, v = _static(static_k, k), _static(static_v, v)

    padding = key_padding_mask if batched or key_padding_mask is None else key_padding_mask.unsqueeze(0)
    causal = is_causal and padding is None and not need_weights
    mask = None if causal else _merged_mask(attn_mask, padding, q, k.shape[2])
    extras = [] if bias_k is None or bias_v is None else [(bias_k, bias_v)]
    if add_zero_attn:
        extras.append((k.new_zeros(embed_dim_to_check),) * 2)
    for extra in extras:  # one more key and value, which every query sees
        k, v = [
            cat([old, new.reshape(num_heads, 1, -1).expand(len(old), -1, -1, -1)], 2)
            for old, new in zip((k, v), extra, strict=True)
        ]
        mask = None if mask is None else cat([mask, mask.new_zeros(*mask.shape[:-1], 1)], -1)

    attention = None
    if need_weights:
        scores = (q * q.shape[3] ** -0.5) @ k.mT
        attention = dropout((scores if mask is None else scores + mask.to(q.dtype)).softmax(-1), dropout_p, training)
        mixed = attention @ v
        attention = attention.mean(1) if average_attn_weights else attention
        attention = attention if batched else attention.squeeze(0)
    else:
        mixed = scaled_dot_product_attention(q, k, v, mask, dropout_p if training else 0.0, causal)
    out = affine(mixed.permute(2, 0, 1, 3).flatten(2), out_proj_weight, out_proj_bias)
    return out if batched else out.squeeze(1), attention
