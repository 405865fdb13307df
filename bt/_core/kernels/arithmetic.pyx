"""Formulas for arithmetic, comparison and selection. The compiler vectorises each loop."""
from libc.math cimport fabs, fabsf, sqrt, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t

from bt._core.kernels.elements cimport BOOL, code_of, greater_of, idx, lesser_of, mad, number, real
from bt._core.kernels.rows cimport predicate_row, row, typed_row


cdef void add(idx n, number* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = a[i] + b[i]


cdef void sub(idx n, number* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = a[i] - b[i]


cdef void mul(idx n, number* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = a[i] * b[i]


cdef void div(idx n, real* restrict out, const real* a, const real* b) noexcept nogil:
    for i in range(n):
        out[i] = a[i] / b[i]


cdef void add_scaled(idx n, number* restrict out, const number* a, const number* b, const number* alpha) noexcept nogil:
    for i in range(n):
        out[i] = mad(b[i], alpha[i], a[i])


cdef void neg(idx n, number* restrict out, const number* a) noexcept nogil:
    for i in range(n):
        out[i] = -a[i]


cdef void absolute(idx n, number* restrict out, const number* a) noexcept nogil:
    for i in range(n):
        if number is float:
            out[i] = fabsf(a[i])
        elif number is double:
            out[i] = fabs(a[i])
        else:
            out[i] = -a[i] if a[i] < 0 else a[i]


cdef void sign(idx n, number* restrict out, const number* a) noexcept nogil:
    for i in range(n):
        out[i] = <number>(a[i] > 0) - <number>(a[i] < 0)


cdef void square_root(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        if real is float:
            out[i] = sqrtf(a[i])
        else:
            out[i] = sqrt(a[i])


cdef void maximum(idx n, number* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = greater_of(a[i], b[i])


cdef void minimum(idx n, number* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = lesser_of(a[i], b[i])


cdef void clamp(idx n, number* restrict out, const number* a, const number* low, const number* high) noexcept nogil:
    for i in range(n):
        out[i] = lesser_of(greater_of(a[i], low[i]), high[i])


cdef void relu(idx n, number* restrict out, const number* a) noexcept nogil:
    for i in range(n):
        out[i] = 0 if a[i] < 0 else a[i]


cdef void relu_backward(idx n, real* restrict out, const real* grad, const real* result) noexcept nogil:
    for i in range(n):
        passed = grad[i]
        out[i] = 0 if result[i] <= 0 else passed


cdef void where(idx n, number* restrict out, const uint8_t* mask, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        chosen, other = a[i], b[i]  # a load under the condition would stop vectorisation
        out[i] = chosen if mask[i] else other


cdef void equal(idx n, uint8_t* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = a[i] == b[i]


cdef void unequal(idx n, uint8_t* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = a[i] != b[i]


cdef void less(idx n, uint8_t* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = a[i] < b[i]


cdef void less_equal(idx n, uint8_t* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = a[i] <= b[i]


cdef void greater(idx n, uint8_t* out, const number* a, const number* b) noexcept nogil:
    less(n, out, b, a)


cdef void greater_equal(idx n, uint8_t* out, const number* a, const number* b) noexcept nogil:
    less_equal(n, out, b, a)


cdef void number_rows(number example):
    code = code_of(example)
    row("add", code, <void*>add[number], 2, 0.05)
    row("sub", code, <void*>sub[number], 2, 0.05)
    row("mul", code, <void*>mul[number], 2, 0.05)
    row("add_scaled", code, <void*>add_scaled[number], 3, 0.05)
    row("neg", code, <void*>neg[number], 1, 0.05)
    row("abs", code, <void*>absolute[number], 1, 0.05)
    row("sign", code, <void*>sign[number], 1, 0.1)
    row("maximum", code, <void*>maximum[number], 2, 0.1)
    row("minimum", code, <void*>minimum[number], 2, 0.1)
    row("clamp", code, <void*>clamp[number], 3, 0.15)
    row("relu", code, <void*>relu[number], 1, 0.05)
    typed_row("where", code, <void*>where[number], (code, <int>BOOL, code, code), 0.15)
    predicate_row("eq", code, <void*>equal[number], 2)
    predicate_row("ne", code, <void*>unequal[number], 2)
    predicate_row("lt", code, <void*>less[number], 2)
    predicate_row("le", code, <void*>less_equal[number], 2)
    predicate_row("gt", code, <void*>greater[number], 2)
    predicate_row("ge", code, <void*>greater_equal[number], 2)


cdef void real_rows(real example):
    code = code_of(example)
    row("div", code, <void*>div[real], 2, 0.3)
    row("sqrt", code, <void*>square_root[real], 1, 0.4)
    row("relu_backward", code, <void*>relu_backward[real], 2, 0.05)


number_rows[uint8_t](0)
number_rows[int32_t](0)
number_rows[int64_t](0)
number_rows[float](0)
number_rows[double](0)
real_rows[float](0)
real_rows[double](0)
