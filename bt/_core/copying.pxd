from bt._core.dtypes cimport DType
from bt._core.kernels.elements cimport idx
from bt._core.kernels.pointwise cimport Operand
from bt._core.layout cimport Layout
from bt._core.tensor cimport TensorBase


cdef int broadcast_strides(TensorBase tensor, const idx* sizes, int rank, idx* strides) except -1
cdef void set_operand(Operand* operand, char* data, int code, const Layout* layout, const idx* strides,
                      const int* order) noexcept
cdef int check_distinct_cells(TensorBase target) except -1
cdef bint overlaps(TensorBase a, TensorBase b) except -1
cdef TensorBase apart_from(TensorBase source, TensorBase target)
cdef int write_copy(TensorBase target, TensorBase source) except -1
cdef TensorBase copy_as(TensorBase tensor, DType dtype)
cdef TensorBase dense(TensorBase tensor, DType dtype)
cpdef TensorBase copy_into(target, source)
cpdef TensorBase fill(target, value)
