from libc.stdint cimport int64_t

from bt._core.kernels.elements cimport idx

cpdef enum Fold:
    SUM
    PRODUCT
    MAXIMUM
    MINIMUM
    SQUARES  # the sum of squared distances from `centers`, or from zero; floats only
    MAGNITUDES  # the sum of absolute values; floats only

cdef struct Fibers:
    # A [outer, length, inner] array of a `number` type, folded along its middle axis. Steps are in elements, and
    # the last axis longer than 1 among length and inner is contiguous.
    const char* data
    int code
    idx outer, length, inner, outer_step, step
    const char* centers  # [outer, inner] of the data's type, or NULL

cdef int accumulator_of(int code) noexcept nogil
cdef Fold continuation_of(Fold fold) noexcept nogil
cdef int fold_fibers(Fold fold, const Fibers* fibers, char* out, int out_code, double divisor) except -1
cdef int locate_extremes(Fold fold, const Fibers* fibers, char* values, int64_t* positions) except -1
