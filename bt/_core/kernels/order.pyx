"""Sorts, selects and searches in rows.

Every element becomes an unsigned key in the order wanted. A key and its position are packed into one word, so a
plain vector sort of words gives the stable order.
"""
from libc.math cimport INFINITY
from libc.stdint cimport UINT64_MAX, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from bt._core.kernels.cast cimport convert
from bt._core.kernels.elements cimport FLOAT32, FLOAT64, INT32, INT64, UINT64, item_size, real
from bt._core.runtime.threads cimport Task, parallel_for
from bt._core.runtime.vector cimport bits64, from_bits64

cdef extern from * nogil:
    int leading_zeros "__builtin_clzll"(uint64_t word)
    int trailing_zeros "__builtin_ctzll"(uint64_t word)

ctypedef fused cell:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

ctypedef fused searchable:
    int32_t
    int64_t
    float
    double

cdef enum:
    SHORT = 16  # rows up to this length are ordered by counting
    SIFTED = 128  # rows of floats from this length are sifted, if few of their elements are wanted
    ABREAST = 8  # searches that run together, so that their loads overlap


cdef inline int bit_length(uint64_t word) noexcept nogil:
    return 64 - leading_zeros(word) if word else 0


cdef inline uint64_t key_of(double x) noexcept nogil:
    cdef uint64_t word = bits64(x + 0.0)  # both zeros get one key
    return word ^ (<uint64_t>(<int64_t>word >> 63) | (<uint64_t>1) << 63)


cdef inline double value_of(uint64_t key) noexcept nogil:
    return from_bits64(key ^ (<uint64_t>(<int64_t>~key >> 63) | (<uint64_t>1) << 63))


cdef void load_keys(const Ordering* job, const void* data, int code, idx count, uint64_t* keys) noexcept nogil:
    cdef uint64_t sign = (<uint64_t>1) << 63, flip = UINT64_MAX if job.descending else 0
    cdef double x
    convert(count, keys, FLOAT64 if job.floating else INT64, data, code)
    if not job.floating:
        flip ^= 0 if code == UINT64 else sign
        for i in range(count):
            keys[i] ^= flip
        return
    for i in range(count):
        x = from_bits64(keys[i])
        keys[i] = (key_of(x) if x == x else UINT64_MAX) ^ flip


cdef void order_by_counting(const uint64_t* keys, idx n, uint64_t* restrict order) noexcept nogil:
    cdef idx place, i, j
    for i in range(n):
        place = 0
        for j in range(i):
            place += keys[j] <= keys[i]
        for j in range(i + 1, n):
            place += keys[j] < keys[i]
        order[place] = i


cdef void order_keys(WordSort sort, const uint64_t* keys, idx n, uint64_t* restrict order) noexcept nogil:
    """Writes the positions in stable order. Keys that do not fit beside one are sorted in two rounds."""
    cdef uint64_t least = UINT64_MAX, most = 0, unsorted
    cdef idx start = 0, stop, i
    if n <= SHORT:
        order_by_counting(keys, n, order)
        return
    for i in range(n):
        least, most = min(least, keys[i]), max(most, keys[i])
    cdef int width = bit_length(n - 1), dropped = max(bit_length(most - least) + width - 64, 0)
    cdef uint64_t position = ((<uint64_t>1) << width) - 1, rest = ((<uint64_t>1) << dropped) - 1
    for i in range(n):
        order[i] = (keys[i] - least) >> dropped << width | <uint64_t>i
    sort(order, n, NULL)
    while dropped and start < n - 1:
        stop, unsorted = start + 1, 0
        while stop < n and order[stop] ^ order[start] <= position:
            unsorted |= keys[order[stop] & position] < keys[order[stop - 1] & position]
            stop += 1
        if unsorted:
            for i in range(start, stop):
                order[i] = (keys[order[i] & position] - least & rest) << width | order[i] & position
            sort(order + start, stop - start, NULL)
        start = stop
    for i in range(n):
        order[i] &= position


cdef idx move_forward(uint64_t* keys, idx n, uint64_t bound) noexcept nogil:
    """Puts the keys below a bound first, without a branch, and counts them."""
    cdef idx below = 0
    cdef uint64_t key
    for i in range(n):
        key = keys[i]
        keys[i] = keys[below]
        keys[below] = key
        below += key < bound
    return below


cdef uint64_t key_at(WordSort sort, uint64_t* keys, idx n, idx place) noexcept nogil:
    """The key that sorting would put at a place. It shuffles the keys."""
    cdef uint64_t a, b, pivot
    cdef idx below
    for _ in range(48):  # pivots that keep failing give way to the sort
        if n <= 2 * SHORT:
            break
        a, b = keys[n // 4], keys[n // 2]
        pivot = max(min(a, b), min(max(a, b), keys[n - n // 4]))
        below = move_forward(keys, n, pivot)
        if below == 0:
            below = n if pivot == UINT64_MAX else move_forward(keys, n, pivot + 1)
            if place < below:
                return pivot
        if place < below:
            n = below
        else:
            keys, n, place = keys + below, n - below, place - below
    sort(keys, n, NULL)
    return keys[place]


cdef uint64_t bound_on_least(WordSort sort, const uint64_t* keys, idx n, idx count,
                             uint64_t* restrict spare) noexcept nogil:
    """A key that at least `count` keys do not exceed, and usually few more: it is chosen among the minima of groups."""
    cdef idx groups = min(max(4 * count, 32), n), done = groups
    memcpy(spare, keys, groups * sizeof(uint64_t))
    while done < n:
        for j in range(min(groups, n - done)):
            spare[j] = min(spare[j], keys[done + j])
        done += groups
    return key_at(sort, spare, groups, count - 1)


cdef void pick_leading(const Ordering* job, uint64_t* keys, idx n, uint64_t* spare, int64_t* out) noexcept nogil:
    cdef idx kept = 0, ties = job.count, i
    cdef uint64_t* order = spare + n
    cdef uint64_t bound, key
    if job.count == n:
        order_keys(job.sort, keys, n, <uint64_t*>out)
    elif n <= 2 * SHORT or 2 * job.count > n:
        order_keys(job.sort, keys, n, order)
        memcpy(out, order, job.count * sizeof(int64_t))
    else:
        bound = bound_on_least(job.sort, keys, n, job.count, spare)
        for i in range(n):
            key = keys[i]
            if key <= bound and (key < bound or ties):
                ties -= key == bound
                keys[kept], spare[kept] = key, i
                kept += 1
        order_keys(job.sort, keys, kept, order)
        for i in range(job.count):
            out[i] = spare[order[i]]


cdef inline bint is_sifted(const Ordering* job) noexcept nogil:
    return job.pick == LEADING and job.floating and job.length >= max(<idx>SIFTED, 8 * job.count)


cdef inline const float* as_floats(const char* row, int code, idx n, float* room) noexcept nogil:
    if code == FLOAT32:
        return <const float*>row
    convert(n, room, FLOAT32, row, code)
    return room


cdef real bar_to_pass(const Ordering* job, const real* row, real sign, real* restrict best,
                      uint64_t* keys) noexcept nogil:
    """As `bound_on_least`, for floats times a sign. NaNs count for nothing."""
    cdef idx n = job.length, groups = (4 * job.count + 31) // 32 * 32, done = 0, j
    cdef real x
    for j in range(groups):
        best[j] = INFINITY
    while done < n:
        for j in range(min(groups, n - done)):
            x = sign * row[done + j]
            best[j] = x if x < best[j] else best[j]
        done += groups
    for j in range(groups):
        keys[j] = key_of(best[j])
    return <real>value_of(key_at(job.sort, keys, groups, job.count - 1))


cdef void pick_by_sifting(const Ordering* job, const real* row, uint64_t* scratch, int64_t* out) noexcept nogil:
    """Sifts the floats themselves with vectors, so that only the few that are left become keys."""
    cdef idx n = job.length, kept = 0, i
    cdef uint64_t* places = scratch + 3 * n
    cdef real* passed = <real*>(scratch + 4 * n)
    cdef uint8_t* flags = <uint8_t*>scratch
    cdef real sign = -1 if job.descending else 1, bar = bar_to_pass(job, row, sign, passed, scratch)
    cdef uint64_t word
    scratch[n // 8] = 0
    for i in range(n):
        flags[i] = not sign * row[i] > bar
    for i in range((n + 7) // 8):
        word = scratch[i]
        while word:
            places[kept] = 8 * i + (trailing_zeros(word) >> 3)
            passed[kept] = row[places[kept]]
            kept, word = kept + 1, word & (word - 1)
    if kept < job.count:  # only if another thread has changed the row
        kept = job.count
        memset(places, 0, kept * sizeof(uint64_t))
    load_keys(job, passed, FLOAT32 if real is float else FLOAT64, kept, scratch)
    pick_leading(job, scratch, kept, scratch + n, out)
    for i in range(job.count):
        out[i] = places[out[i]]


cdef idx pick_ranked(const Ordering* job, const uint64_t* keys, uint64_t* spare) noexcept nogil:
    cdef idx n = job.length, missing = 0, place = job.count - 1, i
    if job.pick != RANKED:
        if job.floating:
            for i in range(n):
                missing += keys[i] == UINT64_MAX
        place = n - missing if missing == n or missing and job.pick == MEDIAN else (n - missing - 1) // 2
    if n <= SHORT:
        order_by_counting(keys, n, spare)
        return spare[place]
    memcpy(spare, keys, n * sizeof(uint64_t))
    cdef uint64_t wanted = key_at(job.sort, spare, n, place)
    for i in range(n):
        place -= keys[i] < wanted
    for i in range(n):
        if keys[i] == wanted:
            if place == 0:
                return i
            place -= 1
    return 0


cdef idx pick_mode(const Ordering* job, const uint64_t* keys, uint64_t* order) noexcept nogil:
    cdef idx run = 0, longest = 0, best = 0
    cdef uint64_t key, previous = 0
    order_keys(job.sort, keys, job.length, order)
    for i in range(job.length):
        key = keys[order[i]]
        run = run + 1 if key == previous and not (job.floating and key == UINT64_MAX) else 1
        previous = key
        if run > longest:
            longest, best = run, order[i]
    return best


cdef void gather(cell* restrict out, const cell* row, const int64_t* positions, idx count) noexcept nogil:
    for i in range(count):
        out[i] = row[positions[i]]


cdef inline idx rows_in_batch(const Ordering* job) noexcept nogil:
    return max(512 // job.length, 1)


cdef void pick_task(const Ordering* job, idx begin, idx end, uint64_t* scratch) noexcept nogil:
    cdef idx n = job.length, picked = job.count if job.pick == LEADING else 1, batch = rows_in_batch(job), left = 0
    cdef int size = item_size(job.code)
    cdef bint sifts = is_sifted(job)
    cdef uint64_t* keys = scratch
    cdef uint64_t* spare = scratch + batch * n
    cdef int64_t* positions
    cdef const char* row
    cdef char* values
    for item in range(begin, end):
        row, values = job.data + item * n * size, job.values + item * picked * size
        positions = job.positions + item * picked
        if left == 0 and not sifts:
            keys, left = scratch, min(batch, end - item)
            load_keys(job, row, job.code, left * n, keys)
        if sifts:
            if size == 8:
                pick_by_sifting(job, <const double*>row, scratch, positions)
            else:
                pick_by_sifting(job, as_floats(row, job.code, n, <float*>(scratch + 5 * n)), scratch, positions)
        elif job.pick == LEADING:
            pick_leading(job, keys, n, spare, positions)
        else:
            positions[0] = pick_mode(job, keys, spare) if job.pick == MODE else pick_ranked(job, keys, spare)
        keys, left = keys + n, left - 1
        if size == 4:
            gather(<uint32_t*>values, <const uint32_t*>row, positions, picked)
        elif size == 8:
            gather(<uint64_t*>values, <const uint64_t*>row, positions, picked)
        elif size == 2:
            gather(<uint16_t*>values, <const uint16_t*>row, positions, picked)
        else:
            gather(<uint8_t*>values, <const uint8_t*>row, positions, picked)


cdef int pick_from_rows(Ordering* job) except -1:
    """Rows hold from 1 to 2^32 elements, and `count` is from 1 to their length."""
    cdef idx spare = 1 if job.pick != LEADING else 0 if job.count == job.length else 2
    cdef double cost = job.rows * job.length * (10.0 if job.count == job.length or job.pick == MODE else 3.0)
    if is_sifted(job):
        spare, cost = 5, cost / 6
    return parallel_for(<Task>pick_task, job, job.rows, cost,
                        (rows_in_batch(job) + spare) * job.length * sizeof(uint64_t))


cdef inline bint goes_after(searchable value, searchable entry, bint right) noexcept nogil:
    """NaN is the greatest value, as in the sort."""
    return (entry <= value if right else entry < value) | (value != value)


cdef inline void search_abreast(const searchable* table, idx length, const searchable* values, idx count, bint right,
                                int64_t* out) noexcept nogil:
    cdef idx[ABREAST] places
    cdef idx half, j
    for j in range(count):
        places[j] = 0
    while length > 1:
        half = length >> 1
        for j in range(count):
            places[j] += half & -<idx>goes_after(values[j], table[places[j] + half], right)
        length -= half
    for j in range(count):
        out[j] = places[j] + goes_after(values[j], table[places[j]], right)


cdef void search_task(const Search* job, idx begin, idx end, searchable* _scratch) noexcept nogil:
    cdef const searchable* values = <const searchable*>job.values
    cdef const searchable* table
    cdef idx stop
    while begin < end:
        table = <const searchable*>job.table + begin // job.queries * job.length
        stop = min((begin // job.queries + 1) * job.queries, end)
        while begin + ABREAST <= stop:
            if job.right:
                search_abreast(table, job.length, values + begin, ABREAST, True, job.places + begin)
            else:
                search_abreast(table, job.length, values + begin, ABREAST, False, job.places + begin)
            begin += ABREAST
        while begin < stop:
            search_abreast(table, job.length, values + begin, 1, job.right, job.places + begin)
            begin += 1


cdef int search_rows(Search* job) except -1:
    """Neither array may be empty."""
    cdef Task task = <Task>search_task[int64_t]
    if job.code == FLOAT32:
        task = <Task>search_task[float]
    elif job.code == FLOAT64:
        task = <Task>search_task[double]
    elif job.code == INT32:
        task = <Task>search_task[int32_t]
    items = job.rows * job.queries
    return parallel_for(task, job, items, items * (1.0 + bit_length(job.length)), 0)
