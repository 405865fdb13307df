# Each element is one long chain of dependent steps, so interleaving several vectors gains a fifth.
# distutils: extra_compile_args = -fschedule-insns -funroll-loops --param=max-unroll-times=4
"""Formulas for the transcendental functions that beat NumPy's loops, or that NumPy lacks."""
from libc cimport math
from libc.stdint cimport uint32_t

from bt._core.kernels cimport elementary
from bt._core.kernels.elements cimport FLOAT32, code_of, idx, real
from bt._core.kernels.rows cimport row
from bt._core.runtime.vector cimport bits, from_bits, madd, madf


cdef void exp(idx n, real* restrict out, const real* a) noexcept nogil:
    if elementary.all_below(n, <real*>a, elementary.normal_limit(<real>0.0) - <real>1.0):
        for i in range(n):
            out[i] = elementary.normal_exp(<real>a[i])
        return
    for i in range(n):
        out[i] = elementary.exp(<real>a[i])


cdef void expm1(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.expm1(<real>a[i])


cdef void log(idx n, real* restrict out, const real* a) noexcept nogil:
    cdef int ordinary = 1
    for i in range(n):
        ordinary &= (a[i] >= <real>1e-37) & (a[i] < <real>math.INFINITY)
    if ordinary:
        for i in range(n):
            out[i] = elementary.log_plus(<real>a[i], <real>0.0)
        return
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


cdef void erfc(idx n, float* restrict out, const float* a) noexcept nogil:
    cdef float size, high, square, tail
    for i in range(n):
        size = elementary.at_most(math.fabsf(a[i]), <float>10.1)
        high, square = from_bits(bits(size) & 0xFFFFF000U), size * size
        tail = elementary.scaled_erfc(size) * elementary.exp(-square)
        tail = madf(tail, (square - high * high) - (size - high) * (size + high), tail)  # the square's rounding error
        out[i] = <float>2.0 - tail if a[i] < 0 else tail


cdef void erfinv(idx n, float* restrict out, const float* a) noexcept nogil:
    """Two polynomials in w = -log(1 - x^2), the variable that Giles proposed."""
    cdef float x, w, t, near, far
    for i in range(n):
        x = a[i]
        w = -elementary.log_plus((<float>1.0 - x) * (<float>1.0 + x), <float>0.0)
        t = w - <float>2.5
        near = madf(madf(madf(2.8526736e-08, t, 3.43720634e-07), t, -3.52877385e-06), t, -4.3967215e-06)
        near = madf(madf(madf(near, t, 0.000218601918), t, -0.00125370767), t, -0.00417770747)
        near = madf(madf(near, t, 0.246640726), t, 1.50140942)
        t = math.sqrtf(w) - <float>3.0
        far = madf(madf(madf(-0.000204973505, t, 0.000104314793), t, 0.00135588664), t, -0.00367700576)
        far = madf(madf(madf(far, t, 0.00573647856), t, -0.00762141305), t, 0.00943935533)
        far = madf(madf(far, t, 1.00167403), t, 2.83297691) if w > 5 else near
        far = <float>math.NAN if math.fabsf(x) > 1 else far
        out[i] = x * (<float>math.INFINITY if math.fabsf(x) == 1 else far)


cdef inline float split_float(float x, float* power) noexcept nogil:
    """The m in [1 / sqrt 2, sqrt 2) of x = m * 2^power. Where log(x) is not finite, `power` is that."""
    cdef uint32_t word = bits(x * (<float>8388608.0 if x < <float>1e-37 else <float>1.0)) + 0x004AFB0DU
    cdef float exponent = <float>(<int>word >> 23) - (<float>150.0 if x < <float>1e-37 else <float>127.0)
    power[0] = elementary.log_at_edges(x, exponent)
    return from_bits((word & 0x007FFFFFU) + 0x3F3504F3U)


cdef void log2(idx n, float* restrict out, const float* a) noexcept nogil:
    cdef float power, rest
    for i in range(n):
        rest = elementary.log_plus(split_float(a[i], &power), <float>0.0)
        out[i] = madf(rest, math.M_LOG2E, power)


cdef void log10(idx n, float* restrict out, const float* a) noexcept nogil:
    cdef float power, rest
    for i in range(n):  # the sum is in doubles, so that powers of ten come out whole
        rest = elementary.log_plus(split_float(a[i], &power), <float>0.0)
        out[i] = <float>madd(rest, math.M_LOG10E, power * 0.30102999566398120)


cdef void exp2(idx n, float* restrict out, const float* a) noexcept nogil:
    cdef float x, rounded, rest
    for i in range(n):
        x = elementary.at_least(elementary.at_most(<float>a[i], <float>160.0), <float>-160.0)
        rounded = x + elementary.rounder(x)
        rest = (x - (rounded - elementary.rounder(x))) * <float>math.M_LN2
        out[i] = elementary.scaled_in_halves(elementary.normal_exp(rest), rounded) if x == x else x


cdef inline float power_of_magnitude(float x, float y) noexcept nogil:
    """|x|^y, by way of doubles, with series just long enough for a float."""
    cdef float n
    cdef double m = split_float(math.fabsf(x), &n), s = (m - 1.0) / (m + 1.0), z = s * s, t, r, p, rounded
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
row("exp2", FLOAT32, <void*>exp2, 1, 1)
row("log2", FLOAT32, <void*>log2, 1, 1)
row("log10", FLOAT32, <void*>log10, 1, 1)
row("erfc", FLOAT32, <void*>erfc, 1, 1.5)
row("erfinv", FLOAT32, <void*>erfinv, 1, 2)
row("pow", FLOAT32, <void*>power, 2, 3)
