from libc.stdint cimport int64_t

from bt._core.kernels.elements cimport idx

cdef struct Resampling:
    # out[i, j, k] is the sum of weights[t] * source[i, columns[t], k] for t from starts[j] up to starts[j + 1].
    char* out
    const char* source
    idx outer, inputs, outputs, inner
    const int64_t* starts
    const int64_t* columns
    const char* weights
    idx run, run_length  # outputs that merely copy consecutive inputs, as most do in padding
    bint selects  # every output is a copy of one input
    int size  # 4 for float32, 8 for float64

cdef int resample(const Resampling* job) except -1
cdef int select_planes(const Resampling* across, const int64_t* rows, idx height, idx count) except -1
