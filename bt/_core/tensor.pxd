from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from bt._core.dtypes cimport DType
from bt._core.kernels.elements cimport idx
from bt._core.layout cimport Layout
from bt._core.node cimport Node
from bt._core.storage cimport Storage, Version

cdef enum:
    INLINE_RANK = 5


cdef class TensorBase:
    cdef Storage memory
    cdef readonly DType dtype
    cdef int rank
    cdef idx count, offset
    cdef idx* sizes
    cdef idx* strides  # in elements, and never negative
    cdef idx[2 * INLINE_RANK] inline_axes
    cdef bint row_major
    cdef object cached_shape

    cdef bint tracked  # a leaf that requires a gradient, or the result of a recorded operation
    cdef Node node
    cdef PyObject* accumulator  # a leaf's node, which owns the leaf and clears this as it dies
    cdef TensorBase gradient
    cdef public object _hooks  # a leaf's hooks, as Node.hooks
    cdef Version own_version  # None to use the storage's

    cdef TensorBase base  # of a view; never a view itself
    cdef uint64_t history_version  # when a view's node was made
    cdef bint frozen  # a view taken without grad of a tracked tensor: it does not follow the base's history

    cdef int set_layout(self, const idx* sizes, const idx* strides, int rank) except -1
    cdef int follow_base(self) except -1


cdef TensorBase checked(object value)
cdef void read_layout(TensorBase tensor, Layout* layout) noexcept
cdef idx extent(const idx* sizes, const idx* strides, int rank) except -1
cdef TensorBase wrap(Storage memory, DType dtype, const Layout* layout, idx offset)
cdef TensorBase new_dense(Layout* layout, const int* order, DType dtype, bint meta)
cdef TensorBase new_like(TensorBase tensor, DType dtype)
cdef TensorBase alias_of(TensorBase tensor)
cdef TensorBase view_of(TensorBase tensor, const Layout* layout, idx offset)
cdef int check_writable(TensorBase tensor) except -1


cdef inline Version version_of(TensorBase tensor):
    return tensor.memory if tensor.own_version is None else tensor.own_version


cdef inline uint64_t writes_to(TensorBase tensor) noexcept:
    return tensor.memory.writes if tensor.own_version is None else tensor.own_version.writes


cdef inline bint is_meta(TensorBase tensor) noexcept:
    return tensor.memory.data == NULL


cdef inline char* data_of(TensorBase tensor) except NULL:
    if tensor.memory.data == NULL:
        raise NotImplementedError("this operation needs data, which a tensor on the meta device does not have")
    return tensor.memory.data + tensor.offset * tensor.dtype.itemsize


cdef inline bint is_tracked(TensorBase tensor) except -1:
    if tensor.base is not None and tensor.history_version != writes_to(tensor):
        tensor.follow_base()
    return tensor.tracked


cdef inline bint has_sizes(TensorBase tensor, const idx* sizes, int rank) noexcept:
    if tensor.rank != rank:
        return False
    for i in range(rank):
        if tensor.sizes[i] != sizes[i]:
            return False
    return True
