from libc.stdint cimport int32_t

from bt._core.kernels.axes cimport Axis
from bt._core.kernels.elements cimport idx
from bt._core.kernels.gemm cimport Matrix

cpdef enum Diagonal:  # how a substitution takes one triangle
    SKIPPED
    UNIT
    STORED

cdef struct Factoring:
    # Column-major m by n matrices, one after another, which their factors replace.
    char* data
    int32_t* pivots  # NULL asks for Cholesky's factor, and anything else for LU
    int32_t* info  # for each matrix, the first step that failed, counted from 1, or 0
    idx count, m, n
    int code  # FLOAT32, FLOAT64 or COMPLEX128

cdef struct Substitution:
    # Divides b, which is n by k, by the lower and then the upper triangle of t.
    Matrix b, t
    Diagonal lower, upper
    const char* pivots  # `swaps` row interchanges, counted from 1, made first or else undone last
    bint undoes
    idx n, k, swaps
    int code
    const Axis* batches  # whose operands are b, t and the pivots
    int rank

cdef int factor_batches(Factoring* job) except -1
cdef int substitute_batches(Substitution* job) except -1
