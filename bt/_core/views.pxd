from bt._core.layout cimport Layout
from bt._core.tensor cimport TensorBase


cdef bint view_strides(TensorBase tensor, Layout* layout) noexcept
cpdef bint has_channels_last(tensor) except -1
cdef bint is_basic(object key) except -1
cpdef TensorBase basic_index(input, key)
