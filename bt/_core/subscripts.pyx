"""Parses subscripts, and applies the basic ones: ints, slices, None and an ellipsis."""
from cpython.number cimport PyNumber_AsSsize_t, PyNumber_Index
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack

from bt._core.copying cimport dense
from bt._core.dtypes cimport FLOATING, dtype_of
from bt._core.interop cimport from_array
from bt._core.kernels.elements cimport BOOL, INT32, INT64, UINT8, idx
from bt._core.layout cimport Layout, product_overflows
from bt._core.tensor cimport TensorBase, checked, has_sizes, view_of
from bt._core.views cimport append, offset_at, stride_before

from collections.abc import Sequence

import numpy

from bt._core.interop import from_data, item as number_in
from bt._core.masks import coordinates
from bt._core.views import unbind

cdef object WHOLE = slice(None)
cdef object array_class = numpy.ndarray, numpy_bool = numpy.bool_, numpy_integer = numpy.integer
cdef tuple NESTING = (list, tuple, range, slice, numpy.ndarray, TensorBase, type(None), type(Ellipsis))


cdef inline bint is_basic_item(object item) except -1:
    return (type(item) is int or type(item) is slice or item is None or item is Ellipsis
            or not isinstance(item, TensorBase) and isinstance(item, numpy_integer))


cdef bint is_basic(object key) except -1:
    """Whether an index has only ints, slices, None and an ellipsis, and so gives a view."""
    if type(key) is not tuple:
        return is_basic_item(key)
    for item in <tuple>key:
        if not is_basic_item(item):
            return False
    return True


cdef str last_step(TensorBase tensor, object key):
    """What a basic index does last: "select", "slice", "unsqueeze" or just "alias"."""
    cdef idx start, stop, step, axis = 0, skipped = tensor.rank
    if type(key) is not tuple:
        return "slice" if type(key) is slice else "unsqueeze" if key is None else "alias" if key is ... else "select"
    for item in <tuple>key:
        skipped -= item is not None and item is not Ellipsis
    name = "alias"
    for item in <tuple>key if skipped >= 0 else ():
        if item is None:
            name = "unsqueeze"
        elif item is Ellipsis:
            axis, skipped = axis + skipped, 0
        else:
            if type(item) is not slice:
                name = "select"
            elif PySlice_Unpack(item, &start, &stop, &step) or start or step != 1 or stop < tensor.sizes[axis]:
                name = "slice"
            axis += 1
    return name


cpdef TensorBase basic_index(input, key):
    """The view that ints, slices, None and an ellipsis select."""
    cdef TensorBase tensor = checked(input)
    cdef tuple items = <tuple>key if type(key) is tuple else (key,)
    cdef Layout layout
    cdef idx offset = tensor.offset, skipped = tensor.rank, start, stop, step, size
    cdef int axis = 0
    for item in items:
        skipped -= item is not None and item is not Ellipsis
    if skipped < 0:
        raise IndexError(f"too many indices for tensor of dimension {tensor.rank}")
    layout.rank = 0
    for item in items:
        if item is None:
            append(&layout, 1, stride_before(tensor, axis))
        elif item is Ellipsis:
            for _ in range(skipped):
                append(&layout, tensor.sizes[axis], tensor.strides[axis])
                axis += 1
            skipped = 0
        elif type(item) is slice:
            PySlice_Unpack(item, &start, &stop, &step)
            if step < 0:
                raise ValueError("step must be greater than zero")
            size = PySlice_AdjustIndices(tensor.sizes[axis], &start, &stop, step)
            if product_overflows(step, tensor.strides[axis], &step) or step >> 59:
                step = tensor.strides[axis]  # such a step reaches no second element
            append(&layout, size, step)
            offset += start * tensor.strides[axis]
            axis += 1
        else:
            offset += offset_at(tensor, axis, PyNumber_AsSsize_t(item, IndexError))
            axis += 1
    for axis in range(axis, tensor.rank):
        append(&layout, tensor.sizes[axis], tensor.strides[axis])
    return view_of(tensor, &layout, offset)


cdef inline bint is_mask(TensorBase tensor) noexcept:
    return tensor.dtype.code == BOOL or tensor.dtype.code == UINT8


cdef inline bint is_settled(object bound) noexcept:
    return bound is None or type(bound) is int


cdef object settled(object key):
    """A basic key with ints in its slices. A tensor there could change before the backward pass reads the key again."""
    if type(key) is tuple:
        return tuple([settled(item) for item in <tuple>key])
    if type(key) is not slice or is_settled(key.start) and is_settled(key.stop) and is_settled(key.step):
        return key
    return slice(*[None if bound is None else PyNumber_Index(bound) for bound in (key.start, key.stop, key.step)])


cdef object as_item(object item):
    """One part of a subscript as a basic index, a bool, or a tensor with at least one axis."""
    cdef TensorBase tensor
    if isinstance(item, TensorBase):
        tensor = <TensorBase>item
    elif type(item) is not tuple and is_basic(item):
        return item
    elif type(item) is bool or isinstance(item, numpy_bool):
        return bool(item)
    elif type(item) is list or isinstance(item, (array_class, Sequence)) and not isinstance(item, (str, bytes)):
        tensor = from_array(item) if isinstance(item, array_class) else from_data(item)
        tensor = tensor if is_mask(tensor) else dense(tensor, dtype_of(INT64))
    elif hasattr(item, "__index__"):
        return PyNumber_AsSsize_t(item, IndexError)
    else:
        raise IndexError("only integers, slices (`:`), ellipsis (`...`), None and long or bool tensors are valid "
                         f"indices (got {type(item).__name__})")
    if tensor.rank or tensor.dtype.kind >= FLOATING:
        return tensor
    return bool(number_in(tensor)) if is_mask(tensor) else int(number_in(tensor))


cdef inline int axes_taken(object item) noexcept:
    if isinstance(item, TensorBase):
        return (<TensorBase>item).rank if is_mask(<TensorBase>item) else 1
    return item is not None and item is not Ellipsis and type(item) is not bool


cdef bint stands_for_tuple(object key) except -1:
    """As in old NumPy, a short list that holds a sequence or a slice is read as a tuple."""
    if type(key) is list and len(key) < 32:
        for item in key:
            if type(item) is not int and isinstance(item, NESTING):
                return True
    return isinstance(key, tuple)


cdef inline bint is_positions(object item) noexcept:
    return isinstance(item, TensorBase) and (<TensorBase>item).dtype.code == INT64 and (<TensorBase>item).rank


cdef bint is_lone_mask(TensorBase tensor, list items) except -1:
    """Whether the index is just a mask of the leading axes, whose positions then need not be worked out."""
    cdef TensorBase mask = <TensorBase>items[0]
    return (len(items) == 1 and mask.dtype.code == BOOL and has_sizes(mask, tensor.sizes, mask.rank)
            and (mask.rank == tensor.rank or tensor.row_major))


cpdef tuple parse(input, key):
    """A subscript as its kind, the tensor that it applies to once its basic part has been, and what is left.

    A "mask" leaves that, and "indices" those. Any other kind is the last step of a basic subscript.
    """
    if is_basic(key):
        key = settled(key)
        return last_step(checked(input), key), input, key
    if is_positions(key):
        return "indices", input, (key,)
    if type(key) is tuple and all([is_positions(item) for item in <tuple>key]):
        return "indices", input, key
    cdef list items = [as_item(item) for item in (key if stands_for_tuple(key) else (key,))], basic = [], left = []
    cdef idx skipped = checked(input).rank
    cdef bint changes = False
    for item in items:
        skipped -= axes_taken(item)
    if skipped < 0:
        raise IndexError(f"too many indices for tensor of dimension {checked(input).rank}")
    for item in items:
        if isinstance(item, TensorBase):
            for _ in range(axes_taken(item)):
                basic.append(WHOLE)
            left.append(item)
        elif item is Ellipsis:
            basic.append(item)
            left += [None] * skipped
            skipped = 0
        elif type(item) is bool:
            basic.append(None)
            left.append(from_data([0] * item, dtype_of(INT64)))
            changes = True
        else:
            basic.append(item)
            changes |= type(item) is not slice or settled(item) != WHOLE
            if item is None or type(item) is slice:
                left.append(None)
    while left and left[len(left) - 1] is None:
        left.pop()
    if not left:
        return parse(input, tuple(basic))
    view = checked(input[tuple(basic)] if changes else input)
    if is_lone_mask(view, left):
        return "mask", view, left[0]
    return "indices", view, with_masks_expanded(view, left)


cpdef list with_masks_expanded(input, items):
    """Indices from tensors and Nones, of which a mask becomes the coordinates of its true elements."""
    cdef TensorBase tensor = checked(input), index
    cdef list indices = []
    for item in items:
        index = None if item is None else checked(item)
        if index is None or index.dtype.code == INT64 or index.dtype.code == INT32:
            indices.append(index)
        elif not is_mask(index):
            raise IndexError("tensors used as indices must be long, int, byte or bool tensors")
        elif len(indices) + index.rank > tensor.rank or not has_sizes(index, tensor.sizes + len(indices), index.rank):
            raise IndexError(f"The shape of the mask {list(index.shape)} at index {len(indices)} does not match the "
                             f"shape of the indexed tensor {list(tensor.shape)}")
        else:
            indices += unbind(coordinates(index))
    return indices
