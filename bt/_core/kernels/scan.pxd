from libc.stdint cimport int64_t

from bt._core.kernels.elements cimport idx

cpdef enum Scan:
    SUMS
    PRODUCTS
    LOG_SUMS  # the logarithms of running sums of exponentials; floats only
    MAXIMA
    MINIMA

cdef struct Sweep:
    # A row-major [outer, length, inner] array, scanned along its middle axis into another.
    Scan scan
    const char* data
    char* out
    int64_t* positions  # of the running extremes, or NULL
    int code, out_code
    idx outer, length, inner

cdef int run_scan(Sweep* sweep, bint floating) except -1
