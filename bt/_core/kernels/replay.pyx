"""Applies a history of reads, writes and adds to a storage, with the result of the sequential order.

Each cell belongs to one thread, which meets that cell's operations in order, so nothing needs to be atomic.
"""
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memcpy

from bt._core.kernels.axes cimport Axis, cell_count, locate, simplify, take_axis
from bt._core.kernels.elements cimport (
    FLOAT32, FLOAT64, INT16, INT32, INT64, UINT8, ceil_div, greater_of, idx, item_size, lesser_of,
)
from bt._core.runtime.threads cimport Task, parallel_for, threads_for
from bt._core.runtime.vector cimport prefetch

ctypedef fused cell:
    uint8_t
    int16_t
    int32_t
    int64_t
    float
    double

cdef enum:
    BLOCK = 512
    AHEAD = 16  # operations between a prefetch and its use
    CACHED_BYTES = 1 << 19

cdef enum Split:
    BY_OPERATION
    BY_COLUMN
    BY_SLOT

cdef struct Job:
    Replay history
    const Axis* outer
    int rank
    Axis row  # a slot may be a row
    Split split
    idx parts  # of each outer position
    bint far  # the target is too large for the cache
    bint gapless  # each operand is contiguous along the operations, which only read, write or add
    idx pace  # bytes of the next outer position's slots to prefetch for every four operations
    bint failed

cdef struct Range:
    const int64_t* indices
    idx size
    bint broken

cdef struct Part:
    char* values
    char* target
    const char* indices
    idx first, stop, columns, low, high


cdef bint has_arithmetic(int code) noexcept nogil:
    return code in (UINT8, INT16, INT32, INT64, FLOAT32, FLOAT64)


cdef void check_range(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef Range* bounds = <Range*>job
    cdef int64_t signs = 0, last = bounds.size - 1
    for i in range(begin, end):
        signs |= bounds.indices[i] | (last - bounds.indices[i])
    if signs < 0:
        bounds.broken = True


cdef bint all_below(const int64_t* indices, idx count, idx size) except -1:
    """Whether every index lies in range(size)."""
    cdef Range bounds = Range(indices, size, False)
    parallel_for(check_range, &bounds, count, 0.3 * count, 0)
    return not bounds.broken


cdef inline void act(Action action, cell* slot, cell* value) noexcept nogil:
    if action == READ:
        value[0] = slot[0]
    elif action == WRITE:
        slot[0] = value[0]
    elif action == ADD:
        slot[0] += value[0]
    elif action == MULTIPLY:
        slot[0] *= value[0]
    elif cell is int16_t:
        slot[0] = max(slot[0], value[0]) if action == KEEP_MAXIMUM else min(slot[0], value[0])
    else:
        slot[0] = greater_of(slot[0], value[0]) if action == KEEP_MAXIMUM else lesser_of(slot[0], value[0])


cdef inline void act_on_row(Action action, cell* restrict slots, cell* restrict values, idx count) noexcept nogil:
    if action == READ and count * sizeof(cell) >= 32:
        memcpy(values, slots, count * sizeof(cell))
    else:
        for j in range(count):
            act(action, slots + j, values + j)


cdef inline size_t slot_at(const char* index, idx wrap) noexcept nogil:
    cdef int64_t slot = (<const int64_t*>index)[0]
    return slot + (wrap & (slot >> 63))


cdef inline idx replay_fours(Action action, cell* slots, size_t size, cell* values, const size_t* indices, idx count,
                             const char* ahead, idx pace) noexcept nogil:
    """The case with no gaps, four operations a turn. Returns how many it did before an index that needs a look."""
    cdef idx done = 0
    cdef size_t a, b, c, d
    while done + 4 <= count:
        a, b, c, d = indices[done], indices[done + 1], indices[done + 2], indices[done + 3]
        if a >= size or b >= size or c >= size or d >= size:
            break
        prefetch(ahead)
        act(action, slots + a, values + done)
        act(action, slots + b, values + done + 1)
        act(action, slots + c, values + done + 2)
        act(action, slots + d, values + done + 3)
        ahead += pace
        done += 4
    return done


cdef idx replay_gapless(const Job* job, const Part* part, cell* slots) noexcept nogil:
    """Stands apart from the general loops, whose many variables would crowd these out of the registers."""
    cdef cell* values = <cell*>part.values + part.first
    cdef const size_t* indices = <const size_t*>part.indices + part.first
    cdef idx count = part.stop - part.first, size = job.history.slots, pace = job.pace
    cdef const char* ahead = part.target + (job.outer[job.rank - 1].step[1] if pace else 0)
    if job.history.action == READ:
        return replay_fours(READ, slots, size, values, indices, count, ahead, pace)
    if job.history.action == WRITE:
        return replay_fours(WRITE, slots, size, values, indices, count, ahead, pace)
    return replay_fours(ADD, slots, size, values, indices, count, ahead, pace)


cdef inline bint replay_cells(Action action, const Job* job, Part part, cell* _example) noexcept nogil:
    """Slots of one element. Returns whether every index was in range."""
    cdef idx value_step = job.history.order.step[0], slot_step = job.history.order.step[1]
    cdef idx index_step = job.history.order.step[2], wrap = job.history.slots if job.history.wraps else 0
    cdef size_t slot, slots = job.history.slots, low = part.low, span = part.high - part.low
    cdef const uint8_t* actions = job.history.actions
    cdef uint16_t[BLOCK + 1] mine
    cdef idx[BLOCK + AHEAD] offsets
    cdef idx i, count, start = part.first
    if span == slots and not job.far:
        if job.gapless:
            start += replay_gapless(job, &part, <cell*>part.target)
        for i in range(start, part.stop):
            slot = slot_at(part.indices + i * index_step, wrap)
            if slot >= slots:
                return False
            act(<Action>actions[i] if action == MIXED else action, <cell*>(part.target + slot * slot_step),
                <cell*>(part.values + i * value_step))
        return True
    while start < part.stop:
        # Picking out this thread's operations first avoids a branch that no predictor could learn.
        count = 0
        for i in range(min(part.stop - start, <idx>BLOCK)):
            slot = slot_at(part.indices + (start + i) * index_step, wrap)
            if slot >= slots:
                return False
            mine[count], offsets[count] = i, slot * slot_step
            count += slot - low < span
        for i in range(AHEAD):
            offsets[count + i] = 0
        for i in range(count):
            prefetch(part.target + offsets[i + AHEAD])
            act(<Action>actions[start + mine[i]] if action == MIXED else action, <cell*>(part.target + offsets[i]),
                <cell*>(part.values + (start + mine[i]) * value_step))
        start += BLOCK
    return True


cdef inline bint replay_rows(Action action, const Job* job, Part part, cell* _example) noexcept nogil:
    cdef Axis order = job.history.order, row = job.row
    cdef idx wrap = job.history.slots if job.history.wraps else 0, i, j
    cdef size_t slot, slots = job.history.slots, low = part.low, span = part.high - part.low
    cdef bint dense = row.step[0] == sizeof(cell) == row.step[1], far = job.far
    cdef Action now = action
    for i in range(part.first, part.stop):
        index, values = part.indices + i * order.step[2], part.values + i * order.step[0]
        if action == MIXED:
            now = <Action>job.history.actions[i]
        if row.step[2] != 0:  # each column has an index of its own
            for j in range(part.columns):
                slot = slot_at(index + j * row.step[2], wrap)
                if slot >= slots:
                    return False
                act(now, <cell*>(part.target + slot * order.step[1] + j * row.step[1]),
                    <cell*>(values + j * row.step[0]))
            continue
        slot = slot_at(index, wrap)
        if slot >= slots:
            return False
        if far and i + AHEAD // 2 < part.stop:
            upcoming = slot_at(index + AHEAD // 2 * order.step[2], wrap)
            for j in range(min(4, ceil_div(part.columns * sizeof(cell), 64)) if upcoming - low < span else 0):
                prefetch(part.target + upcoming * order.step[1] + 64 * j)
        if slot - low >= span:
            continue
        target = part.target + slot * order.step[1]
        if dense:
            act_on_row(now, <cell*>target, <cell*>values, part.columns)
        else:
            for j in range(part.columns):
                act(now, <cell*>(target + j * row.step[1]), <cell*>(values + j * row.step[0]))
    return True


cdef inline void replay_parts(Action action, Job* job, idx begin, idx end, cell* example) noexcept nogil:
    cdef const Replay* history = &job.history
    cdef idx[3] offsets
    cdef Part part
    cdef idx item, share, column, parts = job.parts
    for item in range(begin, end):
        locate(job.outer, job.rank, item // parts if parts > 1 else item, offsets)
        part = Part(history.values + offsets[0], history.target + offsets[1], history.indices + offsets[2],
                    0, history.order.size, job.row.size, 0, history.slots)
        if parts > 1:
            share = item % parts
            if job.split == BY_OPERATION:
                part.first, part.stop = part.stop * share // parts, part.stop * (share + 1) // parts
            elif job.split == BY_SLOT:
                part.low, part.high = part.high * share // parts, part.high * (share + 1) // parts
            else:
                column = part.columns * share // parts
                part.columns = part.columns * (share + 1) // parts - column
                part.values += column * job.row.step[0]
                part.target += column * job.row.step[1]
                part.indices += column * job.row.step[2]
        if not (replay_cells(action, job, part, example) if job.row.size == 1
                else replay_rows(action, job, part, example)):
            job.failed = True


cdef void replay_task(Job* job, idx begin, idx end, cell* example) noexcept nogil:
    action = job.history.action
    if cell is not float and cell is not double:  # moves only need the size
        if action == READ:
            replay_parts(READ, job, begin, end, example)
        elif action == WRITE:
            replay_parts(WRITE, job, begin, end, example)
    if action == ADD:
        replay_parts(ADD, job, begin, end, example)
    elif action == MIXED:
        replay_parts(MIXED, job, begin, end, example)
    elif action > ADD:
        replay_rare(action, job, begin, end, example)


cdef void replay_rare(Action action, Job* job, idx begin, idx end, cell* example) noexcept nogil:
    replay_parts(action, job, begin, end, example)


cdef Task task_for(Action action, int code) noexcept:
    if action > WRITE and code == FLOAT32:
        return <Task>replay_task[float]
    if action > WRITE and code == FLOAT64:
        return <Task>replay_task[double]
    if item_size(code) == 1:
        return <Task>replay_task[uint8_t]
    if item_size(code) == 2:
        return <Task>replay_task[int16_t]
    return <Task>replay_task[int32_t] if item_size(code) == 4 else <Task>replay_task[int64_t]


cdef int replay(const Replay* history, Axis* others, int rank) except -1:
    """Replays once for each position of the `others` axes. Returns 1, having stopped early, at a bad index.

    Elements have at most 8 bytes, and any action but READ and WRITE needs a dtype that `has_arithmetic`.
    """
    cdef Job job
    cdef idx cells = cell_count(others, rank) * history.order.size
    cdef int size = item_size(history.code), nearest = -1, i
    if cells == 0:
        return 0
    rank = simplify(others, rank, True)
    for i in range(rank):
        if others[i].step[1] < (history.order.step[1] if nearest < 0 else others[nearest].step[1]):
            nearest = i
    if nearest < 0 and history.order.size < 4:
        nearest = rank - 1
    job.row = take_axis(others, &rank, nearest)
    job.history, job.outer, job.rank, job.failed = history[0], others, rank, False
    job.far = history.slots * history.order.step[1] > CACHED_BYTES
    if history.action == READ and job.row.size == 1:  # independent loads overlap by themselves, up to the last cache
        job.far = history.slots * history.order.step[1] > 8 * CACHED_BYTES
    job.gapless = (history.action <= ADD and history.order.step[0] == size == history.order.step[1]
                   and history.order.step[2] == 8)
    job.pace = ceil_div(4 * history.slots * size, history.order.size) if rank and job.gapless else 0
    if job.pace > 128:  # most lines would go unused
        job.pace = 0
    cdef bint whole_rows = job.row.size > 1 and job.row.step[2] == 0
    cdef double cost = cells * (0.05 * size + 4.0 / job.row.size if whole_rows else 1.0 + job.far)
    cdef idx outer = cell_count(others, rank), threads = threads_for(cells, cost)
    job.parts = threads if outer < 8 * threads and outer % threads else 1
    if history.action == READ:
        job.split = BY_OPERATION
    elif job.row.size > 1 and (not whole_rows or job.row.size * size >= 2048 * threads):
        job.split = BY_COLUMN
        job.parts = min(job.parts, max(1, job.row.size * size // 64))
    else:
        job.split = BY_SLOT
        if not job.far and job.row.size * size < 64:  # every thread reads every index, which would be all the work
            job.parts = 1
    parallel_for(task_for(history.action, history.code), &job, outer * job.parts, cost, 0)
    return job.failed
