from libc.stdint cimport int64_t, uint8_t

from bt._core.kernels.axes cimport Axis
from bt._core.kernels.elements cimport idx

cpdef enum Action:
    READ  # into the values
    WRITE
    ADD
    MULTIPLY
    KEEP_MAXIMUM
    KEEP_MINIMUM
    MIXED  # `actions` gives READ, WRITE or ADD for each operation

cdef struct Replay:
    # Operation i acts on the slot that index i names, with value i. The operands of each axis are the values, the
    # target and the int64 indices, in that order.
    Action action
    const uint8_t* actions
    int code
    char* values
    char* target
    const char* indices
    Axis order  # the operations; the target's step leads from one slot to the next
    idx slots
    bint wraps  # negative indices count from the end

cdef bint has_arithmetic(int code) noexcept nogil
cdef bint all_below(const int64_t* indices, idx count, idx size) except -1
cdef int replay(const Replay* history, Axis* others, int rank) except -1
