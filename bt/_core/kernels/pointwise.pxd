from bt._core.kernels.axes cimport Axis
from bt._core.kernels.elements cimport MAX_RANK, idx

cdef enum:
    MAX_OPERANDS = 6  # the output and five inputs

cdef struct Loop:
    void* function  # f(n, out, a, b, ...) on contiguous elements; NULL copies, and so only converts
    bint borrowed  # a ufunc's inner loop, which has NumPy's signature and takes `data`
    void* data
    void* by_rows  # NULL, or f(n, out, a, b, length, first) for a `b` that has one element for each row of `a`
    bint commutes
    int operands
    int[MAX_OPERANDS] codes  # the dtype in which it sees each operand, output first
    double nanoseconds  # for one element

cdef struct Operand:
    char* data
    int code, rank
    Axis[MAX_RANK] axes  # in the order of iteration, using step[0]

cdef int run_loop(const Loop* loop, Operand* operands, idx count) except -1
cdef int run_flat(const Loop* loop, char** data, int constant, idx count) except -1
