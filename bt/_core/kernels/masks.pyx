"""Moves the elements where a mask is true, with no branch that depends on one of them.

A first pass counts each block, so that every thread knows where its elements go.
"""
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from bt._core.kernels.elements cimport ceil_div, idx
from bt._core.runtime.threads cimport parallel_for

ctypedef fused cell:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

cdef enum:
    RUN = 256  # elements whose positions each fit in a byte

cdef uint64_t[256] SET_BITS  # for each byte, the positions of its set bits, one to a byte


cdef void tabulate() noexcept:
    cdef int pattern, bit
    for pattern in range(256):
        for bit in range(7, -1, -1):
            if pattern >> bit & 1:
                SET_BITS[pattern] = SET_BITS[pattern] << 8 | bit


tabulate()


cdef void count_blocks(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef Selection* selection = <Selection*>job
    cdef uint16_t found
    for block in range(begin, end):
        mask, found = selection.mask + block * MASK_BLOCK, 0
        for i in range(min(<idx>MASK_BLOCK, selection.count - block * MASK_BLOCK)):
            found += mask[i] != 0
        selection.starts[block + 1] = found


cdef idx count_selected(Selection* selection) except -1:
    """Fills in `starts`, and returns the number of true elements."""
    cdef idx blocks = ceil_div(selection.count, MASK_BLOCK), block
    parallel_for(count_blocks, selection, blocks, 0.05 * selection.count, 0)
    selection.starts[0] = 0
    for block in range(blocks):
        selection.starts[block + 1] += selection.starts[block]
    return selection.starts[blocks]


cdef inline idx find(const uint8_t* mask, uint8_t* positions) noexcept nogil:
    """Lists the true elements of a run, eight at a time. Multiplying gathers, or sums, one bit of every byte."""
    cdef uint64_t ones = 0x0101010101010101ULL, low = 0x7f7f7f7f7f7f7f7fULL, word, eight, first = 0
    cdef idx found = 0, i
    for i in range(RUN // 8):
        memcpy(&word, mask + 8 * i, 8)
        word = (((word & low) + low) | word) >> 7 & ones
        eight = SET_BITS[word * 0x0102040810204080ULL >> 56] + first
        memcpy(positions + found, &eight, 8)
        found += word * ones >> 56
        first += 8 * ones
    return found


cdef void move_cells(Move move, cell* cells, cell* packed, const uint8_t* positions, idx count) noexcept nogil:
    if move == PACK:
        for i in range(count):
            packed[i] = cells[positions[i]]
    else:
        for i in range(count):
            cells[positions[i]] = packed[i]


cdef void move_run(const Selection* selection, idx first, idx done, const uint8_t* positions, idx count) noexcept nogil:
    cdef idx size = selection.cell_bytes
    cdef char* cells = selection.cells + first * size
    cdef char* packed = selection.packed + done * size
    if size == 4:
        move_cells(selection.move, <uint32_t*>cells, <uint32_t*>packed, positions, count)
    elif size == 8:
        move_cells(selection.move, <uint64_t*>cells, <uint64_t*>packed, positions, count)
    elif size == 2:
        move_cells(selection.move, <uint16_t*>cells, <uint16_t*>packed, positions, count)
    elif size == 1:
        move_cells(selection.move, <uint8_t*>cells, <uint8_t*>packed, positions, count)
    elif selection.move == PACK:
        for i in range(count):
            memcpy(packed + i * size, cells + positions[i] * size, size)
    else:
        for i in range(count):
            memcpy(cells + positions[i] * size, packed + i * size, size)


cdef void locate_run(const Selection* selection, idx first, idx done, const uint8_t* positions,
                     idx count) noexcept nogil:
    """Splits off one axis at a time. Only the run's start takes a division: offsets from it are small."""
    cdef idx total = selection.starts[ceil_div(selection.count, MASK_BLOCK)], size, start, i
    cdef int64_t* out
    cdef uint32_t[RUN] offsets
    cdef uint32_t carry, inverse, threshold
    cdef int axis
    for i in range(count):
        offsets[i] = positions[i]
    for axis in range(selection.rank - 1, -1, -1):
        out, size = <int64_t*>selection.packed + axis * total + done, selection.sizes[axis]
        start, first = first % size, first // size
        if size >= RUN:
            threshold = min(size - start, <idx>RUN)
            for i in range(count):
                carry = offsets[i] >= threshold
                out[i], offsets[i] = start + offsets[i] - (size & -<int64_t>carry), carry
        else:
            inverse = ceil_div(1 << 20, size)  # exact for numerators below 2 * RUN
            for i in range(count):
                carry = (<uint32_t>start + offsets[i]) * inverse >> 20
                out[i], offsets[i] = <uint32_t>start + offsets[i] - carry * <uint32_t>size, carry


cdef void move_blocks(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef Selection* selection = <Selection*>job
    cdef uint8_t[RUN + 8] positions
    cdef uint8_t[RUN] tail
    cdef const uint8_t* mask
    cdef idx block, first, done, stop, count
    for block in range(begin, end):
        first, done, stop = block * MASK_BLOCK, selection.starts[block], selection.starts[block + 1]
        while done < stop and first < selection.count:
            mask = selection.mask + first
            if selection.count - first < RUN:
                memset(tail, 0, RUN)
                mask = <const uint8_t*>memcpy(tail, mask, selection.count - first)
            count = min(find(mask, positions), stop - done)  # another thread may have changed the mask
            if selection.move != LOCATE:
                move_run(selection, first, done, positions, count)
            elif count:
                locate_run(selection, first, done, positions, count)
            first += RUN
            done += count


cdef int move_selected(Selection* selection) except -1:
    """Needs `count_selected` to have run."""
    cdef idx blocks = ceil_div(selection.count, MASK_BLOCK)
    cdef double cost = 0.2 * selection.count + (0.5 + 0.05 * selection.cell_bytes) * selection.starts[blocks]
    return parallel_for(move_blocks, selection, blocks, cost, 0)
