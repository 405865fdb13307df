from bt._core.dtypes cimport DType
from bt._core.kernels.elements cimport idx
from bt._core.layout cimport Layout
from bt._core.tensor cimport TensorBase


cdef int append(Layout* layout, idx size, idx stride) except -1
cdef int infer_size(TensorBase tensor, Layout* layout) except -1
cdef bint view_strides(TensorBase tensor, Layout* layout) noexcept
cdef idx stride_before(TensorBase tensor, int axis) noexcept
cdef idx offset_at(TensorBase tensor, int axis, idx position) except -1
cpdef bint has_channels_last(tensor) except -1
cdef TensorBase new_in_format(Layout* layout, bint channels_last, DType dtype, bint meta)
