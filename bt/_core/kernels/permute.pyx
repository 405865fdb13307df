"""The index-map copy, `out[i] = source[map(i)]`. It knows elements by their size alone, so it moves bits exactly."""
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from bt._core.kernels.axes cimport Axis, cell_count, locate, simplify, take_axis
from bt._core.kernels.elements cimport ceil_div, idx
from bt._core.kernels.streaming cimport finish_streaming, stream_bytes, streaming_threshold
from bt._core.runtime.threads cimport parallel_for
from bt._core.runtime.vector cimport v128, zip_high, zip_low

cdef struct Pair:
    uint64_t low, high

ctypedef fused cell:
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    Pair

cdef enum:
    TILE_BYTES = 16384
    SHORT_ROW = 8
    LONG_ROW_BYTES = 1024
    CACHED_BYTES = 2 << 20

cdef struct Copy:
    char* out
    const char* source
    const Axis* outer
    int rank, size
    Axis rows, columns
    idx tile_rows, tile_columns
    bint staged, streamed

cdef idx STREAMS_FROM = streaming_threshold()


cdef inline void transpose_square(char* out, idx out_row, const char* source, idx source_column,
                                  int size) noexcept nogil:
    """Transposes 16 bytes by as many lines, in registers: each round of zips moves one index bit."""
    cdef v128[16] lines, zipped
    cdef int side = 16 // size, half = 8 // size, i
    cdef int rounds = (side >= 2) + (side >= 4) + (side >= 8) + (side >= 16)
    for i in range(side):
        lines[i] = (<const v128*>(source + i * source_column))[0]
    for _ in range(rounds):
        for i in range(half):
            zipped[2 * i] = zip_low(lines[i], lines[i + half], size)
            zipped[2 * i + 1] = zip_high(lines[i], lines[i + half], size)
        for i in range(side):
            lines[i] = zipped[i]
    for i in range(side):
        (<v128*>(out + i * out_row))[0] = lines[i]


cdef inline void transpose(char* out, idx out_row, const char* source, idx source_column, idx rows, idx columns,
                           int size) noexcept nogil:
    """Needs a whole square each way. Ragged edges are covered by a last square that overlaps its neighbour."""
    cdef idx side = 16 // size
    cdef bint along_output = source_column % 512 != 0  # otherwise the source's lines would evict each other
    cdef idx lines = rows if along_output else columns, length = columns if along_output else rows
    cdef idx out_step = size if along_output else out_row, source_step = source_column if along_output else size
    for i in range(ceil_div(lines, side)):
        line = min(i * side, lines - side)
        to = out + line * (out_row + size - out_step)
        start = source + line * (source_column + size - source_step)
        for _ in range(length // side):
            transpose_square(to, out_row, start, source_column, size)
            to += side * out_step
            start += side * source_step
        if length % side:
            back = side - length % side
            transpose_square(to - back * out_step, out_row, start - back * source_step, source_column, size)


cdef inline void copy_bytes(char* out, const char* source, idx count) noexcept nogil:
    """Needs 16 bytes or more. Short rows are not worth a call."""
    if count > 256:
        memcpy(out, source, count)
        return
    cdef idx done = 16
    while done < count:
        (<v128*>(out + done - 16))[0] = (<const v128*>(source + done - 16))[0]
        done += 16
    (<v128*>(out + count - 16))[0] = (<const v128*>(source + count - 16))[0]


cdef inline void gather(cell* restrict out, const cell* source, idx step, idx count) noexcept nogil:
    for j in range(count):
        out[j] = source[j * step]


cdef inline void interleave(cell* restrict out, const char* source, idx source_column, idx rows,
                            int columns) noexcept nogil:
    for i in range(rows):
        for j in range(columns):
            out[i * columns + j] = (<const cell*>(source + j * source_column))[i]


cdef void copy_cells(cell* first, idx out_row, idx out_column, const char* source, idx source_row, idx source_column,
                     idx rows, idx columns) noexcept nogil:
    cdef char* out = <char*>first
    cdef int size = sizeof(cell)
    cdef idx i, j
    cdef cell value
    if out_column == size and source_column == size and columns * size >= 16:
        for i in range(rows):
            copy_bytes(out + i * out_row, source + i * source_row, columns * size)
        return
    if out_column == size and source_row == size and size < 16:
        if min(rows, columns) * size >= 16:
            transpose(out, out_row, source, source_column, rows, columns, size)
            return
        if out_row == columns * size and columns == 3:  # colour planes to pixels
            interleave(first, source, source_column, rows, 3)
            return
    if columns < SHORT_ROW and rows > columns:
        rows, out_row, source_row, columns, out_column, source_column = (
            columns, out_column, source_column, rows, out_row, source_row)
    for _ in range(rows):
        # Constant steps let the compiler turn the common gathers into shuffles.
        if out_column == size and source_column == 0:
            value = (<const cell*>source)[0]
            for j in range(columns):
                (<cell*>out)[j] = value
        elif out_column == size and source_column == -size:
            gather(<cell*>out, <const cell*>source, -1, columns)
        elif out_column == size and source_column == 2 * size:
            gather(<cell*>out, <const cell*>source, 2, columns)
        elif out_column == size and source_column == 3 * size:
            gather(<cell*>out, <const cell*>source, 3, columns)
        else:
            for j in range(columns):
                (<cell*>(out + j * out_column))[0] = (<const cell*>(source + j * source_column))[0]
        out += out_row
        source += source_row


cdef void copy_plane(char* out, idx out_row, idx out_column, const char* source, idx source_row, idx source_column,
                     idx rows, idx columns, int size) noexcept nogil:
    """Copies rows by columns elements on one thread. Steps are in bytes."""
    if size == 4:
        copy_cells(<uint32_t*>out, out_row, out_column, source, source_row, source_column, rows, columns)
    elif size == 8:
        copy_cells(<uint64_t*>out, out_row, out_column, source, source_row, source_column, rows, columns)
    elif size == 1:
        copy_cells(<uint8_t*>out, out_row, out_column, source, source_row, source_column, rows, columns)
    elif size == 2:
        copy_cells(<uint16_t*>out, out_row, out_column, source, source_row, source_column, rows, columns)
    else:
        copy_cells(<Pair*>out, out_row, out_column, source, source_row, source_column, rows, columns)


cdef void copy_tiles(void* job, idx begin, idx end, char* stage) noexcept nogil:
    cdef Copy* copy = <Copy*>job
    cdef Axis rows = copy.rows, columns = copy.columns
    cdef idx across = ceil_div(columns.size, copy.tile_columns), down = ceil_div(rows.size, copy.tile_rows)
    cdef idx plane = begin // (across * down), row = begin // across % down * copy.tile_rows
    cdef idx column = begin % across * copy.tile_columns, height, width, size = copy.size
    cdef idx[3] offsets
    cdef const char* source
    locate(copy.outer, copy.rank, plane, offsets)
    for _ in range(begin, end):
        height, width = min(copy.tile_rows, rows.size - row), min(copy.tile_columns, columns.size - column)
        out = copy.out + offsets[0] + row * rows.step[0] + column * columns.step[0]
        source = copy.source + offsets[1] + row * rows.step[1] + column * columns.step[1]
        source_row, source_column = rows.step[1], columns.step[1]
        if copy.staged:
            copy_plane(stage, width * size, size, source, source_row, source_column, height, width, size)
            source, source_row, source_column = stage, width * size, size
        if copy.streamed:
            for i in range(height):
                stream_bytes(out + i * rows.step[0], source + i * source_row, width * size)
        else:
            copy_plane(out, rows.step[0], columns.step[0], source, source_row, source_column, height, width, size)
        column += width
        if column == columns.size:
            column = 0
            row += height
            if row == rows.size:
                row = 0
                plane += 1
                locate(copy.outer, copy.rank, plane, offsets)
    if copy.streamed:
        finish_streaming()


cdef inline idx even_part(idx size, idx most) noexcept nogil:
    """About `most`, in whole register squares, such that no sliver is left over."""
    return size if size <= most else ceil_div(ceil_div(size, ceil_div(size, most)), 16) * 16


cdef void choose_tile(Copy* copy, int size, bint crossing, bint large) noexcept nogil:
    """A transposing tile is square in the cache. From memory it is larger, as short runs defeat the prefetcher."""
    cdef idx cells = TILE_BYTES // size * (4 if crossing and large else 1), width = cells
    if crossing:
        width = max((128 if copy.staged else 256) if large else 64, cells // copy.rows.size)
    copy.tile_columns = even_part(copy.columns.size, width)
    copy.tile_rows = max(cells // copy.tile_columns, 1)
    if crossing:
        copy.tile_rows = even_part(copy.rows.size, copy.tile_rows)


cdef int permute(char* out, const char* source, Axis* axes, int rank, int size) except -1:
    """Copies between two layouts that do not overlap. Operand 0 of `axes` is the output; source steps may be <= 0."""
    cdef Copy copy
    cdef idx cells = cell_count(axes, rank), run
    cdef int nearest, i
    if cells == 0:
        return 0
    rank = simplify(axes, rank, True)
    cdef double cost = cells * size * 0.05
    if rank > 1 and axes[rank - 1].step[0] == size == axes[rank - 1].step[1]:
        run = axes[rank - 1].size * size
        if run <= 16 and run & (run - 1) == 0:  # a short contiguous row moves as one wider element
            size = run
            rank -= 1
    copy.columns = take_axis(axes, &rank, rank - 1)
    nearest = rank - 1
    for i in range(rank):
        if axes[i].step[1] != 0 and (abs(axes[i].step[1]) < abs(axes[nearest].step[1]) or axes[nearest].step[1] == 0):
            nearest = i
    cdef bint crossing = nearest >= 0 and 0 < abs(axes[nearest].step[1]) < abs(copy.columns.step[1])
    copy.rows = take_axis(axes, &rank, nearest if crossing else rank - 1)
    # Output rows a power of two apart compete for the same cache sets, so they are written whole, from a buffer.
    copy.staged = crossing and copy.rows.size > SHORT_ROW and copy.rows.step[0] % 512 == 0
    copy.streamed = (cells * size >= STREAMS_FROM and (copy.staged or copy.columns.step[1] == size)
                     and copy.columns.step[0] == size and copy.columns.size * size >= LONG_ROW_BYTES)
    choose_tile(&copy, size, crossing, cells * size > CACHED_BYTES)
    if copy.columns.step[1] != size and copy.columns.step[1] != 0:
        cost += cells * 0.2
    copy.out, copy.source, copy.outer, copy.rank, copy.size = out, source, axes, rank, size
    tiles = ceil_div(copy.rows.size, copy.tile_rows) * ceil_div(copy.columns.size, copy.tile_columns)
    return parallel_for(copy_tiles, &copy, cell_count(axes, rank) * tiles, cost,
                        copy.tile_rows * copy.tile_columns * size if copy.staged else 0)
