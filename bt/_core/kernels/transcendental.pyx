"""Formulas for the transcendental functions that beat NumPy's loops, or that NumPy lacks."""
from bt._core.kernels cimport elementary
from bt._core.kernels.elements cimport FLOAT32, code_of, idx, real
from bt._core.kernels.rows cimport row


cdef void exp(idx n, float* restrict out, const float* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.exp(<float>a[i])


cdef void log(idx n, float* restrict out, const float* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.log(<float>a[i])


cdef void tanh(idx n, float* restrict out, const float* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.tanh(<float>a[i])


cdef void sigmoid(idx n, real* restrict out, const real* a) noexcept nogil:
    for i in range(n):
        out[i] = elementary.sigmoid(<real>a[i])


cdef void tanh_backward(idx n, real* restrict out, const real* grad, const real* result) noexcept nogil:
    for i in range(n):
        out[i] = grad[i] * (<real>1.0 - result[i] * result[i])


cdef void sigmoid_backward(idx n, real* restrict out, const real* grad, const real* result) noexcept nogil:
    for i in range(n):
        out[i] = grad[i] * (<real>1.0 - result[i]) * result[i]


cdef void real_rows(real example):
    code = code_of(example)
    row("sigmoid", code, <void*>sigmoid[real], 1, 1)
    row("tanh_backward", code, <void*>tanh_backward[real], 2, 0.1)
    row("sigmoid_backward", code, <void*>sigmoid_backward[real], 2, 0.1)


row("exp", FLOAT32, <void*>exp, 1, 0.8)
row("log", FLOAT32, <void*>log, 1, 1)
row("tanh", FLOAT32, <void*>tanh, 1, 1)
real_rows[float](0)
real_rows[double](0)
