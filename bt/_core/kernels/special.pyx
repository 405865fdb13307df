"""The special functions that layers and distributions need, so that those work without SciPy. All are in float64."""
from libc cimport math
from libc.math cimport INFINITY, M_2_SQRTPI, M_PI, M_SQRT1_2, M_SQRT2, NAN, exp, fabs, floor, log, sqrt

from bt._core.kernels.elements cimport FLOAT64, idx
from bt._core.kernels.rows cimport row

cdef extern from "math.h" nogil:
    double lgamma_r(double x, int* sign)  # lgamma itself writes to a global

cdef double[8] BERNOULLI = [  # B2, B4, ...
    1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510,
]
cdef double EPSILON = 1e-17


cdef double digamma_of(double x) noexcept nogil:
    cdef double total = 0, series = 0, z
    if x == 0:
        return -1 / x
    if x < 0:
        return NAN if x == floor(x) else digamma_of(1 - x) - M_PI / math.tan(M_PI * (x - math.rint(x)))
    while x < 10:
        total -= 1 / x
        x += 1
    z = 1 / (x * x)
    for k in range(7, 0, -1):
        series = (series + BERNOULLI[k - 1] * (0.5 / k)) * z
    return total + log(x) - 0.5 / x - series


cdef inline double inverse_power(double x, double s) noexcept nogil:
    return 1 / (x * x) if s == 2 else math.pow(x, -s)


cdef double zeta_of(double s, double q) noexcept nogil:
    """The sum of (q + k)^-s: some terms, then the Euler-Maclaurin tail."""
    cdef double total = 0, term = 1, fraction = q - floor(q), factor
    if not s > 1 or q != q:
        return INFINITY if s == 1 else NAN
    if q <= 0:
        if fraction == 0 or s != floor(s):
            return INFINITY if fraction == 0 else NAN
        return zeta_of(s, fraction) + math.pow(-1, s) * (zeta_of(s, 1 - fraction) - zeta_of(s, 1 - q))
    for _ in range(64):
        if q >= 12 + s:
            break
        term = inverse_power(q, s)
        total += term
        q += 1
        if not term > total * EPSILON:
            return total
    term = inverse_power(q, s)
    total += math.pow(q, 1 - s) / (s - 1) + 0.5 * term
    factor = term * s / (2 * q)
    for k in range(1, 9 if term else 0):
        total += BERNOULLI[k - 1] * factor
        factor *= (s + 2 * k - 1) * (s + 2 * k) / (q * q * (2 * k + 1) * (2 * k + 2))
    return total


cdef double erfcx_of(double x) noexcept nogil:
    cdef double total = 1, term = 1, square = x * x
    if x < -27:
        return INFINITY
    if x < 25:
        return exp(square) * math.erfc(x) * (1 + math.fma(x, x, -square))
    for k in range(1, 8):
        term *= (0.5 - k) / square
        total += term
    return 0.5 * M_2_SQRTPI * total / x


cdef double inverse_erf(double inner, double outer) noexcept nogil:
    """The x >= 0 with erf(x) = inner and erfc(x) = outer, of which the smaller is exact."""
    cdef double w, middle, x, step
    if not outer > 0:
        return INFINITY if outer == 0 else NAN
    w = -log(outer * (1 + inner))
    middle = 4.3307 - 0.5 * w
    x = sqrt(sqrt(middle * middle + w / 0.147) - middle) if inner > 0.01 else inner / M_2_SQRTPI  # Winitzki's estimate
    for _ in range(8):
        if inner < 0.5:
            step = (math.erf(x) - inner) * exp(x * x) / M_2_SQRTPI
        elif x < 25:
            step = (outer - math.erfc(x)) * exp(x * x) / M_2_SQRTPI
        else:
            step = (exp(x * x + log(outer)) - erfcx_of(x)) / M_2_SQRTPI
        x -= step / (1 + x * step)  # Halley's method
        if fabs(step) * (1 + x * x) <= 2e-6 * x:
            break
    return x


cdef double scaled_bessel(double x, int order) noexcept nogil:
    """exp(-|x|) times the modified Bessel function of order 0 or 1: a power series, or far out the asymptotic one."""
    cdef double size = fabs(x), term = 0.5 * size if order and size < 20 else 1.0, total = term, k = 0
    while fabs(term) > EPSILON * total and k < (64 if size < 20 else 32):
        k += 1
        if size < 20:
            term *= 0.25 * x * x / (k * (k + order))
        else:
            term *= ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size)
        total += term
    total *= exp(-size) if size < 20 else 1 / (sqrt(2 * M_PI) * sqrt(size))
    return math.copysign(total, x) if order else total


cdef void erfc(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        out[i] = math.erfc(a[i])


cdef void erfcx(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        out[i] = erfcx_of(a[i])


cdef void erfinv(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        out[i] = math.copysign(inverse_erf(fabs(a[i]), 1 - fabs(a[i])), a[i])


cdef void ndtri(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        p = a[i]
        out[i] = math.copysign(M_SQRT2 * inverse_erf(fabs(2 * p - 1), 2 * p if p < 0.5 else 2 * (1 - p)), p - 0.5)


cdef void log_ndtr(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        t = a[i] * M_SQRT1_2
        out[i] = log(0.5 * erfcx_of(-t)) - t * t if t < -1 else math.log1p(-0.5 * math.erfc(t))


cdef void lgamma(idx n, double* out, const double* a) noexcept nogil:
    cdef int sign
    for i in range(n):
        out[i] = lgamma_r(a[i], &sign)


cdef void digamma(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        out[i] = digamma_of(a[i])


cdef void zeta(idx n, double* out, const double* s, const double* q) noexcept nogil:
    for i in range(n):
        out[i] = zeta_of(s[i], q[i])


cdef void polygamma(idx n, double* out, const double* a, const double* order) noexcept nogil:
    for i in range(n):
        factor = 1.0 if order[i] == 1 else -math.pow(-1, order[i]) * math.tgamma(order[i] + 1)
        out[i] = factor * zeta_of(order[i] + 1, a[i])


cdef void i0e(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        out[i] = scaled_bessel(a[i], 0)


cdef void i1e(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        out[i] = scaled_bessel(a[i], 1)


cdef inline double unscaled_bessel(double x, int order) noexcept nogil:
    cdef double root = exp(0.5 * fabs(x))  # the whole factor overflows before the result does
    return (math.copysign(root, x) if order else root) if root == INFINITY else scaled_bessel(x, order) * root * root


cdef void i0(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        out[i] = unscaled_bessel(a[i], 0)


cdef void i1(idx n, double* out, const double* a) noexcept nogil:
    for i in range(n):
        out[i] = unscaled_bessel(a[i], 1)


row("erfc", FLOAT64, <void*>erfc, 1, 20)
row("erfcx", FLOAT64, <void*>erfcx, 1, 30)
row("erfinv", FLOAT64, <void*>erfinv, 1, 80)
row("ndtri", FLOAT64, <void*>ndtri, 1, 80)
row("log_ndtr", FLOAT64, <void*>log_ndtr, 1, 40)
row("lgamma", FLOAT64, <void*>lgamma, 1, 30)
row("digamma", FLOAT64, <void*>digamma, 1, 30)
row("zeta", FLOAT64, <void*>zeta, 2, 300)
row("polygamma", FLOAT64, <void*>polygamma, 2, 100)
row("i0e", FLOAT64, <void*>i0e, 1, 50)
row("i1e", FLOAT64, <void*>i1e, 1, 50)
row("i0", FLOAT64, <void*>i0, 1, 50)
row("i1", FLOAT64, <void*>i1, 1, 50)
