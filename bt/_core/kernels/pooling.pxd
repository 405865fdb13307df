from bt._core.kernels.elements cimport idx
from bt._core.kernels.patches cimport Images

cdef struct Pooling:
    Images input, output
    char* indices  # int32 positions within a plane, laid out as the output; or NULL
    idx[3] kernel, stride, padding, dilation  # a kernel of 0 adapts the windows to the output's size
    idx batch, channels
    int code  # FLOAT32, FLOAT64 or INT64

cdef int pool_maxima(const Pooling* pooling) except -1
cdef int unpool_sums(const Pooling* pooling) except -1
