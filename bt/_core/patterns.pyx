# distutils: extra_compile_args = -O3
"""Tensors whose elements follow from their positions: progressions, triangles, margins and repeats."""
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from bt._core.copying cimport copy_as, dense, fill, write_copy
from bt._core.dtypes cimport INTEGER
from bt._core.kernels.axes cimport Axis, axis_of
from bt._core.kernels.cast cimport convert
from bt._core.kernels.elements cimport FLOAT64, INT64, MAX_RANK, idx, item_size
from bt._core.kernels.permute cimport permute
from bt._core.layout cimport Layout, as_index, element_count, read_ints, sum_overflows, wrap_axis
from bt._core.runtime.threads cimport parallel_for
from bt._core.scalars cimport Cell, check_convertible
from bt._core.tensor cimport TensorBase, check_writable, checked, data_of, is_meta, new_dense, read_layout, wrap
from bt._core.views cimport has_channels_last, new_in_format

cdef enum:  # below so many elements in all, or in each row that is kept, one fill of everything beats several
    SMALL = 16384
    SHORT_ROW = 64


cdef struct Progression:
    char* out
    int code
    bint whole
    int64_t first, difference  # if whole
    double start, step, origin  # otherwise element i is start + (i - origin) * step


cdef void write_progression(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef Progression terms = (<Progression*>job)[0]
    cdef Cell[256] block
    cdef int count, i
    cdef int64_t term
    while begin < end:
        count = min(end - begin, 512)
        out = terms.out + begin * item_size(terms.code)
        wide = <void*>out if terms.code == (INT64 if terms.whole else FLOAT64) else <void*>block
        if terms.whole:
            term = terms.first + begin * terms.difference
            for i in range(count):
                (<int64_t*>wide)[i] = term
                term += terms.difference
        else:
            for i in range(count):
                (<double*>wide)[i] = terms.start + (begin - terms.origin + i) * terms.step
        if wide != <void*>out:
            convert(count, out, terms.code, wide, INT64 if terms.whole else FLOAT64)
        begin += count


cdef int write_terms(TensorBase out, idx begin, idx end, Progression* terms) except -1:
    check_writable(out)
    check_convertible(out.dtype.code)
    if not out.row_major:
        raise ValueError("a progression needs a contiguous tensor")
    if is_meta(out):
        return 0
    terms.code, terms.out = out.dtype.code, data_of(out) + begin * out.dtype.itemsize
    return parallel_for(write_progression, terms, end - begin, 0.5 * (end - begin), 0)


def fill_progression(target, start, step):
    """Sets element i of a contiguous tensor to `start + i * step`, worked out in int64 or else in float64."""
    cdef TensorBase out = checked(target)
    cdef Progression terms
    terms.whole = out.dtype.kind == INTEGER
    if terms.whole:
        terms.first, terms.difference = int(start), int(step)
    else:
        terms.start, terms.step, terms.origin = start, step, 0
    write_terms(out, 0, out.count, &terms)
    return out


def fill_between(target, double start, double end):
    """Spaces the elements of a contiguous tensor evenly. Each half counts from its own end, so both ends are exact."""
    cdef TensorBase out = checked(target)
    cdef Progression terms
    cdef idx half = max(out.count // 2, min(out.count, 1))
    terms.whole, terms.start, terms.origin = False, start, 0
    terms.step = (end - start) / (out.count - 1) if out.count > 1 else 0
    write_terms(out, 0, half, &terms)
    terms.start, terms.origin = end, out.count - half - 1
    write_terms(out, half, out.count, &terms)
    return out


cdef struct Triangle:
    char* out
    const char* source
    idx rows, columns, size, edge  # the first row is divided before column `edge`
    bint upper


cdef void write_triangle(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef Triangle shape = (<Triangle*>job)[0]
    cdef idx width = shape.columns * shape.size, row = begin % shape.rows, left, at
    for at in range(begin, end):
        left = min(max(shape.edge + row, 0), shape.columns) * shape.size
        out, source = shape.out + at * width, shape.source + at * width
        if shape.upper:
            memset(out, 0, left)
            memcpy(out + left, source + left, width - left)
        else:
            memcpy(out, source, left)
            memset(out + left, 0, width - left)
        row = row + 1 if row + 1 < shape.rows else 0


def triangle_of(tensor, diagonal, bint upper):
    """A row-major copy of each matrix, with zeros below a diagonal if `upper`, and otherwise above it."""
    cdef TensorBase source = checked(tensor)
    cdef Layout layout
    cdef Triangle shape
    cdef idx edge = as_index(diagonal)
    if source.rank < 2:
        raise RuntimeError("input tensor must have at least 2 dimensions")
    read_layout(source, &layout)
    out = new_dense(&layout, NULL, source.dtype, is_meta(source))
    if out.count and not is_meta(out):
        source = dense(source, source.dtype)
        rows, columns, size = layout.sizes[layout.rank - 2], layout.sizes[layout.rank - 1], out.dtype.itemsize
        edge = min(max(edge, -rows), columns) + (not upper)
        shape = Triangle(data_of(out), data_of(source), rows, columns, size, edge, upper)
        parallel_for(write_triangle, &shape, out.count // columns, 0.05 * out.count * size, 0)
    return out


cdef TensorBase part_of(TensorBase tensor, int axis, idx start, idx length):
    cdef Layout layout
    read_layout(tensor, &layout)
    layout.sizes[axis] = length
    return wrap(tensor.memory, tensor.dtype, &layout, tensor.offset + start * tensor.strides[axis])


def padded(input, margins, value):
    """A copy with margins of a number. Each is an axis and the positions added before and after, or cut if negative."""
    cdef TensorBase kept = checked(input), inner
    cdef idx[MAX_RANK] leading
    cdef idx before, after, size
    cdef Layout layout
    cdef bint grows = False, channels_last = has_channels_last(kept)
    cdef size_t seen = 0
    cdef int axis
    read_layout(kept, &layout)
    kept = wrap(kept.memory, kept.dtype, &layout, kept.offset)
    memset(leading, 0, layout.rank * sizeof(idx))
    for dim, first, last in margins:
        axis, before, after = wrap_axis(dim, layout.rank), as_index(first), as_index(last)
        if layout.rank == 0 or seen >> axis & 1:
            raise ValueError("each margin needs an axis of its own")
        seen |= (<size_t>1) << axis
        size = layout.sizes[axis]
        if before < -size or after < -size - min(before, 0):
            raise RuntimeError(f"margins of {before} and {after} cut more than the {size} positions of axis {axis}")
        if sum_overflows(size, before, &layout.sizes[axis]) or sum_overflows(
                layout.sizes[axis], after, &layout.sizes[axis]):
            raise RuntimeError("Storage size calculation overflowed")
        if before < 0 or after < 0:
            kept = part_of(kept, axis, max(-before, 0), size + min(before, 0) + min(after, 0))
        leading[axis] = max(before, 0)
        grows |= before > 0 or after > 0
    if not grows:
        return copy_as(kept, kept.dtype)
    inner = out = new_in_format(&layout, channels_last, kept.dtype, is_meta(kept))
    cdef bint at_once = out.count < SMALL
    for axis in range(layout.rank):
        at_once |= kept.sizes[axis] < layout.sizes[axis] and kept.sizes[axis] * layout.strides[axis] < SHORT_ROW
    if at_once:
        fill(out, value)
    for axis in range(layout.rank):
        before, size = leading[axis], kept.sizes[axis]
        if size < layout.sizes[axis]:
            if not at_once:
                fill(part_of(inner, axis, 0, before), value)
                fill(part_of(inner, axis, before + size, layout.sizes[axis] - before - size), value)
            inner = part_of(inner, axis, before, size)
    write_copy(inner, kept)
    return out


def repeat(input, *counts, repeats=None):
    """Copies of the tensor laid side by side, so many along each axis. More counts than axes add leading axes."""
    cdef TensorBase source = checked(input)
    cdef idx[MAX_RANK] times
    cdef idx[2] pair
    cdef Axis[MAX_RANK] axes
    cdef Layout layout
    layout.rank = read_ints(counts or repeats, times)
    cdef int added = layout.rank - source.rank, size = source.dtype.itemsize, rank = 0, i
    if added < 0:
        raise RuntimeError(f"repeat needs {source.rank} counts or more, but got {layout.rank}")
    for i in range(layout.rank):
        pair[0], pair[1] = times[i], source.sizes[i - added] if i >= added else 1
        layout.sizes[i] = element_count(pair, 2)
    out = new_dense(&layout, NULL, source.dtype, is_meta(source))
    if not out.count or is_meta(out):
        return out
    for i in range(layout.rank):  # each axis kept at least doubles the count, so they fit
        length, step = layout.sizes[i] // times[i], out.strides[i] * size
        if times[i] > 1:
            axes[rank] = axis_of(times[i], length * step, 0, 0)
            rank += 1
        if length > 1:
            axes[rank] = axis_of(length, step, source.strides[i - added] * size, 0)
            rank += 1
    permute(data_of(out), data_of(source), axes, rank, size)
    return out
