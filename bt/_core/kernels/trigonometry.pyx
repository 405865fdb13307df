# Each element is one long chain of dependent steps, so several vectors are interleaved.
# distutils: extra_compile_args = -fschedule-insns -funroll-loops --param=max-unroll-times=4
"""Formulas for the circular and hyperbolic functions and their inverses."""
from libc cimport math
from libc.math cimport M_PI, M_PI_2, sqrtf

from bt._core.kernels.elementary cimport all_below, expm1, log1p, magnitude, rounder, with_sign
from bt._core.kernels.elements cimport FLOAT32, code_of, idx, mad, real
from bt._core.kernels.rows cimport row
from bt._core.runtime.vector cimport VECTOR_BYTES, bits, bits64, from_bits, from_bits64, madd, madf

cdef enum:
    MODERATE = 65536  # up to here, a multiple of pi comes off exactly enough


cdef inline real shifted_sine(real x, real turns) noexcept nogil:
    """sin(x + turns * pi) for a moderate x."""
    cdef real rounded = mad(x, <real>math.M_1_PI, turns) + rounder(x), r, z, p
    cdef real n = rounded - rounder(x) - turns
    cdef double rest = madd(n, -3.1415926534682512, x)
    if real is float:
        if VECTOR_BYTES > 16:  # these builds fuse multiply-adds, so three floats serve for pi
            r = madf(n, 3.43024902e-15, madf(n, 8.74227766e-08, madf(n, -3.14159274, x)))
        else:
            r = <float>madd(n, -1.2154201013012384e-10, rest)
        z = r * r
        p = madf(madf(madf(-2.40385901e-08, z, 2.75345892e-06), z, -0.000198410605), z, 0.00833333265)
        p = with_sign(madf(madf(p, z, -0.166666667), z * r, r), r)
        return from_bits(bits(p) ^ bits(rounded) << 31)
    else:
        r = madd(n, -4.044532497591901e-21, madd(n, -1.2154201012607932e-10, rest))
        z = r * r
        p = madd(madd(1.0 / 51090942171709440000.0, z, -1.0 / 121645100408832000.0), z, 1.0 / 355687428096000.0)
        p = madd(madd(madd(p, z, -1.0 / 1307674368000.0), z, 1.0 / 6227020800.0), z, -1.0 / 39916800.0)
        p = madd(madd(madd(madd(p, z, 1.0 / 362880.0), z, -1.0 / 5040.0), z, 1.0 / 120.0), z, -1.0 / 6.0)
        return from_bits64(bits64(with_sign(<double>madd(p, z * r, r), r)) ^ bits64(rounded) << 63)


cdef void sines(idx n, real* restrict out, const real* a, real turns) noexcept nogil:
    cdef real x
    if all_below(n, <real*>a, <real>MODERATE):
        for i in range(n):
            out[i] = shifted_sine(<real>a[i], turns)
        return
    for i in range(n):
        x = a[i]
        out[i] = shifted_sine(x, turns) if magnitude(x) < MODERATE else math.cos(x) if turns else math.sin(x)


cdef void sin(idx n, real* out, const real* a) noexcept nogil:
    sines(n, out, a, <real>0.0)


cdef void cos(idx n, real* out, const real* a) noexcept nogil:
    sines(n, out, a, <real>0.5)


cdef inline float tangent(float x) noexcept nogil:
    return shifted_sine(x, <float>0.0) / shifted_sine(x, <float>0.5)


cdef void tan(idx n, float* restrict out, const float* a) noexcept nogil:
    if all_below(n, <float*>a, <float>MODERATE):
        for i in range(n):
            out[i] = tangent(a[i])
        return
    for i in range(n):
        out[i] = tangent(a[i]) if magnitude(<float>a[i]) < MODERATE else math.tanf(a[i])


cdef inline float angle_of(float y, float x) noexcept nogil:
    cdef float rise = magnitude(y), run = magnitude(x), t, z, p
    t = (run if rise > run else rise) / (rise if rise > run else run)
    t = (<float>1.0 if rise > 0 else <float>0.0) if rise == run else t  # two zeros or two infinities have no ratio
    z = t * t
    p = madf(madf(madf(madf(-0.00242028737, z, 0.0136419766), z, -0.0360914453), z, 0.0626893598), z, -0.0866574606)
    p = madf(madf(madf(madf(p, z, 0.11036031), z, -0.142788501), z, 0.19999752), z, -0.333333318)
    p = madf(p, z * t, t)
    p = <float>M_PI_2 - p if rise > run else p
    return with_sign(<float>M_PI - p if <int>bits(x) < 0 else p, y)


cdef void atan(idx n, float* restrict out, const float* a) noexcept nogil:
    for i in range(n):
        out[i] = angle_of(a[i], 1.0)


cdef void atan2(idx n, float* restrict out, const float* y, const float* x) noexcept nogil:
    for i in range(n):
        out[i] = angle_of(y[i], x[i])


cdef inline float small_arc(float size) noexcept nogil:
    """asin(size) up to one half, and beyond it acos(size) / 2."""
    cdef float z = madf(size, -0.5, 0.5) if size > <float>0.5 else size * size
    cdef float s = sqrtf(z) if size > <float>0.5 else size
    cdef float p = madf(madf(madf(0.0338346247, z, 0.0170576802), z, 0.0311213083), z, 0.0445974529)
    return madf(madf(madf(p, z, 0.0750010145), z, 0.166666663), z * s, s)


cdef void asin(idx n, float* restrict out, const float* a) noexcept nogil:
    cdef float x, arc
    for i in range(n):
        x = a[i]
        arc = small_arc(magnitude(x))
        out[i] = with_sign(<float>madf(arc, -2.0, M_PI_2) if magnitude(x) > <float>0.5 else arc, x)


cdef void acos(idx n, float* restrict out, const float* a) noexcept nogil:
    cdef float x, arc, outer
    for i in range(n):
        x = a[i]
        arc = with_sign(small_arc(magnitude(x)), x)
        outer = madf(arc, 2.0, <float>M_PI if x < 0 else <float>0.0)
        out[i] = outer if magnitude(x) > <float>0.5 else <float>M_PI_2 - arc


cdef inline float hyperbolic(float size, bint odd) noexcept nogil:
    """sinh or cosh. Far out both are exp(size) / 2, which is taken as a square, as exp(size) overflows first."""
    cdef float grown = expm1(<float>0.5 * size if size > 40 else size), whole = grown + <float>1.0
    cdef float near = grown + grown / whole if odd else whole + <float>1.0 / whole
    return <float>0.5 * grown * grown if size > 40 else <float>0.5 * near


cdef void sinh(idx n, float* restrict out, const float* a) noexcept nogil:
    for i in range(n):
        out[i] = with_sign(hyperbolic(magnitude(<float>a[i]), True), <float>a[i])


cdef void cosh(idx n, float* restrict out, const float* a) noexcept nogil:
    for i in range(n):
        out[i] = hyperbolic(magnitude(<float>a[i]), False)


cdef void atanh(idx n, float* restrict out, const float* a) noexcept nogil:
    cdef float size
    for i in range(n):
        size = magnitude(<float>a[i])
        size = <float>0.5 * log1p((size + size) / (<float>1.0 - size) if size <= 1 else <float>math.NAN)
        out[i] = with_sign(size, <float>a[i])


cdef void real_rows(real example):
    row("sin", code_of(example), <void*>sin[real], 1, sizeof(real) / 4.0)
    row("cos", code_of(example), <void*>cos[real], 1, sizeof(real) / 4.0)


real_rows[float](0)
real_rows[double](0)
row("tan", FLOAT32, <void*>tan, 1, 2)
row("asin", FLOAT32, <void*>asin, 1, 1)
row("acos", FLOAT32, <void*>acos, 1, 1)
row("atan", FLOAT32, <void*>atan, 1, 1)
row("atan2", FLOAT32, <void*>atan2, 2, 1)
row("atanh", FLOAT32, <void*>atanh, 1, 1)
row("sinh", FLOAT32, <void*>sinh, 1, 1)
row("cosh", FLOAT32, <void*>cosh, 1, 1)
