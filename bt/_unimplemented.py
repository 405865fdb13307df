"""Functions and methods for sparse, quantized and nested tensors. Each exists, so that using it says what is wrong."""

from bt._absent import absent_function
from bt._core.tensor import Tensor
from bt._ops.declare import FUNCTIONS

SPARSE, QUANTIZED = "there are no sparse tensors", "there are no quantized tensors"

_FUNCTIONS = {
    SPARSE: """sparse_coo_tensor sparse_csr_tensor sparse_csc_tensor sparse_bsr_tensor sparse_bsc_tensor
        sparse_compressed_tensor spmm dsmm hsmm hspmm smm saddmm sspaddmm""",
    QUANTIZED: """quantize_per_tensor quantize_per_tensor_dynamic quantize_per_channel dequantize int_repr
        fake_quantize_per_tensor_affine fake_quantize_per_channel_affine""",
    "use nn.functional.embedding_bag": "embedding_bag",
    "use index_reduce or scatter_reduce": "segment_reduce",
    "use from_numpy on a numpy.memmap": "from_file",
}
_METHODS = {
    SPARSE: """to_sparse to_sparse_coo to_sparse_csr to_sparse_csc to_sparse_bsr to_sparse_bsc sparse_mask coalesce
        is_coalesced smm sspaddmm""",
    QUANTIZED: "dequantize int_repr q_scale q_zero_point qscheme",
    "there are no nested tensors": "to_padded_tensor",
    "there is only the strided layout": "to_mkldnn",
}

for _reason, _names in _FUNCTIONS.items():
    FUNCTIONS.update({name: absent_function(name, _reason) for name in _names.split()})
for _reason, _names in _METHODS.items():
    for _name in _names.split():
        setattr(Tensor, _name, absent_function(f"Tensor.{_name}", _reason))
