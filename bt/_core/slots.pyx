"""Reads and writes at indices: a tensor of positions, or None, for each leading axis."""
cimport cython
from libc.stdint cimport int64_t

from bt._core.copying cimport broadcast_strides, check_distinct_cells, dense, write_copy
from bt._core.dtypes cimport dtype_of
from bt._core.kernels.elements cimport INT64, MAX_RANK, idx
from bt._core.layout cimport Layout, broadcast_into, check_rank, element_count, order_axes, tuple_of
from bt._core.replay cimport read_into
from bt._core.runtime.threads cimport parallel_for
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense, read_layout, wrap
from bt._core.views cimport view_strides

from bt._core.kernels.replay import Action
from bt._core.replay import check_indices, replay_at
from bt._core.views import reshape

cdef object WRITE = Action.WRITE, ADD = Action.ADD

cdef struct Term:  # one index's share of the merged positions
    int64_t* positions
    const int64_t* index
    idx size, step
    bint first, broken


cdef void add_term(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef Term term = (<Term*>job)[0]
    cdef int64_t position, signs = 0
    for i in range(begin, end):
        position = term.index[i] + (term.size & (term.index[i] >> 63))
        signs |= position | (term.size - 1 - position)
        term.positions[i] = position * term.step + (0 if term.first else term.positions[i])
    if signs < 0:
        (<Term*>job).broken = True


cdef idx common_divisor(idx a, idx b) noexcept:
    return common_divisor(b, a % b) if b else a


cdef TensorBase spread_over(TensorBase index, Layout* shape):
    """An index as dense int64, broadcast to a shape."""
    if index.count == element_count(shape.sizes, shape.rank):
        return dense(index, dtype_of(INT64))
    copy = new_dense(shape, NULL, dtype_of(INT64), False)
    write_copy(copy, index)
    return copy


cdef TensorBase as_vector(TensorBase row_major):
    cdef Layout layout
    layout.rank, layout.sizes[0], layout.strides[0] = 1, row_major.count, 1
    return wrap(row_major.memory, row_major.dtype, &layout, row_major.offset)


@cython.final
cdef class Slots:
    """Several indexed axes seen as one, which is what the replay kernel takes.

    They stay in place if they are neighbours, and otherwise come first.
    """

    cdef readonly TensorBase tensor, positions
    cdef readonly int axis
    cdef Layout selected  # with the input's strides, which are 0 along the axes of the indices
    cdef list indices
    cdef int index_rank

    def __cinit__(self, input, indices):
        cdef TensorBase source = checked(input)
        cdef list given = list(indices)
        cdef int[MAX_RANK] axes
        cdef Layout shape, merged
        cdef int count = 0, i
        if len(given) > source.rank:
            raise IndexError(f"too many indices for tensor of dimension {source.rank}")
        self.indices, shape.rank = [], 0
        for i in range(len(given)):
            if given[i] is not None:
                self.indices.append(checked(given[i]))
                axes[count] = i
                count += 1
        if count == 0:
            raise RuntimeError("at least one index must be a tensor with an axis")
        self.broadcast(&shape)
        check_rank(source.rank - count + shape.rank)
        self.axis, self.index_rank = axes[0] if axes[count - 1] - axes[0] == count - 1 else 0, shape.rank
        merged.rank = 0
        for i in range(source.rank):
            if i >= len(given) or given[i] is None:
                at = merged.rank + (merged.rank >= self.axis)
                merged.sizes[at], merged.strides[at] = source.sizes[i], source.strides[i]
                merged.rank += 1
        merged.rank += 1
        self.merge(source, axes, &shape, &merged)
        self.tensor = wrap(source.memory, source.dtype, &merged, source.offset)
        self.selected.rank = merged.rank - 1 + shape.rank
        for i in range(self.selected.rank):
            if self.axis <= i < self.axis + shape.rank:
                self.selected.sizes[i], self.selected.strides[i] = shape.sizes[i - self.axis], 0
            else:
                at = i if i < self.axis else i - shape.rank + 1
                self.selected.sizes[i], self.selected.strides[i] = merged.sizes[at], merged.strides[at]

    cdef int broadcast(self, Layout* shape) except -1:
        cdef TensorBase index
        try:
            for index in self.indices:
                broadcast_into(shape, index.sizes, index.rank)
        except RuntimeError:
            shapes = ", ".join([str(list(index.shape)) for index in self.indices])
            raise IndexError(
                f"shape mismatch: indexing tensors could not be broadcast together with shapes {shapes}") from None
        return 0

    cdef int merge(self, TensorBase source, const int* axes, Layout* shape, Layout* merged) except -1:
        """Sets the positions, and the size and stride of the merged axis. A lone index is left unchecked."""
        cdef TensorBase index
        cdef Term term
        cdef idx unit = 0, span = 1
        if is_meta(source):
            self.positions = as_vector(new_dense(shape, NULL, dtype_of(INT64), True))
        elif len(self.indices) == 1:
            self.positions = as_vector(dense(<TensorBase>self.indices[0], dtype_of(INT64)))
            unit, span = source.strides[axes[0]], source.sizes[axes[0]]
        else:
            self.positions = as_vector(new_dense(shape, NULL, dtype_of(INT64), False))
            for i in range(len(self.indices)):
                unit = common_divisor(source.strides[axes[i]], unit)
            for i in range(len(self.indices)):
                index, size = spread_over(<TensorBase>self.indices[i], shape), source.sizes[axes[i]]
                term = Term(<int64_t*>data_of(self.positions), <const int64_t*>data_of(index), size,
                            source.strides[axes[i]] // max(unit, 1), i == 0, False)
                parallel_for(add_term, &term, index.count, index.count, 0)
                if term.broken:
                    check_indices(index, size, True, axes[i])
                span = span + (size - 1) * term.step if size and span else 0
        merged.sizes[self.axis], merged.strides[self.axis] = span, unit
        return 0

    cdef void order_result(self, int* order) noexcept:
        """The result's axes follow the input's in memory, and then the indices'."""
        cdef idx[MAX_RANK] own, spread
        cdef const idx* strides[2]
        cdef TensorBase index = <TensorBase>self.indices[0]
        cdef int first = self.axis + self.index_rank - index.rank, i
        for i in range(self.selected.rank):
            own[i] = self.selected.strides[i] if i or self.selected.sizes[i] > 1 else 0
            spread[i] = index.strides[i - first] if first <= i < first + index.rank else 0
        strides[0], strides[1] = own, spread
        order_axes(order, &self.selected, strides, 2)

    cdef void read_operations(self, Layout* layout) noexcept:
        read_layout(self.tensor, layout)
        layout.sizes[self.axis] = self.positions.count


def take(input, indices):
    """The elements that the indices select."""
    cdef Slots slots = Slots.__new__(Slots, input, indices)
    cdef TensorBase source = slots.tensor, rows
    cdef int[MAX_RANK] order
    cdef Layout layout
    slots.order_result(order)
    out = new_dense(&slots.selected, order, source.dtype, is_meta(source))
    slots.read_operations(&layout)
    if view_strides(out, &layout):
        read_into(wrap(out.memory, out.dtype, &layout, 0), source, slots.axis, slots.positions, True, IndexError)
    else:
        rows = new_dense(&layout, NULL, source.dtype, is_meta(source))
        read_into(rows, source, slots.axis, slots.positions, True, IndexError)
        write_copy(out, reshape(rows, out.shape))
    return out


def put(input, indices, values, accumulate):
    """Writes or adds values, in order, to the elements that the indices select."""
    cdef TensorBase operands = checked(values)
    cdef Slots slots = Slots.__new__(Slots, input, indices)
    cdef Layout layout
    check_distinct_cells(input)
    try:
        broadcast_strides(operands, slots.selected.sizes, slots.selected.rank, slots.selected.strides)
    except RuntimeError:
        raise RuntimeError(f"shape mismatch: value tensor of shape {list(operands.shape)} cannot be broadcast to "
                           f"indexing result of shape {list(tuple_of(slots.selected.sizes, slots.selected.rank))}"
                           ) from None
    operands = wrap(operands.memory, operands.dtype, &slots.selected, operands.offset)
    if slots.index_rank != 1:
        slots.read_operations(&layout)
        operands = reshape(operands, tuple_of(layout.sizes, layout.rank))
    if len(slots.indices) == 1:
        check_indices(slots.positions, slots.tensor.sizes[slots.axis], True, slots.axis)
    replay_at(ADD if accumulate else WRITE, slots.tensor, slots.axis, slots.positions, operands, True, IndexError, None,
              True)
