"""Formulas for arithmetic, comparison and selection. The compiler vectorises each loop."""
from libc.math cimport INFINITY, fabs, fabsf, sqrt, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from bt._core.kernels.elementary cimport at_least, at_most, with_sign
from bt._core.kernels.elements cimport BOOL, FLOAT32, INT64, code_of, greater_of, idx, lesser_of, mad, number, real
from bt._core.kernels.rows cimport predicate_row, row, typed_row
from bt._core.runtime.vector cimport bits, from_bits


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


cdef inline void by_rows(int symbol, idx n, real* out, real* a, real* b, idx length, idx first) noexcept nogil:
    """Combines each row of `a` with one element of `b`. The first row has only `first` elements left."""
    cdef idx count = min(first, n), i
    cdef real value
    while n:
        value = b[0]
        for i in range(count):
            out[i] = (a[i] + value if symbol == c"+" else a[i] - value if symbol == c"-" else
                      a[i] * value if symbol == c"*" else a[i] / value)
        out, a, b, n = out + count, a + count, b + 1, n - count
        count = min(length, n)


cdef void add_by_rows(idx n, real* restrict out, real* a, real* b, idx length, idx first) noexcept nogil:
    by_rows(c"+", n, out, a, b, length, first)


cdef void sub_by_rows(idx n, real* restrict out, real* a, real* b, idx length, idx first) noexcept nogil:
    by_rows(c"-", n, out, a, b, length, first)


cdef void mul_by_rows(idx n, real* restrict out, real* a, real* b, idx length, idx first) noexcept nogil:
    by_rows(c"*", n, out, a, b, length, first)


cdef void div_by_rows(idx n, real* restrict out, real* a, real* b, idx length, idx first) noexcept nogil:
    by_rows(c"/", n, out, a, b, length, first)


cdef void add_scaled(idx n, number* restrict out, const number* a, const number* b, const number* alpha) noexcept nogil:
    for i in range(n):
        out[i] = mad(b[i], alpha[i], a[i])


cdef void div_backward(idx n, real* restrict out, const real* grad, const real* a, const real* b) noexcept nogil:
    for i in range(n):
        out[i] = -grad[i] * (a[i] / b[i] / b[i])


cdef void integer_power(idx n, int64_t* out, const int64_t* a, const int64_t* b) noexcept nogil:
    cdef int64_t base, exponent, result
    for i in range(n):
        base, exponent, result = a[i], b[i], 1
        if exponent < 0:
            exponent, result = exponent & 1, base == 1 or base == -1
        while exponent:
            result *= base if exponent & 1 else 1
            base *= base
            exponent >>= 1
        out[i] = result


cdef void scaled_product(idx n, real* restrict out, const real* a, const real* b, const real* scale) noexcept nogil:
    for i in range(n):
        out[i] = a[i] * (b[i] * scale[i])


cdef void addcmul(idx n, number* restrict out, const number* a, const number* b, const number* c,
                  const number* scale) noexcept nogil:
    for i in range(n):
        out[i] = mad(<number>(scale[i] * b[i]), <number>c[i], <number>a[i])


cdef void addcdiv(idx n, real* restrict out, const real* a, const real* b, const real* c,
                  const real* scale) noexcept nogil:
    for i in range(n):
        out[i] = a[i] + scale[i] * b[i] / c[i]


cdef void lerp(idx n, real* restrict out, const real* a, const real* b, const real* weight) noexcept nogil:
    cdef real start, end, w
    for i in range(n):  # measured from the nearer end, so that both ends are exact
        start, end, w = a[i], b[i], weight[i]
        out[i] = mad(w if w < <real>0.5 else w - <real>1.0, end - start, start if w < <real>0.5 else end)


cdef void square(idx n, number* out, const number* a) noexcept nogil:
    mul(n, out, a, a)


cdef void cube(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = a[i] * a[i] * a[i]


cdef void reciprocal(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = <real>1.0 / a[i]


cdef void inverse_square(idx n, real* out, const real* a) noexcept nogil:
    mul(n, out, a, a)
    reciprocal(n, out, out)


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


cdef void copysign(idx n, real* restrict out, const real* a, const real* b) noexcept nogil:
    for i in range(n):
        out[i] = with_sign(<real>a[i], <real>b[i])


cdef void nextafter(idx n, float* restrict out, const float* a, const float* b) noexcept nogil:
    cdef float x, y, stepped
    cdef uint32_t step
    for i in range(n):
        x, y = a[i], b[i]
        step = 1U if (x < y) == (x > 0) else 0xFFFFFFFFU
        stepped = from_bits(bits(y) & 0x80000000U | 1U if x == 0 else bits(x) + step)
        out[i] = stepped if (x < y) | (x > y) else y if x == y else x + y


cdef void square_root(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        if real is float:
            out[i] = sqrtf(a[i])
        else:
            out[i] = sqrt(a[i])


cdef void rsqrt(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        if real is float:
            out[i] = <float>1.0 / sqrtf(a[i])
        else:
            out[i] = 1.0 / sqrt(a[i])


cdef void maximum(idx n, number* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = greater_of(a[i], b[i])


cdef void minimum(idx n, number* restrict out, const number* a, const number* b) noexcept nogil:
    for i in range(n):
        out[i] = lesser_of(a[i], b[i])


cdef void clamp(idx n, number* restrict out, const number* a, const number* low, const number* high) noexcept nogil:
    for i in range(n):
        out[i] = lesser_of(greater_of(a[i], low[i]), high[i])


cdef void clamp_between(idx n, real* restrict out, const real* a, const real* low, const real* high) noexcept nogil:
    """`clamp` for bounds that are the same throughout, and are not NaN."""
    cdef real least = low[0], most = high[0]
    for i in range(n):
        out[i] = at_most(at_least(<real>a[i], least), most)


cdef void clamp_backward(idx n, real* restrict out, const real* grad, const real* a, const real* low,
                         const real* high) noexcept nogil:
    for i in range(n):
        passed = grad[i]
        out[i] = passed if (a[i] >= low[i]) & (a[i] <= high[i]) else 0


cdef void maximum_backward(idx n, real* restrict out, const real* grad, const real* a, const real* b) noexcept nogil:
    for i in range(n):
        passed = grad[i] * (<real>0.5 if a[i] == b[i] else <real>1.0)
        out[i] = 0 if a[i] < b[i] else passed


cdef void nan_to_num(idx n, real* restrict out, const real* a, const real* nan, const real* high,
                     const real* low) noexcept nogil:
    for i in range(n):
        x, for_nan, for_high, for_low = a[i], nan[i], high[i], low[i]
        out[i] = for_nan if x != x else for_high if x == <real>INFINITY else for_low if x == <real>-INFINITY else x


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


cdef void masked_fill(idx n, number* out, const uint8_t* mask, const number* a, const number* value) noexcept nogil:
    where(n, out, mask, value, a)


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
    row("square", code, <void*>square[number], 1, 0.05)
    row("neg", code, <void*>neg[number], 1, 0.05)
    row("abs", code, <void*>absolute[number], 1, 0.05)
    row("sign", code, <void*>sign[number], 1, 0.1)
    row("maximum", code, <void*>maximum[number], 2, 0.1)
    row("minimum", code, <void*>minimum[number], 2, 0.1)
    row("clamp", code, <void*>clamp[number], 3, 0.15)
    row("relu", code, <void*>relu[number], 1, 0.05)
    typed_row("where", code, <void*>where[number], (code, <int>BOOL, code, code), 0.15)
    typed_row("masked_fill", code, <void*>masked_fill[number], (code, <int>BOOL, code, code), 0.15)
    predicate_row("eq", code, <void*>equal[number], 2)
    predicate_row("ne", code, <void*>unequal[number], 2)
    predicate_row("lt", code, <void*>less[number], 2)
    predicate_row("le", code, <void*>less_equal[number], 2)
    predicate_row("gt", code, <void*>greater[number], 2)
    predicate_row("ge", code, <void*>greater_equal[number], 2)


cdef void real_rows(real example):
    code = code_of(example)
    row("div", code, <void*>div[real], 2, 0.3)
    row("add_by_rows", code, <void*>add_by_rows[real], 2, 0.05)
    row("sub_by_rows", code, <void*>sub_by_rows[real], 2, 0.05)
    row("mul_by_rows", code, <void*>mul_by_rows[real], 2, 0.05)
    row("div_by_rows", code, <void*>div_by_rows[real], 2, 0.3)
    row("sqrt", code, <void*>square_root[real], 1, 0.4)
    row("rsqrt", code, <void*>rsqrt[real], 1, 0.7)
    row("reciprocal", code, <void*>reciprocal[real], 1, 0.3)
    row("inverse_square", code, <void*>inverse_square[real], 1, 0.3)
    row("copysign", code, <void*>copysign[real], 2, 0.05)
    row("cube", code, <void*>cube[real], 1, 0.05)
    row("scaled_product", code, <void*>scaled_product[real], 3, 0.05)
    row("addcmul", code, <void*>addcmul[real], 4, 0.1)
    row("addcdiv", code, <void*>addcdiv[real], 4, 0.3)
    row("nan_to_num", code, <void*>nan_to_num[real], 4, 0.2)
    row("lerp", code, <void*>lerp[real], 3, 0.15)
    row("div_backward", code, <void*>div_backward[real], 3, 0.6)
    row("clamp_between", code, <void*>clamp_between[real], 3, 0.05)
    row("clamp_backward", code, <void*>clamp_backward[real], 4, 0.15)
    row("maximum_backward", code, <void*>maximum_backward[real], 3, 0.15)
    row("relu_backward", code, <void*>relu_backward[real], 2, 0.05)


number_rows[uint8_t](0)
number_rows[int32_t](0)
number_rows[int64_t](0)
number_rows[float](0)
number_rows[double](0)
real_rows[float](0)
real_rows[double](0)
row("addcmul", INT64, <void*>addcmul[int64_t], 4, 0.5)
row("nextafter", FLOAT32, <void*>nextafter, 2, 0.3)
row("pow", INT64, <void*>integer_power, 2, 5)
