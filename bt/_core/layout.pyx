"""Shapes and strides, apart from any data."""
from cpython.long cimport PyLong_AsSsize_t
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM

import math

cdef extern from "Python.h":
    object PyType_GenericAlloc(PyTypeObject* cls, Py_ssize_t items)


class Size(tuple):
    """A tensor's shape: a tuple of ints."""

    __slots__ = ()
    __module__ = "bt"

    def __new__(cls, sizes=()):
        return tuple.__new__(cls, [PyNumber_Index(size) for size in sizes])

    def __repr__(self):
        return f"torch.Size({list(self)})"

    def __getitem__(self, key):
        item = tuple.__getitem__(self, key)
        return tuple.__new__(Size, item) if type(key) is slice else item

    def __add__(self, other):
        return Size((*self, *other)) if isinstance(other, tuple) else NotImplemented

    def __radd__(self, other):
        return Size((*other, *self)) if isinstance(other, tuple) else NotImplemented

    def __mul__(self, count):
        return Size(tuple(self) * count)

    __rmul__ = __mul__

    def __reduce__(self):
        return Size, (tuple(self),)

    def numel(self):
        """The product of the sizes."""
        return math.prod(self)


cdef object size_class = Size


cdef idx as_index(object value) except? -1:
    try:
        return PyLong_AsSsize_t(value if type(value) is int else PyNumber_Index(value))
    except OverflowError:
        raise RuntimeError("Overflow when unpacking a size or index: it does not fit in 64 bits") from None


cdef int check_rank(idx rank) except -1:
    if rank > MAX_RANK:
        raise RuntimeError(f"a tensor can have at most {<int>MAX_RANK} dimensions, not {rank}")
    return 0


cdef int read_ints(object values, idx* out) except -1:
    """Reads `2, 3`, `(2, 3)` or `((2, 3),)`, the ways in which sizes are passed. Returns how many there were."""
    cdef tuple items
    if not isinstance(values, (tuple, list)):
        out[0] = as_index(values)
        return 1
    items = <tuple>values if isinstance(values, tuple) else tuple(values)
    if len(items) == 1 and isinstance(items[0], (tuple, list)):
        items = <tuple>items[0] if isinstance(items[0], tuple) else tuple(items[0])
    check_rank(len(items))
    for i in range(len(items)):
        out[i] = as_index(items[i])
    return len(items)


cdef int wrap_axis(object dim, int rank) except -1:
    cdef idx axis = as_index(dim), span = max(rank, 1)
    if not -span <= axis < span:
        raise IndexError(f"Dimension out of range (expected to be in range of [{-span}, {span - 1}], but got {axis})")
    return axis + span if axis < 0 else axis


cdef tuple fill(tuple empty, const idx* values, int count):
    for i in range(count):
        value = <object>values[i]
        Py_INCREF(value)
        PyTuple_SET_ITEM(empty, i, value)
    return empty


cdef tuple tuple_of(const idx* values, int count):
    return fill(PyTuple_New(count), values, count)


cdef object size_of(const idx* values, int count):
    return fill(<tuple>PyType_GenericAlloc(<PyTypeObject*>size_class, count), values, count)


cdef idx element_count(const idx* sizes, int rank) except -1:
    """Refuses negative sizes, and shapes whose strides in bytes would not fit in 64 bits."""
    cdef idx span = 1
    cdef bint empty = False
    for i in range(rank):
        if sizes[i] < 0:
            raise RuntimeError(f"Trying to create tensor with negative dimension {sizes[i]}: "
                               f"{list(tuple_of(sizes, rank))}")
        empty |= sizes[i] == 0
        if product_overflows(span, max(sizes[i], 1), &span) or span >> 59:
            raise RuntimeError(f"Storage size calculation overflowed with sizes={list(tuple_of(sizes, rank))}")
    return 0 if empty else span


cdef int broadcast_into(Layout* layout, const idx* sizes, int rank) except -1:
    """Grows the layout's sizes to their broadcast with these."""
    cdef int added = rank - layout.rank, i, axis
    if added > 0:
        for i in range(rank - 1, -1, -1):
            layout.sizes[i] = layout.sizes[i - added] if i >= added else 1
        layout.rank = rank
    for i in range(rank - 1, -1, -1):
        axis = layout.rank - rank + i
        if layout.sizes[axis] == 1:
            layout.sizes[axis] = sizes[i]
        elif sizes[i] != 1 and sizes[i] != layout.sizes[axis]:
            raise RuntimeError(f"The size of tensor a ({layout.sizes[axis]}) must match the size of tensor b "
                               f"({sizes[i]}) at non-singleton dimension {axis}")
    return 0


cdef inline int precedence(int outer, int inner, const Layout* layout, const idx** strides, int operands) noexcept:
    """Positive if the axes belong the other way round, negative if they are right, and 0 if no operand says."""
    for k in range(operands):
        a, b = strides[k][outer], strides[k][inner]
        if a != 0 and b != 0:
            if a != b:
                return 1 if a < b else -1
            if layout.sizes[inner] > layout.sizes[outer]:
                return 1
    return 0


cdef void order_axes(int* order, const Layout* layout, const idx** strides, int operands) noexcept:
    """The axes from outermost to innermost in memory. Earlier operands decide, and broadcast axes abstain."""
    cdef int i, j, moving, verdict
    for i in range(layout.rank):
        order[i] = i
    for i in range(layout.rank - 2, -1, -1):
        moving = i
        for j in range(i + 1, layout.rank):
            verdict = precedence(order[moving], order[j], layout, strides, operands)
            if verdict < 0:
                break
            if verdict > 0:
                order[moving], order[j] = order[j], order[moving]
                moving = j


cdef void dense_strides(Layout* layout, const int* order) noexcept:
    """Sets gapless strides for an order of axes; NULL means row-major."""
    cdef idx stride = 1
    cdef int i, axis
    for i in range(layout.rank - 1, -1, -1):
        axis = i if order == NULL else order[i]
        layout.strides[axis] = stride
        stride *= max(layout.sizes[axis], 1)


cdef bint is_row_major(const idx* sizes, const idx* strides, int rank) noexcept:
    cdef idx expected = 1
    cdef bint matches = True
    for i in range(rank - 1, -1, -1):
        matches &= sizes[i] == 1 or strides[i] == expected
        expected *= sizes[i]
    return matches or expected == 0


cdef idx reach_below(const idx* sizes, const idx* strides, int rank, int axis) noexcept:
    """The cells spanned by the axes that step less than this one."""
    cdef idx reach = 1
    for i in range(rank):
        if strides[i] < strides[axis] or strides[i] == strides[axis] and i > axis:
            reach += (sizes[i] - 1) * strides[i]
    return reach


cdef bint is_dense(const idx* sizes, const idx* strides, int rank) noexcept:
    """Whether the cells fill a block of memory once each, in any order of axes."""
    for i in range(rank):
        if sizes[i] > 1 and strides[i] != reach_below(sizes, strides, rank, i):
            return is_row_major(sizes, strides, rank)
    return True


cdef bint may_repeat_cells(const idx* sizes, const idx* strides, int rank) noexcept:
    """False proves that no two elements share a cell. True is certain for all but interleaved axes."""
    for i in range(rank):
        if sizes[i] > 1 and strides[i] < reach_below(sizes, strides, rank, i):
            return not is_row_major(sizes, strides, rank)
    return False


def wrap_dim(dim, int rank):
    """A possibly negative axis as one in range(rank). A 0-d tensor counts as having one axis."""
    return wrap_axis(dim, rank)


def wrap_dims(dims, int rank):
    """One axis or several, as a tuple of distinct axes in range(rank)."""
    axes = tuple([wrap_axis(dim, rank) for dim in (dims if isinstance(dims, (tuple, list)) else (dims,))])
    if len(axes) > 1 and len(set(axes)) < len(axes):
        raise RuntimeError(f"dim {max(axes, key=axes.count)} appears multiple times in the list of dims")
    return axes


def int_tuple(values):
    """Sizes passed as `2, 3` or `(2, 3)`, as a tuple of ints."""
    cdef idx[MAX_RANK] ints
    return tuple_of(ints, read_ints(values, ints))


def broadcast_shapes(*shapes):
    """The shape that tensors of these shapes broadcast to."""
    cdef Layout layout
    cdef idx[MAX_RANK] sizes
    layout.rank = 0
    for shape in shapes:
        rank = read_ints(shape, sizes)
        element_count(sizes, rank)
        broadcast_into(&layout, sizes, rank)
    return size_of(layout.sizes, layout.rank)
