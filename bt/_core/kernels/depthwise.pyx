# distutils: extra_compile_args = -ffp-contract=fast
"""Convolution in one or two dimensions with one filter to each channel. A vector holds neighbouring channels."""
from libc.string cimport memset

from bt._core.kernels.elements cimport ceil_div, idx
from bt._core.kernels.patches cimport Convolution, Region, load_region, round_up, store_region, volume
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport parallel_for
from bt._core.runtime.vector cimport VECTOR_BYTES, bt_zero, vd, vec, vf

cdef enum:
    STRIP = 4  # positions summed at once, to hide the latency of an addition

cdef struct Job:
    const Convolution* layer
    Wanted wanted
    idx rows, columns  # of the padded input
    idx width  # of the output, in whole strips


cdef inline idx tap_offset(const Job* job, idx y, idx x) noexcept nogil:
    return y * job.layer.dilation[1] * job.columns + x * job.layer.dilation[2]


cdef inline void filter_plane(const Job* job, const vec* image, const vec* taps, vec* result, idx height, idx width,
                              idx stride, idx dilation) noexcept nogil:
    """The bias follows the taps. Constant sizes let the compiler unroll the window."""
    cdef const Convolution* layer = job.layer
    cdef idx line_step = tap_offset(job, 1, 0)
    cdef vec[STRIP] sums
    for row in range(layer.output.size[1]):
        for strip in range(job.width // STRIP):
            corner = image + row * layer.stride[1] * job.columns + strip * STRIP * stride
            for i in range(STRIP):
                sums[i] = taps[height * width]
            for y in range(height):
                line = corner + y * line_step
                for x in range(width):
                    for i in range(STRIP):
                        sums[i] += line[x * dilation + i * stride] * taps[y * width + x]
            for i in range(STRIP):
                result[row * job.width + strip * STRIP + i] = sums[i]


cdef void spread_plane(const Job* job, vec* image, const vec* taps, const vec* grad) noexcept nogil:
    cdef const Convolution* layer = job.layer
    cdef idx stride = layer.stride[2], count = layer.output.size[2]
    cdef vec tap = taps[volume(layer.kernel)]
    for i in range(job.rows * job.columns):
        image[i] = tap
    for row in range(layer.output.size[1]):
        for y in range(layer.kernel[1]):
            for x in range(layer.kernel[2]):
                line = image + row * layer.stride[1] * job.columns + tap_offset(job, y, x)
                tap = taps[y * layer.kernel[2] + x]
                for i in range(count):
                    line[i * stride] += tap * grad[i]
        grad += job.width


cdef void correlate_plane(const Job* job, const vec* image, vec* taps, const vec* grad) noexcept nogil:
    cdef const Convolution* layer = job.layer
    cdef idx stride = layer.stride[2], count = layer.output.size[2]
    cdef vec[STRIP] sums
    for row in range(layer.output.size[1]):
        for y in range(layer.kernel[1]):
            for x in range(layer.kernel[2]):
                line = image + row * layer.stride[1] * job.columns + tap_offset(job, y, x)
                for i in range(STRIP):
                    bt_zero(sums[i])
                for strip in range(count // STRIP):
                    for i in range(STRIP):
                        sums[i] += line[(strip * STRIP + i) * stride] * grad[strip * STRIP + i]
                for last in range(count - count % STRIP, count):
                    sums[0] += line[last * stride] * grad[last]
                taps[y * layer.kernel[2] + x] += (sums[0] + sums[1]) + (sums[2] + sums[3])
        grad += job.width


cdef void correlate_3x3(const Job* job, const vec* image, vec* taps, const vec* grad) noexcept nogil:
    cdef const Convolution* layer = job.layer
    cdef idx stride = layer.stride[2], line_step = tap_offset(job, 1, 0)
    cdef vec[9] sums
    for row in range(layer.output.size[1]):
        line = image + row * layer.stride[1] * job.columns
        for tap in range(9):
            bt_zero(sums[tap])
        for i in range(layer.output.size[2]):
            for tap in range(9):
                sums[tap] += line[i * stride + tap // 3 * line_step + tap % 3] * grad[i]
        for tap in range(9):
            taps[tap] += sums[tap]
        grad += job.width


cdef void run_plane(const Job* job, vec* image, vec* taps, vec* result) noexcept nogil:
    cdef const Convolution* layer = job.layer
    cdef bint is_3x3 = layer.kernel[1] == layer.kernel[2] == 3 and layer.dilation[2] == 1
    if job.wanted == OUTPUT and is_3x3 and layer.stride[2] == 1:
        filter_plane(job, image, taps, result, 3, 3, 1, 1)
    elif job.wanted == OUTPUT:
        filter_plane(job, image, taps, result, layer.kernel[1], layer.kernel[2], layer.stride[2], layer.dilation[2])
    elif job.wanted == INPUT_GRADIENT:
        spread_plane(job, image, taps, result)
    elif is_3x3:
        correlate_3x3(job, image, taps, result)
    else:
        correlate_plane(job, image, taps, result)


cdef void run_planes(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef const Job* job = <Job*>job_
    cdef const Convolution* layer = job.layer
    cdef int size = layer.size
    cdef idx lanes = VECTOR_BYTES // size, blocks = ceil_div(layer.groups, lanes), taps = volume(layer.kernel)
    cdef char* image = scratch + (taps + 1) * VECTOR_BYTES
    cdef char* result = image + job.rows * job.columns * VECTOR_BYTES
    cdef Region input, output
    for item in range(begin, end):
        number, channel = item // blocks, item % blocks * lanes
        channels, weights = min(lanes, layer.groups - channel), layer.weight + channel * taps * size
        input = Region(number, channel, channels, -layer.padding[1], job.rows, -layer.padding[2], job.columns, 0)
        output = Region(number, channel, channels, 0, layer.output.size[1], 0, job.width, 0)
        memset(scratch, 0, (taps + 1) * VECTOR_BYTES)
        if job.wanted != WEIGHT_GRADIENT:
            copy_plane(scratch, VECTOR_BYTES, size, weights, size, taps * size, taps, channels, size)
        if layer.bias != NULL:
            copy_plane(scratch + taps * VECTOR_BYTES, 0, size, layer.bias + channel * size, 0, size, 1, channels, size)
        if job.wanted != INPUT_GRADIENT:
            load_region(image, VECTOR_BYTES, &layer.input, input, size)
        if job.wanted != OUTPUT:
            load_region(result, VECTOR_BYTES, &layer.output, output, size)
        if size == 4:
            run_plane(job, <vf*>image, <vf*>scratch, <vf*>result)
        else:
            run_plane(job, <vd*>image, <vd*>scratch, <vd*>result)
        if job.wanted == OUTPUT:
            store_region(result, VECTOR_BYTES, &layer.output, output, size)
        elif job.wanted == INPUT_GRADIENT:
            store_region(image, VECTOR_BYTES, &layer.input, input, size)
        else:
            copy_plane(weights + number * layer.groups * taps * size, taps * size, size, scratch, size, VECTOR_BYTES,
                       channels, taps, size)


cdef inline idx padded_size(const Convolution* layer, int axis, idx outputs) noexcept:
    return max(layer.padding[axis] + layer.input.size[axis],
               (outputs - 1) * layer.stride[axis] + (layer.kernel[axis] - 1) * layer.dilation[axis] + 1)


cdef int convolve_depthwise(const Convolution* layer, Wanted wanted) except -1:
    """The padding may not be negative."""
    cdef idx width = round_up(layer.output.size[2], STRIP), height = layer.output.size[1], taps = volume(layer.kernel)
    cdef Job job = Job(layer, wanted, padded_size(layer, 1, height), padded_size(layer, 2, width), width)
    cdef idx items = layer.batch * ceil_div(layer.groups * layer.size, VECTOR_BYTES)
    return parallel_for(run_planes, &job, items, 0.5 * items * height * width * (taps + 8),
                        (taps + 1 + job.rows * job.columns + height * width) * VECTOR_BYTES)
