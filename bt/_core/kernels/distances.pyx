"""The p-norm distances between two sets of points, and their gradient, with no array of differences."""
from libc.math cimport INFINITY, pow, sqrt
from libc.string cimport memset

from bt._core.kernels.elements cimport ceil_div, greater_of, idx, real
from bt._core.runtime.threads cimport parallel_for

cdef enum:
    BLOCK = 512  # distances that stay in the L1 cache while the features go by


cdef inline real magnitude(real x) noexcept nogil:
    return max(x, -x)


cdef inline real sign(real x) noexcept nogil:
    return <real>(x > 0) - <real>(x < 0)


cdef void measure(idx n, real* restrict out, const real* point, const real* others, const Pairs* job) noexcept nogil:
    cdef double p = job.p
    cdef real x
    memset(out, 0, n * sizeof(real))
    for k in range(job.features):
        x = point[k]
        if p == 2:
            for j in range(n):
                out[j] += (x - others[j]) * (x - others[j])
        elif p == 1:
            for j in range(n):
                out[j] += magnitude(<real>(x - others[j]))
        elif p == INFINITY:
            for j in range(n):
                out[j] = greater_of(out[j], magnitude(<real>(x - others[j])))
        else:
            for j in range(n):
                out[j] += <real>(pow(magnitude(<real>(x - others[j])), p) if x != others[j] else 0)
        others += job.m
    if p == 2:
        for j in range(n):
            out[j] = <real>sqrt(out[j])
    elif p != 0 and p != 1 and p != INFINITY:
        for j in range(n):
            out[j] = <real>pow(out[j], 1 / p)


cdef void pull(real* restrict out, const real* point, const real* other, const real* grad, const real* distances,
               const Pairs* job) noexcept nogil:
    cdef idx n = job.features
    cdef double p = job.p
    cdef real weight, distance, gap
    memset(out, 0, n * sizeof(real))
    for j in range(job.m if p else 0):
        weight, distance = grad[j], distances[j]
        if distance == 0:
            pass
        elif p == 2:
            weight /= distance
            for k in range(n):
                out[k] += (point[k] - other[k]) * weight
        elif p == 1:
            for k in range(n):
                out[k] += sign(<real>(point[k] - other[k])) * weight
        elif p == INFINITY:
            for k in range(n):
                gap = point[k] - other[k]
                out[k] += sign(gap) * <real>(magnitude(gap) == distance) * weight
        else:
            for k in range(n):
                gap = point[k] - other[k]
                if gap != 0:
                    out[k] += sign(gap) * <real>pow(magnitude(gap) / distance, p - 1) * weight
        other += n


cdef void one_point(const Pairs* job, real* out, idx item) noexcept nogil:
    cdef const real* point = <const real*>job.points + item * job.features
    cdef const real* others = <const real*>job.others + item // job.n * job.m * job.features
    cdef idx row = item * job.m, first = item + 1 if job.condensed else 0, start
    if job.grad != NULL:
        pull(out + item * job.features, point, others, <const real*>job.grad + row, <const real*>job.distances + row,
             job)
        return
    row -= first * (first + 1) // 2
    for block in range(ceil_div(job.m - first, BLOCK)):
        start = first + block * BLOCK
        measure(min(<idx>BLOCK, job.m - start), out + row + start, point, others + start, job)


cdef void some_points(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef const Pairs* job = <Pairs*>job_
    cdef idx item
    for turn in range(begin, end):
        item = turn
        if job.condensed:  # long and short rows alternate, which evens out the threads' shares
            item = job.n - 1 - turn // 2 if turn % 2 else turn // 2
        if job.size == 4:
            one_point(job, <float*>job.out, item)
        else:
            one_point(job, <double*>job.out, item)


cdef int run_pairs(Pairs* job) except -1:
    cdef double each = 0.15 if job.p == 1 or job.p == 2 or job.p == INFINITY else 20
    cdef idx points = job.batches * job.n
    return parallel_for(some_points, job, points, each * points * job.m * (job.features + 4), 0)
