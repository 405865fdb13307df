from bt._core.tensor cimport TensorBase


cdef bint is_basic(object key) except -1
cpdef TensorBase basic_index(input, key)
cpdef tuple parse(input, key)
