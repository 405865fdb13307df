"""A sparse linear map along one axis: a pass of interpolation, average pooling or padding, or of their gradients."""
from libc.stdint cimport int64_t
from libc.string cimport memset

from bt._core.kernels.elements cimport ceil_div, idx, mad, real
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport parallel_for

cdef enum:
    LANES = 16


cdef inline void weigh(real* restrict out, const real* source, idx inner, const int64_t* columns, const real* weights,
                       idx taps, int lanes) noexcept nogil:
    """Starts from the first term, not from zero, so that a weight of one copies a negative zero."""
    cdef real[LANES] sums
    cdef int lane
    for lane in range(lanes):
        sums[lane] = weights[0] * source[columns[0] * inner + lane]
    for tap in range(1, taps):
        for lane in range(lanes):
            sums[lane] = mad(weights[tap], source[columns[tap] * inner + lane], sums[lane])
    for lane in range(lanes):
        out[lane] = sums[lane]


cdef void combine(real* out, const real* source, idx inner, const Resampling* job, idx first, idx last) noexcept nogil:
    for line in range(first, last):
        start, taps = job.starts[line], job.starts[line + 1] - job.starts[line]
        columns, weights = job.columns + start, <const real*>job.weights + start
        if taps == 0:
            memset(out + line * inner, 0, inner * sizeof(real))
        elif inner < LANES:
            for at in range(inner):
                weigh(out + line * inner + at, source + at, inner, columns, weights, taps, 1)
        else:
            for part in range(ceil_div(inner, LANES)):
                at = min(part * LANES, inner - LANES)
                weigh(out + line * inner + at, source + at, inner, columns, weights, taps, LANES)


cdef inline void combine_lines(char* out, const char* source, idx inner, const Resampling* job, idx first,
                               idx last) noexcept nogil:
    if job.size == 4:
        combine(<float*>out, <const float*>source, inner, job, first, last)
    else:
        combine(<double*>out, <const double*>source, inner, job, first, last)


cdef void resample_lines(void* job_, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef const Resampling* job = <Resampling*>job_
    cdef idx line = job.inner * job.size
    for slab in range(begin // job.outputs, ceil_div(end, job.outputs)):
        combine_lines(job.out + slab * job.outputs * line, job.source + slab * job.inputs * line, job.inner, job,
                      max(begin - slab * job.outputs, 0), min(end - slab * job.outputs, job.outputs))


cdef void resample_transposed(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    """Lines too short for a vector: the vectors run across the outer axis instead."""
    cdef const Resampling* job = <Resampling*>job_
    cdef int size = job.size
    cdef idx before = job.inputs * job.inner, after = job.outputs * job.inner
    cdef char* sums = scratch + before * LANES * size
    for block in range(begin, end):
        lanes = min(<idx>LANES, job.outer - block * LANES)
        if lanes < LANES:
            memset(scratch, 0, before * LANES * size)
        copy_plane(scratch, LANES * size, size, job.source + block * LANES * before * size, size, before * size, before,
                   lanes, size)
        combine_lines(sums, scratch, job.inner * LANES, job, 0, job.outputs)
        copy_plane(job.out + block * LANES * after * size, after * size, size, sums, size, LANES * size, lanes, after,
                   size)


cdef int resample(const Resampling* job) except -1:
    """No size may be zero."""
    cdef double cost = 0.2 * job.outer * job.inner * (job.starts[job.outputs] + job.outputs)
    if job.inner >= LANES or job.outer < 4:
        return parallel_for(resample_lines, <void*>job, job.outer * job.outputs, cost, 0)
    return parallel_for(resample_transposed, <void*>job, ceil_div(job.outer, LANES), 2 * cost,
                        (job.inputs + job.outputs) * job.inner * LANES * job.size)
