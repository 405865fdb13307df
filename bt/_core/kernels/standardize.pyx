"""The passes of the normalisation layers. Every sum is taken about a center, so a large mean costs no accuracy."""
from libc.math cimport sqrt
from libc.string cimport memset

from bt._core.kernels.elements cimport ceil_div, mad, real
from bt._core.kernels.lanes cimport Sums, powers, products
from bt._core.runtime.memory cimport allocate, release
from bt._core.runtime.threads cimport Task, parallel_for

cdef enum:
    WIDTH = 256  # channels that are summed side by side when they are the last axis
    BLOCK_CELLS = 4096  # of one channel in one partial sum, when they are not
    SAMPLES = 16
    ROWS_AHEAD = 4

cdef struct Folding:
    const Channels* source
    idx height  # of a block, along the outer axis
    Sums* partials  # blocks by channels


cdef inline void measure_row(const Rows* job, idx row, real* center, real* shift) noexcept nogil:
    """One pass about zero is enough, unless the mean proves large beside the deviation."""
    cdef real* x = <real*>job.x + row * job.n
    cdef double share = 1.0 / job.n, residue = 0, variance = 0
    cdef Sums sums
    center[0] = 0
    for _ in range(2):
        center[0] += <real>residue
        sums = powers(x, center[0], job.n)
        residue = sums.plain * share if job.centered else 0
        variance = sums.weighted * share - residue * residue
        if 4 * residue * residue <= variance:
            break
    shift[0], (<real*>job.means)[row] = <real>residue, <real>(center[0] + residue)
    (<real*>job.scales)[row] = <real>(1 / sqrt((0 if variance < 0 else variance) + job.eps))


cdef inline void write_row(const Rows* job, real* restrict out, real* x, real center, real shift,
                           real scale) noexcept nogil:
    cdef real* weight = <real*>job.weight
    cdef real* bias = <real*>job.bias
    cdef real value
    for i in range(job.n):
        value = (x[i] - center - shift) * scale
        if weight != NULL:
            value *= weight[i]
        if bias != NULL:
            value += bias[i]
        out[i] = value


cdef void forward_rows(const Rows* job, idx begin, idx end, real* _scratch) noexcept nogil:
    """Short rows are measured several at a time, so that the latencies of their sums and roots overlap."""
    cdef real[ROWS_AHEAD] centers, shifts
    cdef idx ahead = ROWS_AHEAD if job.n <= 256 else 1, count, row, i
    while begin < end:
        count = min(ahead, end - begin)
        for i in range(count):
            measure_row(job, begin + i, &centers[i], &shifts[i])
        for i in range(count):
            row = begin + i
            write_row(job, <real*>job.out + row * job.n, <real*>job.x + row * job.n, centers[i], shifts[i],
                      (<real*>job.scales)[row])
        begin += count


cdef inline void add_parameter_gradients(real* restrict weight, real* restrict bias, real* x, real* grad, real center,
                                         real scale, idx n) noexcept nogil:
    for i in range(n):
        weight[i] = mad(<real>((x[i] - center) * scale), grad[i], weight[i])
        bias[i] += grad[i]


cdef void backward_rows(const Rows* job, idx begin, idx end, real* scaled) noexcept nogil:
    cdef idx n = job.n, row, i
    cdef real* weight = <real*>job.weight
    cdef real* x
    cdef real* out
    cdef real* grad
    cdef real* partial
    cdef real center, scale, slope, shift
    cdef double share = 1.0 / n
    cdef Sums sums
    for row in range(begin * BLOCK_ROWS, min(end * BLOCK_ROWS, job.rows)):
        x, out, grad = <real*>job.x + row * n, <real*>job.out + row * n, <real*>job.grad + row * n
        center, scale = (<real*>job.means)[row], (<real*>job.scales)[row]
        if weight != NULL:
            for i in range(n):
                scaled[i] = grad[i] * weight[i]
            grad = scaled
        sums = products(grad, x, center, n)
        slope, shift = <real>(sums.weighted * share * scale * scale), <real>(sums.plain * share if job.centered else 0)
        if job.partials != NULL:  # here, to fill the wait for those sums
            partial = <real*>job.partials + row // BLOCK_ROWS * 2 * n
            if row % BLOCK_ROWS == 0:
                memset(partial, 0, 2 * n * sizeof(real))
            add_parameter_gradients(partial, partial + n, x, <real*>job.grad + row * n, center, scale, n)
        for i in range(n):
            out[i] = (grad[i] - shift - (x[i] - center) * slope) * scale


cdef void forward_groups(const Rows* job, idx begin, idx end, real* _scratch) noexcept nogil:
    cdef idx runs = job.n // job.inner, inner = job.inner, row, run, channel, i
    cdef real* x
    cdef real* out
    cdef real center, residue, gain, shift
    for row in range(begin, end):
        measure_row(job, row, &center, &residue)
        for run in range(runs):
            x, out = <real*>job.x + row * job.n + run * inner, <real*>job.out + row * job.n + run * inner
            channel = row % job.groups * runs + run
            gain = (<real*>job.scales)[row] * (<real>1 if job.weight == NULL else (<real*>job.weight)[channel])
            shift = (<real>0 if job.bias == NULL else (<real*>job.bias)[channel]) - residue * gain
            for i in range(inner):
                out[i] = mad(<real>(x[i] - center), gain, shift)


cdef void backward_groups(const Rows* job, idx begin, idx end, real* gains) noexcept nogil:
    cdef idx runs = job.n // job.inner, inner = job.inner, channels = runs * job.groups, row, run, first, i
    cdef real* x
    cdef real* out
    cdef real* grad
    cdef real* partial
    cdef real center, scale, slope, shift, gain
    cdef Sums sums, total
    for row in range(begin, end):
        x, out, grad = <real*>job.x + row * job.n, <real*>job.out + row * job.n, <real*>job.grad + row * job.n
        center, scale, first = (<real*>job.means)[row], (<real*>job.scales)[row], row % job.groups * runs
        total = Sums(0, 0)
        for run in range(runs):
            sums = products(grad + run * inner, x + run * inner, center, inner)
            gains[run] = scale if job.weight == NULL else scale * (<real*>job.weight)[first + run]
            total.plain += sums.plain * gains[run]
            total.weighted += sums.weighted * gains[run]
            if job.partials != NULL:
                partial = <real*>job.partials + row // job.groups * 2 * channels + first + run
                partial[0], partial[channels] = <real>(sums.weighted * scale), <real>sums.plain
        slope, shift = <real>(-total.weighted / job.n * scale * scale), <real>(-total.plain / job.n)
        for run in range(runs):
            gain = gains[run]
            for i in range(run * inner, (run + 1) * inner):
                out[i] = mad(<real>(x[i] - center), slope, mad(grad[i], gain, shift))


cdef int standardize_rows(Rows* job) except -1:
    cdef double cost = job.rows * (20 + 0.1 * job.size * job.n)
    cdef Task task
    if job.groups and job.grad == NULL:
        task = <Task>forward_groups[float] if job.size == 4 else <Task>forward_groups[double]
        return parallel_for(task, job, job.rows, cost, 0)
    if job.groups:
        task = <Task>backward_groups[float] if job.size == 4 else <Task>backward_groups[double]
        return parallel_for(task, job, job.rows, 2 * cost, job.n // job.inner * job.size)
    if job.grad == NULL:
        task = <Task>forward_rows[float] if job.size == 4 else <Task>forward_rows[double]
        return parallel_for(task, job, job.rows, cost, 0)
    task = <Task>backward_rows[float] if job.size == 4 else <Task>backward_rows[double]
    return parallel_for(task, job, ceil_div(job.rows, BLOCK_ROWS), 2 * cost, job.n * job.size)


cdef void fold_planes(const Folding* job, idx begin, idx end, real* _scratch) noexcept nogil:
    cdef const Channels* source = job.source
    cdef idx item, first, at
    cdef Sums total, sums
    cdef real center
    for item in range(begin, end):
        first, total = item // source.channels * job.height, Sums(0, 0)
        center = (<real*>source.centers)[item % source.channels]
        at = (first * source.channels + item % source.channels) * source.inner
        for _ in range(min(job.height, source.outer - first)):
            if source.grad == NULL:
                sums = powers(<real*>source.x + at, center, source.inner)
            else:
                sums = products(<real*>source.grad + at, <real*>source.x + at, center, source.inner)
            total.plain += sums.plain
            total.weighted += sums.weighted
            at += source.channels * source.inner
        job.partials[item] = total


cdef void fold_columns(const Folding* job, idx begin, idx end, real* _scratch) noexcept nogil:
    cdef const Channels* source = job.source
    cdef idx strips = ceil_div(source.channels, WIDTH), item, block, first, width, row, j
    cdef real[WIDTH] plain, weighted
    cdef real* x
    cdef real* grad
    cdef real* centers
    cdef real offset
    for item in range(begin, end):
        block, first = item // strips, item % strips * WIDTH
        width, centers = min(<idx>WIDTH, source.channels - first), <real*>source.centers + first
        for j in range(width):
            plain[j] = weighted[j] = 0
        for row in range(block * job.height, min((block + 1) * job.height, source.outer)):
            x = <real*>source.x + row * source.channels + first
            if source.grad == NULL:
                for j in range(width):
                    offset = x[j] - centers[j]
                    plain[j] += offset
                    weighted[j] += offset * offset
            else:
                grad = <real*>source.grad + row * source.channels + first
                for j in range(width):
                    plain[j] += grad[j]
                    weighted[j] += grad[j] * (x[j] - centers[j])
        for j in range(width):
            job.partials[block * source.channels + first + j] = Sums(plain[j], weighted[j])


cdef int fold_channels(const Channels* source, real* plain, real* weighted, double divisor) except -1:
    """Each channel's `products` with the gradient, or without one its `powers`, over a divisor."""
    cdef idx channels = source.channels, block, j
    cdef Folding job = Folding(source, BLOCK_ROWS if source.inner == 1 else ceil_div(BLOCK_CELLS, source.inner), NULL)
    cdef idx blocks = ceil_div(source.outer, job.height)
    cdef double cost = 0.06 * source.size * source.outer * channels * source.inner
    cdef size_t size = blocks * channels * sizeof(Sums)
    job.partials = <Sums*>allocate(size)
    if source.inner == 1:
        parallel_for(<Task>fold_columns[real], &job, blocks * ceil_div(channels, WIDTH), cost, 0)
    else:
        parallel_for(<Task>fold_planes[real], &job, blocks * channels, cost, 0)
    for block in range(1, blocks):
        for j in range(channels):
            job.partials[j].plain += job.partials[block * channels + j].plain
            job.partials[j].weighted += job.partials[block * channels + j].weighted
    for j in range(channels):
        plain[j], weighted[j] = <real>(job.partials[j].plain / divisor), <real>(job.partials[j].weighted / divisor)
    release(<char*>job.partials, size)
    return 0


cdef void guess_means(const Channels* job, real* means) noexcept:
    cdef idx cells = job.outer * job.inner, samples = min(cells, <idx>SAMPLES), cell, i, j
    cdef real* x
    cdef real share = <real>1 / samples
    memset(means, 0, job.channels * sizeof(real))
    for i in range(samples):
        cell = <idx>((i + (i * 0.618034 - <int>(i * 0.618034))) * cells / samples)  # off the grid of an image
        x = <real*>job.x + cell // job.inner * job.channels * job.inner + cell % job.inner
        for j in range(job.channels):
            means[j] += x[j * job.inner] * share


cdef int moments_typed(Channels* job, real* variances) except -1:
    cdef real* means = <real*>job.centers
    cdef real* residues = variances + job.channels
    cdef real guess
    cdef bint poor_guess
    guess_means(job, means)
    for _ in range(2):
        fold_channels(job, residues, variances, job.outer * job.inner)
        poor_guess = False
        for j in range(job.channels):
            guess = means[j]
            means[j] += residues[j]
            variances[j] -= residues[j] * residues[j]
            poor_guess |= residues[j] * residues[j] > 4 * variances[j]
            variances[j] = 0 if variances[j] < 0 else variances[j]
            residues[j] -= means[j] - guess
        if not poor_guess:
            break
    return 0


cdef int channel_moments(Channels* job, char* variances) except -1:
    """Puts the means in `centers`. `variances` gets the biased variances, and then what rounding took from each mean.

    One pass about a sampled guess of the mean is enough, unless the guess proves far off.
    """
    return moments_typed(job, <float*>variances) if job.size == 4 else moments_typed(job, <double*>variances)


cdef int channel_products(Channels* job, char* plain, char* weighted) except -1:
    """Each channel's sums of grad and of grad * (x - center)."""
    if job.size == 4:
        return fold_channels(job, <float*>plain, <float*>weighted, 1)
    return fold_channels(job, <double*>plain, <double*>weighted, 1)


cdef inline void map_line(const ChannelMap* job, real* restrict out, idx at, idx n, idx channel,
                          idx step) noexcept nogil:
    cdef real* x = <real*>job.source.x + at
    cdef real* grad = <real*>job.source.grad + at
    cdef real* centers = <real*>job.source.centers + channel
    cdef real* scales = <real*>job.scales + channel
    cdef real* shifts = <real*>job.shifts + channel
    cdef real* grad_scales = <real*>job.grad_scales + channel
    if job.source.grad == NULL:
        for i in range(n):
            out[i] = mad(<real>(x[i] - centers[i * step]), scales[i * step], shifts[i * step])
    else:
        for i in range(n):
            out[i] = mad(<real>(x[i] - centers[i * step]), scales[i * step],
                         mad(grad[i], grad_scales[i * step], shifts[i * step]))


cdef void map_lines(const ChannelMap* job, idx begin, idx end, real* _scratch) noexcept nogil:
    cdef idx channels = job.source.channels, inner = job.source.inner, channel = begin % channels
    for line in range(begin, end):
        if inner == 1:
            map_line(job, <real*>job.out + line * channels, line * channels, channels, 0, 1)
        else:
            map_line(job, <real*>job.out + line * inner, line * inner, inner, channel, 0)
            channel = channel + 1 if channel + 1 < channels else 0


cdef int map_channels(ChannelMap* job) except -1:
    cdef Channels* source = &job.source
    cdef Task task = <Task>map_lines[float] if source.size == 4 else <Task>map_lines[double]
    return parallel_for(task, job, source.outer * (1 if source.inner == 1 else source.channels),
                        0.06 * source.size * source.outer * source.channels * source.inner, 0)
