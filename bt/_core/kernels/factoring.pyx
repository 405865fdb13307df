# distutils: extra_compile_args = -ffp-contract=fast -DCYTHON_CCOMPLEX=0
"""LU and Cholesky factors, and triangular solves.

Each halves its matrix until a narrow leaf is left, so nearly all the work is GEMM. Threads take whole matrices if
these are small, and otherwise share each product; `scratch` is NULL in that case. GEMM has no complex numbers, so a
complex matrix is one leaf.
"""
from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t
from libc.string cimport memset

from bt._core.kernels.axes cimport cell_count, locate
from bt._core.kernels.elements cimport FLOAT32, FLOAT64, ceil_div, idx
from bt._core.kernels.gemm cimport GEMM_SCRATCH, Matrix, Product, multiply, multiply_batches
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport parallel_for

ctypedef double complex twin

ctypedef fused number:
    float
    double
    twin

cdef enum:
    LEAF = 16
    STRIP = 32  # right-hand sides that a leaf solves side by side
    SHARED_FROM = 192  # the order from which threads share one matrix


cdef inline number* cell(number* origin, idx offset) noexcept nogil:
    return <number*>(<char*>origin + offset)


cdef inline double magnitude(number x) noexcept nogil:
    if number is twin:
        return fabs(x.real) + fabs(x.imag)
    else:
        return fabs(x)


cdef inline idx first_half(idx n) noexcept nogil:
    return ceil_div(n // 2, LEAF) * LEAF


cdef void subtract_multiple(idx n, number* out, const number* x, number factor) noexcept nogil:
    for i in range(n):
        out[i] = out[i] - x[i] * factor


cdef void divide(idx n, number* out, number divisor) noexcept nogil:
    for i in range(n):
        out[i] = out[i] / divisor


cdef void negate(number* c, idx lines, idx step, idx length) noexcept nogil:
    cdef number* line
    cdef number zero = 0
    for i in range(lines):
        line = cell(c, i * step)
        for j in range(length):
            line[j] = zero - line[j]


cdef int subtract_product(number* c, idx c_row, idx c_column, Matrix a, Matrix b, idx m, idx n, idx k,
                          char* scratch) except -1 nogil:
    """GEMM only adds, so c changes sign before and after. One of its axes is contiguous."""
    cdef Matrix target = Matrix(<char*>c, c_row, c_column)
    cdef Product product = Product(m, n, k, sizeof(number), a, b, target, target)
    for turn in range(2):
        if c_row == sizeof(number):
            negate(c, n, c_column, m)
        else:
            negate(c, m, c_row, n)
        if turn == 0 and scratch != NULL:
            multiply(&product, scratch)
        elif turn == 0:
            with gil:
                multiply_batches(&product, NULL, 0)
    return 0


cdef void solve_leaf(number* b, idx row, idx column, Matrix t, idx n, idx k, bint upper, bint unit) noexcept nogil:
    cdef number[LEAF][STRIP] rows
    cdef number[STRIP] sums
    cdef number total, factor
    cdef number* x
    cdef idx i, j, step, width, size = sizeof(number)
    cdef int lane
    if sizeof(number) == sizeof(twin) or k < 4 or n < 6:
        for j in range(k):
            x = cell(b, j * column)
            for step in range(n):
                i = n - 1 - step if upper else step
                total = cell(x, i * row)[0]
                for p in range(i + 1 if upper else 0, n if upper else i):
                    total = total - (<number*>(t.data + i * t.row + p * t.column))[0] * cell(x, p * row)[0]
                cell(x, i * row)[0] = total if unit else total / (<number*>(t.data + i * (t.row + t.column)))[0]
        return
    if number is not twin:
        for j in range(ceil_div(k, STRIP)):
            x, width = cell(b, j * STRIP * column), min(<idx>STRIP, k - j * STRIP)
            if width < STRIP:
                memset(rows, 0, n * STRIP * size)
            copy_plane(<char*>rows, STRIP * size, size, <char*>x, row, column, n, width, size)
            for step in range(n):
                i = n - 1 - step if upper else step
                for lane in range(STRIP):
                    sums[lane] = rows[i][lane]
                for p in range(i + 1 if upper else 0, n if upper else i):
                    factor = (<number*>(t.data + i * t.row + p * t.column))[0]
                    for lane in range(STRIP):
                        sums[lane] -= factor * rows[p][lane]
                factor = 1 if unit else (<number*>(t.data + i * (t.row + t.column)))[0]
                for lane in range(STRIP):
                    rows[i][lane] = sums[lane] / factor
            copy_plane(<char*>x, row, column, <char*>rows, STRIP * size, size, n, width, size)


cdef int solve(number* b, idx row, idx column, Matrix t, idx n, idx k, bint upper, bint unit,
               char* scratch) except -1 nogil:
    if sizeof(number) == sizeof(twin) or n <= LEAF:
        solve_leaf(b, row, column, t, n, k, upper, unit)
        return 0
    cdef idx half = first_half(n), known = n - half if upper else half
    cdef idx first = half if upper else 0, second = half - first
    solve(cell(b, first * row), row, column, Matrix(t.data + first * (t.row + t.column), t.row, t.column), known, k,
          upper, unit, scratch)
    subtract_product(cell(b, second * row), row, column,
                     Matrix(t.data + second * t.row + first * t.column, t.row, t.column),
                     Matrix(<char*>b + first * row, row, column), n - known, k, known, scratch)
    return solve(cell(b, second * row), row, column, Matrix(t.data + second * (t.row + t.column), t.row, t.column),
                 n - known, k, upper, unit, scratch)


cdef void interchange(number* b, idx row, idx column, idx k, const int32_t* pivots, idx swaps,
                      bint undoes) noexcept nogil:
    cdef number* x
    cdef number* y
    cdef idx i
    for j in range(k):
        for step in range(swaps):
            i = swaps - 1 - step if undoes else step
            x, y = cell(b, j * column + i * row), cell(b, j * column + (pivots[i] - 1) * row)
            x[0], y[0] = y[0], x[0]


cdef void lu_leaf(number* a, idx lead, idx m, idx n, int32_t* pivots) noexcept nogil:
    cdef idx best
    cdef double largest
    cdef number* column
    for j in range(min(m, n)):
        column = a + j * lead
        best, largest = j, magnitude(column[j])
        for i in range(j + 1, m):
            if magnitude(column[i]) > largest:
                best, largest = i, magnitude(column[i])
        pivots[j] = <int32_t>(best + 1)
        for i in range(n if best != j else 0):
            a[i * lead + j], a[i * lead + best] = a[i * lead + best], a[i * lead + j]
        if largest != 0:
            divide(m - j - 1, column + j + 1, column[j])
        for i in range(j + 1, n):
            subtract_multiple(m - j - 1, a + i * lead + j + 1, column + j + 1, a[i * lead + j])


cdef int lu(number* a, idx lead, idx m, idx n, int32_t* pivots, char* scratch) except -1 nogil:
    cdef idx steps = min(m, n), size = sizeof(number), column = lead * size
    if sizeof(number) == sizeof(twin) or steps <= LEAF:
        lu_leaf(a, lead, m, n, pivots)
        return 0
    cdef idx half = first_half(steps)
    cdef number* right = a + half * lead
    lu(a, lead, m, half, pivots, scratch)
    interchange(right, size, column, n - half, pivots, half, False)
    solve(right, size, column, Matrix(<char*>a, size, column), half, n - half, False, True, scratch)
    subtract_product(right + half, size, column, Matrix(<char*>(a + half), size, column),
                     Matrix(<char*>right, size, column), m - half, n - half, half, scratch)
    lu(right + half, lead, m - half, n - half, pivots + half, scratch)
    interchange(a + half, size, column, half, pivots + half, steps - half, False)
    for i in range(half, steps):
        pivots[i] += <int32_t>half
    return 0


cdef idx cholesky_leaf(number* a, idx lead, idx m, idx n) noexcept nogil:
    cdef number* column
    cdef number factor
    cdef double square
    for j in range(n):
        column = a + j * lead + j
        for i in range(j):
            factor = a[i * lead + j]
            if number is twin:
                factor = factor.conjugate()
            subtract_multiple(m - j, column, a + i * lead + j, factor)
        if number is twin:
            square = column[0].real
        else:
            square = column[0]
        if not square > 0:
            return j + 1
        column[0] = <number>sqrt(square)
        divide(m - j - 1, column + 1, column[0])
    return 0


cdef idx cholesky(number* a, idx lead, idx m, idx n, char* scratch) except -1 nogil:
    """Factors the first n columns, and leaves rubbish above the diagonal. Returns the step that failed, or 0."""
    if sizeof(number) == sizeof(twin) or n <= LEAF:
        return cholesky_leaf(a, lead, m, n)
    cdef idx half = min(first_half(n), <idx>128), size = sizeof(number), column = lead * size, failed, start, width
    failed = cholesky(a, lead, m, half, scratch)
    if failed:
        return failed
    for block in range(ceil_div(n - half, 128)):  # each block of columns starts at the diagonal
        start = half + 128 * block
        width = min(<idx>128, n - start)
        subtract_product(a + start * lead + start, size, column, Matrix(<char*>(a + start), size, column),
                         Matrix(<char*>(a + start), column, size), m - start, width, half, scratch)
    failed = cholesky(a + half * lead + half, lead, m - half, n - half, scratch)
    return failed + half if failed else 0


cdef int factor_one(const Factoring* job, number* data, idx item, char* scratch) except -1 nogil:
    cdef idx m = job.m, steps = min(m, job.n), failed = 0
    cdef number* a = data + item * m * job.n
    if job.pivots == NULL:
        failed = cholesky(a, m, m, m, scratch)
        for j in range(1, m):
            memset(a + j * m, 0, j * sizeof(number))
    else:
        lu(a, m, m, job.n, job.pivots + item * steps, scratch)
        for j in range(steps):
            if not failed and magnitude(a[j * m + j]) == 0:
                failed = j + 1
    job.info[item] = <int32_t>failed
    return 0


cdef int factor_range(const Factoring* job, idx begin, idx end, char* scratch) except -1 nogil:
    for item in range(begin, end):
        if job.code == FLOAT32:
            factor_one(job, <float*>job.data, item, scratch)
        elif job.code == FLOAT64:
            factor_one(job, <double*>job.data, item, scratch)
        else:
            factor_one(job, <twin*>job.data, item, scratch)
    return 0


cdef void factor_task(void* job, idx begin, idx end, char* scratch) noexcept nogil:
    factor_range(<Factoring*>job, begin, end, scratch)


cdef int factor_batches(Factoring* job) except -1:
    cdef idx steps = min(job.m, job.n)
    if steps < SHARED_FROM:
        return parallel_for(factor_task, job, job.count, job.count * (30 + (2 + 0.05 * steps) * job.m * job.n),
                            GEMM_SCRATCH if steps > LEAF else 0)
    with nogil:
        factor_range(job, 0, job.count, NULL)
    return 0


cdef int substitute_one(const Substitution* job, number* b, Matrix t, const int32_t* pivots, idx k,
                        char* scratch) except -1 nogil:
    if job.swaps and not job.undoes:
        interchange(b, job.b.row, job.b.column, k, pivots, job.swaps, False)
    if job.lower != SKIPPED:
        solve(b, job.b.row, job.b.column, t, job.n, k, False, job.lower == UNIT, scratch)
    if job.upper != SKIPPED:
        solve(b, job.b.row, job.b.column, t, job.n, k, True, job.upper == UNIT, scratch)
    if job.swaps and job.undoes:
        interchange(b, job.b.row, job.b.column, k, pivots, job.swaps, True)
    return 0


cdef inline idx sides_an_item(const Substitution* job) noexcept nogil:
    return 128 if job.n > LEAF else 1024


cdef void substitute_task(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    """Right-hand sides are independent, so an item is a block of one matrix's columns."""
    cdef const Substitution* job = <Substitution*>job_
    cdef idx[3] offsets
    cdef idx width = sides_an_item(job), blocks = ceil_div(job.k, width), start, k
    cdef Matrix t = job.t
    cdef char* b
    cdef const int32_t* pivots
    for item in range(begin, end):
        locate(job.batches, job.rank, item // blocks, offsets)
        start = item % blocks * width
        b, k = job.b.data + offsets[0] + start * job.b.column, min(width, job.k - start)
        t.data, pivots = job.t.data + offsets[1], <const int32_t*>(job.pivots + offsets[2])
        if job.code == FLOAT32:
            substitute_one(job, <float*>b, t, pivots, k, scratch)
        elif job.code == FLOAT64:
            substitute_one(job, <double*>b, t, pivots, k, scratch)
        else:
            substitute_one(job, <twin*>b, t, pivots, k, scratch)


cdef int substitute_batches(Substitution* job) except -1:
    cdef idx count = cell_count(job.batches, job.rank)
    return parallel_for(substitute_task, job, count * ceil_div(job.k, sides_an_item(job)),
                        count * (30 + (2 + 0.05 * job.n) * job.n * (job.k + 2)), GEMM_SCRATCH if job.n > LEAF else 0)
