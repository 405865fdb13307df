"""Formulas for the transcendental functions that beat NumPy's loops, or that NumPy lacks."""
from libc cimport math
from libc.stdint cimport uint32_t

from bt._core.kernels cimport elementary
from bt._core.kernels.elements cimport FLOAT32, code_of, idx, real
from bt._core.kernels.rows cimport row
from bt._core.runtime.vector cimport bits, from_bits, madd, madf


cdef void exp(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.exp(<real>a[i])


cdef void expm1(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.expm1(<real>a[i])


cdef void log(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.log(<real>a[i])


cdef void log1p(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.log1p(<real>a[i])


cdef void xlogy(idx n, real* restrict out, const real* a, const real* b) noexcept nogil:
    cdef real product
    for i in range(n):
        product = a[i] * elementary.log(<real>b[i])
        out[i] = 0 if (a[i] == 0) & (b[i] == b[i]) else product


cdef void logaddexp(idx n, real* restrict out, const real* a, const real* b) noexcept nogil:
    cdef real gap
    for i in range(n):
        gap = <real>0.0 if a[i] == b[i] else elementary.magnitude(<real>(a[i] - b[i]))  # equal infinities have no gap
        out[i] = max(a[i], b[i]) + elementary.log1p_of_fraction(elementary.decay(gap))


cdef void tanh(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.tanh(<real>a[i])


cdef void sigmoid(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.sigmoid(<real>a[i])


cdef void erf(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.erf(<real>a[i])


cdef void ndtr(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.normal_cdf(<real>a[i])


cdef void tanh_backward(idx n, real* restrict out, const real* grad, const real* result) noexcept nogil:
    for i in range(n):
        out[i] = grad[i] * (<real>1.0 - result[i] * result[i])


cdef void sigmoid_backward(idx n, real* restrict out, const real* grad, const real* result) noexcept nogil:
    for i in range(n):
        out[i] = grad[i] * (<real>1.0 - result[i]) * result[i]


cdef inline float shifted_sine(float x, float turns) noexcept nogil:
    """sin(x + turns * pi) for a moderate x. The multiple of pi comes off in double precision."""
    cdef float rounded = madf(x, math.M_1_PI, turns) + elementary.rounder(x)
    cdef double n = rounded - elementary.rounder(x) - turns
    cdef float r = <float>madd(n, -1.2154201013012384e-10, madd(n, -3.1415926534682512, x)), z = r * r
    cdef float p = madf(madf(madf(-2.40385901e-08, z, 2.75345892e-06), z, -0.000198410605), z, 0.00833333265)
    return from_bits(bits(r * madf(madf(p, z, -0.166666667), z, 1.0)) ^ bits(rounded) << 31)


cdef void sines(idx n, float* out, const float* a, float turns) noexcept nogil:
    cdef uint32_t largest = 0, limit = bits(65536.0)
    for i in range(n):
        largest = max(largest, bits(a[i]) & 0x7FFFFFFFU)
    if largest < limit:
        for i in range(n):
            out[i] = shifted_sine(a[i], turns)
        return
    for i in range(n):
        if bits(a[i]) & 0x7FFFFFFFU < limit:
            out[i] = shifted_sine(a[i], turns)
        else:
            out[i] = math.cosf(a[i]) if turns else math.sinf(a[i])


cdef void sin(idx n, float* out, const float* a) noexcept nogil:
    sines(n, out, a, 0.0)


cdef void cos(idx n, float* out, const float* a) noexcept nogil:
    sines(n, out, a, 0.5)


cdef inline float power_of_magnitude(float x, float y) noexcept nogil:
    """|x|^y, by way of doubles, with series just long enough for a float."""
    cdef float size = math.fabsf(x), lift = <float>8388608.0 if size < <float>1e-37 else <float>1.0
    cdef uint32_t word = bits(size * lift) + 0x004AFB0DU
    cdef float n = <float>(<int>word >> 23) - (<float>150.0 if size < <float>1e-37 else <float>127.0)
    cdef double m = from_bits((word & 0x007FFFFFU) + 0x3F3504F3U), s = (m - 1.0) / (m + 1.0), z = s * s, t, r, p, rounded
    n = elementary.log_at_edges(size, n)
    p = madd(madd(madd(madd(madd(2.0 / 11.0, z, 2.0 / 9.0), z, 2.0 / 7.0), z, 2.0 / 5.0), z, 2.0 / 3.0), z, 2.0)
    t = elementary.at_least(elementary.at_most(y * madd(p, s * math.M_LOG2E, n), <double>200.0), <double>-200.0)
    rounded = t + elementary.rounder(t)
    r = (t - (rounded - elementary.rounder(t))) * math.M_LN2
    p = madd(madd(madd(madd(1.0 / 5040.0, r, 1.0 / 720.0), r, 1.0 / 120.0), r, 1.0 / 24.0), r, 1.0 / 6.0)
    p = madd(madd(madd(p, r, 0.5), r, 1.0), r, 1.0) * elementary.times_power_of_two(<double>1.0, rounded)
    return <float>p


cdef void power(idx n, float* restrict out, const float* a, const float* b) noexcept nogil:
    cdef float x, y, result, half
    for i in range(n):
        x, y = a[i], b[i]
        result, half = power_of_magnitude(x, y), <float>0.5 * y
        result = <float>1.0 if (y == 0) | (math.fabsf(x) == 1) else result
        result = math.copysignf(result, x) if math.fabsf(half - math.rintf(half)) == <float>0.5 else result
        out[i] = <float>math.NAN if (x < 0) & ((x > <float>-math.INFINITY) & (math.rintf(y) != y)) else result


cdef void real_rows(real example):
    code = code_of(example)
    scale = sizeof(real) / 4.0
    row("exp", code, <void*>exp[real], 1, 0.6 * scale)
    row("expm1", code, <void*>expm1[real], 1, 0.6 * scale)
    row("log", code, <void*>log[real], 1, scale)
    row("log1p", code, <void*>log1p[real], 1, scale)
    row("xlogy", code, <void*>xlogy[real], 2, scale)
    row("logaddexp", code, <void*>logaddexp[real], 2, 2 * scale)
    row("tanh", code, <void*>tanh[real], 1, scale)
    row("sigmoid", code, <void*>sigmoid[real], 1, scale)
    row("erf", code, <void*>erf[real], 1, 1.5 if real is float else 15.0)
    row("ndtr", code, <void*>ndtr[real], 1, 1.5 if real is float else 15.0)
    row("tanh_backward", code, <void*>tanh_backward[real], 2, 0.1)
    row("sigmoid_backward", code, <void*>sigmoid_backward[real], 2, 0.1)


real_rows[float](0)
real_rows[double](0)
row("sin", FLOAT32, <void*>sin, 1, 1)
row("cos", FLOAT32, <void*>cos, 1, 1)
row("pow", FLOAT32, <void*>power, 2, 3)
