"""Max pooling and its gradient. Vectors run across planes, so any window on any size of image fills them."""
from libc.stdint cimport INT64_MIN, int32_t, int64_t
from libc.math cimport INFINITY
from libc.string cimport memset

from bt._core.kernels.elements cimport FLOAT32, FLOAT64, ceil_div, idx, item_size, real
from bt._core.kernels.patches cimport volume
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport parallel_for

ctypedef fused ordered:
    float
    double
    int64_t

cdef enum:
    LANES = 16
    BAND = 384  # input positions at a time

cdef struct Span:
    idx first, count

cdef struct Job:
    const Pooling* pooling
    int axis  # the outermost with any extent, which is cut into bands
    idx band, bands  # outputs along that axis in each, and how many there are
    idx inputs, outputs  # the most positions in a band
    idx images, planes  # when the channels are first, the whole batch counts as one image
    idx lanes  # planes at a time
    bint in_place  # the channels are last and fill vectors, so nothing needs transposing


cdef inline Span reach(const Pooling* pooling, int axis, idx position) noexcept nogil:
    """From a window's first tap to its last, padding included."""
    cdef idx size = pooling.input.size[axis], count = pooling.output.size[axis], first
    if pooling.kernel[axis]:
        return Span(position * pooling.stride[axis] - pooling.padding[axis],
                    (pooling.kernel[axis] - 1) * pooling.dilation[axis] + 1)
    first = position * size // count
    return Span(first, ceil_div((position + 1) * size, count) - first)


cdef Span window(const Pooling* pooling, int axis, idx position) noexcept nogil:
    """The taps that are inside the image."""
    cdef Span span = reach(pooling, axis, position)
    cdef idx step = pooling.dilation[axis], end = min(span.first + span.count, pooling.input.size[axis])
    if step == 1:
        return Span(max(span.first, 0), end - max(span.first, 0))
    span.first += ceil_div(max(-span.first, 0), step) * step
    return Span(span.first, ceil_div(max(end - span.first, 0), step))


cdef inline void take_maxima(ordered* restrict values, int32_t* restrict indices, const char* source, idx pixel,
                             idx corner, const idx* steps, int side, bint first, idx lanes) noexcept nogil:
    """Over a square of taps, and the maxima so far unless it is the `first`. The first of equals wins, or the last NaN.

    The compiler vectorises this only if `side` is a constant and `lanes` is not.
    """
    cdef ordered best, value
    cdef int32_t where, position
    cdef bint wins
    cdef idx down = steps[1], across = steps[2]
    for lane in range(lanes & ~7):
        if first:
            best, where = (<const ordered*>(source + corner * pixel))[lane], <int32_t>corner
        else:
            best, where = values[lane], indices[lane]
        for tap in range(<int>first, side * side):
            offset = corner + tap // side * down + tap % side * across
            value, position = (<const ordered*>(source + offset * pixel))[lane], <int32_t>offset
            wins = (value > best) | (value != value)
            where = position if wins else where
            best = value if wins else best
        values[lane], indices[lane] = best, where


cdef void window_maxima(ordered* values, int32_t* indices, const char* source, idx pixel, idx corner, const idx* steps,
                        idx depth, idx height, idx width, idx lanes) noexcept nogil:
    for lane in range(lanes & ~7):
        indices[lane] = corner
        if ordered is int64_t:
            values[lane] = INT64_MIN
        else:
            values[lane] = -INFINITY
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                take_maxima(values, indices, source, pixel, corner + z * steps[0] + y * steps[1] + x * steps[2], steps,
                            1, False, lanes)


cdef void pool_band(ordered* values, int32_t* indices, const char* source, idx pixel, const Pooling* pooling,
                    const Span* band, const Span* columns, idx lanes, idx step, idx index_step) noexcept nogil:
    """Fills whole groups of 8 lanes. The steps lead from one output to the next."""
    cdef const idx* size = pooling.input.size
    cdef idx[3] steps
    steps[0], steps[1] = pooling.dilation[0] * size[1] * size[2], pooling.dilation[1] * size[2]
    steps[2] = pooling.dilation[2]
    for z in range(band[0].first, band[0].first + band[0].count):
        deep = window(pooling, 0, z)
        for y in range(band[1].first, band[1].first + band[1].count):
            high = window(pooling, 1, y)
            for x in range(band[2].count):
                wide = columns[x]
                corner = (deep.first * size[1] + high.first) * size[2] + wide.first
                if ordered is float and deep.count == 1 and high.count == wide.count == 2:
                    take_maxima(values, indices, source, pixel, corner, steps, 2, True, lanes)
                elif ordered is float and deep.count == 1 and high.count == wide.count == 3:
                    take_maxima(values, indices, source, pixel, corner, steps, 3, True, lanes)
                else:
                    window_maxima(values, indices, source, pixel, corner, steps, deep.count, high.count, wide.count,
                                  lanes)
                values += step
                indices += index_step


cdef void run_band(char* values, int32_t* indices, const char* source, idx pixel, const Pooling* pooling,
                   const Span* band, const Span* columns, idx lanes, idx step, idx index_step) noexcept nogil:
    if pooling.code == FLOAT32:
        pool_band(<float*>values, indices, source, pixel, pooling, band, columns, lanes, step, index_step)
    elif pooling.code == FLOAT64:
        pool_band(<double*>values, indices, source, pixel, pooling, band, columns, lanes, step, index_step)
    else:
        pool_band(<int64_t*>values, indices, source, pixel, pooling, band, columns, lanes, step, index_step)


cdef inline idx inner_volume(const idx* sizes, int axis) noexcept nogil:
    return (sizes[1] if axis < 1 else 1) * (sizes[2] if axis < 2 else 1)


cdef inline void store_lanes(char* out, idx plane, idx position, const char* block, idx lanes, idx count,
                             int size) noexcept nogil:
    if position == 1:
        copy_plane(out, plane * size, size, block, size, LANES * size, lanes, count, size)
    else:
        copy_plane(out, position * size, plane * size, block, LANES * size, size, count, lanes, size)


cdef void pool_bands(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef const Job* job = <Job*>job_
    cdef const Pooling* pooling = job.pooling
    cdef int size = item_size(pooling.code), axis = job.axis, i
    cdef idx blocks = ceil_div(job.planes, job.lanes), line = inner_volume(pooling.input.size, axis), pixel
    cdef idx across = pooling.output.channel // size, along = pooling.output.step[2] // size
    cdef char* values = scratch + job.inputs * LANES * size
    cdef int32_t* indices = <int32_t*>(values + job.outputs * LANES * size)
    cdef Span* columns = <Span*>(indices + job.outputs * LANES + job.lanes)
    cdef Span[3] band
    for item in range(begin, end):
        image, plane = item // blocks // job.bands, item % blocks * job.lanes
        lanes, first = min(job.lanes, job.planes - plane), item // blocks % job.bands * job.band
        for i in range(3):
            band[i] = Span(0, pooling.output.size[i])
        band[axis] = Span(first, min(job.band, pooling.output.size[axis] - first))
        if item == begin or axis == 2 and plane == 0:
            for x in range(band[2].count):
                columns[x] = window(pooling, 2, band[2].first + x)
        source = pooling.input.data + image * pooling.input.batch + plane * pooling.input.channel
        pixel = pooling.input.step[2]
        offset = (image * pooling.output.batch // size + plane * across
                  + first * inner_volume(pooling.output.size, axis) * along)
        if job.in_place:
            run_band(pooling.output.data + offset * size, indices if pooling.indices == NULL else
                     <int32_t*>pooling.indices + offset, source, pixel, pooling, band, columns, lanes, lanes,
                     0 if pooling.indices == NULL else lanes)
            continue
        last = reach(pooling, axis, first + band[axis].count - 1)
        low = max(reach(pooling, axis, first).first, 0) * line
        high = min(last.first + last.count, pooling.input.size[axis]) * line
        copy_plane(scratch, LANES * size, size, source + low * pixel, pixel, pooling.input.channel, max(high - low, 0),
                   lanes, size)
        run_band(values, indices, scratch - low * LANES * size, LANES * size, pooling, band, columns, lanes + 7, LANES,
                 LANES)
        count = band[0].count * band[1].count * band[2].count
        store_lanes(pooling.output.data + offset * size, across, along, values, lanes, count, size)
        if pooling.indices != NULL:
            store_lanes(pooling.indices + offset * 4, across, along, <char*>indices, lanes, count, 4)


cdef int pool_maxima(const Pooling* pooling) except -1:
    """The input and the output have their channels in the same place, and no size of zero."""
    cdef Job job
    cdef double taps = 1
    cdef int axis = 0
    while axis < 2 and pooling.input.size[axis] == pooling.output.size[axis] == 1:
        axis += 1
    for i in range(3):
        taps *= min(reach(pooling, i, 0).count, pooling.input.size[i])
    cdef idx size = pooling.input.size[axis], count = pooling.output.size[axis]
    cdef idx line = inner_volume(pooling.input.size, axis), extent = reach(pooling, axis, 0).count + 2
    cdef idx stride = pooling.stride[axis] if pooling.kernel[axis] else ceil_div(size, count)
    job.pooling, job.axis = pooling, axis
    job.band = min(max(BAND // line, 4 * (extent - 2 - stride)) // stride + 1, count)
    job.bands, job.inputs = ceil_div(count, job.band), min((job.band - 1) * stride + extent, size) * line
    job.outputs = job.band * inner_volume(pooling.output.size, axis)
    job.images, job.planes = pooling.batch, pooling.channels
    if pooling.input.batch == pooling.channels * pooling.input.channel and (
            pooling.output.batch == pooling.channels * pooling.output.channel):
        job.images, job.planes = 1, pooling.batch * pooling.channels
    job.in_place = pooling.channels % 8 == 0 and (
        pooling.input.step[2] == pooling.output.step[2] == pooling.channels * item_size(pooling.code))
    job.lanes = pooling.channels if job.in_place else LANES
    cdef idx items = job.images * job.bands * ceil_div(job.planes, job.lanes)
    return parallel_for(pool_bands, &job, items, items * job.outputs * job.lanes * (0.4 + 0.1 * taps),
                        (job.inputs * 8 + job.outputs * 12) * LANES + job.lanes * 4 + job.outputs * sizeof(Span))


cdef inline void add_planes(real* out, const real* grad, const int32_t* indices, idx cells, idx count,
                            idx channels) noexcept nogil:
    memset(out, 0, cells * channels * sizeof(real))
    for i in range(count):
        for channel in range(channels):
            position = indices[i * channels + channel]
            if <size_t>position < <size_t>cells:  # a dilated window can miss the image altogether
                out[position * channels + channel] += grad[i * channels + channel]


cdef void unpool_items(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef const Pooling* pooling = <Pooling*>job
    cdef idx cells = volume(pooling.input.size), count = volume(pooling.output.size)
    cdef idx channels = pooling.input.step[2] // item_size(pooling.code)
    for item in range(begin, end):
        out, at = item * cells * channels, item * count * channels
        indices = <int32_t*>pooling.indices + at
        if pooling.code == FLOAT64:
            add_planes(<double*>pooling.input.data + out, <double*>pooling.output.data + at, indices, cells, count,
                       channels)
        elif channels == 1:
            add_planes(<float*>pooling.input.data + out, <float*>pooling.output.data + at, indices, cells, count, 1)
        else:
            add_planes(<float*>pooling.input.data + out, <float*>pooling.output.data + at, indices, cells, count,
                       channels)


cdef int unpool_sums(const Pooling* pooling) except -1:
    """Writes the input as the sum of each output at its index. For floats."""
    cdef idx planes = pooling.batch * pooling.channels
    return parallel_for(unpool_items, <void*>pooling, planes * item_size(pooling.code) // pooling.input.step[2],
                        planes * (0.1 * volume(pooling.input.size) + volume(pooling.output.size)), 0)
