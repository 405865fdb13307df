from libc.stdint cimport int64_t

from bt._core.kernels.elements cimport idx

ctypedef int (*WordSort)(void* words, idx count, void* unused) noexcept nogil  # sorts uint64 in place

cpdef enum Pick:
    LEADING  # the first `count` elements of the stable order
    RANKED  # the element at place `count` of it, from 1
    MEDIAN  # the lower middle element, or the first NaN
    NAN_MEDIAN  # the same, among the elements that are not NaN
    MODE  # the last occurrence of the least of the most frequent values

cdef struct Ordering:
    # Picks from each row of a row-major [rows, length] array, in which NaN counts as the greatest value.
    Pick pick
    bint descending, floating
    const char* data
    int code
    idx rows, length, count
    char* values
    int64_t* positions
    WordSort sort

cdef struct Search:
    # Finds `queries` values in each of `rows` sorted rows. Both arrays are row-major, and of one `number` type.
    const char* table
    const char* values
    int code
    idx rows, length, queries
    bint right
    int64_t* places

cdef int pick_from_rows(Ordering* job) except -1
cdef int search_rows(Search* job) except -1
