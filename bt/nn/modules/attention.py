"""Multi-head attention."""

from __future__ import annotations

from typing import Any

from bt._core.modes import is_grad_enabled
from bt._core.tensor import Tensor
from bt.nn import functional as F
from bt.nn import init
from bt.nn.modules.linear import NonDynamicallyQuantizableLinear
from bt.nn.modules.module import Module
from bt.nn.modules.normalization import add_parameters

__all__ = ["MultiheadAttention"]

PROJECTIONS = ("in_proj_weight", "q_proj_weight", "k_proj_weight", "v_proj_weight")
PASSED_BY_NAME = (*PROJECTIONS, "in_proj_bias", "bias_k", "bias_v", "add_zero_attn", "training")


def is_inference(module: Module, input: Tensor) -> bool:
    """Whether a module runs in evaluation mode and records nothing."""
    if module.training:
        return False
    return not is_grad_enabled() or not any(tensor.requires_grad for tensor in (input, *module.parameters()))


class MultiheadAttention(Module):
    """Projects queries, keys and values, attends with each head, and projects the joined heads."""

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        if embed_dim <= 0 or num_heads <= 0:
            raise ValueError(f"embed_dim and num_heads must be greater than 0, got {embed_dim} and {num_heads}")
        if embed_dim % num_heads:
            raise AssertionError("embed_dim must be divisible by num_heads")
        super().__init__()
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = embed_dim if kdim is None else kdim, embed_dim if vdim is None else vdim
        self.dropout, self.batch_first, self.add_zero_attn = dropout, batch_first, add_zero_attn
        self._qkv_same_embed_dim = joined = self.kdim == self.vdim == embed_dim
        add_parameters(self, (3 * embed_dim, embed_dim), device, dtype, in_proj_weight=joined)
        for name, features in (("q", embed_dim), ("k", self.kdim), ("v", self.vdim)):
            add_parameters(self, (embed_dim, features), device, dtype, **{f"{name}_proj_weight": not joined})
        add_parameters(self, 3 * embed_dim, device, dtype, in_proj_bias=bias)
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        add_parameters(self, (1, 1, embed_dim), device, dtype, bias_k=add_bias_kv, bias_v=add_bias_kv)
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for fill, tensors in (
            (init.xavier_uniform_, [getattr(self, name) for name in PROJECTIONS]),
            (init.zeros_, (self.in_proj_bias, self.out_proj.bias)),
            (init.xavier_normal_, (self.bias_k, self.bias_v)),
        ):
            for tensor in tensors:
                if tensor is not None:
                    fill(tensor)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        """The result and, if they are needed, the weights. A bool mask is true where a query may not look."""
        swapped, alike = self.batch_first and query.ndim == 3, query is key is value
        if swapped:
            query = query.transpose(0, 1)
            key, value = (query, query) if alike else (key.transpose(0, 1), value.transpose(0, 1))
        out, weights = F.multi_head_attention_forward(
            *(query, key, value, self.embed_dim, self.num_heads),
            **{name: getattr(self, name) for name in PASSED_BY_NAME},
            use_separate_proj_weight=not self._qkv_same_embed_dim,
            out_proj_weight=self.out_proj.weight,
            out_proj_bias=self.out_proj.bias,
            dropout_p=self.dropout,
            attn_mask=attn_mask,
            key_padding_mask=key_padding_mask,
            is_causal=is_causal,
            need_weights=need_weights,
            average_attn_weights=average_attn_weights,
        )
        if not swapped:
            return out, weights
        out = out.transpose(0, 1)
        return out.contiguous() if alike and is_inference(self, query) else out, weights  # as PyTorch lays it out
