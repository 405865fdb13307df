# distutils: extra_compile_args = -ffp-contract=fast
"""A sparse linear map along one axis: a pass of interpolation, average pooling or padding, or of their gradients."""
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from bt._core.kernels.elements cimport ceil_div, idx, real
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport parallel_for
from bt._core.runtime.vector cimport VECTOR_BYTES, splat, vd, vec, vf

cdef enum:
    LANES = 16

cdef struct Selection:
    const Resampling* across
    const int64_t* rows
    idx height, count


cdef inline void weigh(real* out, const real* source, idx inner, const int64_t* columns, const real* weights, idx taps,
                       vec* _example) noexcept nogil:
    """Starts from the first term, not from zero, so that a weight of one copies a negative zero."""
    cdef vec[8] sums
    cdef int vectors = LANES * sizeof(real) // VECTOR_BYTES
    for i in range(vectors):
        sums[i] = splat(<const vec*>weights) * (<const vec*>(source + columns[0] * inner))[i]
    for tap in range(1, taps):
        for i in range(vectors):
            sums[i] += splat(<const vec*>(weights + tap)) * (<const vec*>(source + columns[tap] * inner))[i]
    for i in range(vectors):
        (<vec*>out)[i] = sums[i]


cdef void combine(real* out, const real* source, idx inner, const Resampling* job, idx first, idx last) noexcept nogil:
    cdef real total
    cdef const int64_t* columns = job.columns
    if job.selects and inner == 1:
        for line in range(first, last):
            out[line] = source[columns[line]]
        return
    for line in range(first, last):
        start, taps = job.starts[line], job.starts[line + 1] - job.starts[line]
        columns, weights = job.columns + start, <const real*>job.weights + start
        if taps == 0:
            memset(out + line * inner, 0, inner * sizeof(real))
        elif inner < LANES:
            for at in range(inner):
                total = weights[0] * source[columns[0] * inner + at]
                for tap in range(1, taps):
                    total += weights[tap] * source[columns[tap] * inner + at]
                out[line * inner + at] = total
        else:
            for part in range(ceil_div(inner, LANES)):
                at = min(part * LANES, inner - LANES)
                if real is float:
                    weigh(out + line * inner + at, source + at, inner, columns, weights, taps, <vf*>NULL)
                else:
                    weigh(out + line * inner + at, source + at, inner, columns, weights, taps, <vd*>NULL)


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
        out, source = job.out + slab * job.outputs * line, job.source + slab * job.inputs * line
        first, last = max(begin - slab * job.outputs, 0), min(end - slab * job.outputs, job.outputs)
        low, high = max(first, job.run), min(last, job.run + job.run_length)
        if low < high:
            combine_lines(out, source, job.inner, job, first, low)
            memcpy(out + low * line, source + job.columns[job.starts[low]] * line, (high - low) * line)
            first = high
        combine_lines(out, source, job.inner, job, first, last)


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
    if job.inner >= LANES or job.outer < 4 or job.selects or 4 * job.run_length > 3 * job.outputs:
        return parallel_for(resample_lines, <void*>job, job.outer * job.outputs, cost, 0)
    return parallel_for(resample_transposed, <void*>job, ceil_div(job.outer, LANES), 2 * cost,
                        (job.inputs + job.outputs) * job.inner * LANES * job.size)


cdef inline void select_pixels(real* restrict out, const real* source, const int64_t* columns, idx first, idx last,
                               idx inner) noexcept nogil:
    if inner == 1:
        for i in range(first, last):
            out[i] = source[columns[i]]
    elif inner < 8:
        for channel in range(inner):
            for i in range(first, last):
                out[i * inner + channel] = source[columns[i] * inner + channel]
    else:
        for i in range(first, last):
            memcpy(out + i * inner, source + columns[i] * inner, inner * sizeof(real))


cdef inline void select_line(real* out, const real* source, const Resampling* job) noexcept nogil:
    cdef idx run = job.run, end = job.run + job.run_length, inner = job.inner
    select_pixels(out, source, job.columns, 0, run, inner)
    if run < end:
        memcpy(out + run * inner, source + job.columns[run] * inner, (end - run) * inner * sizeof(real))
    select_pixels(out, source, job.columns, end, job.outputs, inner)


cdef void select_lines(void* job_, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef const Selection* job = <Selection*>job_
    cdef const Resampling* across = job.across
    cdef idx pixel = across.inner * across.size
    cdef idx line = across.outputs * pixel, plane = begin // job.count, row = begin % job.count
    for item in range(begin, end):
        out = across.out + item * line
        source = across.source + (plane * job.height + job.rows[row]) * across.inputs * pixel
        if item > begin and row and job.rows[row] == job.rows[row - 1]:
            memcpy(out, out - line, line)
        elif across.size == 4:
            select_line(<float*>out, <const float*>source, across)
        else:
            select_line(<double*>out, <const double*>source, across)
        row += 1
        if row == job.count:
            plane, row = plane + 1, 0


cdef int select_planes(const Resampling* across, const int64_t* rows, idx height, idx count) except -1:
    """Two passes that only copy, as one: `across` each row, and `count` rows out of each plane's `height`."""
    cdef Selection job = Selection(across, rows, height, count)
    cdef idx lines = across.outer // height * count
    return parallel_for(select_lines, &job, lines, lines * (5 + 0.2 * across.outputs * across.inner), 0)
