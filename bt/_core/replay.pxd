from bt._core.tensor cimport TensorBase


cdef int read_into(TensorBase out, TensorBase source, int axis, TensorBase positions, bint wraps,
                   object error) except -1
