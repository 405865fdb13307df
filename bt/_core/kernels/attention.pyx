# distutils: extra_compile_args = -funroll-loops --param=max-unroll-times=2 -fschedule-insns
# Two interleaved iterations hide the latency of the exponential.
"""Scaled dot-product attention in tiles, so that memory is linear in the sequence lengths.

A tile of scores has a row for each key and a column for each query. The vectors then run across queries, so softmax
needs no horizontal step, and neither the keys nor the weights have to be packed for their products.
"""
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t
from libc.string cimport memset

from bt._core.kernels.elementary cimport decay
from bt._core.kernels.elements cimport ceil_div, mad, real
from bt._core.kernels.gemm cimport GEMM_SCRATCH, Product, multiply
from bt._core.kernels.lanes cimport peak, powers
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport Task, parallel_for

cdef enum:
    QUERIES = 64  # in a tile
    KEYS = 128
    LANES = 16  # a tile is padded to a multiple of this many queries

cdef struct Tile:
    const Attention* job
    idx batch, head
    idx query, queries, width  # the first, their number, and that with the padding
    idx key, keys
    char* gemm
    char* scores
    char* slopes  # the gradient of the scores
    char* loaded  # a tile of a mask
    char* query_columns
    char* grad_columns
    char* out_columns


cdef inline idx block_of(const Attention* job) noexcept nogil:
    """Narrower tiles waste less above the diagonal."""
    return QUERIES // 2 if job.causal and job.queries <= 2 * QUERIES else QUERIES


cdef inline size_t scratch_bytes(const Attention* job) noexcept nogil:
    return GEMM_SCRATCH + (3 * KEYS + job.depth + 2 * job.value_depth) * QUERIES * job.size


cdef Tile tile_in(const Attention* job, char* scratch) noexcept nogil:
    cdef Tile tile
    cdef idx line = QUERIES * job.size
    tile.job, tile.gemm, tile.scores = job, scratch, scratch + GEMM_SCRATCH
    tile.slopes, tile.loaded = tile.scores + KEYS * line, tile.scores + 2 * KEYS * line
    tile.query_columns = tile.loaded + KEYS * line
    tile.grad_columns = tile.query_columns + job.depth * line
    tile.out_columns = tile.grad_columns + job.value_depth * line
    return tile


cdef inline Matrix query_rows(const Tile* tile, const Heads* heads) noexcept nogil:
    cdef Matrix rows = heads.first
    rows.data += tile.batch * heads.batch + tile.head * heads.head + tile.query * rows.row
    return rows


cdef inline Matrix key_rows(const Tile* tile, const Heads* heads) noexcept nogil:
    cdef Matrix rows = heads.first
    rows.data += tile.batch * heads.batch + tile.head // tile.job.group * heads.head + tile.key * rows.row
    return rows


cdef inline Matrix by_key(const Tile* tile, char* data) noexcept nogil:
    return Matrix(data, tile.width * tile.job.size, tile.job.size)


cdef inline Matrix by_query(const Tile* tile, char* data) noexcept nogil:
    return Matrix(data, tile.job.size, tile.width * tile.job.size)


cdef void product(const Tile* tile, idx m, idx n, idx k, Matrix a, Matrix b, Matrix c, bint adds) noexcept nogil:
    cdef Product job = Product(m, n, k, tile.job.size, a, b, c, c)
    if not adds:
        job.addend.data = NULL
    multiply(&job, tile.gemm)


cdef void load_columns(const Tile* tile, char* out, const Heads* heads, idx first, idx count, int size) noexcept nogil:
    """Transposes some columns of the tile's queries' rows, with zeros for the padding."""
    cdef Matrix rows = query_rows(tile, heads)
    if tile.queries < tile.width:
        memset(out, 0, count * tile.width * size)
    copy_plane(out, tile.width * size, size, rows.data + first * rows.column, rows.column, rows.row, count,
               tile.queries, size)


cdef void select_queries(Tile* tile, idx block, real* columns) noexcept nogil:
    cdef const Attention* job = tile.job
    cdef real scale = <real>job.scale
    tile.query = block * block_of(job)
    tile.queries = min(block_of(job), job.queries - tile.query)
    tile.width, tile.key, tile.keys = ceil_div(tile.queries, LANES) * LANES, 0, 0
    load_columns(tile, <char*>columns, &job.query, 0, job.depth, job.size)
    for i in range(job.depth * tile.width):
        columns[i] *= scale


cdef bint score_next_keys(Tile* tile, real* scores) noexcept nogil:
    """Moves on to the next keys that these queries can see, if there are any, and scores them."""
    cdef const Attention* job = tile.job
    cdef idx visible = min(job.keys, tile.query + tile.queries) if job.causal else job.keys, i, j
    cdef real* mask = <real*>tile.loaded
    tile.key += tile.keys
    tile.keys = min(<idx>KEYS, visible - tile.key)
    if tile.keys <= 0:
        return False
    product(tile, tile.keys, tile.width, job.depth, key_rows(tile, &job.key), by_key(tile, tile.query_columns),
            by_key(tile, <char*>scores), False)
    if job.mask.first.data != NULL:
        load_columns(tile, tile.loaded, &job.mask, tile.key, tile.keys, job.size)
        for i in range(tile.keys * tile.width):
            scores[i] += mask[i]
    if job.causal:
        for i in range(max(<idx>0, tile.query - tile.key), tile.keys):
            for j in range(tile.key + i - tile.query):
                scores[i * tile.width + j] = -INFINITY
    if job.kept.first.data != NULL:
        load_columns(tile, tile.loaded, &job.kept, tile.key, tile.keys, 1)
    return True


cdef void drop(const Tile* tile, real* restrict weights) noexcept nogil:
    cdef const uint8_t* kept = <uint8_t*>tile.loaded
    cdef real scale = <real>tile.job.kept_scale
    if tile.job.kept.first.data != NULL:
        for i in range(tile.keys * tile.width):
            weights[i] *= scale * kept[i]


cdef void exponentiate(const Tile* tile, real* restrict scores, real* shifts, real* restrict sums) noexcept nogil:
    cdef idx width = tile.width, i, j
    cdef real value
    for j in range(width):
        sums[j] = 0
    for i in range(tile.keys):
        for j in range(width):
            value = decay(shifts[j] - scores[i * width + j])
            scores[i * width + j] = value
            sums[j] += value


cdef void scale_rows(Matrix rows, idx count, idx length, real* factors) noexcept nogil:
    cdef real* row
    cdef real factor
    for i in range(count):
        row, factor = <real*>(rows.data + i * rows.row), factors[i]
        if factor != 1:
            for j in range(length):
                row[j] *= factor


cdef inline char* statistics_of(const Tile* tile) noexcept nogil:
    cdef const Attention* job = tile.job
    return job.statistics + ((tile.batch * job.heads + tile.head) * job.queries + tile.query) * 2 * job.size


cdef void forward_block(Tile* tile, real* scores) noexcept nogil:
    """Keeps a running maximum for each query, and rescales its sums whenever that grows."""
    cdef const Attention* job = tile.job
    cdef real[QUERIES] tops, shifts, sums, totals, factors
    cdef real* statistics = <real*>statistics_of(tile)
    cdef Matrix out = query_rows(tile, &job.out)
    cdef idx width = tile.width, i, j
    for j in range(width):
        tops[j], totals[j] = -INFINITY, 0
    while score_next_keys(tile, scores):
        for j in range(width):
            factors[j] = tops[j]
        for i in range(tile.keys):
            for j in range(width):
                tops[j] = max(tops[j], scores[i * width + j])
        for j in range(width):
            shifts[j] = <real>0 if tops[j] == <real>-INFINITY else tops[j]
            factors[j] = decay(shifts[j] - factors[j])
        exponentiate(tile, scores, &shifts[0], &sums[0])
        for j in range(width):
            totals[j] = totals[j] * factors[j] + sums[j]
        drop(tile, scores)
        if tile.key:
            scale_rows(out, tile.queries, job.value_depth, &factors[0])
        product(tile, tile.queries, job.value_depth, tile.keys, by_query(tile, <char*>scores),
                key_rows(tile, &job.value), out, tile.key > 0)
    for j in range(tile.queries):
        factors[j] = <real>0 if totals[j] == 0 else <real>1 / totals[j]  # a query that sees no key gives zeros
        statistics[2 * j], statistics[2 * j + 1] = shifts[j], factors[j]
    scale_rows(out, tile.queries, job.value_depth, &factors[0])


cdef void forward(const Attention* job, idx begin, idx end, real* scratch) noexcept nogil:
    cdef Tile tile = tile_in(job, <char*>scratch)
    cdef idx blocks = ceil_div(job.queries, block_of(job)), turn
    for item in range(begin, end):
        tile.batch, tile.head, turn = item // blocks // job.heads, item // blocks % job.heads, item % blocks
        # Early and late blocks alternate, which shares causal work evenly.
        select_queries(&tile, blocks - 1 - turn // 2 if turn % 2 else turn // 2, <real*>tile.query_columns)
        forward_block(&tile, <real*>tile.scores)


cdef void mix_rows(real* restrict out, real* weights, Matrix values, idx count, idx depth) noexcept nogil:
    """The weighted sum of contiguous rows, read once and in order, four at a time."""
    cdef real* lines[4]
    cdef real[4] factors
    cdef idx block, i, j
    memset(out, 0, depth * sizeof(real))
    for block in range(count // 4):
        for i in range(4):
            lines[i], factors[i] = <real*>(values.data + (4 * block + i) * values.row), weights[4 * block + i]
        for j in range(depth):
            out[j] += (mad(factors[0], lines[0][j], <real>(factors[1] * lines[1][j]))
                       + mad(factors[2], lines[2][j], <real>(factors[3] * lines[3][j])))
    for i in range(count - count % 4, count):
        for j in range(depth):
            out[j] += weights[i] * (<real*>(values.data + i * values.row))[j]


cdef void forward_few(const Attention* job, idx begin, idx end, real* scratch) noexcept nogil:
    """A few queries, as in decoding, would leave a tile mostly padding. Each gets a whole row of scores."""
    cdef Tile tile
    cdef real* scores = <real*>(<char*>scratch + GEMM_SCRATCH)
    cdef real* row
    cdef real[FEW_QUERIES] factors
    cdef real scale = <real>job.scale, top, total
    cdef Matrix keys, mask, out, rows = Matrix(<char*>scores, job.keys * job.size, job.size)
    cdef idx i, j
    tile.job, tile.gemm, tile.query, tile.key = job, <char*>scratch, 0, 0
    for item in range(begin, end):
        tile.batch, tile.head = item // job.heads, item % job.heads
        keys, mask, out = key_rows(&tile, &job.key), query_rows(&tile, &job.mask), query_rows(&tile, &job.out)
        product(&tile, job.queries, job.keys, job.depth, query_rows(&tile, &job.query),
                Matrix(keys.data, keys.column, keys.row), rows, False)
        for i in range(job.queries):
            row = scores + i * job.keys
            for j in range(job.keys):
                row[j] *= scale
            for j in range(0 if job.mask.first.data == NULL else job.keys):
                row[j] += (<real*>(mask.data + i * mask.row + j * mask.column))[0]
            for j in range(i + 1 if job.causal else job.keys, job.keys):
                row[j] = -INFINITY
            top = peak(row, job.keys)
            top = 0 if top == -INFINITY else top
            for j in range(job.keys):
                row[j] = decay(top - row[j])
            total = <real>powers(row, <real>0, job.keys).plain
            factors[i] = 0 if total == 0 else 1 / total
        if job.queries == 1 and job.value.first.column == job.size:
            mix_rows(<real*>out.data, scores, key_rows(&tile, &job.value), job.keys, job.value_depth)
        else:
            product(&tile, job.queries, job.value_depth, job.keys, rows, key_rows(&tile, &job.value), out, False)
        scale_rows(out, job.queries, job.value_depth, &factors[0])


cdef void backward_block(Tile* tile, real* weights, real* slopes) noexcept nogil:
    cdef const Attention* job = tile.job
    cdef real[QUERIES] shifts, factors, expected, sums
    cdef real* statistics = <real*>statistics_of(tile)
    cdef real* grads = <real*>tile.grad_columns
    cdef real* outs = <real*>tile.out_columns
    cdef real scale = <real>job.scale, weight
    cdef idx width = tile.width, i, j
    load_columns(tile, tile.grad_columns, &job.grad, 0, job.value_depth, job.size)
    load_columns(tile, tile.out_columns, &job.out, 0, job.value_depth, job.size)
    for j in range(width):
        shifts[j] = factors[j] = expected[j] = 0
    for j in range(tile.queries):
        shifts[j], factors[j] = statistics[2 * j], statistics[2 * j + 1]
    for i in range(job.value_depth):
        for j in range(width):
            expected[j] += grads[i * width + j] * outs[i * width + j]
    while score_next_keys(tile, weights):
        exponentiate(tile, weights, &shifts[0], &sums[0])
        product(tile, tile.keys, width, job.value_depth, key_rows(tile, &job.value), by_key(tile, tile.grad_columns),
                by_key(tile, <char*>slopes), False)
        drop(tile, slopes)
        for i in range(tile.keys):
            for j in range(width):
                weight = weights[i * width + j] * factors[j]
                weights[i * width + j] = weight
                slopes[i * width + j] = (slopes[i * width + j] - expected[j]) * weight * scale
        drop(tile, weights)
        product(tile, tile.keys, job.value_depth, tile.queries, by_key(tile, <char*>weights),
                query_rows(tile, &job.grad), key_rows(tile, &job.value_grad), True)
        product(tile, tile.keys, job.depth, tile.queries, by_key(tile, <char*>slopes), query_rows(tile, &job.query),
                key_rows(tile, &job.key_grad), True)
        product(tile, tile.queries, job.depth, tile.keys, by_query(tile, <char*>slopes), key_rows(tile, &job.key),
                query_rows(tile, &job.query_grad), tile.key > 0)


cdef void clear(Matrix rows, idx count, idx length) noexcept nogil:
    for i in range(count):
        memset(rows.data + i * rows.row, 0, length)


cdef void backward(const Attention* job, idx begin, idx end, real* scratch) noexcept nogil:
    """An item is one head of keys, so that one thread makes all the additions to its gradients, in order."""
    cdef Tile tile = tile_in(job, <char*>scratch)
    for item in range(begin, end):
        tile.batch, tile.head, tile.key = item * job.group // job.heads, item * job.group % job.heads, 0
        clear(key_rows(&tile, &job.key_grad), job.keys, job.depth * job.size)
        clear(key_rows(&tile, &job.value_grad), job.keys, job.value_depth * job.size)
        for _ in range(job.group):
            for block in range(ceil_div(job.queries, block_of(job))):
                select_queries(&tile, block, <real*>tile.query_columns)
                backward_block(&tile, <real*>tile.scores, <real*>tile.slopes)
            tile.head += 1


cdef int attend(Attention* job) except -1:
    """The forward pass, or the backward one if there is a `grad`. No size may be zero."""
    cdef idx heads = job.batches * job.heads
    cdef double cost = heads * (300 + job.queries * job.keys * (1 + 0.008 * job.size * (job.depth + job.value_depth)))
    cdef Task task
    if job.statistics == NULL:
        task = <Task>forward_few[float] if job.size == 4 else <Task>forward_few[double]
        return parallel_for(task, job, heads, 4 * cost, GEMM_SCRATCH + job.queries * job.keys * job.size)
    if job.grad.first.data == NULL:
        task = <Task>forward[float] if job.size == 4 else <Task>forward[double]
        return parallel_for(task, job, heads * ceil_div(job.queries, block_of(job)), cost, scratch_bytes(job))
    task = <Task>backward[float] if job.size == 4 else <Task>backward[double]
    return parallel_for(task, job, heads // job.group, 2.5 * cost, scratch_bytes(job))
