"""Running sums, products and extremes. Blocks of any dtype are scanned as float64 or int64, and rounded once."""
from libc.math cimport exp, fabs, log1p
from libc.stdint cimport int64_t
from libc.string cimport memmove

from bt._core.kernels.cast cimport convert
from bt._core.kernels.elements cimport ceil_div, code_of, greater_of, idx, item_size
from bt._core.runtime.threads cimport Task, parallel_for

ctypedef fused wide:
    int64_t
    double

cdef enum:
    BLOCK = 1024


cdef inline void add_along(wide* line, idx count) noexcept nogil:
    """Adds four elements up on their own, so that only one addition in four waits for the running total."""
    cdef wide total = (line - 1)[0], a, b, c, d
    cdef idx done = 0
    while done + 4 <= count:
        a = line[done]
        b = a + line[done + 1]
        c = b + line[done + 2]
        d = c + line[done + 3]
        line[done], line[done + 1], line[done + 2] = total + a, total + b, total + c
        total += d
        line[done + 3] = total
        done += 4
    for i in range(count - done):
        total += line[done + i]
        line[done + i] = total


cdef inline double add_logs(double a, double b) noexcept nogil:
    return greater_of(a, b) + log1p(exp(0.0 if a == b else -fabs(a - b)))


cdef inline void track_extremes(const Sweep* sweep, bint maxima, wide* restrict cells, idx rows, idx width,
                                int64_t* restrict positions, idx row) noexcept nogil:
    """The last of equal extremes wins, and NaN stays."""
    cdef bint better
    cdef wide x, best = (cells - 1)[0]
    cdef int64_t at = 0
    if sweep.inner == 1:
        at = (positions - 1)[0]
        for i in range(rows):
            x = cells[i]
            if (not x < best if maxima else not x > best) and (best == best or x != x):
                best, at = x, row + i
            cells[i], positions[i] = best, at
        return
    for i in range(rows):
        for j in range(width):
            x, best, at = cells[j], cells[j - width], positions[j - sweep.inner]
            better = (x >= best if maxima else x <= best) | (x != x)
            cells[j] = x if better else best
            positions[j] = row + i if better else at
        cells += width
        positions += sweep.inner


cdef inline void scan_rows(const Sweep* sweep, wide* cells, idx rows, idx width, idx offset, idx row) noexcept nogil:
    """Scans rows that start at `offset` in the array. The row before them, at cells[-width], is scanned already."""
    cdef idx count = rows * width, i
    cdef wide total = (cells - 1)[0]
    if sweep.scan == SUMS:
        if width == 1:
            add_along(cells, count)
        else:
            for i in range(count):
                cells[i] += cells[i - width]
    elif sweep.scan == PRODUCTS:
        if width == 1:
            for i in range(count):
                total *= cells[i]
                cells[i] = total
        else:
            for i in range(count):
                cells[i] *= cells[i - width]
    elif sweep.scan == MAXIMA:
        track_extremes(sweep, True, cells, rows, width, sweep.positions + offset, row)
    elif sweep.scan == MINIMA:
        track_extremes(sweep, False, cells, rows, width, sweep.positions + offset, row)
    elif wide is double:
        for i in range(count):
            cells[i] = add_logs(cells[i - width], cells[i])


cdef inline idx planes_in_block(const Sweep* sweep) noexcept nogil:
    return max(<idx>BLOCK // (sweep.length * sweep.inner), 1)


cdef inline idx strip_width(const Sweep* sweep) noexcept nogil:
    """Wide rows are cut into strips, and into two at least, for the threads."""
    return sweep.inner if sweep.inner <= BLOCK // 2 else ceil_div(sweep.inner, max(ceil_div(sweep.inner, BLOCK), 2))


cdef void scan_task(const Sweep* sweep, idx begin, idx end, wide* scratch) noexcept nogil:
    """An item is a strip of one plane, or as many whole planes as fill a block."""
    cdef idx inner = sweep.inner, length = sweep.length, strip = strip_width(sweep), strips = ceil_div(inner, strip)
    cdef idx batch = planes_in_block(sweep) if strips == 1 else 1
    cdef idx item, plane, planes, column, width, row, rows, offset, start, skipped, j
    cdef int code = code_of(<wide>0)
    cdef wide* block = scratch + <idx>BLOCK
    for item in range(begin, end):
        plane, column = item // strips * batch, item % strips * strip
        planes, width, row = min(batch, sweep.outer - plane), min(strip, inner - column), 0
        while row < length:
            rows = min(length - row, <idx>BLOCK // width) if strips == 1 else 1
            offset, skipped = (plane * length + row) * inner + column, row == 0
            convert(planes * rows * width, block, code, sweep.data + offset * item_size(sweep.code), sweep.code)
            for j in range(planes):
                start = j * rows * width
                if skipped and sweep.positions != NULL:
                    for k in range(width):
                        sweep.positions[offset + start + k] = 0
                scan_rows(sweep, block + start + skipped * width, rows - skipped, width,
                          offset + start + skipped * inner, row + skipped)
            convert(planes * rows * width, sweep.out + offset * item_size(sweep.out_code), sweep.out_code, block, code)
            memmove(block - width, block + (rows - 1) * width, width * sizeof(wide))
            row += rows


cdef int run_scan(Sweep* sweep, bint floating) except -1:
    """The array may not be empty."""
    cdef idx strips = ceil_div(sweep.inner, strip_width(sweep))
    cdef idx items = sweep.outer * strips if strips > 1 else ceil_div(sweep.outer, planes_in_block(sweep))
    cdef double cost = sweep.outer * sweep.length * sweep.inner * (30.0 if sweep.scan == LOG_SUMS else 0.5)
    cdef Task task = <Task>scan_task[double] if floating else <Task>scan_task[int64_t]
    return parallel_for(task, sweep, items, cost, 2 * BLOCK * sizeof(double))
