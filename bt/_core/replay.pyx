"""The front of the replay kernel: reads and writes at indexed positions along one axis."""
from libc.stdint cimport int64_t, uint8_t

from bt._core.copying cimport broadcast_strides, check_distinct_cells, copy_as, dense, overlaps, write_copy
from bt._core.dtypes cimport COMPLEX, FLOATING, dtype_of
from bt._core.kernels.axes cimport Axis, axis_of
from bt._core.kernels.elements cimport INT32, INT64, MAX_RANK, UINT8, idx, widened
from bt._core.kernels.reduce cimport MAXIMUM, MINIMUM, Fibers, fold_fibers
from bt._core.kernels.replay cimport MIXED, MULTIPLY, READ, WRITE, Action, Replay, all_below, has_arithmetic, replay
from bt._core.layout cimport Layout, tuple_of, wrap_axis
from bt._core.tensor cimport (
    TensorBase, check_writable, checked, data_of, extent, has_sizes, is_meta, new_dense, read_layout, wrap,
)


cdef TensorBase as_positions(object index):
    cdef TensorBase tensor = checked(index)
    if tensor.dtype.code != INT64 and tensor.dtype.code != INT32:
        raise RuntimeError(f"an index must be an int32 or int64 tensor, not {tensor.dtype}")
    return tensor if tensor.dtype.code == INT64 else copy_as(tensor, dtype_of(INT64))


cpdef int check_indices(index, idx size, bint wraps, dim=0, error=IndexError) except -1:
    """Raises unless every index lies in range(size), or from -size if it `wraps`. Returns whether any is negative."""
    cdef TensorBase tensor = as_positions(index)
    cdef Layout layout
    cdef int64_t low, high
    if tensor.count == 0 or is_meta(tensor):
        return False
    if not tensor.row_major:
        read_layout(tensor, &layout)
        for i in range(layout.rank):  # repeats need no second look
            layout.sizes[i] = layout.sizes[i] if layout.strides[i] else 1
        tensor = wrap(tensor.memory, tensor.dtype, &layout, tensor.offset)
    tensor = dense(tensor, tensor.dtype)
    cdef Fibers fibers = Fibers(data_of(tensor), INT64, 1, tensor.count, 1, 0, 1, NULL)
    if all_below(<const int64_t*>fibers.data, tensor.count, size):
        return False
    fold_fibers(MINIMUM, &fibers, <char*>&low, INT64, 1)
    fold_fibers(MAXIMUM, &fibers, <char*>&high, INT64, 1)
    if high >= size or low < (-size if wraps else 0):
        raise error(f"index {high if high >= size else low} is out of bounds for dimension {dim} with size {size}")
    return True


cdef int index_strides(TensorBase index, int axis, const Layout* layout, idx* strides) except -1:
    if index.rank > 1:
        return broadcast_strides(index, layout.sizes, layout.rank, strides)
    for i in range(layout.rank):
        strides[i] = index.strides[0] if i == axis and index.rank else 0
    return 0


cdef int read_operations(TensorBase target, int axis, TensorBase index, Layout* layout) except -1:
    """The shape of the operations: the index's, or for a 1-D index the target's with that length along the axis."""
    read_layout(target if index.rank <= 1 else index, layout)
    if index.rank <= 1:
        layout.rank, layout.sizes[axis] = max(target.rank, 1), index.count
    elif index.rank != target.rank:
        raise RuntimeError(f"the index has {index.rank} dimensions, but the indexed tensor has {target.rank}")
    for i in range(target.rank):
        if i != axis and layout.sizes[i] > target.sizes[i]:
            raise RuntimeError(f"an index of shape {list(index.shape)} reaches beyond a tensor of shape "
                               f"{list(target.shape)} in dimension {i}")
    return 0


cdef int run(Action action, TensorBase target, int axis, TensorBase index, TensorBase values, const Layout* layout,
             bint wraps, const uint8_t* actions) except -1:
    """Returns whether the kernel met a bad index."""
    cdef idx[MAX_RANK] index_steps, value_steps
    cdef Axis[MAX_RANK + 1] axes
    cdef Replay history
    cdef int size = target.dtype.itemsize, rank = 0, i
    index_strides(index, axis, layout, index_steps)
    broadcast_strides(values, layout.sizes, layout.rank, value_steps)
    for i in range(layout.rank):
        axes[rank] = axis_of(layout.sizes[i], value_steps[i] * size, target.strides[i] * size if target.rank else 0,
                             index_steps[i] * 8)
        if i == axis:
            history.order = axes[rank]
        else:
            rank += 1
    history.code = target.dtype.code
    if target.dtype.kind == COMPLEX and (size > 8 or action > WRITE):  # each part is a column of its own
        history.code, axes[rank] = target.dtype.to_real().code, axis_of(2, size // 2, size // 2, 0)
        rank += 1
    history.action, history.actions, history.wraps = action, actions, wraps
    history.values, history.target, history.indices = data_of(values), data_of(target), data_of(index)
    history.slots = target.sizes[axis] if target.rank else 1
    return replay(&history, axes, rank)


cdef int read_into(TensorBase out, TensorBase source, int axis, TensorBase positions, bint wraps,
                   object error) except -1:
    """The caller vouches that `out` has the shape of the operations."""
    cdef Layout layout
    read_layout(out, &layout)
    if not is_meta(out) and (run(READ, source, axis, positions, out, &layout, wraps, NULL) or out.count == 0):
        check_indices(positions, source.sizes[axis] if source.rank else 1, wraps, axis, error)
    return 0


def read_at(source, dim, index, bint wraps=False, error=IndexError):
    """The elements at `index` along an axis. A 1-D index takes whole slices; any other has the source's rank."""
    cdef TensorBase tensor = checked(source), positions = as_positions(index)
    cdef int axis = wrap_axis(dim, tensor.rank)
    cdef Layout layout
    read_operations(tensor, axis, positions, &layout)
    out = new_dense(&layout, NULL, tensor.dtype, is_meta(tensor))
    read_into(out, tensor, axis, positions, wraps, error)
    return out


cdef TensorBase replay_on_slices(Action action, TensorBase out, int axis, TensorBase positions, TensorBase operands,
                                 const Layout* layout, bint wraps):
    """For a dtype with no arithmetic, works on a copy of only the slices that are named, in the operands' dtype."""
    cdef Layout line
    line.rank, line.sizes[0] = 1, positions.count
    cdef TensorBase numbers = new_dense(&line, NULL, positions.dtype, False)
    for i in range(positions.count):
        (<int64_t*>data_of(numbers))[i] = i
    # The last operation on each slot lends its slice of the copy to all the others on that slot.
    line.sizes[0] = out.sizes[axis]
    lenders = replay_at(WRITE, new_dense(&line, NULL, positions.dtype, False), 0, positions, numbers, wraps)
    numbers = read_at(lenders, 0, positions, wraps)
    working = copy_as(read_at(out, axis, positions, wraps), operands.dtype)
    run(action, working, axis, numbers, operands, layout, False, NULL)
    run(WRITE, out, axis, positions, copy_as(working, out.dtype), layout, wraps, NULL)
    return out


def replay_at(Action action, target, dim, index, values, bint wraps=False, error=IndexError, TensorBase actions=None,
              bint checked_already=False):
    """Applies `values` in order at `index` along an axis, as `read_at` reads. They broadcast to what it would give.

    Action.MIXED takes a uint8 action for each index, and its reads land in `values`.
    """
    cdef TensorBase out = checked(target), positions = as_positions(index), operands = checked(values)
    cdef int axis = wrap_axis(dim, out.rank)
    cdef Layout layout, own
    read_operations(out, axis, positions, &layout)
    check_writable(out)
    if operands.dtype is not out.dtype:
        raise RuntimeError(f"the values must have the target's dtype, {out.dtype}, not {operands.dtype}")
    if out.dtype.kind == COMPLEX and MULTIPLY <= action < MIXED:
        raise NotImplementedError(f"this indexed reduction is not implemented for {out.dtype}")
    if action == READ or action == MIXED:
        check_writable(operands)
    if action == MIXED:
        if actions is None or actions.dtype.code != UINT8 or actions.count != layout.sizes[axis]:
            raise ValueError("mixed operations need one uint8 action each")
        actions = dense(actions, actions.dtype)
    elif not 0 <= <int>action < <int>MIXED:
        raise ValueError("no such action")
    if is_meta(out):
        return out
    if not checked_already:
        check_distinct_cells(out)
        check_indices(positions, out.sizes[axis] if out.rank else 1, wraps, axis, error)
    positions = copy_as(positions, positions.dtype) if overlaps(positions, out) else positions
    operands = copy_as(operands, out.dtype) if overlaps(operands, out) else operands
    cdef const uint8_t* each = <const uint8_t*>data_of(actions) if action == MIXED else NULL
    if action <= WRITE or has_arithmetic(out.dtype.code) or out.dtype.kind == COMPLEX:
        if run(action, out, axis, positions, operands, &layout, wraps, each):
            check_indices(positions, out.sizes[axis] if out.rank else 1, wraps, axis, error)
        return out
    wider = dtype_of(INT64 if out.dtype.kind < FLOATING else widened(out.dtype.code))
    if action != MIXED and positions.rank <= 1 <= out.rank and 4 * positions.count < out.sizes[axis]:
        return replay_on_slices(action, out, axis, positions, copy_as(operands, wider), &layout, wraps)
    # A wider copy of the whole span keeps the layout, whatever it is.
    own.rank, own.sizes[0], own.strides[0] = 1, extent(out.sizes, out.strides, out.rank), 1
    span = wrap(out.memory, out.dtype, &own, out.offset)
    working, operands = copy_as(span, wider), copy_as(operands, wider)
    read_layout(out, &own)
    run(action, wrap(working.memory, wider, &own, 0), axis, positions, operands, &layout, wraps, each)
    write_copy(span, working)
    if action == MIXED:
        write_copy(values, operands)
    return out


def scatter_source(input, dim, index, src):
    """Checks the arguments of a scatter. Returns the part of the source that the index covers."""
    cdef TensorBase target = checked(input), positions = checked(index), source = checked(src)
    wrap_axis(dim, target.rank)
    if source.dtype is not target.dtype:
        raise RuntimeError("scatter(): Expected self.dtype to be equal to src.dtype")
    if positions.count == 0:
        return src.reshape(-1)[:0]
    if not max(target.rank, 1) == max(positions.rank, 1) == max(source.rank, 1):
        raise RuntimeError("Index tensor must have the same number of dimensions as the self and src tensors")
    if has_sizes(source, positions.sizes, positions.rank):
        return src
    window = (src if source.rank else src[None])[tuple([slice(size) for size in index.shape or (1,)])]
    if window.numel() != positions.count:
        raise RuntimeError(f"Expected index {list(index.shape)} to be no larger than src {list(src.shape)}")
    return window


def slice_source(input, dim, index, source):
    """Checks that a source has one slice along an axis for each position, and returns it."""
    cdef TensorBase target = checked(input), positions = checked(index), values = checked(source)
    cdef Layout layout
    if positions.rank > 1:
        raise IndexError(f"Index is supposed to be a vector, but has shape {list(index.shape)}")
    read_operations(target, wrap_axis(dim, target.rank), positions, &layout)
    fits = has_sizes(values, layout.sizes, layout.rank) or values.rank == 0 and layout.rank == positions.count == 1
    if not fits or values.dtype is not target.dtype:
        raise RuntimeError(f"the source must be {target.dtype} {list(tuple_of(layout.sizes, layout.rank))}, but is "
                           f"{values.dtype} {list(source.shape)}")
    return source
