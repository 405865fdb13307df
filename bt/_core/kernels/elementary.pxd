# Elementary functions for use inside loops. The float32 forms have no branch or call, so those loops vectorise.
from libc cimport math
from libc.stdint cimport int32_t, uint32_t

from bt._core.kernels.elements cimport real
from bt._core.runtime.vector cimport bits, from_bits, madf


cdef inline float expm1_near_zero(float r) noexcept nogil:
    """exp(r) - 1 for |r| <= log(2) / 2."""
    cdef float p = madf(madf(madf(madf(0.0013946474, r, 0.00836660125), r, 0.0416662817), r, 0.166665429), r, 0.5)
    return madf(p, r * r, r)


cdef inline float reduce_by_log2(float x, int32_t* power) noexcept nogil:
    """The r of x = power * log(2) + r. Adding 1.5 * 2^23 rounds to an integer, which lands in the low bits."""
    cdef float shifted = madf(x, 1.44269504, 12582912.0), n = shifted - <float>12582912.0
    power[0] = <int32_t>(bits(shifted) - 0x4B400000U)
    return madf(n, 2.12194440e-4, madf(n, -0.693359375, x))


cdef inline float power_of_two(int32_t power) noexcept nogil:
    return from_bits(<uint32_t>(power + 127) << 23)


cdef inline real exp(real x) noexcept nogil:
    cdef int32_t power, half
    cdef float y
    if real is double:
        return math.exp(x)
    else:
        y = <float>89.0 if x > <float>89.0 else x
        y = <float>0.0 if x < <float>-104.0 else y  # subnormal products are slow, and masked logits are common
        y = expm1_near_zero(reduce_by_log2(y, &power)) + <float>1.0
        half = power >> 1  # two factors reach both subnormal results and infinity
        y = y * power_of_two(half) * power_of_two(power - half)
        return <float>0.0 if x < <float>-104.0 else y


cdef inline real log(real x) noexcept nogil:
    cdef uint32_t word
    cdef float f, s, z, n, y, half_square
    cdef bint tiny
    if real is double:
        return math.log(x)
    else:
        tiny = x < <float>1.17549435e-38
        word = bits(x * (<float>8388608.0 if tiny else <float>1.0)) + 0x004AFB0DU  # mantissa into [1/sqrt 2, sqrt 2)
        n = <float>(<int32_t>word >> 23) - (<float>150.0 if tiny else <float>127.0)
        f = from_bits((word & 0x007FFFFFU) + 0x3F3504F3U) - <float>1.0
        s = f / (f + <float>2.0)  # log(1 + f) = 2 atanh(s)
        z = s * s
        half_square = <float>0.5 * f * f
        y = madf(madf(madf(0.298723062, z, 0.399775218), z, 0.666667765), z, half_square)
        y = madf(n, 0.693359375, f + (madf(s, y, n * <float>-2.12194440e-4) - half_square))
        y = y if x < <float>math.INFINITY else x
        y = <float>math.NAN if x < 0 else y
        return <float>-math.INFINITY if x == 0 else y


cdef inline real tanh(real x) noexcept nogil:
    cdef int32_t power
    cdef float y, scale
    if real is double:
        return math.tanh(x)
    else:
        y = math.fabsf(x)
        y = <float>10.0 if y > <float>10.0 else y
        y = expm1_near_zero(reduce_by_log2(y + y, &power))
        scale = power_of_two(power)
        y = madf(y, scale, scale - <float>1.0)
        return math.copysignf(y / (y + <float>2.0), x)


cdef inline real sigmoid(real x) noexcept nogil:
    return <real>1.0 / (<real>1.0 + exp(-x))
