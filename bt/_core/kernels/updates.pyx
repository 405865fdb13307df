"""Optimizer steps in one pass over memory: each stage is a plain loop over a block that stays in the first cache."""
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport sqrt, sqrtf

from bt._core.kernels.elements cimport real
from bt._core.runtime.threads cimport parallel_for
from bt._core.runtime.vector cimport madd, madf

cdef enum:
    BLOCK = 256
    SUM_BLOCK = 8192
    LANES = 16

cdef struct Squares:
    char* data
    idx count, size
    double* partials


cdef inline real root(real x) noexcept nogil:
    if real is float:
        return sqrtf(x)
    else:
        return sqrt(x)


cdef inline real fma(real a, real b, real c) noexcept nogil:
    if real is float:
        return madf(a, b, c)
    else:
        return madd(a, b, c)


cdef void update_block(const Update* job, real* weights, idx start, idx count) noexcept nogil:
    cdef real[BLOCK] buffer, spread
    cdef real* step = <real*>job.gradient + start
    cdef real* first = <real*>job.first + start
    cdef real* second = <real*>job.second + start
    cdef real* third = <real*>job.third + start
    cdef real rate = -job.rate, sign = job.sign, penalty = job.penalty, shrink = job.shrink, epsilon = job.epsilon
    cdef real momentum = job.momentum, intake = job.intake, memory = job.memory, novelty = 1 - job.memory
    cdef real correction = job.correction, largest, latest
    cdef idx i
    if penalty != 0:
        for i in range(count):
            buffer[i] = fma(weights[i], penalty, sign * step[i])
        step = &buffer[0]
    elif sign < 0:
        for i in range(count):
            buffer[i] = -step[i]
        step = &buffer[0]
    if job.rule != SGD:
        for i in range(count):
            second[i] = fma(novelty * step[i], step[i], memory * second[i])
    if job.rule == ADAM:
        if job.third != NULL:
            for i in range(count):
                largest, latest = third[i], second[i]
                third[i] = largest if largest > latest else latest
            second = third
        for i in range(count):
            first[i] = fma(intake, step[i] - first[i], first[i])
            weights[i] = weights[i] * shrink + rate * first[i] / fma(root(second[i]), correction, epsilon)
        return
    if job.rule == RMSPROP:
        if job.third != NULL:
            for i in range(count):
                third[i] = fma(novelty, step[i] - third[i], third[i])
                spread[i] = fma(-third[i], third[i], second[i])
            second = &spread[0]
        for i in range(count):
            spread[i] = step[i] / (root(second[i]) + epsilon)
        step = &spread[0]
    if job.first != NULL:
        for i in range(count):
            first[i] = fma(intake, step[i], momentum * first[i])
        if job.nesterov:
            for i in range(count):
                spread[i] = fma(momentum, first[i], step[i])
        step = &spread[0] if job.nesterov else first
    for i in range(count):
        weights[i] = fma(rate, step[i], weights[i])


cdef void update_blocks(void* argument, idx begin, idx end, char* scratch) noexcept nogil:
    cdef Update* job = <Update*>argument
    cdef idx block, start
    for block in range(begin, end):
        start = block * BLOCK
        if job.size == 4:
            update_block(job, <float*>job.weights + start, start, min(<idx>BLOCK, job.count - start))
        else:
            update_block(job, <double*>job.weights + start, start, min(<idx>BLOCK, job.count - start))


cdef int update_weights(Update* job) except -1:
    cdef double cost = job.count * (0.15 if job.rule == SGD else 0.6)
    return parallel_for(update_blocks, job, (job.count + BLOCK - 1) // BLOCK, cost, 0)


cdef double block_squares(const real* data, idx count) noexcept nogil:
    cdef double[LANES] sums
    cdef double total = 0
    cdef idx row, lane
    for lane in range(LANES):
        sums[lane] = 0
    for row in range(count // LANES):
        for lane in range(LANES):
            sums[lane] = madd(data[row * LANES + lane], data[row * LANES + lane], sums[lane])
    for lane in range(count - count % LANES, count):
        total += <double>data[lane] * data[lane]
    for lane in range(LANES):
        total += sums[lane]
    return total


cdef void square_blocks(void* argument, idx begin, idx end, char* scratch) noexcept nogil:
    cdef Squares* job = <Squares*>argument
    cdef idx block, count
    for block in range(begin, end):
        count = min(<idx>SUM_BLOCK, job.count - block * SUM_BLOCK)
        if job.size == 4:
            job.partials[block] = block_squares(<float*>job.data + block * SUM_BLOCK, count)
        else:
            job.partials[block] = block_squares(<double*>job.data + block * SUM_BLOCK, count)


cdef double sum_of_squares(char* data, idx count, idx size) except? -1:
    cdef idx blocks = (count + SUM_BLOCK - 1) // SUM_BLOCK, block
    cdef Squares job = Squares(data, count, size, <double*>PyMem_Malloc(blocks * sizeof(double)))
    cdef double total = 0
    if job.partials == NULL:
        raise MemoryError()
    parallel_for(square_blocks, &job, blocks, count * 0.15, 0)
    for block in range(blocks):
        total += job.partials[block]
    PyMem_Free(job.partials)
    return total
