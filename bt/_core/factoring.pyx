"""The fronts of the LU and Cholesky factors and of triangular solves. Results are column-major, as LAPACK's are."""
from libc.stdint cimport int32_t

from bt._core.copying cimport dense, write_copy
from bt._core.dtypes cimport FLOATING, DType, dtype_of
from bt._core.kernels.axes cimport Axis, axis_of
from bt._core.kernels.elements cimport COMPLEX64, COMPLEX128, INT32, MAX_RANK, idx
from bt._core.kernels.factoring cimport Diagonal, Factoring, Substitution, factor_batches, substitute_batches
from bt._core.kernels.gemm cimport Matrix
from bt._core.layout cimport Layout, broadcast_into
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense, read_layout


def check_matrices(str name, matrices, bint square=False):
    """Refuses all but a batch of real or complex matrices in single or double precision."""
    cdef TensorBase a = checked(matrices)
    if a.rank < 2:
        raise RuntimeError(f"{name}: The input tensor must have at least 2 dimensions, but it has {a.rank}.")
    if square and a.sizes[a.rank - 2] != a.sizes[a.rank - 1]:
        raise RuntimeError(f"{name}: A must be batches of square matrices, but they are {a.sizes[a.rank - 2]} by "
                           f"{a.sizes[a.rank - 1]} matrices")
    if a.dtype.kind < FLOATING:
        raise RuntimeError(f"{name}: Expected a floating point or complex tensor as input. Got {a.dtype}")
    if a.dtype.itemsize < (4 if a.dtype.kind == FLOATING else 8):
        raise NotImplementedError(f"{name}: Low precision dtypes are not supported. Got {a.dtype}")


cdef inline DType working_dtype(TensorBase tensor):
    return dtype_of(COMPLEX128) if tensor.dtype.code == COMPLEX64 else tensor.dtype


cdef TensorBase by_columns(TensorBase source, Layout* layout, DType dtype):
    """A column-major copy, broadcast to the layout's sizes."""
    cdef int[MAX_RANK] order
    for i in range(layout.rank):
        order[i] = i
    order[layout.rank - 2], order[layout.rank - 1] = layout.rank - 1, layout.rank - 2
    out = new_dense(layout, order, dtype, is_meta(source))
    write_copy(out, source)
    return out


def column_major(matrices, DType dtype=None):
    """A copy in which each matrix's columns are contiguous."""
    cdef TensorBase source = checked(matrices)
    cdef Layout layout
    if source.rank < 2:
        raise RuntimeError(f"expected matrices, but got a {source.rank}-D tensor")
    read_layout(source, &layout)
    return by_columns(source, &layout, source.dtype if dtype is None else dtype)


def factor(matrices, bint positive):
    """(factors, pivots, info): the packed LU factors, or if `positive` Cholesky's lower one and no pivots."""
    check_matrices("factor", matrices, positive)
    cdef TensorBase source = <TensorBase>matrices, pivots = None
    cdef Layout layout
    cdef Factoring job
    read_layout(source, &layout)
    out = by_columns(source, &layout, working_dtype(source))
    job.m, job.n, job.code = out.sizes[out.rank - 2], out.sizes[out.rank - 1], out.dtype.code
    if not positive:
        layout.rank, layout.sizes[out.rank - 2] = out.rank - 1, min(job.m, job.n)
        pivots = new_dense(&layout, NULL, dtype_of(INT32), is_meta(out))
    layout.rank = out.rank - 2
    info = new_dense(&layout, NULL, dtype_of(INT32), is_meta(out))
    if not is_meta(out):
        job.data, job.count, job.info = data_of(out), info.count, <int32_t*>data_of(info)
        job.pivots = NULL if positive else <int32_t*>data_of(pivots)
        factor_batches(&job)
    return out if out.dtype is source.dtype else column_major(out, source.dtype), pivots, info


def first_failure(info):
    """The position of the first code that is not 0 in the flattened `info`, or -1."""
    cdef TensorBase codes = dense(checked(info), dtype_of(INT32))
    for i in range(0 if is_meta(codes) else codes.count):
        if (<int32_t*>data_of(codes))[i]:
            return i
    return -1


cdef inline idx batch_step(TensorBase tensor, int own_axes, int axis, int batches) noexcept:
    if tensor is None:
        return 0
    axis -= batches - (tensor.rank - own_axes)
    return tensor.strides[axis] * tensor.dtype.itemsize if axis >= 0 and tensor.sizes[axis] != 1 else 0


cdef inline Matrix matrix_of(TensorBase tensor) except *:
    cdef idx size = tensor.dtype.itemsize
    return Matrix(data_of(tensor), tensor.strides[tensor.rank - 2] * size, tensor.strides[tensor.rank - 1] * size)


cdef TensorBase checked_pivots(object value, idx rows):
    cdef TensorBase pivots = checked(value)
    if pivots.dtype.code != INT32 or pivots.rank == 0 or pivots.sizes[pivots.rank - 1] > rows:
        raise RuntimeError(f"pivots must be torch.int32, with at most {rows} for each matrix, but got {pivots.dtype} "
                           f"of shape {list(pivots.shape)}")
    pivots = dense(pivots, pivots.dtype)
    for i in range(0 if is_meta(pivots) else pivots.count):
        if not 1 <= (<int32_t*>data_of(pivots))[i] <= rows:
            raise RuntimeError(f"pivots must lie between 1 and {rows}")
    return pivots


def substitute(triangles, sides, Diagonal lower, Diagonal upper, pivots=None, bint undoes=False):
    """Divides `sides` on the left by the lower and then the upper triangle. Batches broadcast.

    The rows are interchanged by `pivots` first, or with `undoes` put back last. `triangles` may be None.
    """
    check_matrices("solve", sides)
    cdef TensorBase b = <TensorBase>sides, t = None, swaps = None
    cdef Layout layout
    cdef Axis[MAX_RANK] axes
    cdef Substitution job
    dtype = working_dtype(b)
    job.n, job.k, job.code = b.sizes[b.rank - 2], b.sizes[b.rank - 1], dtype.code
    layout.rank = 0
    broadcast_into(&layout, b.sizes, b.rank - 2)
    if lower or upper:
        check_matrices("solve", triangles, True)
        t = <TensorBase>triangles
        if t.dtype is not b.dtype:
            raise RuntimeError(f"Expected A and B to have the same dtype, but got {t.dtype} and {b.dtype}")
        if t.sizes[t.rank - 1] != job.n:
            raise RuntimeError(f"Incompatible shapes of A and B for AX = B: {list(t.shape)} and {list(b.shape)}")
        broadcast_into(&layout, t.sizes, t.rank - 2)
        t = t if t.dtype is dtype else dense(t, dtype)
    if pivots is not None:
        swaps = checked_pivots(pivots, job.n)
        broadcast_into(&layout, swaps.sizes, swaps.rank - 1)
    job.rank = layout.rank
    if job.rank + 2 > MAX_RANK:
        raise RuntimeError(f"a tensor has at most {<int>MAX_RANK} dimensions")
    layout.rank, layout.sizes[job.rank], layout.sizes[job.rank + 1] = job.rank + 2, job.n, job.k
    out = by_columns(b, &layout, dtype)
    if out.count and not is_meta(out):
        job.b = Matrix(data_of(out), dtype.itemsize, job.n * dtype.itemsize)
        job.t = Matrix(NULL, 0, 0) if t is None else matrix_of(t)
        job.lower, job.upper, job.undoes, job.batches = lower, upper, undoes, axes
        job.pivots = NULL if swaps is None else data_of(swaps)
        job.swaps = 0 if swaps is None else swaps.sizes[swaps.rank - 1]
        for i in range(job.rank):
            axes[i] = axis_of(out.sizes[i], batch_step(out, 2, i, job.rank), batch_step(t, 2, i, job.rank),
                              batch_step(swaps, 1, i, job.rank))
        substitute_batches(&job)
    return out if dtype is b.dtype else column_major(out, b.dtype)
