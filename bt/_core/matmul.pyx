"""The fronts of the matrix products, for real floats."""
from bt._core.copying cimport broadcast_strides, copy_as, dense, fill, write_copy
from bt._core.dtypes cimport FLOATING, dtype_of
from bt._core.kernels.axes cimport Axis, axis_of, cell_count, locate
from bt._core.kernels.elements cimport FLOAT32, MAX_RANK, idx, real
from bt._core.kernels.gemm cimport Matrix, Product, multiply_batches
from bt._core.layout cimport Layout, broadcast_into, wrap_axis
from bt._core.tensor cimport TensorBase, checked, data_of, has_sizes, is_meta, new_dense, read_layout

cdef enum:
    TINY = 200  # multiplications


cdef inline TensorBase computable(TensorBase tensor):
    return tensor if tensor.dtype.itemsize >= 4 else copy_as(tensor, dtype_of(FLOAT32))


cdef inline idx batch_step(TensorBase tensor, int axis, int batches) noexcept:
    axis -= batches - (tensor.rank - 2)
    return tensor.strides[axis] * tensor.dtype.itemsize if axis >= 0 and tensor.sizes[axis] != 1 else 0


cdef inline idx step_of(TensorBase tensor, int axis) noexcept:
    """Any step suits an axis of size 1, and that of a contiguous one opens the fast paths."""
    return (tensor.strides[axis] if axis >= 0 and tensor.sizes[axis] != 1 else 1) * tensor.dtype.itemsize


cdef void multiply_tiny(const Product* job, real* out, const Axis* axes, int batches) noexcept:
    """Plain loops, for products too small to repay packing. `out` is row-major."""
    cdef idx[3] offsets
    cdef real total
    cdef const char* a
    cdef const char* b
    for batch in range(cell_count(axes, batches)):
        locate(axes, batches, batch, offsets)
        for i in range(job.m):
            for j in range(job.n):
                a, b, total = job.a.data + offsets[1] + i * job.a.row, job.b.data + offsets[2] + j * job.b.column, 0
                for p in range(job.k):
                    total += (<real*>(a + p * job.a.column))[0] * (<real*>(b + p * job.b.row))[0]
                if job.addend.data == job.c.data:
                    total += out[0]
                elif job.addend.data != NULL:
                    total += (<real*>(job.addend.data + j * job.addend.column))[0]
                out[0] = total
                out += 1


cdef void cross_rows(real* out, const real* a, const real* b, idx count, idx inner) noexcept:
    cdef idx x, y, z
    for vector in range(count):
        for x in range(3 * vector * inner, (3 * vector + 1) * inner):
            y, z = x + inner, x + 2 * inner
            out[x] = a[y] * b[z] - a[z] * b[y]
            out[y] = a[z] * b[x] - a[x] * b[z]
            out[z] = a[x] * b[y] - a[y] * b[x]


def cross_products(left, right, dim):
    """The cross products along an axis of two real float tensors of one shape. Half types are rounded once."""
    cdef TensorBase a = checked(left), b = checked(right)
    cdef int axis = wrap_axis(dim, a.rank)
    cdef Layout layout
    if a.dtype.kind != FLOATING or a.rank == 0 or a.sizes[axis] != 3 or not has_sizes(b, a.sizes, a.rank):
        raise ValueError("expected floats of one shape, with 3 along the axis")
    dtype, working = a.dtype, a.dtype if a.dtype.itemsize >= 4 else dtype_of(FLOAT32)
    a, b = dense(a, working), dense(b, working)
    read_layout(a, &layout)
    out = new_dense(&layout, NULL, a.dtype, is_meta(a))
    cdef idx inner = out.strides[axis], count = out.count // (3 * inner) if out.count and not is_meta(out) else 0
    if count and a.dtype.itemsize == 4:
        cross_rows(<float*>data_of(out), <float*>data_of(a), <float*>data_of(b), count, inner)
    elif count:
        cross_rows(<double*>data_of(out), <double*>data_of(a), <double*>data_of(b), count, inner)
    return dense(out, dtype)


def check_ranks(str name, left, right, int left_rank, int right_rank):
    """Refuses operands of other ranks, and batches of unequal lengths."""
    cdef TensorBase a = checked(left), b = checked(right)
    if a.rank != left_rank or b.rank != right_rank:
        raise RuntimeError(f"{name} needs a {left_rank}-D and a {right_rank}-D tensor, not {a.rank}-D and {b.rank}-D")
    if a.rank == 3 and b.rank == 3 and a.sizes[0] != b.sizes[0]:
        raise RuntimeError(f"{name} needs equal batches, but got {a.sizes[0]} and {b.sizes[0]}")


def product(left, right, addend=None, bint transposed=False, otherwise=None):
    """`addend + left @ right` by matmul's rules for vectors and batches. `transposed` applies to `right`.

    Operands that are not real floats go to the function `otherwise`.
    """
    cdef TensorBase a = checked(left), b = checked(right), extra = None if addend is None else checked(addend)
    cdef Layout layout
    cdef Axis[MAX_RANK] axes
    cdef idx[MAX_RANK] spread
    cdef Product job
    if a.rank == 0 or b.rank == 0:
        raise RuntimeError(f"both arguments to matmul need to be at least 1D, but they are {a.rank}D and {b.rank}D")
    dtype = a.dtype
    if b.dtype is not dtype or extra is not None and extra.dtype is not dtype:
        raise RuntimeError(f"the operands of a matrix product must have the same dtype, but got {dtype} and "
                           f"{b.dtype if b.dtype is not dtype else extra.dtype}")
    if dtype.kind != FLOATING:
        if otherwise is not None:
            return otherwise(left, right.t() if transposed else right, addend)
        raise NotImplementedError(f"this product is not implemented for {dtype}")
    cdef int b_rows = max(b.rank - 2, 0), b_columns = b.rank - 1 if b.rank > 1 else -1, i
    if transposed and b.rank > 1:
        b_rows, b_columns = b_columns, b_rows
    job.m, job.k = a.sizes[a.rank - 2] if a.rank > 1 else 1, a.sizes[a.rank - 1]
    job.n = b.sizes[b_columns] if b.rank > 1 else 1
    if b.sizes[b_rows] != job.k:
        raise RuntimeError(f"mat1 and mat2 shapes cannot be multiplied ({job.m}x{job.k} and {b.sizes[b_rows]}x{job.n})")

    layout.rank = 0
    broadcast_into(&layout, a.sizes, max(a.rank - 2, 0))
    broadcast_into(&layout, b.sizes, max(b.rank - 2, 0))
    cdef int batches = layout.rank
    if a.rank > 1:
        layout.sizes[layout.rank] = job.m
        layout.rank += 1
    if b.rank > 1:
        layout.sizes[layout.rank] = job.n
        layout.rank += 1
    a, b = computable(a), computable(b)
    if b.rank <= 2 and a.rank > 2:
        a = dense(a, a.dtype)  # so that its batches fold into rows
    out = new_dense(&layout, NULL, a.dtype, is_meta(a) or is_meta(b))
    if extra is not None:
        extra = computable(extra)
        broadcast_strides(extra, layout.sizes, layout.rank, spread)
    if is_meta(out) or out.count == 0 or job.k == 0:
        if extra is None:
            fill(out, 0)
        else:
            write_copy(out, extra)
        return dense(out, dtype)

    job.size = a.dtype.itemsize
    job.a = Matrix(data_of(a), step_of(a, a.rank - 2), step_of(a, a.rank - 1))
    job.b = Matrix(data_of(b), step_of(b, b_rows), step_of(b, b_columns))
    job.c = Matrix(data_of(out), job.n * job.size, job.size)
    job.addend = Matrix(NULL, 0, job.size)
    if extra is not None and extra.rank == 1 and b.rank > 1 and extra.sizes[0] == job.n:
        job.addend = Matrix(data_of(extra), 0, step_of(extra, 0))
    elif extra is not None:
        write_copy(out, extra)
        job.addend = job.c
    if b.rank <= 2 and a.rank > 2:
        job.m, job.a.row, batches = a.count // job.k, job.k * job.size, 0
    for i in range(batches):
        axes[i] = axis_of(layout.sizes[i], out.strides[i] * job.size, batch_step(a, i, batches),
                          batch_step(b, i, batches))
    if <double>out.count * job.k > <double>TINY:
        multiply_batches(&job, axes, batches)
    elif job.size == 4:
        multiply_tiny(&job, <float*>job.c.data, axes, batches)
    else:
        multiply_tiny(&job, <double*>job.c.data, axes, batches)
    return out if out.dtype is dtype else copy_as(out, dtype)
