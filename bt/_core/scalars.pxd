from libc.stdint cimport int64_t

from bt._core.dtypes cimport DType, Kind

cdef union Cell:  # room for one element of any dtype
    int64_t integer
    double[2] parts

cdef struct Scalar:
    Cell value
    int code  # BOOL, INT64, UINT64, FLOAT64 or COMPLEX128
    Kind kind

cdef bint read_scalar(object number, Scalar* scalar) except -1
cdef int store_scalar(const Scalar* scalar, void* out, int code) except -1
cdef bint fits(const Scalar* scalar, DType dtype) noexcept
cdef int check_convertible(int code) except -1
cdef object load_number(const void* data, DType dtype)
