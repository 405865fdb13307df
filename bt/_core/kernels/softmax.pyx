# distutils: extra_compile_args = -funroll-loops --param=max-unroll-times=2 -fschedule-insns
# Two interleaved iterations hide the latency of the exponential.
"""Softmax along one axis, its gradient, and the losses that pick one class from each fiber."""
from libc.math cimport INFINITY
from libc.string cimport memset

from bt._core.kernels.elementary cimport exp_limit, log, split_exp, times_power_of_two
from bt._core.kernels.elements cimport ceil_div, mad, real
from bt._core.kernels.lanes cimport peak, powers, products
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport Task, parallel_for

cdef enum:
    WIDTH = 128  # fibers that are worked on side by side
    SHORT = 32  # rows below this length are transposed, so that the vectors run across rows

cdef struct Spread:
    const Softmax* job
    const Picks* picks


cdef inline real share(real x) noexcept nogil:
    """exp(x) for x <= 0. Working 2^64 higher reaches the subnormal results more cheaply than `exp` does."""
    cdef real rounded, y = split_exp(x, &rounded), scale = times_power_of_two(<real>18446744073709551616.0, rounded)
    y = mad(y, scale, scale)
    return (<real>0 if x < -exp_limit(x) else y) * <real>5.421010862427522e-20


cdef void exponentiate(real* restrict out, real* x, real top, idx n) noexcept nogil:
    for i in range(n):
        out[i] = share(x[i] - top)


cdef void scale(real* out, real* x, real factor, idx n) noexcept nogil:
    for i in range(n):
        out[i] = x[i] * factor


cdef void forward_row(const Softmax* job, real* out, real* x, idx fiber) noexcept nogil:
    cdef idx n = job.n
    cdef real top = peak(x, n), total, shift
    cdef bint masked = job.form == MASKED and top == -INFINITY
    exponentiate(out, x, <real>0 if masked else top, n)
    total = <real>powers(out, <real>0, n).plain
    if job.form == LOGARITHM:
        shift = log(total)
        for i in range(n):
            out[i] = x[i] - top - shift
    elif total != 0:
        scale(out, out, <real>1 / total, n)
    if job.peaks != NULL:
        (<real*>job.peaks)[fiber], (<real*>job.logs)[fiber] = top, log(total)


cdef void backward_row(const Softmax* job, real* restrict out, real* y, real* grad) noexcept nogil:
    cdef idx n = job.n
    cdef real total
    if job.form == LOGARITHM:
        total = <real>powers(grad, <real>0, n).plain
        for i in range(n):
            out[i] = grad[i] - share(y[i]) * total
    else:
        total = <real>products(grad, y, <real>0, n).weighted
        for i in range(n):
            out[i] = y[i] * (grad[i] - total)


cdef void forward_columns(const Softmax* job, real* restrict out, real* x, idx step, idx width,
                          idx fiber) noexcept nogil:
    cdef real[WIDTH] tops, logs
    cdef double[WIDTH] totals
    cdef real value
    cdef real lowest = 0 if job.form == MASKED else -INFINITY
    cdef idx i, j
    for j in range(width):
        tops[j], totals[j] = -INFINITY, 0
    for i in range(job.n):
        for j in range(width):
            tops[j] = max(tops[j], x[i * step + j])
    for j in range(width):
        tops[j] = lowest if tops[j] == <real>-INFINITY else tops[j]
    for i in range(job.n):
        for j in range(width):
            out[i * step + j] = share(x[i * step + j] - tops[j])
        for j in range(width):
            totals[j] += out[i * step + j]
    if job.form == LOGARITHM or job.peaks != NULL:
        for j in range(width):
            logs[j] = log(<real>totals[j])
    if job.peaks != NULL:
        for j in range(width):
            (<real*>job.peaks)[fiber + j], (<real*>job.logs)[fiber + j] = tops[j], logs[j]
    if job.form == LOGARITHM:
        for i in range(job.n):
            for j in range(width):
                out[i * step + j] = x[i * step + j] - tops[j] - logs[j]
        return
    for j in range(width):
        value = <real>totals[j]
        tops[j] = <real>1 / (<real>1 if value == 0 else value)
    for i in range(job.n):
        for j in range(width):
            out[i * step + j] *= tops[j]


cdef void backward_columns(const Softmax* job, real* restrict out, real* y, real* grad, idx step,
                           idx width) noexcept nogil:
    cdef double[WIDTH] totals
    cdef idx i, j
    memset(totals, 0, sizeof(totals))
    if job.form == LOGARITHM:
        for i in range(job.n):
            for j in range(width):
                totals[j] += grad[i * step + j]
        for i in range(job.n):
            for j in range(width):
                out[i * step + j] = grad[i * step + j] - share(y[i * step + j]) * <real>totals[j]
    else:
        for i in range(job.n):
            for j in range(width):
                totals[j] += grad[i * step + j] * y[i * step + j]
        for i in range(job.n):
            for j in range(width):
                out[i * step + j] = y[i * step + j] * (grad[i * step + j] - <real>totals[j])


cdef void long_rows(const Softmax* job, idx begin, idx end, real* _scratch) noexcept nogil:
    for row in range(begin, end):
        at = row * job.n
        if job.grad == NULL:
            forward_row(job, <real*>job.out + at, <real*>job.values + at, row)
        else:
            backward_row(job, <real*>job.out + at, <real*>job.values + at, <real*>job.grad + at)


cdef void short_rows(const Softmax* job, idx begin, idx end, real* scratch) noexcept nogil:
    cdef real* values = scratch + SHORT * WIDTH
    cdef real* grad = values + SHORT * WIDTH
    cdef idx size = sizeof(real), n = job.n, width, at
    for block in range(begin, end):
        width, at = min(<idx>WIDTH, job.outer - block * WIDTH), block * WIDTH * n * size
        copy_plane(<char*>values, WIDTH * size, size, job.values + at, size, n * size, n, width, size)
        if job.grad == NULL:
            forward_columns(job, scratch, values, WIDTH, width, block * WIDTH)
        else:
            copy_plane(<char*>grad, WIDTH * size, size, job.grad + at, size, n * size, n, width, size)
            backward_columns(job, scratch, values, grad, WIDTH, width)
        copy_plane(job.out + at, n * size, size, <char*>scratch, size, WIDTH * size, width, n, size)


cdef void columns(const Softmax* job, idx begin, idx end, real* _scratch) noexcept nogil:
    cdef idx blocks = ceil_div(job.inner, WIDTH), plane, first, width, at
    for item in range(begin, end):
        plane, first = item // blocks, item % blocks * WIDTH
        width, at = min(<idx>WIDTH, job.inner - first), plane * job.n * job.inner + first
        if job.grad == NULL:
            forward_columns(job, <real*>job.out + at, <real*>job.values + at, job.inner, width,
                            plane * job.inner + first)
        else:
            backward_columns(job, <real*>job.out + at, <real*>job.values + at, <real*>job.grad + at, job.inner, width)


cdef int run_typed(Softmax* job, real _example) except -1:
    cdef double cost = 0.3 * sizeof(real) * job.outer * job.n * job.inner
    if job.inner > 1:
        return parallel_for(<Task>columns[real], job, job.outer * ceil_div(job.inner, WIDTH), cost, 0)
    if job.n < SHORT and job.outer > 2:
        return parallel_for(<Task>short_rows[real], job, ceil_div(job.outer, WIDTH), cost,
                            3 * SHORT * WIDTH * sizeof(real))
    return parallel_for(<Task>long_rows[real], job, job.outer, cost, 0)


cdef int run_softmax(Softmax* job) except -1:
    if job.n == 0 or job.inner == 0:
        return 0
    return run_typed[float](job, 0) if job.size == 4 else run_typed[double](job, 0)


cdef idx pick_typed(const Softmax* job, Picks* picks, real _example) noexcept nogil:
    cdef double total = 0, weights = 0
    cdef real loss, weight
    cdef idx fiber = 0
    for plane in range(job.outer):
        for column in range(job.inner):
            target, loss = picks.targets[fiber], 0
            if target != picks.ignored:
                if not 0 <= target < job.n:
                    return fiber
                loss = -(<real*>job.values)[(plane * job.n + target) * job.inner + column]
                if job.peaks != NULL:
                    loss = loss + (<real*>job.peaks)[fiber] + (<real*>job.logs)[fiber]
                weight = 1 if picks.weights == NULL else (<real*>picks.weights)[target]
                loss *= weight
                total += loss
                weights += weight
            if picks.losses != NULL:
                (<real*>picks.losses)[fiber] = loss
            fiber += 1
    picks.total, picks.weight = total, weights
    return -1


cdef idx pick_losses(const Softmax* job, Picks* picks) noexcept nogil:
    """Sums the losses and their weights. Returns the first fiber whose target is out of range, or -1.

    The values are log-probabilities, or logits if the job has peaks.
    """
    return pick_typed[float](job, picks, 0) if job.size == 4 else pick_typed[double](job, picks, 0)


cdef void spread_planes(const Spread* spread, idx begin, idx end, real* factors) noexcept nogil:
    cdef const Picks* picks = spread.picks
    cdef idx n = spread.job.n, inner = spread.job.inner, fiber, i, j
    cdef real* out
    cdef real* values
    for plane in range(begin, end):
        out, values = <real*>spread.job.out + plane * n * inner, <real*>spread.job.values + plane * n * inner
        for j in range(inner):
            fiber = plane * inner + j
            target, factors[j] = picks.targets[fiber], 0
            if target != picks.ignored and 0 <= target < n:
                factors[j] = (<real*>picks.losses)[fiber * picks.loss_step] / <real>picks.weight
                if picks.weights != NULL:
                    factors[j] *= (<real*>picks.weights)[target]
        if spread.job.values == NULL:
            memset(out, 0, n * inner * sizeof(real))
        elif inner == 1:
            scale(out, values, factors[0], n)
        else:
            for i in range(n):
                for j in range(inner):
                    out[i * inner + j] = values[i * inner + j] * factors[j]
        for j in range(inner):
            target = picks.targets[plane * inner + j]
            if 0 <= target < n:
                out[target * inner + j] -= factors[j]


cdef int spread_losses(const Softmax* job, const Picks* picks) except -1:
    """The gradient of the losses over `picks.weight`: for logits if the values are their softmax, else NULL."""
    cdef Spread spread = Spread(job, picks)
    cdef Task task = <Task>spread_planes[float] if job.size == 4 else <Task>spread_planes[double]
    return parallel_for(task, &spread, job.outer, job.outer * job.inner * (5 + 0.2 * job.n), 8 * job.inner + 8)
