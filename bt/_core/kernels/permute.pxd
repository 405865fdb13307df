from bt._core.kernels.axes cimport Axis
from bt._core.kernels.elements cimport idx


cdef void copy_plane(char* out, idx out_row, idx out_column, const char* source, idx source_row, idx source_column,
                     idx rows, idx columns, int size) noexcept nogil
cdef int permute(char* out, const char* source, Axis* axes, int rank, int size) except -1
