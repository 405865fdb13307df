"""Copies, conversions and fills, and the rules about overlapping memory. Nothing here is recorded by autograd."""
from bt._core.dtypes cimport INTEGER, checked_dtype
from bt._core.kernels.axes cimport Axis, axis_of
from bt._core.kernels.elements cimport INT64, MAX_RANK, item_size
from bt._core.kernels.permute cimport permute
from bt._core.kernels.pointwise cimport Loop, run_loop
from bt._core.layout cimport may_repeat_cells, order_axes, read_ints, tuple_of, wrap_axis
from bt._core.scalars cimport Cell, Scalar, check_convertible, fits, read_scalar, store_scalar
from bt._core.tensor cimport (
    check_writable, checked, data_of, extent, has_sizes, is_meta, new_dense, new_like, read_layout,
)

import numpy


cdef int broadcast_strides(TensorBase tensor, const idx* sizes, int rank, idx* strides) except -1:
    """The tensor's strides when it is expanded to these sizes."""
    cdef int added = rank - tensor.rank, i
    cdef bint possible = added >= 0
    for i in range(rank if possible else 0):
        if i >= added and tensor.sizes[i - added] == sizes[i]:
            strides[i] = tensor.strides[i - added]
        else:
            strides[i] = 0
            possible &= i < added or tensor.sizes[i - added] == 1
    if not possible:
        raise RuntimeError(f"size {list(tensor.shape)} cannot be broadcast to {list(tuple_of(sizes, rank))}")
    return 0


cdef void set_operand(Operand* operand, char* data, int code, const Layout* layout, const idx* strides,
                      const int* order) noexcept:
    cdef int size = item_size(code), axis
    operand.data, operand.code, operand.rank = data, code, layout.rank
    for i in range(layout.rank):
        axis = i if order == NULL else order[i]
        operand.axes[i] = axis_of(layout.sizes[axis], strides[axis] * size, 0, 0)


cdef int check_distinct_cells(TensorBase target) except -1:
    if target.row_major or not may_repeat_cells(target.sizes, target.strides, target.rank):
        return 0
    if target.count <= extent(target.sizes, target.strides, target.rank):
        offsets = numpy.zeros(1, numpy.int64)
        for i in range(target.rank):
            offsets = numpy.add.outer(offsets, numpy.arange(target.sizes[i]) * target.strides[i]).ravel()
        if len(numpy.unique(offsets)) == len(offsets):
            return 0
    raise RuntimeError("unsupported operation: more than one element of the written-to tensor refers to a single "
                       "memory location. Please clone() the tensor before performing the operation.")


cdef bint overlaps(TensorBase a, TensorBase b) except -1:
    """Whether the address ranges meet. Separate storages can, when both wrap one NumPy array."""
    if a.memory is not b.memory and a.memory.reserved and b.memory.reserved or is_meta(a) or is_meta(b):
        return False
    return (data_of(a) < data_of(b) + extent(b.sizes, b.strides, b.rank) * b.dtype.itemsize
            and data_of(b) < data_of(a) + extent(a.sizes, a.strides, a.rank) * a.dtype.itemsize)


cdef bint same_cells(TensorBase a, TensorBase b) except -1:
    if data_of(a) != data_of(b) or a.dtype.itemsize != b.dtype.itemsize or not has_sizes(a, b.sizes, b.rank):
        return False
    for i in range(a.rank):
        if a.sizes[i] > 1 and a.strides[i] != b.strides[i]:
            return False
    return True


cdef TensorBase apart_from(TensorBase source, TensorBase target):
    """The source, or a copy if an elementwise write to the target could change an element before it is read."""
    if source is not target and overlaps(source, target) and not same_cells(source, target):
        return copy_as(source, source.dtype)
    return source


cdef int write_copy(TensorBase target, TensorBase source) except -1:
    """Broadcasts and converts, checking shapes but not overlap."""
    cdef idx[MAX_RANK] strides
    cdef Axis[MAX_RANK] axes
    cdef int size = target.dtype.itemsize
    broadcast_strides(source, target.sizes, target.rank, strides)
    if is_meta(target):
        return 0
    if source.dtype is not target.dtype:
        return write_converted(target, source, strides)
    for i in range(target.rank):
        axes[i] = axis_of(target.sizes[i], target.strides[i] * size, strides[i] * size, 0)
    return permute(data_of(target), data_of(source), axes, target.rank, size)


cdef int write_converted(TensorBase target, TensorBase source, const idx* strides) except -1:
    cdef Operand[2] operands
    cdef Layout layout
    cdef int[MAX_RANK] order
    cdef const idx* leading = target.strides
    cdef Loop loop
    check_convertible(source.dtype.code)
    check_convertible(target.dtype.code)
    read_layout(target, &layout)
    order_axes(order, &layout, &leading, 1)
    set_operand(&operands[0], data_of(target), target.dtype.code, &layout, target.strides, order)
    set_operand(&operands[1], data_of(source), source.dtype.code, &layout, strides, order)
    loop.function, loop.operands, loop.nanoseconds = NULL, 2, 0.1
    loop.codes[0], loop.codes[1] = target.dtype.code, source.dtype.code
    return run_loop(&loop, operands, target.count)


cdef TensorBase copy_as(TensorBase tensor, DType dtype):
    """A copy in the same memory order."""
    copy = new_like(tensor, dtype)
    write_copy(copy, tensor)
    return copy


cdef TensorBase dense(TensorBase tensor, DType dtype):
    """The tensor if it is row-major, aligned and of this dtype, as most kernels need; otherwise such a copy."""
    cdef Layout layout
    if tensor.row_major and tensor.dtype is dtype and not <size_t>tensor.memory.data & (min(dtype.itemsize, 8) - 1):
        return tensor
    read_layout(tensor, &layout)
    copy = new_dense(&layout, NULL, dtype, is_meta(tensor))
    write_copy(copy, tensor)
    return copy


cpdef TensorBase copy_into(target, source):
    """Writes a tensor to another, broadcasting and converting it, as if it had been read whole first."""
    cdef TensorBase out = checked(target), values = checked(source)
    check_writable(out)
    check_distinct_cells(out)
    if not (values.dtype is out.dtype and overlaps(values, out) and same_cells(values, out)):
        write_copy(out, apart_from(values, out))
    return out


cpdef TensorBase fill(target, value):
    """Sets every element to a number, which must lie in the dtype's range."""
    cdef TensorBase out = checked(target)
    cdef Axis[MAX_RANK] axes
    cdef Scalar scalar
    cdef Cell cell
    cdef int size = out.dtype.itemsize
    if not read_scalar(value, &scalar):
        raise TypeError(f"a fill value must be a number, not {type(value).__name__}")
    # Negative integers wrap into unsigned types, as they do in PyTorch.
    wraps = scalar.code == INT64 and out.dtype.kind == INTEGER and not out.dtype.is_signed and value < 0
    if not (fits(&scalar, out.dtype) or wraps and -value < 1 << <object>(8 * size)):
        raise RuntimeError(f"value {value} cannot be converted to type {out.dtype.name} without overflow")
    check_writable(out)
    store_scalar(&scalar, &cell, out.dtype.code)
    for i in range(out.rank):
        axes[i] = axis_of(out.sizes[i] if out.strides[i] else min(out.sizes[i], 1), out.strides[i] * size, 0, 0)
    if not is_meta(out):
        permute(data_of(out), <char*>&cell, axes, out.rank, size)
    return out


def copied(tensor, dtype=None):
    """A copy in the same memory order."""
    return copy_as(checked(tensor), (<TensorBase>tensor).dtype if dtype is None else checked_dtype(dtype))


def as_dense(tensor, dtype=None):
    """The tensor if it is row-major, aligned and of this dtype; otherwise such a copy."""
    return dense(checked(tensor), (<TensorBase>tensor).dtype if dtype is None else checked_dtype(dtype))


def may_overlap(a, b):
    """Whether two tensors' address ranges meet."""
    return overlaps(checked(a), checked(b))


def flipped(tensor, dims):
    """A copy with the elements reversed along these axes."""
    cdef TensorBase source = checked(tensor)
    cdef Axis[MAX_RANK] axes
    cdef idx[MAX_RANK] chosen
    cdef int size = source.dtype.itemsize, count = read_ints(dims, chosen)
    out = new_like(source, source.dtype)
    for i in range(source.rank):
        axes[i] = axis_of(source.sizes[i], out.strides[i] * size, source.strides[i] * size, 0)
    cdef idx start = 0
    for i in range(count):
        axis = &axes[wrap_axis(chosen[i], source.rank)]
        if source.rank:
            start += (axis.size - 1) * axis.step[1]
            axis.step[1] = -axis.step[1]
    if not is_meta(out):
        permute(data_of(out), data_of(source) + start, axes, source.rank, size)
    return out
