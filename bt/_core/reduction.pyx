"""The front of every reduction: it arranges any axes of any layout as passes of the reduce kernel."""
from libc.math cimport NAN, sqrt
from libc.stdint cimport int64_t, uint64_t

from bt._core.copying cimport copy_as, dense, fill, write_copy
from bt._core.dtypes cimport COMPLEX, FLOATING, DType, checked_dtype, dtype_of
from bt._core.kernels.elements cimport BOOL, FLOAT32, FLOAT64, INT64, MAX_RANK, UINT8, UINT64, idx, widened
from bt._core.kernels.reduce cimport (
    MAGNITUDES, MAXIMUM, MINIMUM, PRODUCT, SQUARES, SUM, Fibers, Fold, accumulator_of, continuation_of, fold_fibers,
    locate_extremes,
)
from bt._core.layout cimport Layout, dense_strides, order_axes, read_ints, tuple_of, wrap_axis
from bt._core.scalars cimport check_convertible
from bt._core.tensor cimport TensorBase, checked, data_of, has_sizes, is_meta, new_dense, read_layout, wrap


cdef uint64_t axes_mask(object dims, int rank) except? 0:
    """A bit for each axis named. None and the empty tuple name them all."""
    cdef uint64_t mask = 0, bit
    if dims is None or isinstance(dims, (tuple, list)) and not dims:
        return ~mask
    for dim in dims if isinstance(dims, (tuple, list)) else (dims,):
        bit = (<uint64_t>1) << wrap_axis(dim, rank)
        if mask & bit:
            raise RuntimeError(f"dim {wrap_axis(dim, rank)} appears multiple times in the list of dims")
        mask |= bit
    return mask


cdef inline int folded_code(int code) noexcept:
    """The type that the kernel reads these bits as."""
    return INT64 if code == UINT64 else UINT8 if code == BOOL else code


cdef TensorBase foldable(TensorBase tensor, bint widen):
    """The tensor aligned and, on request, in a dtype that the kernel has loops of its own for."""
    cdef DType wider = dtype_of(widened(folded_code(tensor.dtype.code)))
    check_convertible(tensor.dtype.code)
    if widen and wider.itemsize != tensor.dtype.itemsize or <size_t>data_of(tensor) & (tensor.dtype.itemsize - 1):
        return copy_as(tensor, wider)
    return tensor


cdef uint64_t describe(TensorBase tensor, const int* order, uint64_t mask, Fibers* fibers) noexcept:
    """Describes the innermost run of chosen axes as fibers, and returns those axes; 0 if the strides do not allow."""
    cdef idx[3] sizes = [1, 1, 1]  # inner, length, outer
    cdef idx[3] steps = [1, 1, 0]
    cdef uint64_t folded = 0
    cdef int part = 0, i, axis
    for i in range(tensor.rank - 1, -1, -1):
        axis = order[i]
        if tensor.sizes[axis] == 1:
            continue
        if part < 2 and (mask >> axis & 1) != part:
            part += 1
        if sizes[part] == 1:
            steps[part] = tensor.strides[axis]
        elif tensor.strides[axis] != steps[part] * sizes[part]:
            return 0
        sizes[part] *= tensor.sizes[axis]
        if part == 1:
            folded |= (<uint64_t>1) << axis
    fibers.inner, fibers.length, fibers.outer, fibers.step, fibers.outer_step = (
        sizes[0], sizes[1], sizes[2], steps[1], steps[2])
    fibers.data = tensor.memory.data + tensor.offset * tensor.dtype.itemsize
    fibers.code, fibers.centers = folded_code(tensor.dtype.code), NULL
    if steps[0 if sizes[0] > 1 else 1] != 1:
        return 0
    return folded or mask


cdef TensorBase arranged(TensorBase tensor, int* order, uint64_t mask, Fibers* fibers, uint64_t* folded):
    """The tensor, or a gapless copy if its strides cannot be described as fibers."""
    cdef Layout layout
    cdef const idx* strides = tensor.strides
    read_layout(tensor, &layout)
    order_axes(order, &layout, &strides, 0 if tensor.row_major else 1)
    folded[0] = describe(tensor, order, mask, fibers)
    if folded[0]:
        return tensor
    copy = new_dense(&layout, order, tensor.dtype, False)
    write_copy(copy, tensor)
    folded[0] = describe(copy, order, mask, fibers)
    return copy


cdef TensorBase new_reduced(TensorBase tensor, uint64_t mask, const int* order, DType dtype):
    cdef Layout layout
    layout.rank = tensor.rank
    for i in range(tensor.rank):
        layout.sizes[i] = 1 if mask >> i & 1 else tensor.sizes[i]
    return new_dense(&layout, order, dtype, is_meta(tensor))


cdef TensorBase finished(TensorBase result, uint64_t dropped):
    """A result that nobody else holds yet, made row-major and without the dropped axes."""
    cdef Layout layout
    result = dense(result, result.dtype)
    layout.rank = 0
    for i in range(result.rank):
        if not dropped >> i & 1:
            layout.sizes[layout.rank] = result.sizes[i]
            layout.rank += 1
    dense_strides(&layout, NULL)
    result.set_layout(layout.sizes, layout.strides, layout.rank)
    return result


cdef int check_not_empty(TensorBase tensor, uint64_t mask) except -1:
    for i in range(tensor.rank):
        if mask >> i & 1 and tensor.sizes[i] == 0:
            if ~mask == 0:
                raise RuntimeError("Expected reduction dim to be specified for input.numel() == 0.")
            raise IndexError(f"Expected reduction dim {i} to have non-zero size.")
    return 0


cdef TensorBase fold_axes(Fold fold, TensorBase tensor, uint64_t mask, DType dtype, double divisor, TensorBase centers):
    """Folds the masked axes to size 1, innermost run first."""
    cdef int[MAX_RANK] order
    cdef Fibers fibers
    cdef uint64_t folded
    cdef bint last
    if fold == MAXIMUM or fold == MINIMUM:
        check_not_empty(tensor, mask)
    if tensor.count == 0 or is_meta(tensor):
        return fill(new_reduced(tensor, mask, NULL, dtype), NAN if divisor == 0 else <object>(fold == PRODUCT))
    if tensor.dtype.kind == COMPLEX:
        return sum_complex(fold, tensor, mask, dtype, divisor)
    if (fold == SQUARES or fold == MAGNITUDES) and tensor.dtype.kind != FLOATING:
        raise TypeError(f"this fold needs floats, not {tensor.dtype}")
    tensor = foldable(tensor, False)
    while True:
        tensor = arranged(tensor, order, mask, &fibers, &folded)
        last = True
        for i in range(tensor.rank):
            last &= tensor.sizes[i] == 1 or not (mask & ~folded) >> i & 1
        if centers is not None:
            spread = new_reduced(tensor, folded, order, dtype_of(widened(fibers.code)))
            write_copy(spread, centers)
            fibers.centers, centers = data_of(spread), None
        result = new_reduced(tensor, folded, order, dtype if last else dtype_of(accumulator_of(fibers.code)))
        fold_fibers(fold, &fibers, data_of(result), result.dtype.code, divisor if last else 1)
        if last:
            return result
        tensor, fold = result, continuation_of(fold)


cdef TensorBase sum_complex(Fold fold, TensorBase tensor, uint64_t mask, DType dtype, double divisor):
    """Sums the real and imaginary parts side by side, as one more axis."""
    cdef Layout layout
    if fold != SUM or dtype.kind != COMPLEX or tensor.rank == MAX_RANK:
        raise NotImplementedError(f"this reduction is not implemented for {tensor.dtype}")
    read_layout(tensor, &layout)
    for i in range(layout.rank):
        layout.strides[i] *= 2
    layout.sizes[layout.rank], layout.strides[layout.rank] = 2, 1
    layout.rank += 1
    pairs = wrap(tensor.memory, tensor.dtype.to_real(), &layout, 2 * tensor.offset)
    mask &= ((<uint64_t>1) << tensor.rank) - 1
    sums = finished(fold_axes(SUM, pairs, mask or (<uint64_t>1) << 63, dtype.to_real(), divisor, None), 0)
    read_layout(sums, &layout)
    layout.rank -= 1
    dense_strides(&layout, NULL)
    return wrap(sums.memory, dtype, &layout, 0)


cdef double fiber_length(TensorBase tensor, uint64_t mask) noexcept:
    cdef double length = 1
    for i in range(tensor.rank):
        length *= tensor.sizes[i] if mask >> i & 1 else 1
    return length


cdef TensorBase roots(TensorBase squares):
    """Takes the square roots of a fresh float64 result in place."""
    if not is_meta(squares):
        values = <double*>data_of(squares)
        for i in range(squares.count):
            values[i] = sqrt(values[i])
    return squares


cdef TensorBase cast_to(object tensor, object dtype):
    cdef TensorBase source = checked(tensor)
    return source if dtype is None or dtype is source.dtype else copy_as(source, checked_dtype(dtype))


def reduce(Fold fold, tensor, dims=None, bint keepdim=False, dtype=None, correction=None, TensorBase centers=None):
    """Folds a tensor along some axes, in float64 or int64, and rounds once to `dtype`.

    With a `correction`, divides by the number of elements folded less that. `centers` are for the folds that
    subtract one, and broadcast against the result.
    """
    cdef TensorBase source = checked(tensor)
    cdef uint64_t mask = axes_mask(dims, source.rank)
    cdef DType element = source.dtype if dtype is None else checked_dtype(dtype)
    cdef double divisor = 1 if correction is None else max(fiber_length(source, mask) - <double>correction, 0.0)
    check_convertible(element.code)
    return finished(fold_axes(fold, source, mask, element, divisor, centers), 0 if keepdim else mask)


def sum(input, dim=None, keepdim=False, *, dtype=None):
    """The sum of all elements, or along some axes. Integers and bools are summed as int64."""
    cdef TensorBase source = cast_to(input, dtype)
    cdef uint64_t mask = axes_mask(dim, source.rank)
    element = source.dtype if dtype is not None or source.dtype.kind >= FLOATING else dtype_of(INT64)
    return finished(fold_axes(SUM, source, mask, element, 1, None), 0 if keepdim else mask)


def mean(input, dim=None, keepdim=False, *, dtype=None):
    """The mean of all elements, or along some axes."""
    cdef TensorBase source = cast_to(input, dtype)
    cdef uint64_t mask = axes_mask(dim, source.rank)
    if source.dtype.kind < FLOATING:
        raise RuntimeError(f"mean(): the dtype must be floating point or complex, not {source.dtype}")
    return finished(fold_axes(SUM, source, mask, source.dtype, fiber_length(source, mask), None),
                    0 if keepdim else mask)


def euclidean_norm(tensor, dims, bint keepdim):
    """The root of the sum of squares, which is held in float64 until the root is taken."""
    cdef TensorBase source = checked(tensor)
    cdef uint64_t mask = axes_mask(dims, source.rank)
    squares = fold_axes(SQUARES, source, mask, dtype_of(FLOAT64), 1, None)
    return finished(dense(roots(squares), source.dtype), 0 if keepdim else mask)


cdef bint is_off_center(TensorBase means, TensorBase variances) except -1:
    """Whether the rounding of any mean is large enough to show in its variance."""
    cdef double limit = 1e5 if means.dtype.code == FLOAT32 else 1e14
    if is_meta(means):
        return False
    wide = dense(means, variances.dtype)
    centers, spreads = <double*>data_of(wide), <double*>data_of(variances)
    for i in range(means.count):
        if centers[i] * centers[i] > limit * spreads[i] > 0:
            return True
    return False


def moments(tensor, dims, bint keepdim, double correction, bint root):
    """The variances of real floats, or with `root` the standard deviations, and the means."""
    cdef TensorBase source = checked(tensor)
    cdef uint64_t mask = axes_mask(dims, source.rank), dropped = 0 if keepdim else mask
    cdef double length = fiber_length(source, mask), freedom = max(length - correction, 0.0)
    cdef DType dtype = source.dtype, narrow = dtype_of(widened(dtype.code)), wide = dtype_of(FLOAT64)
    means = finished(fold_axes(SUM, source, mask, narrow, length, None), 0)
    variances = finished(fold_axes(SQUARES, source, mask, wide, freedom, means), 0)
    if is_off_center(means, variances):
        source = cast_to(source, narrow) - means
        variances = fold_axes(SQUARES, source, mask, wide, freedom, fold_axes(SUM, source, mask, narrow, length, None))
    return (finished(dense(roots(variances) if root else variances, dtype), dropped),
            finished(dense(means, dtype), dropped))


def extremes(Fold fold, tensor, dim, bint keepdim=False):
    """The maxima or minima along one axis, and the first position of each."""
    cdef TensorBase source = checked(tensor)
    cdef uint64_t mask = (<uint64_t>1) << wrap_axis(dim, source.rank), folded
    cdef int[MAX_RANK] order
    cdef Fibers fibers
    cdef DType dtype = source.dtype
    check_not_empty(source, mask)
    if dtype.kind == COMPLEX:
        raise NotImplementedError(f"{dtype} has no order, and so no maximum or minimum")
    if source.count == 0 or is_meta(source):
        values, positions = new_reduced(source, mask, NULL, dtype), new_reduced(source, mask, NULL, dtype_of(INT64))
    else:
        source = arranged(foldable(source, True), order, mask, &fibers, &folded)
        values = new_reduced(source, mask, order, source.dtype)
        positions = new_reduced(source, mask, order, dtype_of(INT64))
        locate_extremes(fold, &fibers, data_of(values), <int64_t*>data_of(positions))
    return finished(dense(values, dtype), 0 if keepdim else mask), finished(positions, 0 if keepdim else mask)


def sum_to_size(input, *size):
    """Sums over the axes along which a tensor of this size would be broadcast to reach the input's."""
    cdef TensorBase source = checked(input)
    cdef idx[MAX_RANK] sizes
    cdef int rank = read_ints(size, sizes), added = source.rank - rank, i
    cdef uint64_t mask = 0, dropped = 0
    if rank and has_sizes(source, sizes, rank):
        return source
    for i in range(source.rank):
        if added < 0 or i >= added and sizes[i - added] != 1 and sizes[i - added] != source.sizes[i]:
            added = -1
        elif i < added or sizes[i - added] == 1:
            mask |= (<uint64_t>1) << i
            dropped |= (<uint64_t>(i < added)) << i
    if added < 0:
        raise RuntimeError(f"size {list(tuple_of(sizes, rank))} is not expandable to size {list(source.shape)}.")
    dtype = source.dtype if source.dtype.kind >= FLOATING else dtype_of(INT64)
    return finished(fold_axes(SUM, source, mask, dtype, 1, None) if mask else copy_as(source, dtype), dropped)
