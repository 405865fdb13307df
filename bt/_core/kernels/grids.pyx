"""Interpolation at a grid's points, and its gradients. The taps of a few points are found once for all channels."""
from libc.math cimport fabs, floor, fmod, rint

from bt._core.kernels.elements cimport ceil_div, idx, real
from bt._core.runtime.threads cimport parallel_for

cdef enum:
    POINTS = 64
    MOST_TAPS = 16
    ABREAST = 4

cdef struct Line:
    # The taps along one axis that are inside the image. A slope is the weight's derivative by the coordinate.
    int count
    idx[4] pixels
    double[4] weights, slopes

cdef struct Tap:
    idx offset
    double weight
    double[3] slopes


cdef inline double folded_in(const Sampling* job, double place, idx length, double* slope) noexcept nogil:
    cdef double low = 0 if job.corners else -0.5, span = length - job.corners, offset
    if job.padding == ZEROS:
        return place
    if job.padding == REFLECTION and span > 0 and not low <= place < low + span:
        offset = fmod(fabs(place - low), 2 * span)
        if (place < low) != (offset >= span):
            slope[0] = -slope[0]
        place = low + (offset if offset < span else 2 * span - offset)
    if 0 < place < length - 1:
        return place
    slope[0] = 0
    return length - 1 if place > 0 else 0


cdef inline void add_tap(Line* line, double pixel, idx length, double weight, double slope) noexcept nogil:
    if 0 <= pixel < length:
        line.pixels[line.count], line.weights[line.count], line.slopes[line.count] = <idx>pixel, weight, slope
        line.count += 1


cdef inline real place_of(const Sampling* job, real coordinate, idx length) noexcept nogil:
    return (coordinate + <real>1) * (<real>(length - job.corners) * <real>0.5) - <real>(0 if job.corners else 0.5)


cdef void find_line(Line* line, const Sampling* job, real coordinate, idx length) noexcept nogil:
    cdef double place = place_of(job, coordinate, length), slope = 0.5 * (length - job.corners), unused = 0
    cdef double start, x, sign
    line.count = 0
    if job.mode != BICUBIC:
        place = folded_in(job, place, length, &slope)
    start = floor(place)
    if job.mode == NEAREST:
        add_tap(line, rint(place), length, 1, 0)
    elif job.mode == BILINEAR:
        add_tap(line, start, length, start + 1 - place, -slope)
        add_tap(line, start + 1, length, place - start, slope)
    else:
        for step in range(-1, 3):
            x, sign = fabs(place - start - step), slope if step < 1 else -slope
            pixel = folded_in(job, start + step, length, &unused)
            if 0 <= step <= 1:
                add_tap(line, pixel, length, (1.25 * x - 2.25) * x * x + 1, (3.75 * x - 4.5) * x * sign)
            else:
                add_tap(line, pixel, length, -0.75 * (x - 1) * (x - 2) * (x - 2), -0.75 * (x - 2) * (3 * x - 4) * sign)


cdef idx find_taps(Tap* taps, const Sampling* job, const real* point) noexcept nogil:
    cdef Line[3] lines
    cdef Tap* tap = taps
    lines[2].count, lines[2].pixels[0], lines[2].weights[0], lines[2].slopes[0] = 1, 0, 1, 0
    for axis in range(job.rank):
        if job.padding == ZEROS and job.mode != NEAREST and point[axis] - point[axis] != 0:
            tap.offset = 0  # a point that is nowhere samples a NaN
            tap.weight = tap.slopes[0] = tap.slopes[1] = tap.slopes[2] = point[axis] - point[axis]
            return 1
        find_line(&lines[axis], job, point[axis], job.sizes[axis])
    for z in range(lines[2].count):
        for y in range(lines[1].count):
            row = lines[2].pixels[z] * job.sizes[1] + lines[1].pixels[y]
            for x in range(lines[0].count):
                tap.offset = row * job.sizes[0] + lines[0].pixels[x]
                tap.weight = lines[2].weights[z] * lines[1].weights[y] * lines[0].weights[x]
                if job.grid_grad != NULL:
                    tap.slopes[0] = lines[2].weights[z] * lines[1].weights[y] * lines[0].slopes[x]
                    tap.slopes[1] = lines[2].weights[z] * lines[1].slopes[y] * lines[0].weights[x]
                    tap.slopes[2] = lines[2].slopes[z] * lines[1].weights[y] * lines[0].weights[x]
                tap += 1
    return tap - taps


cdef inline bint find_square(Tap* taps, const Sampling* job, const real* point) noexcept nogil:
    """The four bilinear weights of a point that lies inside a 2-D image, where padding plays no part."""
    cdef idx width = job.sizes[0], height = job.sizes[1]
    cdef double x = place_of(job, point[0], width), y = place_of(job, point[1], height)
    if not (0 <= x < width - 1 and 0 <= y < height - 1):
        return False
    cdef idx corner = <idx>y * width + <idx>x
    x, y = x - <idx>x, y - <idx>y
    for tap in range(4):
        taps[tap].offset = corner + (tap >> 1) * width + (tap & 1)
        taps[tap].weight = (y if tap >> 1 else 1 - y) * (x if tap & 1 else 1 - x)
    return True


cdef inline void weigh_planes(const Sampling* job, real* out, const real* source, idx cells, const Tap* taps,
                              const idx* starts, idx count, int planes) noexcept nogil:
    """Several planes share the reading of each tap. Their number is a constant."""
    cdef real[ABREAST] totals
    cdef real weight
    for i in range(count):
        for plane in range(planes):
            totals[plane] = 0
        for tap in range(starts[i], starts[i + 1]):
            weight = <real>taps[tap].weight
            for plane in range(planes):
                totals[plane] += weight * source[plane * cells + taps[tap].offset]
        for plane in range(planes):
            out[plane * job.points + i] = totals[plane]


cdef void sample_points(const Sampling* job, idx image, idx first, const real* grid, Tap* taps) noexcept nogil:
    cdef idx[POINTS + 1] starts
    cdef double[POINTS * MOST_TAPS] pulls  # on each tap's weight
    cdef idx count = min(<idx>POINTS, job.points - first), cells = job.sizes[0] * job.sizes[1] * job.sizes[2]
    cdef idx corner = (image * job.points + first) * job.rank
    cdef idx plane = image * job.channels, left = job.channels, planes
    cdef bint squares = job.rank == 2 and job.mode == BILINEAR and job.grid_grad == NULL
    cdef double total
    starts[0] = 0
    for i in range(count):
        point, found = grid + corner + i * job.rank, taps + starts[i]
        starts[i + 1] = starts[i] + (4 if squares and find_square(found, job, point) else find_taps(found, job, point))
    if job.grid_grad == NULL:
        while left:
            source, out = <real*>job.input + plane * cells, <real*>job.output + plane * job.points + first
            planes = ABREAST if left >= ABREAST else 3 if left == 3 else 1
            if planes == ABREAST:
                weigh_planes(job, out, source, cells, taps, starts, count, ABREAST)
            elif planes == 3:
                weigh_planes(job, out, source, cells, taps, starts, count, 3)
            else:
                weigh_planes(job, out, source, cells, taps, starts, count, 1)
            plane, left = plane + planes, left - planes
        return
    for tap in range(starts[count]):
        pulls[tap] = 0
    for plane in range(image * job.channels, (image + 1) * job.channels):
        source, out = <real*>job.input + plane * cells, <real*>job.output + plane * job.points + first
        for i in range(count):
            for tap in range(starts[i], starts[i + 1]):
                pulls[tap] += out[i] * source[taps[tap].offset]
                if job.input_grad != NULL:
                    (<real*>job.input_grad)[plane * cells + taps[tap].offset] += <real>taps[tap].weight * out[i]
    for i in range(count):
        for axis in range(job.rank):
            total = 0
            for tap in range(starts[i], starts[i + 1]):
                total += pulls[tap] * taps[tap].slopes[axis]
            (<real*>job.grid_grad)[corner + i * job.rank + axis] = <real>total


cdef void sample_items(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    """An item is a run of points, or a whole image when points add onto its gradient."""
    cdef const Sampling* job = <Sampling*>job_
    cdef idx runs = ceil_div(job.points, POINTS), item = 1 if job.input_grad == NULL else runs
    for run in range(begin * item, end * item):
        if job.size == 4:
            sample_points(job, run // runs, run % runs * POINTS, <float*>job.grid, <Tap*>scratch)
        else:
            sample_points(job, run // runs, run % runs * POINTS, <double*>job.grid, <Tap*>scratch)


cdef int sample_grid(const Sampling* job) except -1:
    """Bicubic sampling is for two dimensions only."""
    cdef idx items = job.batch * (ceil_div(job.points, POINTS) if job.input_grad == NULL else 1)
    return parallel_for(sample_items, <void*>job, items, job.batch * job.points * (20 + 3.0 * job.channels),
                        POINTS * MOST_TAPS * sizeof(Tap))
