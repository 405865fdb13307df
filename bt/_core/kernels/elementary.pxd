# Elementary functions for use inside loops. They have no branch or call, so those loops vectorise.
# tests/ops/test_accuracy.py states each one's error in ULPs.
from libc cimport math
from libc.stdint cimport uint32_t, uint64_t

from bt._core.kernels.elements cimport idx, mad, real
from bt._core.runtime.vector cimport bits, bits64, from_bits, from_bits64, madd, madf


cdef inline real magnitude(real x) noexcept nogil:
    if real is float:
        return math.fabsf(x)
    else:
        return math.fabs(x)


cdef inline real with_sign(real x, real sign) noexcept nogil:
    if real is float:
        return math.copysignf(x, sign)
    else:
        return math.copysign(x, sign)


cdef inline real at_most(real x, real limit) noexcept nogil:
    """Keeps NaN, as `at_least` does."""
    return limit if x > limit else x


cdef inline real at_least(real x, real limit) noexcept nogil:
    return limit if x < limit else x


cdef inline bint all_below(idx n, real* a, real limit) noexcept nogil:
    """Whether every magnitude is under a limit, so that a loop can leave out its special cases."""
    cdef uint32_t largest = 0
    cdef idx i
    for i in range(n):
        if real is float:
            largest = max(largest, bits(a[i]) << 1)
        else:
            largest |= not magnitude(a[i]) < limit
    if real is float:
        return largest < bits(limit) << 1
    else:
        return largest == 0


cdef inline real rounder(real _example) noexcept nogil:
    """Adding this rounds a number to an integer, which lands in the sum's low bits."""
    if real is float:
        return 12582912.0
    else:
        return 6755399441055744.0


cdef inline real times_power_of_two(real x, real rounded) noexcept nogil:
    """x * 2^n for `rounded` = n + rounder, where the product is a normal number."""
    if real is float:
        return from_bits(bits(x) + (bits(rounded) << 23))
    else:
        return from_bits64(bits64(x) + (bits64(rounded) << 52))


cdef inline real scaled_in_halves(real x, real rounded) noexcept nogil:
    """`times_power_of_two` by two factors, which reach both subnormal results and infinity."""
    cdef real half = mad(rounded, <real>0.5, <real>0.5 * rounder(x))
    return x * times_power_of_two(<real>1.0, half) * times_power_of_two(<real>1.0, rounded - half + rounder(x))


cdef inline real split_exp(real x, real* rounded) noexcept nogil:
    """The p of exp(x) = 2^n * (1 + p), with `rounded` set to n + rounder."""
    cdef real n, r, s, p, q
    rounded[0] = mad(x, <real>1.4426950408889634, rounder(x))
    n = rounded[0] - rounder(x)
    if real is float:
        r = madf(n, 2.12194440e-4, madf(n, -0.693359375, x))
        p = madf(madf(madf(madf(0.0013946474, r, 0.00836660125), r, 0.0416662817), r, 0.166665429), r, 0.5)
        return madf(p, r * r, r)
    else:
        r = madd(n, -1.9082149292705877e-10, madd(n, -0.69314718036912382, x))
        s = r * r  # the Taylor series' even and odd terms, side by side
        p = madd(madd(madd(1.0 / 479001600.0, s, 1.0 / 3628800.0), s, 1.0 / 40320.0), s, 1.0 / 720.0)
        q = madd(madd(madd(1.0 / 6227020800.0, s, 1.0 / 39916800.0), s, 1.0 / 362880.0), s, 1.0 / 5040.0)
        p = madd(madd(p, s, 1.0 / 24.0), s, 0.5)
        q = madd(madd(q, s, 1.0 / 120.0), s, 1.0 / 6.0)
        return madd(madd(q, r, p), s, r)


cdef inline real exp_limit(real _example) noexcept nogil:
    """Beyond this, exp(x) is infinite and exp(-x) is zero."""
    if real is float:
        return 104.0
    else:
        return 746.0


cdef inline real exp(real x) noexcept nogil:
    cdef real rounded, y
    # Subnormal products are slow, and masked logits are common.
    y = <real>0.0 if x < -exp_limit(x) else at_most(x, exp_limit(x))
    y = split_exp(y, &rounded) + <real>1.0
    y = scaled_in_halves(y, rounded)
    return <real>0.0 if x < -exp_limit(x) else y


cdef inline real normal_limit(real _example) noexcept nogil:
    """Within this, exp(x) and exp(-x) are normal numbers."""
    if real is float:
        return 87.0
    else:
        return 708.0


cdef inline real normal_exp(real x) noexcept nogil:
    """`exp` within `normal_limit`."""
    cdef real rounded, y = split_exp(x, &rounded) + <real>1.0
    return times_power_of_two(y, rounded)


cdef inline real decay(real x) noexcept nogil:
    """exp(-x) for x >= 0. It is faster than `exp`, as it gives zero for a subnormal result."""
    cdef real rounded, y = split_exp(-x, &rounded), scale = times_power_of_two(<real>1.0, rounded)
    y = mad(y, scale, scale)
    return <real>0.0 if x > normal_limit(x) else y


cdef inline real expm1(real x) noexcept nogil:
    cdef real rounded, y, half
    y = split_exp(at_most(at_least(x, <real>-40.0), normal_limit(x) + <real>2.0), &rounded)
    half = times_power_of_two(<real>0.5, rounded)  # the whole scale may overflow before the result does
    y = <real>2.0 * mad(y, half, half - <real>0.5)
    return x if magnitude(x) < <real>1e-20 else y


cdef inline real log_plus(real x, real extra) noexcept nogil:
    """log(x) + extra for a positive normal x, and an `extra` that is tiny or a multiple of log(2)."""
    cdef uint32_t word
    cdef uint64_t wide
    cdef real f, s, z, n, y, w, half_square
    if real is float:  # the mantissa goes into [1 / sqrt 2, sqrt 2)
        word = bits(x) + 0x004AFB0DU
        n = <float>(<int>word >> 23) - <float>127.0
        f = from_bits((word & 0x007FFFFFU) + 0x3F3504F3U) - <float>1.0
    else:
        wide = bits64(x) + 0x00095F6200000000ULL
        n = from_bits64(wide >> 52 | 0x4330000000000000ULL) - (4503599627370496.0 + 1023.0)
        f = from_bits64((wide & 0x000FFFFFFFFFFFFFULL) + 0x3FE6A09E00000000ULL) - 1.0
    s = f / (f + <real>2.0)  # log(1 + f) = 2 atanh(s)
    z = s * s
    half_square = <real>0.5 * f * f
    if real is float:
        y = madf(madf(0.298723062, z, 0.399775218), z, 0.666667765)
    else:
        w = z * z
        y = madd(madd(madd(madd(2.0 / 21.0, w, 2.0 / 17.0), w, 2.0 / 13.0), w, 2.0 / 9.0), w, 2.0 / 5.0)
        y = madd(y, z, madd(madd(madd(madd(2.0 / 19.0, w, 2.0 / 15.0), w, 2.0 / 11.0), w, 2.0 / 7.0), w, 2.0 / 3.0))
    y = mad(s, mad(y, z, half_square), mad(n, <real>-2.1219444005469057e-4, extra)) - half_square
    return mad(n, <real>0.693359375, f + y)


cdef inline real log_at_edges(real x, real y) noexcept nogil:
    """log(x) where that is not finite, and otherwise y."""
    y = y if x < <real>math.INFINITY else x
    y = <real>math.NAN if x < 0 else y
    return <real>-math.INFINITY if x == 0 else y


cdef inline real log(real x) noexcept nogil:
    cdef real scale = <real>18014398509481984.0 if x < <real>1e-37 else <real>1.0  # lifts subnormals by 2^54
    cdef real shift = <real>-37.429947750237047 if x < <real>1e-37 else <real>0.0
    return log_at_edges(x, log_plus(x * scale, shift))


cdef inline real log1p_of_fraction(real x) noexcept nogil:
    """log(1 + x) for 0 <= x <= 1."""
    cdef real whole = x + <real>1.0
    return log_plus(whole, (x - (whole - <real>1.0)) / whole)


cdef inline real log1p(real x) noexcept nogil:
    cdef real y = log_at_edges(x + <real>1.0, log1p_of_fraction(x))
    return x if x == 0 else y


cdef inline real tanh(real x) noexcept nogil:
    cdef real rounded, y, scale
    y = at_most(magnitude(x), <real>20.0)
    y = split_exp(y + y, &rounded)
    scale = times_power_of_two(<real>1.0, rounded)
    y = mad(y, scale, scale - <real>1.0)
    return with_sign(y / (y + <real>2.0), x)


cdef inline real sigmoid(real x) noexcept nogil:
    cdef real small = decay(magnitude(x))
    return (small if x < 0 else <real>1.0) / (<real>1.0 + small)


cdef inline float scaled_erfc(float x) noexcept nogil:
    """erfc(x) * exp(x^2) for 0 <= x <= 10."""
    cdef float t = <float>3.0 / (x + <float>3.0)
    cdef float p = madf(madf(madf(-0.125089655, t, 0.403051985), t, -0.266137325), t, 0.339237517)
    return t * madf(madf(madf(madf(p, t, 0.0807701777), t, 0.193846891), t, 0.186163807), t, 0.188156472)


cdef inline real erf(real x) noexcept nogil:
    cdef float z, near, far
    if real is double:
        return math.erf(x)
    else:
        z = x * x
        near = madf(madf(madf(-0.000609046847, z, 0.0050119883), z, -0.0267789307), z, 0.112821416)
        near = madf(madf(madf(near, z, -0.376125234), z, 0.12837915), x, x)
        far = at_most(magnitude(x), <float>4.0)
        far = madf(-scaled_erfc(far), decay(far * far), 1.0)
        return near if z < <float>0.81 else with_sign(far, x)


cdef inline real normal_cdf(real x) noexcept nogil:
    cdef float tail
    if real is double:
        return 0.5 * math.erfc(x * -math.M_SQRT1_2)
    else:
        tail = <float>0.5 * scaled_erfc(magnitude(x) * <float>math.M_SQRT1_2) * decay(<float>0.5 * x * x)
        return tail if x < 0 else <float>1.0 - tail
