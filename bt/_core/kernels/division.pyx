"""Formulas for rounded quotients and remainders. A zero divisor and the least integer over -1 never trap."""
from libc.math cimport INFINITY, NAN, copysignf, fabsf, floor, fmodf, trunc, truncf
from libc.stdint cimport int32_t, int64_t, uint64_t

from bt._core.kernels.elements cimport FLOAT32, INT64, code_of, idx
from bt._core.kernels.rows cimport row

ctypedef fused whole:
    int32_t
    int64_t


cdef inline int64_t truncated(int64_t a, int64_t b) noexcept nogil:
    return a * b if -1 <= b <= 0 else a // b


cdef void div_trunc(idx n, int64_t* out, const int64_t* a, const int64_t* b) noexcept nogil:
    for i in range(n):
        out[i] = truncated(a[i], b[i])


cdef void divide_wholes(idx n, whole* out, const whole* a, const whole* b, bint remainder) noexcept nogil:
    """Small numbers are divided as doubles, which is exact, and unlike integer division has vector instructions."""
    cdef whole spread = 0, quotient, rest
    for i in range(n):
        spread |= (a[i] + 0x40000000) | (b[i] + 0x40000000)
    if <uint64_t>spread >> 31 == 0:
        for i in range(n):
            quotient = <int32_t>floor(<double><int32_t>a[i] / <double><int32_t>b[i])
            out[i] = <int32_t>a[i] - <int32_t>quotient * <int32_t>b[i] if remainder else quotient
        return
    for i in range(n):
        quotient = truncated(a[i], b[i])
        rest = a[i] - quotient * b[i]
        quotient -= (rest != 0) & ((rest ^ b[i]) < 0)
        out[i] = a[i] - quotient * b[i] if remainder else quotient


cdef void whole_quotient(idx n, whole* out, const whole* a, const whole* b) noexcept nogil:
    divide_wholes(n, out, a, b, False)


cdef void whole_remainder(idx n, whole* out, const whole* a, const whole* b) noexcept nogil:
    divide_wholes(n, out, a, b, True)


cdef void float_quotient(idx n, float* restrict out, const float* a, const float* b) noexcept nogil:
    cdef float x, y, quotient
    for i in range(n):
        x, y = a[i], b[i]
        quotient = <float>floor(<double>x / <double>y)
        quotient = <float>-1.0 if x * y == <float>-INFINITY and fabsf(y) == <float>INFINITY else quotient
        out[i] = <float>NAN if (fabsf(x) == <float>INFINITY) & (y != 0) else quotient


cdef void float_div_trunc(idx n, float* restrict out, const float* a, const float* b) noexcept nogil:
    for i in range(n):
        out[i] = truncf(a[i] / b[i])


cdef void frac(idx n, float* restrict out, const float* a) noexcept nogil:
    for i in range(n):
        out[i] = a[i] - truncf(a[i])


cdef inline void float_rests(idx n, float* out, const float* a, const float* b, bint floored) noexcept nogil:
    cdef double ratio
    cdef int exact = 1
    cdef float rest
    for i in range(n):  # a quotient of 28 bits, times a float, fits in a double
        exact &= (fabsf(a[i]) < <float>268435456.0 * fabsf(b[i])) & (fabsf(b[i]) < <float>INFINITY)
    if exact:
        for i in range(n):
            ratio = <double>a[i] / <double>b[i]
            rest = <float>(a[i] - (floor(ratio) if floored else trunc(ratio)) * b[i])
            out[i] = copysignf(rest, a[i]) if rest == 0 else rest
        return
    for i in range(n):
        rest = fmodf(a[i], b[i])
        out[i] = rest + b[i] if floored and rest != 0 and (rest < 0) != (b[i] < 0) else rest


cdef void float_remainder(idx n, float* out, const float* a, const float* b) noexcept nogil:
    float_rests(n, out, a, b, True)


cdef void float_fmod(idx n, float* out, const float* a, const float* b) noexcept nogil:
    float_rests(n, out, a, b, False)


cdef void whole_rows(whole example):
    row("floor_divide", code_of(example), <void*>whole_quotient[whole], 2, 1)
    row("remainder", code_of(example), <void*>whole_remainder[whole], 2, 1)


whole_rows[int32_t](0)
whole_rows[int64_t](0)
row("div_trunc", INT64, <void*>div_trunc, 2, 5)
row("floor_divide", FLOAT32, <void*>float_quotient, 2, 1)
row("div_trunc", FLOAT32, <void*>float_div_trunc, 2, 0.3)
row("frac", FLOAT32, <void*>frac, 1, 0.1)
row("fmod", FLOAT32, <void*>float_fmod, 2, 1)
row("remainder", FLOAT32, <void*>float_remainder, 2, 1)
