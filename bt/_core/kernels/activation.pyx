# Each element is one long chain of dependent steps, so interleaving several vectors gains a fifth.
# distutils: extra_compile_args = -fschedule-insns -funroll-loops --param=max-unroll-times=4
"""Formulas for the activations and their gradients. Each takes its settings as further operands."""
from libc.stdint cimport int64_t

from bt._core.kernels.elementary cimport (
    at_least, at_most, decay, exp, expm1, log1p_of_fraction, magnitude, normal_cdf, sigmoid, with_sign,
)
from bt._core.kernels.elements cimport INT64, code_of, idx, mad, number, real
from bt._core.kernels.rows cimport row


cdef void leaky(idx n, real* restrict out, const real* value, const real* x, const real* slope) noexcept nogil:
    cdef real whole, leaked
    for i in range(n):
        whole, leaked = value[i], value[i] * slope[i]
        out[i] = whole if x[i] > 0 else leaked


cdef void leaky_relu(idx n, real* out, const real* x, const real* slope) noexcept nogil:
    leaky(n, out, x, x, slope)


cdef void threshold(idx n, number* restrict out, const number* x, const number* limit,
                    const number* value) noexcept nogil:
    cdef number replacement
    for i in range(n):
        replacement = value[i]
        out[i] = replacement if x[i] <= limit[i] else x[i]


cdef void zero_outside(idx n, real* restrict out, const real* value, const real* x, const real* low,
                       const real* high) noexcept nogil:
    cdef real passed
    for i in range(n):
        passed = value[i]
        out[i] = 0 if (x[i] <= low[i]) | (x[i] >= high[i]) else passed


cdef void zero_inside(idx n, real* restrict out, const real* value, const real* x, const real* limit) noexcept nogil:
    cdef real passed
    for i in range(n):
        passed = value[i]
        out[i] = 0 if magnitude(<real>x[i]) <= limit[i] else passed


cdef void softshrink(idx n, real* restrict out, const real* x, const real* limit) noexcept nogil:
    for i in range(n):
        out[i] = with_sign(at_least(magnitude(<real>x[i]) - <real>limit[i], <real>0.0), <real>x[i])


cdef void elu(idx n, real* restrict out, const real* x, const real* alpha, const real* scale,
              const real* input_scale) noexcept nogil:
    cdef real curved
    for i in range(n):
        curved = expm1(<real>(at_most(<real>x[i], <real>0.0) * input_scale[i])) * alpha[i]
        out[i] = scale[i] * (x[i] if x[i] > 0 else curved)


cdef void elu_backward(idx n, real* restrict out, const real* grad, const real* x, const real* alpha, const real* scale,
                       const real* input_scale) noexcept nogil:
    cdef real slope
    for i in range(n):
        slope = exp(<real>(at_most(<real>x[i], <real>0.0) * input_scale[i])) * alpha[i] * input_scale[i]
        out[i] = grad[i] * scale[i] * (<real>1.0 if x[i] > 0 else slope)


cdef void gelu(idx n, real* restrict out, const real* x) noexcept nogil:
    for i in range(n):
        out[i] = x[i] * normal_cdf(<real>x[i])


cdef void gelu_backward(idx n, real* restrict out, const real* grad, const real* x) noexcept nogil:
    cdef real density
    for i in range(n):
        density = <real>0.3989422804014327 * decay(<real>(<real>0.5 * x[i] * x[i]))
        out[i] = grad[i] * mad(<real>x[i], density, normal_cdf(<real>x[i]))


cdef inline real gelu_gate(real x) noexcept nogil:
    """(1 + tanh(u)) / 2 is sigmoid(2u), which keeps its precision for a negative u."""
    return sigmoid(x * mad(x * x, <real>0.07135481627260025, <real>1.5957691216057308))


cdef void tanh_gelu(idx n, real* restrict out, const real* x) noexcept nogil:
    for i in range(n):
        out[i] = x[i] * gelu_gate(<real>x[i])


cdef void tanh_gelu_backward(idx n, real* restrict out, const real* grad, const real* x) noexcept nogil:
    cdef real gate, slope
    for i in range(n):
        gate = gelu_gate(<real>x[i])
        slope = mad(<real>(x[i] * x[i]), <real>0.21406444881780073, <real>1.5957691216057308)
        out[i] = grad[i] * gate * mad(<real>x[i] * (<real>1.0 - gate), slope, <real>1.0)


cdef void silu(idx n, real* restrict out, const real* x) noexcept nogil:
    for i in range(n):
        out[i] = x[i] * sigmoid(<real>x[i])


cdef void silu_backward(idx n, real* restrict out, const real* grad, const real* x) noexcept nogil:
    cdef real gate
    for i in range(n):
        gate = sigmoid(<real>x[i])
        out[i] = grad[i] * gate * mad(<real>x[i], <real>1.0 - gate, <real>1.0)


cdef inline real mish_gate(real x) noexcept nogil:
    """tanh(softplus(x)), as a ratio of terms that cannot overflow."""
    cdef real small = decay(magnitude(x))
    cdef real top = small * (small + <real>2.0) if x < 0 else mad(small, <real>2.0, <real>1.0)
    return top / mad(<real>1.0 if x < 0 else small * small, <real>2.0, top)


cdef void mish(idx n, real* restrict out, const real* x) noexcept nogil:
    for i in range(n):
        out[i] = x[i] * mish_gate(<real>x[i])


cdef void mish_backward(idx n, real* restrict out, const real* grad, const real* x) noexcept nogil:
    cdef real gate
    for i in range(n):
        gate = mish_gate(<real>x[i])
        out[i] = grad[i] * mad(<real>x[i] * sigmoid(<real>x[i]), <real>1.0 - gate * gate, gate)


cdef void softplus(idx n, real* restrict out, const real* x, const real* beta, const real* limit) noexcept nogil:
    cdef real z, smooth
    for i in range(n):
        z = x[i] * beta[i]
        smooth = (at_least(z, <real>0.0) + log1p_of_fraction(decay(magnitude(z)))) / beta[i]
        out[i] = x[i] if z > limit[i] else smooth


cdef void softplus_backward(idx n, real* restrict out, const real* grad, const real* x, const real* beta,
                            const real* limit) noexcept nogil:
    cdef real z, slope
    for i in range(n):
        z = x[i] * beta[i]
        slope = sigmoid(z)
        out[i] = grad[i] * (<real>1.0 if z > limit[i] else slope)


cdef inline real relu6_above(real x) noexcept nogil:
    return at_most(at_least(x + <real>3.0, <real>0.0), <real>6.0)


cdef void hardsigmoid(idx n, real* restrict out, const real* x) noexcept nogil:
    for i in range(n):
        out[i] = relu6_above(<real>x[i]) * <real>(1.0 / 6.0)


cdef void hardswish(idx n, real* restrict out, const real* x) noexcept nogil:
    for i in range(n):
        out[i] = x[i] * (relu6_above(<real>x[i]) * <real>(1.0 / 6.0))


cdef void hardswish_backward(idx n, real* restrict out, const real* grad, const real* x) noexcept nogil:
    cdef real passed
    for i in range(n):
        passed = grad[i] * (<real>1.0 if x[i] >= 3 else mad(<real>x[i], <real>(1.0 / 3.0), <real>0.5))
        out[i] = 0 if x[i] <= -3 else passed


cdef void real_rows(real example):
    code = code_of(example)
    row("leaky", code, <void*>leaky[real], 3, 0.1)
    row("leaky_relu", code, <void*>leaky_relu[real], 2, 0.1)
    row("threshold", code, <void*>threshold[real], 3, 0.1)
    row("zero_outside", code, <void*>zero_outside[real], 4, 0.15)
    row("zero_inside", code, <void*>zero_inside[real], 3, 0.1)
    row("softshrink", code, <void*>softshrink[real], 2, 0.1)
    row("elu", code, <void*>elu[real], 4, 1)
    row("elu_backward", code, <void*>elu_backward[real], 5, 1)
    row("gelu", code, <void*>gelu[real], 1, 1.5 if real is float else 15.0)
    row("gelu_backward", code, <void*>gelu_backward[real], 2, 1.5 if real is float else 20.0)
    row("tanh_gelu", code, <void*>tanh_gelu[real], 1, 1)
    row("tanh_gelu_backward", code, <void*>tanh_gelu_backward[real], 2, 1)
    row("silu", code, <void*>silu[real], 1, 1)
    row("silu_backward", code, <void*>silu_backward[real], 2, 1)
    row("mish", code, <void*>mish[real], 1, 1)
    row("mish_backward", code, <void*>mish_backward[real], 2, 1.5)
    row("softplus", code, <void*>softplus[real], 3, 2)
    row("softplus_backward", code, <void*>softplus_backward[real], 4, 1)
    row("hardsigmoid", code, <void*>hardsigmoid[real], 1, 0.1)
    row("hardswish", code, <void*>hardswish[real], 1, 0.1)
    row("hardswish_backward", code, <void*>hardswish_backward[real], 2, 0.15)


real_rows[float](0)
real_rows[double](0)
row("threshold", INT64, <void*>threshold[int64_t], 3, 0.2)
