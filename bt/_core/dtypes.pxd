cimport cython

cdef enum Kind:
    BOOLEAN
    INTEGER
    FLOATING
    COMPLEX


@cython.final
@cython.no_gc
cdef class DType:
    cdef readonly int code, itemsize
    cdef readonly str name
    cdef readonly bint is_floating_point, is_complex, is_signed
    cdef Kind kind


cdef DType dtype_of(int code)
cdef DType default_of(Kind kind)
cdef DType checked_dtype(object value)
cpdef DType promote_types(DType type1, DType type2)
cdef DType promote_weak(DType strong, DType weak)
