"""The fronts of the operators that only change sizes, strides and offset."""
from bt._core.copying cimport write_copy
from bt._core.dtypes cimport INTEGER, DType, checked_dtype
from bt._core.graph cimport check_overwritable
from bt._core.kernels.elements cimport MAX_RANK, idx
from bt._core.layout cimport (
    Layout, as_index, check_rank, dense_strides, element_count, read_ints, tuple_of, wrap_axis,
)
from bt._core.modes cimport NO_GRAD, get_modes
from bt._core.tensor cimport (
    TensorBase, checked, is_meta, is_tracked, new_dense, read_layout, version_of, view_of, writes_to,
)

from bt._core.layout import wrap_dims
from bt._core.runtime.threads import wait_for_kernels
from bt._core.tensor import from_storage


cdef int append(Layout* layout, idx size, idx stride) except -1:
    check_rank(layout.rank + 1)
    layout.sizes[layout.rank], layout.strides[layout.rank] = size, stride
    layout.rank += 1
    return 0


cdef inline object given_once(tuple spread, object keyword):
    """Integers that were passed one by one, or together under their keyword."""
    if keyword is None and not spread:
        raise TypeError("missing a required argument: the sizes or dims")
    if keyword is not None and spread:
        raise TypeError("the sizes or dims were given both by position and by keyword")
    return spread if keyword is None else keyword


cdef bint complete_sizes(idx count, Layout* layout) except -1:
    """Works out the size given as -1, and returns whether the shape has this many elements."""
    cdef int inferred = -1, i
    for i in range(layout.rank):
        if layout.sizes[i] == -1:
            if inferred >= 0:
                raise RuntimeError("only one dimension can be inferred")
            inferred, layout.sizes[i] = i, 1
    known = element_count(layout.sizes, layout.rank)
    if inferred >= 0:
        layout.sizes[inferred] = count // known if known and count % known == 0 else -1
    return known == count if inferred < 0 else layout.sizes[inferred] >= 0


cdef int infer_size(TensorBase tensor, Layout* layout) except -1:
    if not complete_sizes(tensor.count, layout):
        raise RuntimeError(f"shape '{list(tuple_of(layout.sizes, layout.rank))}' is invalid for input of size "
                           f"{tensor.count}")
    return 0


cdef bint view_strides(TensorBase tensor, Layout* layout) noexcept:
    """Finds strides that show the tensor's elements in the layout's sizes, if each gapless run splits evenly."""
    cdef int old = tensor.rank - 1, new
    cdef idx stride = 1, left = 1
    if tensor.row_major:
        dense_strides(layout, NULL)
        return True
    for new in range(layout.rank - 1, -1, -1):
        if left == 1 and layout.sizes[new] != 1:
            while tensor.sizes[old] == 1:
                old -= 1
            stride = tensor.strides[old]
            while old >= 0 and (tensor.sizes[old] == 1 or tensor.strides[old] == stride * left):
                left *= tensor.sizes[old]
                old -= 1
        if left % layout.sizes[new]:
            return False
        layout.strides[new] = stride
        stride *= layout.sizes[new]
        left //= layout.sizes[new]
    return True


def view(input, *sizes, size=None, dtype=None):
    """The same elements in another shape, or the same bytes as another dtype, without a copy."""
    cdef TensorBase tensor = checked(input)
    cdef Layout layout
    if dtype is not None:
        return view_dtype(tensor, checked_dtype(given_once(sizes if size is None else (size,), dtype)))
    if len(sizes) == 1 and type(sizes[0]) is DType:
        return view_dtype(tensor, sizes[0])
    layout.rank = read_ints(given_once(sizes, size), layout.sizes)
    infer_size(tensor, &layout)
    if not view_strides(tensor, &layout):
        raise RuntimeError("view size is not compatible with input tensor's size and stride (at least one dimension "
                           "spans across two contiguous subspaces). Use .reshape(...) instead.")
    return view_of(tensor, &layout, tensor.offset)


def reshape(input, *sizes, shape=None):
    """The same elements in another shape: a view where the strides allow, and otherwise a copy."""
    cdef TensorBase tensor = checked(input)
    cdef Layout layout, old
    layout.rank = read_ints(given_once(sizes, shape), layout.sizes)
    infer_size(tensor, &layout)
    if view_strides(tensor, &layout):
        return view_of(tensor, &layout, tensor.offset)
    read_layout(tensor, &old)
    copy = new_dense(&old, NULL, tensor.dtype, is_meta(tensor))
    write_copy(copy, tensor)
    dense_strides(&layout, NULL)
    copy.set_layout(layout.sizes, layout.strides, layout.rank)
    return copy


cdef TensorBase view_dtype(TensorBase tensor, DType dtype):
    """Reinterprets the bytes. The result takes no part in autograd, unless the dtype is the same."""
    cdef Layout layout
    cdef idx before = tensor.dtype.itemsize, after = dtype.itemsize
    cdef int last = tensor.rank - 1
    read_layout(tensor, &layout)
    if before != after:
        whole = last >= 0 and layout.strides[last] == 1 and not (layout.sizes[last] | tensor.offset) * before % after
        for i in range(last):
            whole = whole and not layout.strides[i] * before % after
            layout.strides[i] = layout.strides[i] * before // after
        if not whole:
            raise RuntimeError(f"cannot view {tensor.dtype} as {dtype}: the last axis must be contiguous, and it, "
                               "the other strides and the offset must be whole numbers of new elements")
        layout.sizes[last] = layout.sizes[last] * before // after
    result = view_of(tensor, &layout, tensor.offset * before // after)
    if dtype is not tensor.dtype:
        result.dtype, result.frozen, result.base = dtype, False, None
    return result


def restride(input, size, stride, storage_offset, dtype):
    """A view with any layout and dtype that stays within the storage."""
    cdef TensorBase tensor = checked(input)
    cdef TensorBase wanted = from_storage(tensor.memory, dtype, size, stride, storage_offset)
    cdef Layout layout
    read_layout(wanted, &layout)
    result = view_of(tensor, &layout, wanted.offset)
    result.dtype = checked_dtype(dtype)
    return result


def flatten(input, start_dim=0, end_dim=-1):
    """The tensor with a range of axes merged into one."""
    cdef TensorBase tensor = checked(input)
    cdef int start = wrap_axis(start_dim, tensor.rank), end = wrap_axis(end_dim, tensor.rank), i
    cdef Layout layout
    if start > end:
        raise RuntimeError("flatten() has invalid args: start_dim cannot come after end_dim")
    if start == end and tensor.rank:
        return input
    layout.rank, layout.sizes[start] = max(tensor.rank, 1) - (end - start), 1
    for i in range(tensor.rank):
        if start <= i <= end:
            layout.sizes[start] *= tensor.sizes[i]
        else:
            layout.sizes[i if i < start else i - (end - start)] = tensor.sizes[i]
    return input.reshape(tuple_of(layout.sizes, layout.rank))


def unflatten(input, dim, sizes):
    """A view with one axis cut into several. One size may be -1."""
    cdef TensorBase tensor = checked(input)
    cdef Layout parts, layout
    cdef int axis = axis_to_cut(tensor, dim, IndexError), i, j
    parts.rank, layout.rank = read_ints(sizes, parts.sizes), 0
    if parts.rank == 0:
        raise RuntimeError("unflatten: sizes must be non-empty")
    if not complete_sizes(tensor.sizes[axis], &parts):
        raise RuntimeError(f"unflatten: sizes {list(sizes)} don't multiply up to the size of dim {dim} "
                           f"({tensor.sizes[axis]})")
    for i in range(tensor.rank):
        for j in range(parts.rank if i == axis else 1):
            append(&layout, parts.sizes[j] if i == axis else tensor.sizes[i], 0)
    return input.view(tuple_of(layout.sizes, layout.rank))


def diagonal(input, offset=0, dim1=0, dim2=1):
    """A view of a diagonal of two axes, as a new last axis. A positive offset is above the main one."""
    cdef TensorBase tensor = checked(input)
    cdef idx shift = as_index(offset), down = 0, across = 0
    cdef int rows = wrap_axis(dim1, tensor.rank), columns = wrap_axis(dim2, tensor.rank)
    cdef Layout layout
    if rows == columns:
        raise RuntimeError(f"diagonal dimensions cannot be identical {dim1}, {dim2}")
    cdef idx length = 0
    if -tensor.sizes[rows] < shift < tensor.sizes[columns]:
        down, across = max(-shift, 0), max(shift, 0)
        length = min(tensor.sizes[rows] - down, tensor.sizes[columns] - across)
    layout.rank = 0
    for i in range(tensor.rank):
        if i != rows and i != columns:
            append(&layout, tensor.sizes[i], tensor.strides[i])
    append(&layout, length, tensor.strides[rows] + tensor.strides[columns])
    return view_of(tensor, &layout, tensor.offset + down * tensor.strides[rows] + across * tensor.strides[columns])


def movedim(input, source, destination):
    """A view with some axes moved to new positions, and the others in their old order."""
    cdef int rank = checked(input).rank, other = 0, i
    cdef tuple moved = wrap_dims(source, rank), places = wrap_dims(destination, rank)
    cdef idx[MAX_RANK] order
    cdef size_t taken = 0, filled = 0
    if len(moved) != len(places):
        raise RuntimeError(f"movedim: source {source} and destination {destination} must have as many dims")
    for i in range(len(moved)):
        order[<int>places[i]] = moved[i]
        taken, filled = taken | (<size_t>1) << <int>moved[i], filled | (<size_t>1) << <int>places[i]
    for i in range(rank):
        if not filled >> i & 1:
            while taken >> other & 1:
                other += 1
            order[i], other = other, other + 1
    return input.permute(tuple_of(order, rank))


def permute(input, *axes, dims=None):
    """A view with the axes in this order."""
    cdef TensorBase tensor = checked(input)
    cdef idx[MAX_RANK] order
    cdef Layout layout
    cdef size_t seen = 0
    layout.rank = read_ints(given_once(axes, dims), order)
    if layout.rank != tensor.rank:
        raise RuntimeError(f"permute got {layout.rank} dims for a tensor of {tensor.rank} dimensions")
    for i in range(layout.rank):
        axis = wrap_axis(order[i], tensor.rank)
        if seen >> axis & 1:
            raise RuntimeError("permute(): duplicate dims are not allowed.")
        seen |= (<size_t>1) << axis
        layout.sizes[i], layout.strides[i] = tensor.sizes[axis], tensor.strides[axis]
    return view_of(tensor, &layout, tensor.offset)


cdef TensorBase swapped(TensorBase tensor, int a, int b):
    cdef Layout layout
    read_layout(tensor, &layout)
    if a != b:
        layout.sizes[a], layout.strides[a] = tensor.sizes[b], tensor.strides[b]
        layout.sizes[b], layout.strides[b] = tensor.sizes[a], tensor.strides[a]
    return view_of(tensor, &layout, tensor.offset)


def transpose(input, dim0, dim1):
    """A view with two axes swapped."""
    cdef TensorBase tensor = checked(input)
    return swapped(tensor, wrap_axis(dim0, tensor.rank), wrap_axis(dim1, tensor.rank))


def t(input):
    """The transpose of a matrix, as a view. Vectors and 0-d tensors stay as they are."""
    cdef TensorBase tensor = checked(input)
    if tensor.rank > 2:
        raise RuntimeError(f"t() expects a tensor with <= 2 dimensions, but self is {tensor.rank}D")
    return swapped(tensor, 0, tensor.rank == 2)


def expand(input, *sizes, size=None, implicit=False):
    """A view that repeats axes of size 1, and new leading axes, without a copy. -1 keeps a size."""
    cdef TensorBase tensor = checked(input)
    cdef Layout layout
    layout.rank = read_ints(given_once(sizes, size), layout.sizes)
    cdef int added = layout.rank - tensor.rank, i
    if added < 0:
        raise RuntimeError(f"expand: the number of sizes provided ({layout.rank}) must be greater or equal to the "
                           f"number of dimensions in the tensor ({tensor.rank})")
    for i in range(layout.rank - 1, -1, -1):
        layout.strides[i] = 0
        if i >= added and (layout.sizes[i] == -1 or layout.sizes[i] == tensor.sizes[i - added]):
            layout.sizes[i], layout.strides[i] = tensor.sizes[i - added], tensor.strides[i - added]
        elif i >= added and tensor.sizes[i - added] != 1:
            raise RuntimeError(f"The expanded size of the tensor ({layout.sizes[i]}) must match the existing size "
                               f"({tensor.sizes[i - added]}) at non-singleton dimension {i}.")
        elif layout.sizes[i] == 1 and i + 1 < layout.rank:
            layout.strides[i] = layout.sizes[i + 1] * layout.strides[i + 1]
    return view_of(tensor, &layout, tensor.offset)


def squeeze(input, dim=None, *more):
    """A view without the axes of size 1, or without those of them that are named."""
    cdef TensorBase tensor = checked(input)
    cdef idx[MAX_RANK] dims
    cdef Layout layout
    cdef size_t named = ~<size_t>0
    if dim is not None:
        named = 0
        for i in range(read_ints((dim, *more) if more else dim, dims)):
            axis = wrap_axis(dims[i], tensor.rank)
            if named >> axis & 1:
                raise RuntimeError(f"dim {axis} appears multiple times in the list of dims")
            named |= (<size_t>1) << axis
    layout.rank = 0
    for i in range(tensor.rank):
        if tensor.sizes[i] != 1 or not named >> i & 1:
            append(&layout, tensor.sizes[i], tensor.strides[i])
    return view_of(tensor, &layout, tensor.offset)


cdef idx stride_before(TensorBase tensor, int axis) noexcept:
    return tensor.sizes[axis] * tensor.strides[axis] if axis < tensor.rank else 1


def unsqueeze(input, dim):
    """A view with a new axis of size 1."""
    cdef TensorBase tensor = checked(input)
    cdef Layout layout
    cdef int axis = wrap_axis(dim, tensor.rank + 1), i
    layout.rank = 0
    for i in range(tensor.rank + 1):
        if i == axis:
            append(&layout, 1, stride_before(tensor, i))
        if i < tensor.rank:
            append(&layout, tensor.sizes[i], tensor.strides[i])
    return view_of(tensor, &layout, tensor.offset)


def narrow(input, dim, start, length):
    """A view of `length` positions along an axis, from `start`."""
    cdef TensorBase tensor = checked(input)
    cdef Layout layout
    if isinstance(start, TensorBase) and ((<TensorBase>start).rank or (<TensorBase>start).dtype.kind != INTEGER):
        raise RuntimeError("start must be an 0-dim integral Tensor.")
    cdef idx first = as_index(start), count = as_index(length)
    if tensor.rank == 0:
        raise RuntimeError("narrow() cannot be applied to a 0-dim tensor.")
    cdef int axis = wrap_axis(dim, tensor.rank)
    cdef idx size = tensor.sizes[axis]
    if count < 0:
        raise RuntimeError("narrow(): length must be non-negative.")
    if not -size <= first <= size:
        raise IndexError(f"start out of range (expected to be in range of [{-size}, {size}], but got {first})")
    first += size if first < 0 else 0
    if count > size - first:
        raise RuntimeError(f"start ({first}) + length ({count}) exceeds dimension size ({size}).")
    read_layout(tensor, &layout)
    layout.sizes[axis] = count
    return view_of(tensor, &layout, tensor.offset + first * tensor.strides[axis])


cdef int axis_to_cut(TensorBase tensor, object dim, object error) except -1:
    if tensor.rank == 0:
        raise error("expected at least a 1-dimensional tensor")
    return wrap_axis(dim, tensor.rank)


cdef void read_layout_without(TensorBase tensor, int axis, Layout* layout) noexcept:
    layout.rank = tensor.rank - 1
    for i in range(layout.rank):
        layout.sizes[i], layout.strides[i] = tensor.sizes[i + (i >= axis)], tensor.strides[i + (i >= axis)]


cdef idx offset_at(TensorBase tensor, int axis, idx position) except -1:
    cdef idx size = tensor.sizes[axis]
    if not -size <= position < size:
        raise IndexError(f"index {position} is out of bounds for dimension {axis} with size {size}")
    return (position + size if position < 0 else position) * tensor.strides[axis]


def select(input, dim, index):
    """The slice at one position along an axis, as a view without that axis."""
    cdef TensorBase tensor = checked(input)
    cdef int axis = axis_to_cut(tensor, dim, IndexError)
    cdef Layout layout
    read_layout_without(tensor, axis, &layout)
    return view_of(tensor, &layout, tensor.offset + offset_at(tensor, axis, as_index(index)))


def unbind(input, dim=0):
    """The slices along an axis, as views without that axis."""
    cdef TensorBase tensor = checked(input)
    cdef int axis = axis_to_cut(tensor, dim, IndexError)
    cdef Layout layout
    cdef idx step = tensor.strides[axis], i
    read_layout_without(tensor, axis, &layout)
    return tuple([view_of(tensor, &layout, tensor.offset + i * step) for i in range(tensor.sizes[axis])])


cdef tuple cut(TensorBase tensor, int axis, object lengths):
    cdef Layout layout
    cdef idx done = 0, length, size = tensor.sizes[axis], step = tensor.strides[axis], offset = tensor.offset
    read_layout(tensor, &layout)
    pieces = []
    for item in lengths:
        length = as_index(item)
        if not 0 <= length <= size - done:
            done = -1
            break
        layout.sizes[axis] = length
        pieces.append(view_of(tensor, &layout, offset + done * step))
        done += length
    if done != size:
        raise RuntimeError(f"split_with_sizes expects split_sizes to be non-negative and to sum exactly to {size} "
                           f"(input tensor's size at dimension {axis}), but got split_sizes={list(lengths)}")
    return tuple(pieces)


cdef list even_lengths(idx size, idx length):
    cdef idx whole = (size - 1) // length if size else 0
    return [length] * whole + [size - whole * length]


def split_with_sizes(input, split_sizes, dim=0):
    """Consecutive views along an axis, of these lengths."""
    cdef TensorBase tensor = checked(input)
    return cut(tensor, axis_to_cut(tensor, dim, RuntimeError), split_sizes)


def split(input, split_size, dim=0):
    """Consecutive views along an axis: all of one length but the last."""
    cdef TensorBase tensor = checked(input)
    cdef int axis = axis_to_cut(tensor, dim, RuntimeError)
    cdef idx length = as_index(split_size), size = tensor.sizes[axis]
    if length < 0 or length == 0 and size:
        raise RuntimeError(f"split_size must be positive for a dimension of size {size}, but got {length}")
    return cut(tensor, axis, even_lengths(size, length))


def chunk(input, chunks, dim=0):
    """At most `chunks` consecutive views along an axis, all of one length but the last."""
    cdef TensorBase tensor = checked(input)
    cdef int axis = axis_to_cut(tensor, dim, RuntimeError)
    cdef idx count = as_index(chunks), size = tensor.sizes[axis]
    if count <= 0:
        raise RuntimeError(f"chunk expects `chunks` to be greater than 0, got: {count}")
    return cut(tensor, axis, even_lengths(size, (size - 1) // count + 1) if size else [0] * count)


cpdef bint has_channels_last(tensor) except -1:
    """Whether the strides of a batch of images or volumes, with or without gaps, put its channels innermost."""
    cdef TensorBase batch = checked(tensor)
    cdef int i, axis
    if batch.rank != 4 and batch.rank != 5 or batch.count == 0 or batch.strides[1] == 0:
        return False
    cdef idx reach = batch.strides[1] * batch.sizes[1]
    for i in range(batch.rank - 1, 0, -1):
        axis = i if i > 1 else 0
        if batch.strides[axis] < reach or axis == 0 and reach == batch.strides[1]:
            return False
        reach = batch.strides[axis] * batch.sizes[axis]
    return True


cdef TensorBase new_in_format(Layout* layout, bint channels_last, DType dtype, bint meta):
    cdef int[MAX_RANK] order
    for i in range(layout.rank if channels_last else 0):
        order[i] = 0 if i == 0 else 1 if i == layout.rank - 1 else i + 1
    return new_dense(layout, &order[0] if channels_last else NULL, dtype, meta)


def allocate_in_format(model, dtype, bint channels_last):
    """An uninitialised tensor with another's sizes and device, which is row-major or has its second axis innermost."""
    cdef TensorBase tensor = checked(model)
    cdef Layout layout
    read_layout(tensor, &layout)
    return new_in_format(&layout, channels_last, checked_dtype(dtype), is_meta(tensor))


def is_dense_channels_last(tensor):
    """Whether the elements lie without gaps, with the second axis innermost."""
    cdef TensorBase batch = checked(tensor)
    cdef idx step = 1
    cdef int i, axis
    if batch.rank < 2:
        return False
    for i in range(batch.rank, 0, -1):
        axis = 1 if i == batch.rank else i if i > 1 else 0
        if batch.sizes[axis] != 1 and batch.strides[axis] != step:
            return False
        step *= batch.sizes[axis]
    return True


def become(input, view):
    """Gives a tensor the layout and history of a view of its storage. This counts as a write."""
    cdef TensorBase tensor = checked(input), wanted = checked(view)
    wait_for_kernels()
    cdef bint recording = is_tracked(tensor) and not get_modes() & NO_GRAD
    if wanted.memory is not tensor.memory or wanted.dtype is not tensor.dtype:
        raise RuntimeError("a tensor can only take the layout of a view of its own elements")
    if recording:
        check_overwritable(tensor)
        tensor.node = wanted.node
    if wanted is not tensor:
        tensor.set_layout(wanted.sizes, wanted.strides, wanted.rank)
    tensor.offset = wanted.offset
    version_of(tensor).writes = writes_to(tensor) + 1
    tensor.history_version = writes_to(tensor)
    return tensor
