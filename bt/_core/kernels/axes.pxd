# Axes that up to three operands step along together.
from bt._core.kernels.elements cimport idx

cdef struct Axis:
    idx size
    idx[3] step  # in bytes, for each operand


cdef inline int simplify(Axis* axes, int rank, bint reorder) noexcept nogil:
    """Drops axes of size 1 and merges neighbours that step as one. Returns the new rank.

    With `reorder`, first sorts the axes so that operand 0 steps least along the last.
    """
    cdef int kept = 0, i, j
    cdef Axis axis
    for i in range(rank):
        if axes[i].size != 1:
            axis = axes[i]
            j = kept
            while reorder and j > 0 and axes[j - 1].step[0] < axis.step[0]:
                axes[j] = axes[j - 1]
                j -= 1
            axes[j] = axis
            kept += 1
    rank = min(kept, 1)
    for i in range(1, kept):
        axis = axes[i]
        if (axes[rank - 1].step[0] == axis.step[0] * axis.size and axes[rank - 1].step[1] == axis.step[1] * axis.size
                and axes[rank - 1].step[2] == axis.step[2] * axis.size):
            axis.size *= axes[rank - 1].size
            rank -= 1
        axes[rank] = axis
        rank += 1
    return rank


cdef inline Axis axis_of(idx size, idx first, idx second, idx third) noexcept nogil:
    cdef Axis axis
    axis.size = size
    axis.step[0], axis.step[1], axis.step[2] = first, second, third
    return axis


cdef inline Axis take_axis(Axis* axes, int* rank, int position) noexcept nogil:
    """Removes and returns an axis; a negative position gives one of size 1."""
    cdef int i
    if position < 0:
        return axis_of(1, 0, 0, 0)
    cdef Axis axis = axes[position]
    rank[0] -= 1
    for i in range(position, rank[0]):
        axes[i] = axes[i + 1]
    return axis


cdef inline idx cell_count(const Axis* axes, int rank) noexcept nogil:
    cdef idx count = 1
    for i in range(rank):
        count *= axes[i].size
    return count


cdef inline void locate(const Axis* axes, int rank, idx position, idx* offsets) noexcept nogil:
    """Each operand's byte offset at a row-major position."""
    cdef idx coordinate
    cdef int i, operand
    offsets[0] = offsets[1] = offsets[2] = 0
    for i in range(rank - 1, -1, -1):
        coordinate = position
        if i > 0:
            position //= axes[i].size
            coordinate -= position * axes[i].size
        for operand in range(3):
            offsets[operand] += coordinate * axes[i].step[operand]
