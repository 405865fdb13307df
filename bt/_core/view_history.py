"""How gradients pass between a view and its base once either has been written in place.

The chain of operations that made a view is not kept: its dtype, sizes, strides and offset say the same.
"""

from typing import Any

Geometry = tuple[Any, tuple[int, ...], tuple[int, ...], int]  # dtype, sizes, strides, offset


def geometry_of(tensor: Any) -> Geometry:
    return tensor.dtype, tensor.shape, tensor.stride(), tensor.storage_offset()


def view_again(base: Any, dtype: Any, sizes: tuple[int, ...], strides: tuple[int, ...], offset: int) -> Any:
    """The view of `base` that has this geometry, made with differentiable operators."""
    if dtype is base.dtype:
        return base.as_strided(sizes, strides, offset)
    if dtype is base.dtype.to_real():
        return base._view_as_real().as_strided(sizes, strides, offset)
    if dtype.to_real() is base.dtype:
        return base.as_strided((*sizes, 2), (*(2 * step for step in strides), 1), 2 * offset)._view_as_complex()
    return base.detach()


def laid_out_as_base(grad: Any, base: Geometry, view: Geometry) -> tuple[Any, Any]:
    """A copy of the base's gradient with the base's strides, and the part of it that the view covers."""
    dtype, sizes, strides, offset = base
    lead = offset % 2  # keeps the pairs of a complex view aligned
    cells = lead + 1 + sum((size - 1) * step for size, step in zip(sizes, strides) if size)
    whole = grad.new_zeros(cells).as_strided(sizes, strides, lead).copy_(grad)
    shift = (offset - lead) * dtype.itemsize // view[0].itemsize
    return whole, view_again(whole, *view[:3], max(view[3] - shift, 0))


def split_gradient(grad: Any, base: Geometry, view: Geometry) -> list[Any]:
    """The gradients of the base as it was before the write, and of the values written to the view."""
    whole, window = laid_out_as_base(grad, base, view)
    written = window.clone()
    window.zero_()
    return [whole, written]
