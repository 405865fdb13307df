"""How a formula module lists its loops."""
from bt._core.kernels.elements cimport BOOL

from bt._core.kernels.formulas import register


cdef void typed_row(str name, int code, void* loop, tuple codes, double nanoseconds):
    register(name, code, <size_t>loop, codes, nanoseconds)


cdef void row(str name, int code, void* loop, int inputs, double nanoseconds):
    """A loop whose operands all have one dtype."""
    typed_row(name, code, loop, (code,) * (inputs + 1), nanoseconds)


cdef void predicate_row(str name, int code, void* loop, int inputs):
    typed_row(name, code, loop, (<int>BOOL,) + (code,) * inputs, 0.05)
