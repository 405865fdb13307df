"""Folds each fiber of an array to one value.

Short blocks are folded in vector lanes of the data's own type and combined in float64 or int64, so error does not
grow with length. Blocks and their order follow from the shape alone, which gives the same bits at any thread count.
"""
from libc.math cimport NAN, fabs, fabsf
from libc.stdint cimport INT32_MIN, UINT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from bt._core.kernels.cast cimport convert
from bt._core.kernels.elements cimport (
    BFLOAT16, FLOAT32, FLOAT64, INT32, INT64, UINT8, ceil_div, idx, item_size, number, widened,
)
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.memory cimport allocate, release
from bt._core.runtime.threads cimport Task, parallel_for
from bt._core.runtime.vector cimport bits, bits64, from_bits, from_bits64

ctypedef fused lane:
    uint8_t
    int32_t
    int64_t
    float
    double

ctypedef fused wide:
    int64_t
    double

cdef enum:
    LANES = 32
    RUN = 2048  # elements of a contiguous fiber folded before the lanes are combined
    DEPTH = 32  # rows of neighbouring fibers folded before the same
    WIDTH = 1024  # neighbouring fibers folded together
    BATCH = 256  # contiguous fibers converted to the output dtype together
    ENOUGH_ITEMS = 32  # with fewer fibers than this, long ones are cut into pieces for the threads
    PIECE = 16384
    CONVERTED = 8192  # elements of a dtype with no loops that are widened together, or DEPTH rows if more
    SHORT = 24  # contiguous fibers up to this length are transposed, so that vectors run across them
    SEARCHED = 512  # the block in which the position of an extreme is looked for

cdef struct Job:
    Fibers fibers
    Fold fold
    idx piece, pieces
    char* out
    int out_code
    double divisor
    int64_t* positions
    Task task


cdef int accumulator_of(int code) noexcept nogil:
    return FLOAT64 if widened(code) == FLOAT32 or code == FLOAT64 else INT64


cdef Fold continuation_of(Fold fold) noexcept nogil:
    """The fold that joins partial results."""
    return SUM if fold == SQUARES or fold == MAGNITUDES else fold


cdef inline lane term(Fold fold, lane x, lane center) noexcept nogil:
    if lane is float:
        if fold == MAGNITUDES:
            return fabsf(x)
    elif lane is double:
        if fold == MAGNITUDES:
            return fabs(x)
    return (x - center) * (x - center) if fold == SQUARES else x


cdef inline lane join(Fold fold, lane a, lane b) noexcept nogil:
    cdef lane extreme
    if fold != MAXIMUM and fold != MINIMUM:
        return a * b if fold == PRODUCT else a + b
    extreme = (b if b > a else a) if fold == MAXIMUM else (b if b < a else a)
    # A NaN in `b` sets every bit, which is a NaN too. Unlike a second select, this always vectorises.
    if lane is float:
        return from_bits(bits(extreme) | -<uint32_t>(b != b))
    elif lane is double:
        return from_bits64(bits64(extreme) | -<uint64_t>(b != b))
    else:
        return extreme


cdef inline float float_extreme(Fold fold, const uint32_t* words, idx n) noexcept nogil:
    """Compares the bits as integers, which is faster than keeping NaNs through float comparisons."""
    cdef int32_t highest = INT32_MIN
    cdef uint32_t lowest = 0, nearest = UINT32_MAX  # the most negative, and the nearest to zero if all have one sign
    cdef idx i
    for i in range(n):
        highest, lowest, nearest = max(highest, <int32_t>words[i]), max(lowest, words[i]), min(nearest, words[i])
    if highest > 0x7F800000 or lowest > 0xFF800000U:
        return NAN
    if fold == MAXIMUM:
        return from_bits(<uint32_t>highest if highest >= 0 else nearest)
    return from_bits(lowest if lowest >> 31 else nearest)


cdef inline lane fold_run(Fold fold, const number* data, idx n, lane center) noexcept nogil:
    """Folds n >= 1 contiguous elements."""
    cdef lane[LANES] lanes
    cdef lane total
    cdef idx done = 1, j
    if lane is float and number is float:
        if fold == MAXIMUM or fold == MINIMUM:
            return float_extreme(fold, <const uint32_t*>data, n)
    if n < 8:
        total = term(fold, <lane>data[0], center)
    else:
        done = 8
        if n >= LANES:
            for j in range(LANES):
                lanes[j] = term(fold, <lane>data[j], center)
            done = LANES
            while done + LANES <= n:
                for j in range(LANES):
                    lanes[j] = join(fold, lanes[j], term(fold, <lane>data[done + j], center))
                done += LANES
            if fold == MAXIMUM or fold == MINIMUM:  # these may see an element twice, so the tail is a whole block
                for j in range(LANES):
                    lanes[j] = join(fold, lanes[j], <lane>data[n - LANES + j])
                done = n
            for j in range(8):
                lanes[j] = join(fold, join(fold, lanes[j], lanes[j + 8]), join(fold, lanes[j + 16], lanes[j + 24]))
        else:
            for j in range(8):
                lanes[j] = term(fold, <lane>data[j], center)
        while done + 8 <= n:
            for j in range(8):
                lanes[j] = join(fold, lanes[j], term(fold, <lane>data[done + j], center))
            done += 8
        for j in range(4):
            lanes[j] = join(fold, lanes[j], lanes[j + 4])
        total = join(fold, join(fold, lanes[0], lanes[2]), join(fold, lanes[1], lanes[3]))
    for j in range((n - done) & 7):
        total = join(fold, total, term(fold, <lane>data[done + j], center))
    return total


cdef inline void fold_rows(Fold fold, lane* restrict lanes, const number* data, idx step, idx rows, idx width,
                           const number* centers) noexcept nogil:
    """Folds rows >= 1 onto one, four at a time."""
    cdef idx done = 1, j
    cdef lane center = 0
    for j in range(width):
        lanes[j] = term(fold, <lane>data[j], <lane>centers[j] if fold == SQUARES else center)
    while done + 4 <= rows:
        row = data + done * step
        for j in range(width):
            if fold == SQUARES:
                center = <lane>centers[j]
            lanes[j] = join(fold, lanes[j], join(
                fold,
                join(fold, term(fold, <lane>row[j], center), term(fold, <lane>row[j + step], center)),
                join(fold, term(fold, <lane>row[j + 2 * step], center), term(fold, <lane>row[j + 3 * step], center))))
        done += 4
    while done < rows:
        row = data + done * step
        for j in range(width):
            lanes[j] = join(fold, lanes[j], term(fold, <lane>row[j], <lane>centers[j] if fold == SQUARES else center))
        done += 1


cdef inline bint in_own_lanes(Fold fold, number _example) noexcept nogil:
    if number is float:
        return fold != PRODUCT
    elif number is double:
        return True
    else:
        return fold == MAXIMUM or fold == MINIMUM


cdef inline bint out_of_range(Fold fold, number partial) noexcept nogil:
    """Whether float32 lanes may have overflowed, or squares vanished, where float64 would hold them."""
    if number is float:
        if fold != MAXIMUM and fold != MINIMUM:
            return (not fabsf(partial) < <float>3e38) | (fold == SQUARES) & (partial < <float>1e-30)
    return False


cdef inline wide fold_fiber(Fold fold, const number* data, idx n, number center, wide _example) noexcept nogil:
    cdef wide total = 0, partial
    cdef number narrow = 0
    cdef idx done = 0, count
    while done < n:
        count = min(n - done, <idx>RUN)
        if in_own_lanes(fold, center):
            narrow = fold_run[number, number](fold, data + done, count, center)
            partial = <wide>narrow
        if not in_own_lanes(fold, center) or out_of_range(fold, narrow):
            partial = fold_run[number, wide](fold, data + done, count, <wide>center)
        total = join(fold, total, partial) if done else partial
        done += count
    return total


cdef inline void fold_columns(Fold fold, wide* totals, const number* data, idx step, idx rows, idx width,
                              const number* centers) noexcept nogil:
    cdef number[WIDTH] narrow
    cdef wide[WIDTH] block
    cdef idx done = 0, count, j
    cdef int redo
    while done < rows:
        count = min(rows - done, <idx>DEPTH)
        partials = &block[0] if done else totals
        redo = not in_own_lanes(fold, <number>0)
        if not redo:
            fold_rows[number, number](fold, narrow, data + done * step, step, count, width, centers)
            for j in range(width):
                redo |= out_of_range(fold, narrow[j])
                partials[j] = <wide>narrow[j]
        if redo:
            fold_rows[wide, number](fold, partials, data + done * step, step, count, width, centers)
        if done:
            for j in range(width):
                totals[j] = join(fold, totals[j], block[j])
        done += count


cdef void emit(const Job* job, wide* totals, idx count, idx position) noexcept nogil:
    if wide is double:
        if job.divisor != 1:
            for j in range(count):
                totals[j] /= job.divisor
        if job.fold == SUM:
            for j in range(count):
                totals[j] += 0.0  # a sum of negative zeros starts from +0.0
    convert(count, job.out + position * item_size(job.out_code), job.out_code, totals, accumulator_of(job.fibers.code))


cdef inline void fold_contiguous(Fold fold, const Job* job, idx begin, idx end, const number* data,
                                 wide* totals) noexcept nogil:
    cdef const Fibers* fibers = &job.fibers
    cdef idx fiber = begin // job.pieces, start = begin % job.pieces * job.piece, count
    cdef number center = 0
    while begin < end:
        count = min(end - begin, <idx>BATCH)
        for i in range(count):
            if fold == SQUARES and fibers.centers != NULL:
                center = (<const number*>fibers.centers)[fiber]
            totals[i] = fold_fiber(fold, data + fiber * fibers.outer_step + start,
                                   min(job.piece, fibers.length - start), center, <wide>0)
            start += job.piece
            if start >= fibers.length:
                fiber, start = fiber + 1, 0
        emit(job, totals, count, begin)
        begin += count


cdef inline void fold_strided(Fold fold, const Job* job, idx begin, idx end, const number* data,
                              wide* totals) noexcept nogil:
    cdef const Fibers* fibers = &job.fibers
    cdef number[WIDTH] centers
    cdef idx inner = fibers.inner, across = ceil_div(inner, WIDTH), column = begin % across * WIDTH
    cdef idx plane = begin // across // job.pieces, piece = begin // across % job.pieces
    cdef idx rows, width, abreast, taken, j
    for _ in range(begin, end):
        rows, width = min(job.piece, fibers.length - piece * job.piece), min(inner - column, <idx>WIDTH)
        first = data + plane * fibers.outer_step + piece * job.piece * fibers.step + column
        # Narrow rows that lie end to end are read as fewer, wider ones, so that they fill the vectors.
        abreast = 16 if inner <= WIDTH // 16 and fibers.step == inner and rows >= 64 else 1
        if fold == SQUARES:
            for j in range(width):
                centers[j] = (<const number*>fibers.centers)[plane * inner + column + j] if fibers.centers else 0
            for j in range(width, width * abreast):
                centers[j] = centers[j - width]
        taken = rows - rows % 16 if abreast > 1 else rows
        fold_columns(fold, totals, first, fibers.step * abreast, taken // abreast if abreast > 1 else rows,
                     width * abreast, centers)
        for j in range((rows - taken) * width):
            totals[j] = join(fold, totals[j], term(fold, <wide>first[taken * width + j],
                                                   <wide>centers[j] if fold == SQUARES else <wide>0))
        while abreast > 1:
            abreast //= 2
            for j in range(width * abreast):
                totals[j] = join(fold, totals[j], totals[j + width * abreast])
        emit(job, totals, width, (plane * job.pieces + piece) * inner + column)
        column += width
        if column == inner:
            column, piece = 0, piece + 1
            if piece == job.pieces:
                plane, piece = plane + 1, 0


cdef inline void fold_items(Fold fold, const Job* job, idx begin, idx end, const number* data) noexcept nogil:
    cdef double[WIDTH] totals
    if number is float or number is double:
        if job.fibers.inner == 1:
            fold_contiguous(fold, job, begin, end, data, &totals[0])
        else:
            fold_strided(fold, job, begin, end, data, &totals[0])
    elif job.fibers.inner == 1:
        fold_contiguous(fold, job, begin, end, data, <int64_t*>totals)
    else:
        fold_strided(fold, job, begin, end, data, <int64_t*>totals)


cdef void fold_task(const Job* job, idx begin, idx end, number* _scratch) noexcept nogil:
    data = <const number*>job.fibers.data
    if job.fold == SUM:
        fold_items(SUM, job, begin, end, data)
    elif job.fold == MAXIMUM:
        fold_items(MAXIMUM, job, begin, end, data)
    elif job.fold == MINIMUM:
        fold_items(MINIMUM, job, begin, end, data)
    elif job.fold == PRODUCT:
        fold_items(PRODUCT, job, begin, end, data)
    elif number is float or number is double:
        if job.fold == SQUARES:
            fold_items(SQUARES, job, begin, end, data)
        else:
            fold_items(MAGNITUDES, job, begin, end, data)


cdef inline bint beats(Fold fold, number x, number best) noexcept nogil:
    """The first NaN wins, and otherwise the first of the extremes."""
    return (best == best) & ((not x <= best) if fold == MAXIMUM else (not x >= best))


cdef inline idx locate_in_fiber(Fold fold, const number* data, idx n) noexcept nogil:
    """Finds the best block with vectors, and only searches that one."""
    cdef number best = 0, extreme
    cdef idx start = 0, block = 0
    cdef uint32_t first = SEARCHED, i
    while start < n:
        extreme = fold_run[number, number](fold, data + start, min(n - start, <idx>SEARCHED), 0)
        if start == 0 or beats(fold, extreme, best):
            best, block = extreme, start
        start += SEARCHED
    data += block
    for i in range(<uint32_t>min(n - block, <idx>SEARCHED)):
        first = min(first, i | <uint32_t>((data[i] == best) | (data[i] != data[i])) - 1U)
    return block + (first & (SEARCHED - 1))  # in range even if another thread has changed the data


cdef inline void locate_items(Fold fold, const Job* job, idx begin, idx end, const number* data) noexcept nogil:
    cdef const Fibers* fibers = &job.fibers
    cdef idx across = ceil_div(fibers.inner, WIDTH), width, column, item, i, j
    cdef number[WIDTH] best
    cdef int64_t[WIDTH] at
    values = <number*>job.out
    if fibers.inner == 1:
        for item in range(begin, end):
            job.positions[item] = locate_in_fiber(fold, data + item * fibers.outer_step, fibers.length)
            values[item] = data[item * fibers.outer_step + job.positions[item]]
        return
    for item in range(begin, end):
        column = item % across * WIDTH
        width = min(fibers.inner - column, <idx>WIDTH)
        row = data + item // across * fibers.outer_step + column
        for j in range(width):
            best[j], at[j] = row[j], 0
        for i in range(1, fibers.length):
            row += fibers.step
            for j in range(width):
                x, held, where = row[j], best[j], at[j]
                better = beats(fold, <number>x, held)
                best[j] = x if better else held
                at[j] = i if better else where
        column += item // across * fibers.inner
        for j in range(width):
            values[column + j], job.positions[column + j] = best[j], at[j]


cdef void locate_task(const Job* job, idx begin, idx end, number* _scratch) noexcept nogil:
    if job.fold == MAXIMUM:
        locate_items(MAXIMUM, job, begin, end, <const number*>job.fibers.data)
    else:
        locate_items(MINIMUM, job, begin, end, <const number*>job.fibers.data)


cdef inline float quarter_of(uint32_t word) noexcept nogil:
    return <float>0.25 * from_bits(word)


cdef void average_quarters(float* restrict out, const uint16_t* source, idx n, idx rest) noexcept nogil:
    """Widens four stretches of an even n bfloat16s to their mean, and the rest to a quarter of each.

    The sum is then a quarter of the source's, and cannot overflow. A word holds two elements, so nothing is shuffled.
    """
    cdef uint32_t word
    cdef float low, high
    cdef idx i
    for i in range(n // 2):
        low = high = <float>-0.0
        for stretch in range(4):
            memcpy(&word, source + stretch * n + 2 * i, 4)
            low, high = low + quarter_of(word << 16), high + quarter_of(word & 0xFFFF0000U)
        out[2 * i], out[2 * i + 1] = low, high
    for i in range(rest):
        out[n + i] = quarter_of(<uint32_t>source[4 * n + i] << 16)


cdef void fold_widened(const Job* job, idx begin, idx end, char* scratch) noexcept nogil:
    """Widens an item, or several that are whole small planes, and folds that copy while it is in cache."""
    cdef const Fibers* fibers = &job.fibers
    cdef Job part = job[0]
    cdef int code = widened(fibers.code), size = item_size(fibers.code)
    cdef idx across = ceil_div(fibers.inner, WIDTH), planes, plane, piece, column, rows, width, together, merged, i
    while begin < end:
        plane, piece, column = begin // across // job.pieces, begin // across % job.pieces, begin % across * WIDTH
        rows, width = min(job.piece, fibers.length - piece * job.piece), min(fibers.inner - column, <idx>WIDTH)
        together = rows if fibers.step == width or rows == 1 else 1  # rows with no gap between them
        first = fibers.data + (plane * fibers.outer_step + piece * job.piece * fibers.step + column) * size
        planes, merged = 1, 0
        if job.pieces * across == 1 and together == rows and fibers.outer_step == rows * width:
            planes = min(end - begin, max(<idx>CONVERTED // (rows * width), 1))
        if job.fold == SUM and fibers.code == BFLOAT16 and together == rows and rows * width >= 128:
            merged = rows // 8 * 2 if width > 1 else rows // 64 * 16
        if merged:
            for i in range(planes):
                average_quarters(<float*>scratch + i * (rows - 3 * merged) * width,
                                 <const uint16_t*>first + i * rows * width, merged * width, (rows - 4 * merged) * width)
        else:
            for i in range(rows // together):
                convert(planes * together * width, scratch + i * width * item_size(code), code,
                        first + i * fibers.step * size, fibers.code)
        rows, part.divisor = rows - 3 * merged, job.divisor / 4 if merged else job.divisor
        part.fibers = Fibers(scratch, code, planes, rows, width, rows * width, width, NULL)
        if fibers.centers != NULL:
            part.fibers.centers = fibers.centers + (plane * fibers.inner + column) * item_size(code)
        part.piece, part.pieces = rows, 1
        part.out = job.out + ((plane * job.pieces + piece) * fibers.inner + column) * item_size(job.out_code)
        job.task(&part, 0, planes, NULL)
        begin += planes


cdef void fold_transposed(const Job* job, idx begin, idx end, char* scratch) noexcept nogil:
    """An item is a batch of short contiguous fibers, which are folded as the columns of a copy."""
    cdef const Fibers* fibers = &job.fibers
    cdef Job part = job[0]
    cdef int size = item_size(fibers.code)
    cdef idx first, count
    for item in range(begin, end):
        first = item * BATCH
        count = min(fibers.outer - first, <idx>BATCH)
        copy_plane(scratch, count * size, size, fibers.data + first * fibers.outer_step * size, size,
                   fibers.outer_step * size, fibers.length, count, size)
        part.fibers = Fibers(scratch, fibers.code, 1, fibers.length, count, 0, count, NULL)
        if fibers.centers != NULL:
            part.fibers.centers = fibers.centers + first * size
        if job.positions != NULL:
            part.positions = job.positions + first
        part.out = job.out + first * item_size(job.out_code)
        job.task(&part, 0, 1, NULL)


cdef Task typed_task(const Job* job, number _example) noexcept:
    return <Task>fold_task[number] if job.positions == NULL else <Task>locate_task[number]


cdef int run(Job* job) except -1:
    cdef const Fibers* fibers = &job.fibers
    cdef int code = widened(fibers.code)
    if code == FLOAT32:
        job.task = typed_task[float](job, 0)
    elif code == FLOAT64:
        job.task = typed_task[double](job, 0)
    elif code == UINT8:
        job.task = typed_task[uint8_t](job, 0)
    elif code == INT32:
        job.task = typed_task[int32_t](job, 0)
    else:
        job.task = typed_task[int64_t](job, 0)
    items = fibers.outer * job.pieces * ceil_div(fibers.inner, WIDTH)
    cost = fibers.outer * fibers.length * fibers.inner * (0.03 + 0.02 * item_size(code)) + 4.0 * items
    if code != fibers.code:
        room = max(job.piece * min(fibers.inner, <idx>WIDTH), <idx>CONVERTED) * item_size(code)
        return parallel_for(<Task>fold_widened, job, items, cost, room)
    if fibers.inner == 1 and fibers.length <= SHORT and fibers.outer >= ENOUGH_ITEMS:
        return parallel_for(<Task>fold_transposed, job, ceil_div(fibers.outer, BATCH), cost, BATCH * SHORT * 8)
    return parallel_for(job.task, job, items, cost if job.positions == NULL else 2 * cost, 0)


cdef int fold_fibers(Fold fold, const Fibers* fibers, char* out, int out_code, double divisor) except -1:
    """Writes [outer, inner] results, each divided by `divisor`. Fibers may not be empty.

    They may be of any type that `widened` makes a `number`, and their centers are then of that one.
    """
    cdef Job job = Job(fibers[0], fold, fibers.length, 1, out, out_code, divisor, NULL, NULL)
    if widened(fibers.code) != fibers.code:
        job.piece = min(fibers.length, max(<idx>DEPTH, CONVERTED // fibers.inner))
    elif fibers.outer * ceil_div(fibers.inner, WIDTH) < ENOUGH_ITEMS:
        shortest = max(<idx>DEPTH, PIECE // min(max(fibers.inner, 1), <idx>WIDTH))
        job.piece = ceil_div(ceil_div(fibers.length, ENOUGH_ITEMS * 2), shortest) * shortest
    job.pieces = ceil_div(fibers.length, job.piece)
    if job.pieces == 1:
        return run(&job)
    cdef size_t size = fibers.outer * job.pieces * fibers.inner * 8
    job.out, job.out_code, job.divisor = allocate(size), accumulator_of(fibers.code), 1
    cdef Fibers partials = Fibers(job.out, job.out_code, fibers.outer, job.pieces, fibers.inner,
                                  job.pieces * fibers.inner, fibers.inner, NULL)
    cdef Job rest = Job(partials, continuation_of(fold), job.pieces, 1, out, out_code, divisor, NULL, NULL)
    try:
        run(&job)
        return run(&rest)
    finally:
        release(job.out, size)


cdef int locate_extremes(Fold fold, const Fibers* fibers, char* values, int64_t* positions) except -1:
    """Writes each fiber's maximum or minimum, and where it first stands. Fibers may not be empty."""
    cdef Job job = Job(fibers[0], fold, fibers.length, 1, values, fibers.code, 1, positions, NULL)
    return run(&job)
