"""The pointwise loop. A formula only ever sees contiguous blocks of one dtype.

Whatever is strided, broadcast, misaligned or of another dtype passes through a buffer that stays in the L1 cache.
"""
from libc.stdint cimport uint32_t, uint64_t

from bt._core.kernels.axes cimport Axis, axis_of, simplify
from bt._core.kernels.cast cimport convert
from bt._core.kernels.elements cimport BOOL, MAX_RANK, UINT8, ceil_div, idx, item_size
from bt._core.kernels.permute cimport copy_plane
from bt._core.kernels.streaming cimport finish_streaming, stream_bytes, streaming_threshold
from bt._core.runtime.threads cimport parallel_for

ctypedef void (*Formula1)(idx, char*, char*) noexcept nogil
ctypedef void (*Formula2)(idx, char*, char*, char*) noexcept nogil
ctypedef void (*Formula3)(idx, char*, char*, char*, char*) noexcept nogil
ctypedef void (*Formula4)(idx, char*, char*, char*, char*, char*) noexcept nogil
ctypedef void (*Formula5)(idx, char*, char*, char*, char*, char*, char*) noexcept nogil
ctypedef void (*RowFormula)(idx, char*, char*, char*, idx, idx) noexcept nogil
ctypedef void (*UfuncLoop)(char** operands, idx* n, idx* steps, void* data) noexcept nogil

cdef enum:
    BLOCK = 1024
    FLAT_BYTES = 4096
    FLAT_SCRATCH = MAX_OPERANDS * FLAT_BYTES + 64  # with room to start on a cache line
    STREAM_SPLIT = 4  # short blocks let the reads of one overlap the writes of the last
    COLUMN_ROW = 8  # rows from this length meet a column one at a time
    LONG_ROW = 48  # rows from this length are used where they lie
    BUFFER_BYTES = 2 * BLOCK * 16 + 320  # the odd size keeps buffers out of each other's cache sets

cdef enum Access:
    IN_PLACE  # contiguous rows in the loop's dtype
    CONVERTED  # contiguous rows in another dtype
    PERIODIC  # repeats within a block, as a scalar or a short bias does, so it is buffered once
    GATHERED
    PER_ROW  # constant along the last axis, as a column or a channel's scale is, so one element a row is buffered

cdef struct Cursor:
    const Axis* axes
    int last, size, loop_size
    Access access
    char* data
    char* buffer
    idx[MAX_RANK] at

cdef struct Job:
    const Loop* loop
    const Operand* operands
    Access[MAX_OPERANDS] access
    idx count

cdef struct FlatJob:
    const Loop* loop
    char** data
    int constant
    idx count, block
    bint streamed

cdef idx STREAMS_FROM = streaming_threshold()

ctypedef fused word:
    uint32_t
    uint64_t


cdef inline void call(const Loop* loop, idx n, char** p) noexcept nogil:
    cdef char* inputs_first[MAX_OPERANDS]
    cdef idx[MAX_OPERANDS] steps
    cdef int count = loop.operands, i
    if loop.function == NULL:
        convert(n, p[0], loop.codes[0], p[1], loop.codes[1])
    elif loop.borrowed:
        for i in range(count):
            inputs_first[i] = p[i + 1 if i + 1 < count else 0]
            steps[i] = item_size(loop.codes[i + 1 if i + 1 < count else 0])
        (<UfuncLoop>loop.function)(inputs_first, &n, steps, loop.data)
    elif count == 2:
        (<Formula1>loop.function)(n, p[0], p[1])
    elif count == 3:
        (<Formula2>loop.function)(n, p[0], p[1], p[2])
    elif count == 4:
        (<Formula3>loop.function)(n, p[0], p[1], p[2], p[3])
    elif count == 5:
        (<Formula4>loop.function)(n, p[0], p[1], p[2], p[3], p[4])
    else:
        (<Formula5>loop.function)(n, p[0], p[1], p[2], p[3], p[4], p[5])


cdef inline void seek(Cursor* cursor, char* data, idx position) noexcept nogil:
    cdef int i
    for i in range(cursor.last, -1, -1):
        cursor.at[i] = 0
        if position:
            cursor.at[i] = position % cursor.axes[i].size
            position //= cursor.axes[i].size
            data += cursor.at[i] * cursor.axes[i].step[0]
    cursor.data = data


cdef inline void advance(Cursor* cursor, int axis, idx count) noexcept nogil:
    """Moves along an axis, no further than its end, and carries into the axes before it."""
    cursor.at[axis] += count
    cursor.data += count * cursor.axes[axis].step[0]
    while axis > 0 and cursor.at[axis] == cursor.axes[axis].size:
        cursor.data += cursor.axes[axis - 1].step[0] - cursor.at[axis] * cursor.axes[axis].step[0]
        cursor.at[axis] = 0
        axis -= 1
        cursor.at[axis] += 1


cdef void transfer(Cursor* cursor, char* buffer, idx count, bint writing) noexcept nogil:
    """Moves the next elements to or from a buffer, whole rows at a time where it can."""
    cdef int last = cursor.last, size = cursor.size
    cdef idx length = cursor.axes[last].size, step = cursor.axes[last].step[0], rows, columns, row_step
    while count:
        rows, columns, row_step = 1, min(count, length - cursor.at[last]), 0
        if last > 0 and columns == length:
            rows = min(count // length, cursor.axes[last - 1].size - cursor.at[last - 1])
            row_step = cursor.axes[last - 1].step[0]
        if writing:
            copy_plane(cursor.data, row_step, step, buffer, columns * size, size, rows, columns, size)
        else:
            copy_plane(buffer, columns * size, size, cursor.data, row_step, step, rows, columns, size)
        if rows > 1:
            advance(cursor, last - 1, rows)
        else:
            advance(cursor, last, columns)
        buffer += rows * columns * size
        count -= rows * columns


cdef inline void load(Cursor* cursor, int code, int loop_code, idx count, char* spare) noexcept nogil:
    transfer(cursor, cursor.buffer if code == loop_code else spare, count, False)
    if code != loop_code:
        convert(count, cursor.buffer, loop_code, spare, code)


cdef void call_by_rows(const Loop* loop, idx n, char** p, Cursor* cursor, const Operand* column, idx position,
                       char* spare) noexcept nogil:
    cdef idx length = column.axes[column.rank - 1].size, row = position // length, done = position - row * length
    seek(cursor, column.data, row)
    load(cursor, column.code, loop.codes[2], ceil_div(done + n, length), spare)
    (<RowFormula>loop.by_rows)(n, p[0], p[1], p[2], length, length - done)


cdef void run_blocks(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef Job* job = <Job*>job_
    cdef const Loop* loop = job.loop
    cdef const Operand* operands = job.operands
    cdef Cursor[MAX_OPERANDS] cursors
    cdef char* pointers[MAX_OPERANDS]
    cdef Cursor* cursor
    cdef char* spare = scratch + loop.operands * BUFFER_BYTES
    cdef idx position = begin * BLOCK, stop = min(end * BLOCK, job.count), n, period
    cdef int i
    for i in range(loop.operands):
        cursor = &cursors[i]
        cursor.axes, cursor.last, cursor.access = operands[i].axes, operands[i].rank - 1, job.access[i]
        cursor.size, cursor.loop_size = item_size(operands[i].code), item_size(loop.codes[i])
        cursor.buffer = scratch + i * BUFFER_BYTES
        if cursor.access == PER_ROW:
            cursor.last -= 1
        seek(cursor, operands[i].data, 0 if cursor.access == PERIODIC else position)
        if cursor.access == PERIODIC:
            period = cursor.axes[cursor.last].size if cursor.last else 0
            load(cursor, operands[i].code, loop.codes[i], min(job.count, BLOCK + period), spare)
    cdef bint per_row = loop.operands == 3 and job.access[2] == PER_ROW
    cdef bint unbuffered = per_row and job.access[0] == IN_PLACE and job.access[1] == IN_PLACE
    while position < stop:
        n = min(stop - position, COLUMN_ROW * BLOCK if unbuffered else BLOCK - position % BLOCK)
        for i in range(loop.operands):
            cursor = &cursors[i]
            if cursor.access <= CONVERTED:
                n = min(n, cursor.axes[cursor.last].size - cursor.at[cursor.last])
        for i in range(loop.operands):
            cursor = &cursors[i]
            pointers[i] = cursor.data if cursor.access == IN_PLACE else cursor.buffer
            if cursor.access == PERIODIC and cursor.last:
                pointers[i] += position % cursor.axes[cursor.last].size * cursor.loop_size
            elif i > 0 and cursor.access == CONVERTED:
                convert(n, cursor.buffer, loop.codes[i], cursor.data, operands[i].code)
            elif i > 0 and cursor.access == GATHERED:
                load(cursor, operands[i].code, loop.codes[i], n, spare)
        if per_row:
            call_by_rows(loop, n, pointers, &cursors[2], &operands[2], position, spare)
        else:
            call(loop, n, pointers)
        cursor = &cursors[0]
        if cursor.access == CONVERTED:
            convert(n, cursor.data, operands[0].code, cursor.buffer, loop.codes[0])
        elif cursor.access == GATHERED and operands[0].code == loop.codes[0]:
            transfer(cursor, cursor.buffer, n, True)
        elif cursor.access == GATHERED:
            convert(n, spare, operands[0].code, cursor.buffer, loop.codes[0])
            transfer(cursor, spare, n, True)
        for i in range(loop.operands):
            if cursors[i].access <= CONVERTED:
                advance(&cursors[i], cursors[i].last, n)
        position += n


cdef inline Access access_to(const Operand* operand, int loop_code, bint is_input) noexcept nogil:
    cdef const Axis* row = &operand.axes[operand.rank - 1]
    cdef int size = item_size(operand.code)
    cdef bint repeats = is_input and operand.axes[0].step[0] == 0
    if repeats and (operand.rank == 1 or operand.rank == 2 and row.size <= BLOCK // 2):
        return PERIODIC
    if row.step[0] != size or <size_t>operand.data & (min(size, 8) - 1) or operand.rank > 1 and row.size < LONG_ROW:
        return GATHERED
    if operand.code == loop_code or is_input and operand.code == BOOL and loop_code == UINT8:
        return IN_PLACE
    return CONVERTED


cdef inline bint is_column(const Operand* operand) noexcept nogil:
    cdef const Axis* row = &operand.axes[operand.rank - 1]
    return operand.rank > 1 and row.step[0] == 0 and row.size >= COLUMN_ROW


cdef inline void fill_with(word* out, word value, idx count) noexcept nogil:
    for i in range(count):
        out[i] = value


cdef inline void repeat(char* out, const char* element, int size, idx count) noexcept nogil:
    if size == 4:
        fill_with(<uint32_t*>out, (<const uint32_t*>element)[0], count)
    elif size == 8:
        fill_with(<uint64_t*>out, (<const uint64_t*>element)[0], count)
    else:
        copy_plane(out, 0, size, element, 0, 0, 1, count, size)


cdef void run_flat_blocks(void* job_, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef FlatJob* job = <FlatJob*>job_
    cdef char[FLAT_SCRATCH] space
    cdef char* buffers = &space[0] + (-<Py_ssize_t>&space[0] & 63)
    cdef char* pointers[MAX_OPERANDS]
    cdef idx[MAX_OPERANDS] steps
    cdef idx position = begin * job.block, stop = min(end * job.block, job.count)
    cdef int i, size = item_size(job.loop.codes[0]), single = 2 if job.constant == 0b100 else 1
    if job.loop.by_rows != NULL and not job.streamed and (
            job.constant == 0b100 or job.constant == 0b010 and job.loop.commutes):
        (<RowFormula>job.loop.by_rows)(stop - position, job.data[0] + position * size,
                                       job.data[3 - single] + position * size, job.data[single], stop, stop)
        return
    for i in range(job.loop.operands):
        size = item_size(job.loop.codes[i])
        pointers[i], steps[i] = job.data[i] + position * size, job.block * size
        if job.constant >> i & 1:
            pointers[i], steps[i] = buffers + i * FLAT_BYTES, 0
            repeat(pointers[i], job.data[i], size, min(job.block, stop - position))
    if job.streamed:
        pointers[0], steps[0], size = buffers, 0, item_size(job.loop.codes[0])
    while position < stop:
        call(job.loop, min(job.block, stop - position), pointers)
        if job.streamed:
            stream_bytes(job.data[0] + position * size, buffers, min(job.block, stop - position) * size)
        position += job.block
        for i in range(job.loop.operands):
            pointers[i] += steps[i]
    if job.streamed:
        finish_streaming()


cdef int run_flat(const Loop* loop, char** data, int constant, idx count) except -1:
    """`run_loop` for aligned operands in the loop's dtypes: contiguous, or one element where `constant` has a bit."""
    cdef FlatJob job = FlatJob(loop, data, constant, count, FLAT_BYTES, False)
    cdef double cost = loop.nanoseconds
    cdef int i, widest = 1
    for i in range(loop.operands):
        widest = max(widest, item_size(loop.codes[i]))
        cost += 0.01 * item_size(loop.codes[i])
    job.block = FLAT_BYTES >> (widest >= 2) + (widest >= 4) + (widest >= 8) + (widest >= 16)
    if count <= job.block:
        run_flat_blocks(&job, 0, 1, NULL)
        return 0
    job.streamed = count * item_size(loop.codes[0]) >= STREAMS_FROM and loop.nanoseconds < 0.3 and data[0] != data[1]
    if job.streamed:
        job.block //= STREAM_SPLIT
    return parallel_for(run_flat_blocks, &job, ceil_div(count, job.block), count * cost, 0)


cdef int run_loop(const Loop* loop, Operand* operands, idx count) except -1:
    """Applies a loop to `count` elements. An input may be the output itself, but may not overlap it otherwise."""
    cdef Job job
    cdef char* pointers[MAX_OPERANDS]
    cdef bint plain = True
    cdef double cost = loop.nanoseconds
    cdef int i
    if count == 0:
        return 0
    for i in range(loop.operands):
        operand = &operands[i]
        operand.rank = simplify(operand.axes, operand.rank, False)
        if operand.rank == 0:
            operand.axes[0], operand.rank = axis_of(1, item_size(operand.code), 0, 0), 1
        job.access[i] = access_to(operand, loop.codes[i], i > 0)
        plain &= job.access[i] == IN_PLACE and operand.rank == 1
        cost += 0.3 if job.access[i] == GATHERED else 0.01 * item_size(operand.code)
        pointers[i] = operand.data
    if loop.function != NULL and loop.by_rows != NULL:
        if loop.commutes and is_column(&operands[1]):
            operands[1], operands[2] = operands[2], operands[1]
            job.access[1], job.access[2] = job.access[2], job.access[1]
        if is_column(&operands[2]):
            job.access[2], cost = PER_ROW, cost - 0.3
    if plain and count <= BLOCK:
        call(loop, count, pointers)
        return 0
    job.loop, job.operands, job.count = loop, operands, count
    return parallel_for(run_blocks, &job, ceil_div(count, BLOCK), count * cost, (loop.operands + 1) * BUFFER_BYTES)
