from bt._core.kernels.axes cimport Axis
from bt._core.kernels.elements cimport idx

cdef enum:
    TILE_ROWS = 6
    GEMM_SCRATCH = 352 * 1024

cdef struct Matrix:
    char* data
    idx row, column  # steps in bytes; any value, zero included

cdef struct Product:
    # c = addend + a @ b, where a is m by k. The addend may be c itself, or have NULL data.
    idx m, n, k
    int size  # 4 for float32, 8 for float64
    Matrix a, b, c, addend

cdef idx panel_bytes() noexcept nogil
cdef void pack_panels(char* panels, Matrix b, idx k, idx n, int size) noexcept nogil
cdef void multiply_panels(const Product* product, idx panel_step) noexcept nogil
cdef void multiply(const Product* product, char* scratch) noexcept nogil
cdef int multiply_batches(const Product* product, Axis* batches, int rank) except -1
