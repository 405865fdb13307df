"""Formulas for the elementwise losses."""
from bt._core.kernels.elementary cimport decay, log, log1p, log1p_of_fraction, magnitude
from bt._core.kernels.elements cimport code_of, greater_of, idx, real
from bt._core.kernels.rows cimport row


cdef void scaled_difference(idx n, real* restrict out, const real* a, const real* b, const real* scale) noexcept nogil:
    for i in range(n):
        out[i] = (a[i] - b[i]) * scale[i]


cdef void huber(idx n, real* restrict out, const real* a, const real* b, const real* delta) noexcept nogil:
    cdef real distance, bounded
    for i in range(n):
        distance = max(a[i] - b[i], b[i] - a[i])
        bounded = min(distance, delta[i])
        out[i] = bounded * (distance - <real>0.5 * bounded)


cdef void binary_entropy(idx n, real* restrict out, const real* p, const real* target) noexcept nogil:
    for i in range(n):
        out[i] = ((target[i] - <real>1) * greater_of(log1p(<real>-p[i]), <real>-100)
                  - target[i] * greater_of(log(<real>p[i]), <real>-100))


cdef void logistic_entropy(idx n, real* restrict out, const real* logit, const real* target) noexcept nogil:
    cdef real x, negative
    for i in range(n):
        x = logit[i]
        negative = min(x, <real>0)
        out[i] = (<real>1 - target[i]) * x - negative + log1p_of_fraction(decay(magnitude(x)))


cdef void real_rows(real example):
    code = code_of(example)
    row("scaled_difference", code, <void*>scaled_difference[real], 3, 0.15)
    row("huber", code, <void*>huber[real], 3, 0.2)
    row("binary_entropy", code, <void*>binary_entropy[real], 2, 2)
    row("logistic_entropy", code, <void*>logistic_entropy[real], 2, 2)


real_rows[float](0)
real_rows[double](0)
