"""Names for the types of settings that take one value for all axes, or one for each."""

from typing import TypeAlias

from bt._core.tensor import Tensor

_size_any_t: TypeAlias = int | tuple[int, ...]
_size_any_opt_t: TypeAlias = int | None | tuple[int | None, ...]
_ratio_any_t: TypeAlias = float | tuple[float, ...]
_tensor_list_t: TypeAlias = Tensor | tuple[Tensor, ...]
_maybe_indices_t: TypeAlias = Tensor | tuple[Tensor, Tensor]

_size_1_t = _size_2_t = _size_3_t = _size_4_t = _size_5_t = _size_6_t = _size_any_t
_size_2_opt_t = _size_3_opt_t = _size_any_opt_t
_ratio_2_t = _ratio_3_t = _ratio_any_t
