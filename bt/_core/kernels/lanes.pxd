# Folds of one contiguous row, for kernels that make several passes over it while it is in cache.
from libc.stdint cimport INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN, int32_t, int64_t

from bt._core.kernels.elements cimport idx, real
from bt._core.runtime.vector cimport VECTOR_BYTES, bits, bits64, bt_zero, from_bits, from_bits64, splat, vd, vec, vf

cdef struct Sums:
    double plain, weighted


cdef inline real peak(real* x, idx n) noexcept nogil:
    """The maximum; a NaN may or may not win. Floats are compared as ordered integers, whose maximum vectorises."""
    cdef int32_t word, best = INT32_MIN
    cdef int64_t wide, widest = INT64_MIN
    cdef idx i
    if real is float:
        for i in range(n):
            word = <int32_t>bits(x[i])
            best = max(best, word ^ (word >> 31 & INT32_MAX))
        return from_bits(best ^ (best >> 31 & INT32_MAX))
    else:
        for i in range(n):
            wide = <int64_t>bits64(x[i])
            widest = max(widest, wide ^ (wide >> 63 & INT64_MAX))
        return from_bits64(widest ^ (widest >> 63 & INT64_MAX))


cdef inline real across(vec vector, real _example) noexcept nogil:
    cdef real[VECTOR_BYTES] lanes
    cdef int count = VECTOR_BYTES // sizeof(real), step, i
    (<vec*>lanes)[0] = vector
    for step in range(1, 5):  # a constant count, so that it unrolls
        for i in range(count >> step):
            lanes[i] += lanes[i + (count >> step)]
    return lanes[0]


cdef inline Sums sums_in_lanes(bint own, real* y, real* x, real center, idx n, vec* _example) noexcept nogil:
    cdef Sums total = Sums(0, 0)
    cdef vec[2] plain, weighted
    cdef vec offset, factor, centers = splat(<const vec*>&center)
    cdef idx width = VECTOR_BYTES // sizeof(real), i = 0, stop, j
    cdef real last
    while i + width <= n:
        stop = min(n, i + 64 * width)  # longer runs go on in double precision
        for j in range(2):
            bt_zero(plain[j])
            bt_zero(weighted[j])
        while i + 2 * width <= stop:
            for j in range(2):
                offset = (<vec*>(x + i))[j] - centers
                factor = offset if own else (<vec*>(y + i))[j]
                plain[j] += factor
                weighted[j] += factor * offset
            i += 2 * width
        if i + width <= stop:
            offset = (<vec*>(x + i))[0] - centers
            factor = offset if own else (<vec*>(y + i))[0]
            plain[0] += factor
            weighted[0] += factor * offset
            i += width
        total.plain += across[vec, real](plain[0] + plain[1], center)
        total.weighted += across[vec, real](weighted[0] + weighted[1], center)
    for j in range(n & (width - 1)):
        last = x[i + j] - center if own else y[i + j]
        total.plain += last
        total.weighted += last * (x[i + j] - center)
    return total


cdef inline Sums products(real* y, real* x, real center, idx n) noexcept nogil:
    """The sums of y and of y * (x - center). Inlining drops whichever goes unused."""
    if real is float:
        return sums_in_lanes[float, vf](False, y, x, center, n, NULL)
    else:
        return sums_in_lanes[double, vd](False, y, x, center, n, NULL)


cdef inline Sums powers(real* x, real center, idx n) noexcept nogil:
    """The sums of x - center and of its square."""
    if real is float:
        return sums_in_lanes[float, vf](True, x, x, center, n, NULL)
    else:
        return sums_in_lanes[double, vd](True, x, x, center, n, NULL)
