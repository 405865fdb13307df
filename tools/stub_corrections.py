"""The types that an operator's definition does not give, because it is compiled or its arguments decide its result."""

from collections.abc import Sequence
from typing import Any, NamedTuple, overload

from bt import Size, Tensor, device, dtype
from bt._ops.declare import Dims, Operand


class ValuesAndIndices(NamedTuple):
    """Stands for `return_types.max`, `return_types.sort` and their like."""

    values: Tensor
    indices: Tensor


def _all(names: str, kind: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split(), kind)


# By name, in `bt` and `Tensor`. Without an entry, a compiled function gives a tensor and a compiled field is `Any`.
TYPES: dict[str, Any] = {
    **_all("index_add index_copy index_reduce scatter scatter_add scatter_reduce std var", Tensor),
    **_all("gru_cell rnn_relu_cell rnn_tanh_cell fill data", Tensor),
    **_all("lstm_cell std_mean var_mean", tuple[Tensor, Tensor]),
    **_all("chunk split split_with_sizes unbind unsafe_chunk unsafe_split unsafe_split_with_sizes", tuple[Tensor, ...]),
    **_all("cummax cummin kthvalue mode sort topk", ValuesAndIndices),
    **_all("__int__ __len__ const_data_ptr data_ptr dense_dim dim ndim ndimension nelement numel", int),
    **_all("get_num_threads output_nr sparse_dim storage_offset", int),
    **_all("can_cast is_contiguous is_grad_enabled is_leaf is_meta requires_grad", bool),
    **_all("dtype get_default_dtype promote_types result_type", dtype),
    **_all("broadcast_shapes shape", Size),
    **_all("set_default_dtype set_num_threads", None),
    **_all("item tolist", Any),
    "__complex__": complex,
    "__float__": float,
    "device": device,
    "grad": Tensor | None,
}

# For the parameters of compiled functions.
PARAMETERS: dict[str, Any] = {
    **_all("input", Tensor),
    **_all("tensors", Sequence[Tensor]),
    **_all("dim", Dims),
    **_all("dim0 dim1 dim2 start_dim end_dim offset chunks", int),
    **_all("keepdim", bool),
    **_all("dtype", dtype | None),
}


@overload
def _size(self: Tensor, dim: None = None) -> Size: ...
@overload
def _size(self: Tensor, dim: int) -> int: ...
def _size(*args: Any, **kwargs: Any) -> Any: ...


@overload
def _stride(self: Tensor, dim: None = None) -> tuple[int, ...]: ...
@overload
def _stride(self: Tensor, dim: int) -> int: ...
def _stride(*args: Any, **kwargs: Any) -> Any: ...


@overload
def _extreme(input: Tensor, other: Tensor | None = None) -> Tensor: ...
@overload
def _extreme(input: Tensor, dim: int, keepdim: bool = False) -> ValuesAndIndices: ...
def _extreme(*args: Any, **kwargs: Any) -> Any: ...


@overload
def _median(input: Tensor) -> Tensor: ...
@overload
def _median(input: Tensor, dim: int, keepdim: bool = False) -> ValuesAndIndices: ...
def _median(*args: Any, **kwargs: Any) -> Any: ...


@overload
def _where(condition: Tensor) -> tuple[Tensor, ...]: ...
@overload
def _where(condition: Tensor, input: Operand, other: Operand) -> Tensor: ...
def _where(*args: Any, **kwargs: Any) -> Any: ...


OVERLOADED: dict[str, Any] = {
    "Tensor.size": _size,
    "Tensor.stride": _stride,
    "bt.where": _where,
    **_all("bt.max bt.min Tensor.max Tensor.min", _extreme),
    **_all("bt.median bt.nanmedian Tensor.median Tensor.nanmedian", _median),
}
