# distutils: extra_compile_args = -ffp-contract=fast
"""Matrix products in float32 and float64.

A block of B is packed into panels as wide as the register tile and stays in the L2 cache, while six rows of A at a
time, read where they lie, sweep across it. Threads share out C and never k, so each element is summed in one order.
"""
from libc.string cimport memset

from bt._core.kernels.axes cimport Axis, cell_count, locate, simplify
from bt._core.kernels.elements cimport ceil_div, idx, real
from bt._core.kernels.lanes cimport across
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport parallel_for, threads_for
from bt._core.runtime.vector cimport TILE_VECTORS, VECTOR_BYTES, bt_zero, prefetch, splat, vd, vec, vf

cdef enum:
    PANEL = TILE_VECTORS * VECTOR_BYTES
    DEPTH = 256  # of a block along k
    BLOCK_BYTES = 1024  # of a block of B along n, at full depth
    A_BYTES = 384  # of a packed block of A along m
    THIN = 4  # with no more rows than this, packing B would cost more than the product
    STREAM_DEPTH = 16
    DOT_DEPTH = 4096
    L1_BYTES = 32768

cdef enum Method:
    PACKED
    STREAMED  # few rows, and B read along its rows
    DOTS  # few rows, and B read along its columns

cdef struct Job:
    Product product
    Method method
    const Axis* batches
    int rank
    idx row_parts, column_parts


cdef idx panel_bytes() noexcept nogil:
    return PANEL


cdef inline Matrix at(Matrix matrix, idx row, idx column) noexcept nogil:
    if matrix.data != NULL:
        matrix.data += row * matrix.row + column * matrix.column
    return matrix


cdef inline Matrix transposed(Matrix matrix) noexcept nogil:
    return Matrix(matrix.data, matrix.column, matrix.row)


cdef inline void tile(int rows, int vectors, idx k, Matrix a, const vec* b, idx b_row, char* c, idx c_row,
                      const char* addend, idx addend_row) noexcept nogil:
    """The micro-kernel. `rows` and `vectors` are constants at each call, so the sums live in registers."""
    cdef vec[TILE_ROWS][TILE_VECTORS] sums
    cdef vec[TILE_VECTORS] line
    cdef vec factor
    cdef const char* upper = a.data
    cdef const char* lower = a.data + 3 * a.row
    cdef int i, j
    for i in range(rows):
        prefetch(c + i * c_row + vectors * VECTOR_BYTES - 1)
        for j in range(vectors):
            bt_zero(sums[i][j])
    for _ in range(k):
        for j in range(vectors):
            line[j] = b[j]
        for i in range(rows):
            factor = splat(<const vec*>((upper if i < 3 else lower) + i % 3 * a.row))
            for j in range(vectors):
                sums[i][j] += factor * line[j]
        upper += a.column
        lower += a.column
        b = <const vec*>(<const char*>b + b_row)
    if addend != NULL:
        for i in range(rows):
            for j in range(vectors):
                sums[i][j] += (<const vec*>(addend + i * addend_row))[j]
    for i in range(rows):
        for j in range(vectors):
            (<vec*>(c + i * c_row))[j] = sums[i][j]


cdef inline void tile_of_rows(int rows, int vectors, idx k, const Matrix* a, const vec* b, idx b_row, const Matrix* c,
                              const Matrix* addend) noexcept nogil:
    if rows == 6:
        tile(6, vectors, k, a[0], b, b_row, c.data, c.row, addend.data, addend.row)
    elif rows == 5:
        tile(5, vectors, k, a[0], b, b_row, c.data, c.row, addend.data, addend.row)
    elif rows == 4:
        tile(4, vectors, k, a[0], b, b_row, c.data, c.row, addend.data, addend.row)
    elif rows == 3:
        tile(3, vectors, k, a[0], b, b_row, c.data, c.row, addend.data, addend.row)
    elif rows == 2:
        tile(2, vectors, k, a[0], b, b_row, c.data, c.row, addend.data, addend.row)
    else:
        tile(1, vectors, k, a[0], b, b_row, c.data, c.row, addend.data, addend.row)


cdef void any_tile(int rows, idx width, idx k, const Matrix* a, const vec* b, idx b_row, const Matrix* c,
                   const Matrix* addend) noexcept nogil:
    if width <= VECTOR_BYTES:
        tile_of_rows(rows, 1, k, a, b, b_row, c, addend)
    elif TILE_VECTORS > 2 and width <= 2 * VECTOR_BYTES:
        tile_of_rows(rows, 2, k, a, b, b_row, c, addend)
    else:
        tile_of_rows(rows, TILE_VECTORS, k, a, b, b_row, c, addend)


cdef void multiply_panels(const Product* product, idx panel_step) noexcept nogil:
    """The product with a B that lies in panels, `panel_step` bytes apart, with rows `b.row` bytes apart."""
    cdef char[TILE_ROWS * PANEL] buffer
    cdef Matrix a, c, addend, edge = Matrix(&buffer[0], PANEL, product.size)
    cdef int size = product.size, rows
    cdef idx columns = PANEL // 4 if size == 4 else PANEL // 8, row = 0, column, width, left
    cdef bint dense = product.c.column == size and (product.addend.data == NULL or product.addend.column == size)
    cdef bint direct
    while row < product.m:
        left = product.m - row
        rows = 4 if left == 7 or left == 8 else min(left, <idx>TILE_ROWS)  # a tile of one or two rows is slow
        a, b, column = at(product.a, row, 0), product.b.data, 0
        upcoming = row + rows if product.m * product.k * size > L1_BYTES else product.m
        while column < product.n:
            width = min(product.n - column, columns)
            c, addend = at(product.c, row, column), at(product.addend, row, column)
            if upcoming < min(product.m, row + 2 * TILE_ROWS) and product.a.column == size:
                for line in range(ceil_div(product.k * size, 64)):  # one row of A's next strip with each tile
                    prefetch(product.a.data + upcoming * product.a.row + 64 * line)
                upcoming += 1
            direct = dense and (width == columns or width * size % VECTOR_BYTES == 0 and width * size <= PANEL // 2)
            if not direct and addend.data != NULL:
                memset(buffer, 0, sizeof(buffer))
                copy_plane(buffer, PANEL, size, addend.data, addend.row, addend.column, rows, width, size)
                addend = edge
            if size == 4:
                any_tile(rows, width * 4, product.k, &a, <vf*>b, product.b.row, &c if direct else &edge, &addend)
            else:
                any_tile(rows, width * 8, product.k, &a, <vd*>b, product.b.row, &c if direct else &edge, &addend)
            if not direct:
                copy_plane(c.data, c.row, c.column, buffer, PANEL, size, rows, width, size)
            b += panel_step
            column += width
        row += rows


cdef void pack_panels(char* panels, Matrix b, idx k, idx n, int size) noexcept nogil:
    """Lays a k by n matrix out as panels of k rows of `panel_bytes()`, the last padded with zeros."""
    cdef idx columns = PANEL // size, done = 0, width, i, j
    if b.column == size:
        done = n // columns
        for i in range(k):
            for panel in range(done):
                for j in range(TILE_VECTORS):
                    (<vf*>(panels + (panel * k + i) * PANEL))[j] = (<vf*>(b.data + i * b.row + panel * PANEL))[j]
    for panel in range(done, ceil_div(n, columns)):
        width = min(columns, n - panel * columns)
        if width < columns:
            memset(panels + panel * k * PANEL, 0, k * PANEL)
        copy_plane(panels + panel * k * PANEL, PANEL, size, at(b, 0, panel * columns).data, b.row, b.column, k, width,
                   size)


cdef inline Product part_of(const Product* whole, idx row, idx m, idx column, idx n, idx start, idx k) noexcept nogil:
    """A block of the product, clipped to it. Blocks after the first along k add onto C."""
    return Product(min(m, whole.m - row), min(n, whole.n - column), min(k, whole.k - start), whole.size,
                   at(whole.a, row, start), at(whole.b, start, column), at(whole.c, row, column),
                   at(whole.c if start else whole.addend, row, column))


cdef void multiply_packed(const Product* whole, char* scratch) noexcept nogil:
    cdef int size = whole.size
    cdef idx depth = whole.k if whole.k <= DEPTH else ceil_div(whole.k, ceil_div(whole.k, DEPTH))
    cdef idx height = A_BYTES // size, panel_step, panels = ceil_div(whole.n * size, PANEL)
    cdef idx width = ceil_div(panels, ceil_div(panels, DEPTH * BLOCK_BYTES // PANEL // depth)) * PANEL // size
    cdef char* packed_a = scratch + DEPTH * BLOCK_BYTES
    cdef Product block, strip
    # Rows of a transposed A share cache lines, and its columns would fight over cache sets.
    cdef bint packs_a = whole.a.column > size and depth * whole.a.column > L1_BYTES and whole.n * size > PANEL
    for j in range(ceil_div(whole.n, width)):
        for p in range(ceil_div(whole.k, depth)):
            block = part_of(whole, 0, whole.m, j * width, width, p * depth, depth)
            panel_step = PANEL
            if block.b.column != size or block.n * size % PANEL or block.k * block.b.row > L1_BYTES // 2:
                pack_panels(scratch, block.b, block.k, block.n, size)
                block.b, panel_step = Matrix(scratch, PANEL, 0), block.k * PANEL
            if not packs_a:
                multiply_panels(&block, panel_step)
                continue
            for i in range(ceil_div(whole.m, height)):
                strip = part_of(&block, i * height, height, 0, block.n, 0, block.k)
                copy_plane(packed_a, A_BYTES, size, strip.a.data, strip.a.column, strip.a.row, strip.k, strip.m, size)
                strip.a = Matrix(packed_a, size, A_BYTES)
                multiply_panels(&strip, panel_step)


cdef void multiply_streamed(const Product* whole, char* scratch) noexcept nogil:
    """Reads a few rows of B at a time from end to end, as the prefetcher likes."""
    cdef idx width = 8192 // whole.size, columns = PANEL // whole.size, body = whole.n - whole.n % columns
    cdef Product block
    for j in range(ceil_div(body, width)):
        for p in range(ceil_div(whole.k, STREAM_DEPTH)):
            block = part_of(whole, 0, whole.m, j * width, min(width, body - j * width), p * STREAM_DEPTH, STREAM_DEPTH)
            multiply_panels(&block, PANEL)
    if body < whole.n:
        block = part_of(whole, 0, whole.m, body, columns, 0, whole.k)
        multiply_packed(&block, scratch)


cdef inline void dot_tile(int rows, const Product* block, idx column, vec* _vector, real* _scalar) noexcept nogil:
    """Up to 4 rows of A, which are contiguous, against 4 columns of B (2 for more than 2 rows)."""
    cdef vec[THIN][4] sums
    cdef vec line
    cdef const char* lines[4]
    cdef int count = 4 if rows <= 2 else 2, width = VECTOR_BYTES // sizeof(real), i, j
    cdef idx body = block.k // width, p
    cdef real total
    for j in range(count):
        lines[j] = block.b.data + min(column + j, block.n - 1) * block.b.column
        for i in range(rows):
            bt_zero(sums[i][j])
    for p in range(body):
        for j in range(count):
            line = (<const vec*>lines[j])[p]
            for i in range(rows):
                sums[i][j] += (<const vec*>(block.a.data + i * block.a.row))[p] * line
    for i in range(rows):
        for j in range(count):
            total = across(sums[i][j], <real>0)
            for p in range(block.k & (width - 1)):
                total += ((<const real*>(block.a.data + i * block.a.row))[body * width + p]
                          * (<const real*>lines[j])[body * width + p])
            if column + j < block.n:
                if block.addend.data != NULL:
                    total += (<real*>at(block.addend, i, column + j).data)[0]
                (<real*>at(block.c, i, column + j).data)[0] = total


cdef inline void dot_rows(int rows, const Product* block) noexcept nogil:
    cdef idx column = 0
    while column < block.n:
        if block.size == 4:
            dot_tile(rows, block, column, <vf*>NULL, <float*>NULL)
        else:
            dot_tile(rows, block, column, <vd*>NULL, <double*>NULL)
        column += 4 if rows <= 2 else 2


cdef void multiply_dots(const Product* whole, char* scratch) noexcept nogil:
    cdef Product block
    cdef int size = whole.size
    for p in range(ceil_div(whole.k, DOT_DEPTH)):
        block = part_of(whole, 0, whole.m, 0, whole.n, p * DOT_DEPTH, DOT_DEPTH)
        if block.a.column != size:
            copy_plane(scratch, block.k * size, size, block.a.data, block.a.row, block.a.column, block.m, block.k, size)
            block.a = Matrix(scratch, block.k * size, size)
        if block.m == 1:
            dot_rows(1, &block)
        elif block.m == 2:
            dot_rows(2, &block)
        elif block.m == 3:
            dot_rows(3, &block)
        else:
            dot_rows(4, &block)


cdef inline bint better_transposed(const Product* product) noexcept nogil:
    if product.n <= THIN and product.n < product.m:
        return product.a.row == product.size or product.a.column == product.size and product.k >= 32
    return product.c.column != product.size and product.c.row == product.size and product.m > 1


cdef inline Product transposed_product(const Product* product) noexcept nogil:
    return Product(product.n, product.m, product.k, product.size, transposed(product.b), transposed(product.a),
                   transposed(product.c), transposed(product.addend))


cdef inline Method method_for(const Product* product) noexcept nogil:
    if product.m <= THIN and product.b.row == product.size and product.k >= 32:
        return DOTS
    if product.m <= TILE_ROWS and product.b.column == product.size and product.c.column == product.size:
        return STREAMED if product.k * product.b.row > L1_BYTES // 2 else PACKED
    return PACKED


cdef inline void multiply_by(Method method, const Product* product, char* scratch) noexcept nogil:
    if method == DOTS:
        multiply_dots(product, scratch)
    elif method == STREAMED:
        multiply_streamed(product, scratch)
    else:
        multiply_packed(product, scratch)


cdef void multiply(const Product* product, char* scratch) noexcept nogil:
    """One product on this thread, with GEMM_SCRATCH bytes to work in. k is at least 1."""
    cdef Product oriented = transposed_product(product) if better_transposed(product) else product[0]
    multiply_by(method_for(&oriented), &oriented, scratch)


cdef void multiply_parts(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef Job* job = <Job*>job_
    cdef const Product* whole = &job.product
    cdef Product part
    cdef idx[3] offsets
    cdef idx parts = job.row_parts * job.column_parts, columns = PANEL // whole.size, height = 0, width = 0
    if parts > 1:
        height = ceil_div(whole.m, job.row_parts)
        width = ceil_div(ceil_div(whole.n, job.column_parts), columns) * columns
    for item in range(begin, end):
        part = whole[0]
        if parts > 1:
            part = part_of(whole, item % parts // job.column_parts * height, height,
                           item % job.column_parts * width, width, 0, whole.k)
        locate(job.batches, job.rank, item // parts, offsets)
        part.c.data += offsets[0]
        part.a.data += offsets[1]
        part.b.data += offsets[2]
        if whole.addend.data == whole.c.data:
            part.addend.data += offsets[0]
        if part.m > 0 and part.n > 0:
            multiply_by(job.method, &part, scratch)


cdef idx column_parts(idx m, idx n, idx k, int size, idx threads) noexcept nogil:
    """The split of C whose largest part takes least.

    Packing B counts as some more rows. Threads that share rows of C take each other's cache lines on every pass over
    it, which counts as some more columns.
    """
    cdef idx columns = PANEL // size, sharing = 2000 // min(k, <idx>DEPTH), best = 1, least = -1, parts
    for parts in range(1, threads + 1):
        width = ceil_div(ceil_div(n, parts), columns) * columns + (sharing if parts > 1 else 0)
        work = (ceil_div(m, threads // parts) + 12) * width
        if least < 0 or work < least:
            best, least = parts, work
    return best


cdef int multiply_batches(const Product* product, Axis* batches, int rank) except -1:
    """One product for each position of `batches`, whose operands are c, a and b. k is at least 1.

    An addend that is not c itself is shared by the batches.
    """
    cdef Job job
    cdef idx count = cell_count(batches, rank), m, n
    if count == 0 or product.m == 0 or product.n == 0:
        return 0
    job.product, job.batches, job.rank = product[0], batches, simplify(batches, rank, False)
    if better_transposed(product):
        job.product = transposed_product(product)
        for i in range(job.rank):
            batches[i].step[1], batches[i].step[2] = batches[i].step[2], batches[i].step[1]
    job.method, m, n = method_for(&job.product), job.product.m, job.product.n
    cdef double cost = count * (40 + 0.008 * product.size * (m + 2.0) * n * (product.k + 4.0))
    cdef idx threads = threads_for(count * m * n, cost)
    job.row_parts = job.column_parts = 1
    if count < 8 * threads and count % threads:
        job.column_parts = column_parts(m, n, product.k, product.size, threads) if job.method == PACKED else threads
        job.row_parts = threads // job.column_parts
    return parallel_for(multiply_parts, &job, count * job.row_parts * job.column_parts, cost, GEMM_SCRATCH)
