"""FlexAttention needs a compiler, and is not implemented. Libraries import these names before choosing another."""

from bt._absent import absent_class, absent_function

_INSTEAD = "use scaled_dot_product_attention"
_DEFAULT_SPARSE_BLOCK_SIZE = 128

BlockMask = absent_class("nn.attention.flex_attention.BlockMask", _INSTEAD)
AuxRequest = absent_class("nn.attention.flex_attention.AuxRequest", _INSTEAD)
create_block_mask = absent_function("nn.attention.flex_attention.create_block_mask", _INSTEAD)
flex_attention = absent_function("nn.attention.flex_attention.flex_attention", _INSTEAD)
