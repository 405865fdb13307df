"""The formula that applies a dropout mask."""
from libc.stdint cimport uint8_t

from bt._core.kernels.elements cimport BOOL, code_of, idx, real
from bt._core.kernels.rows cimport typed_row


cdef void thinned(idx n, real* restrict out, const uint8_t* kept, const real* a, const real* scale) noexcept nogil:
    for i in range(n):
        out[i] = a[i] * (kept[i] * scale[i])


cdef void real_rows(real example):
    code = code_of(example)
    typed_row("thinned", code, <void*>thinned[real], (code, <int>BOOL, code, code), 0.15)


real_rows[float](0)
real_rows[double](0)
