from libc.stdint cimport uint8_t

from bt._core.kernels.elements cimport idx

cdef enum:
    MASK_BLOCK = 8192

cdef enum Move:
    PACK  # from the cells where the mask is true, to consecutive ones
    UNPACK
    LOCATE  # their coordinates, as a row of int64 for each axis

cdef struct Selection:
    const uint8_t* mask
    idx count
    idx* starts  # the true elements before each block, and after the last
    Move move
    char* cells
    char* packed
    idx cell_bytes
    const idx* sizes  # of the mask
    int rank

cdef idx count_selected(Selection* selection) except -1
cdef int move_selected(Selection* selection) except -1
