from bt._core.kernels.elements cimport idx


cdef bint convertible(int code) noexcept nogil
cdef void convert(idx n, void* out, int out_code, const void* source, int source_code) noexcept nogil
