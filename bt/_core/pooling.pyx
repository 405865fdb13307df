"""The fronts of max pooling and of resampling along an axis."""
cimport cython
from libc.stdint cimport INT32_MAX, int64_t

from bt._core.copying cimport copy_as, dense, fill
from bt._core.dtypes cimport FLOATING, INTEGER, DType, dtype_of
from bt._core.images cimport dense_images, describe, new_images
from bt._core.kernels.elements cimport FLOAT32, FLOAT64, INT32, INT64, idx
from bt._core.kernels.patches cimport volume
from bt._core.kernels.pooling cimport Pooling, pool_maxima, unpool_sums
from bt._core.kernels.resample cimport Resampling, resample, select_planes
from bt._core.layout cimport Layout, wrap_axis
from bt._core.tensor cimport TensorBase, checked, data_of, has_sizes, is_meta, new_dense, read_layout


cdef DType working_dtype(DType dtype, bint integers):
    if dtype.kind == FLOATING:
        return dtype if dtype.itemsize >= 4 else dtype_of(FLOAT32)
    if integers and dtype.kind == INTEGER:
        return dtype_of(INT64)
    raise NotImplementedError(f"pooling and resampling are not implemented for {dtype}")


cdef int read_resized(Layout* layout, TensorBase images, tuple size) except -1:
    if not 3 <= images.rank <= 5 or len(size) != images.rank - 2:
        raise RuntimeError("pooling takes a batch of images with 1, 2 or 3 spatial dimensions")
    read_layout(images, layout)
    for axis in range(2, images.rank):
        layout.sizes[axis] = size[axis - 2]
    return 0


cdef inline TensorBase restored(TensorBase result, DType dtype):
    return result if result.dtype is dtype else copy_as(result, dtype)


def maxima(input, tuple size not None, window, bint indexed):
    """Each window's greatest value and, if `indexed`, its int32 position in its plane.

    `window` is (kernel, stride, padding, dilation), or None for windows that adapt to the output's size.
    """
    cdef TensorBase source = checked(input), indices = None
    cdef Pooling job
    cdef Layout layout
    cdef int skipped = 5 - source.rank, axis
    read_resized(&layout, source, size)
    dtype = source.dtype
    source = dense_images(source, working_dtype(dtype, True))
    values = new_images(&layout, source.dtype, not source.row_major, is_meta(source))
    if indexed:
        indices = new_images(&layout, dtype_of(INT32), not source.row_major, is_meta(source))
    if is_meta(source) or values.count == 0:
        return restored(values, dtype), indices
    for axis in range(3):
        job.kernel[axis], job.stride[axis], job.padding[axis], job.dilation[axis] = 0, 1, 0, 1
        if axis >= skipped and window is not None:
            job.kernel[axis], job.stride[axis] = <int>window[0][axis - skipped], <int>window[1][axis - skipped]
            job.padding[axis], job.dilation[axis] = <int>window[2][axis - skipped], <int>window[3][axis - skipped]
            if min(job.kernel[axis], job.stride[axis], job.dilation[axis]) < 1:
                raise RuntimeError("kernel size, stride and dilation must be positive")
    describe(&job.input, source)
    describe(&job.output, values)
    if not 0 < volume(job.input.size) <= INT32_MAX:
        raise RuntimeError("max pooling takes planes of 1 to 2**31 - 1 elements")
    job.indices = data_of(indices) if indexed else NULL
    job.batch, job.channels, job.code = source.sizes[0], source.sizes[1], source.dtype.code
    pool_maxima(&job)
    return restored(values, dtype), indices


def sums_at(values, positions, tuple size not None):
    """Planes of this size, each the sum of its values at their positions, which are those of `maxima`."""
    cdef TensorBase grad = checked(values), indices = dense_images(checked(positions), dtype_of(INT32))
    cdef Pooling job
    cdef Layout layout
    read_resized(&layout, grad, size)
    if not has_sizes(indices, grad.sizes, grad.rank):
        raise RuntimeError("the values and their indices must have the same shape")
    dtype = grad.dtype
    working = working_dtype(dtype, False)
    result = new_images(&layout, working, not indices.row_major, is_meta(grad))
    if is_meta(grad) or grad.count == 0 or result.count == 0:
        return restored(fill(result, 0), dtype)
    grad = dense_images(grad, working)
    if grad.row_major != indices.row_major:
        grad = copy_as(indices, working).copy_(grad)
    describe(&job.input, result)
    describe(&job.output, grad)
    job.indices, job.batch, job.channels, job.code = data_of(indices), grad.sizes[0], grad.sizes[1], working.code
    unpool_sums(&job)
    return restored(result, dtype)


@cython.final
@cython.binding(False)
cdef class SparseRows:
    """A matrix by its rows: where each starts, and every entry's column and weight."""

    cdef TensorBase starts, columns, singles, doubles
    cdef idx width, run, run_length
    cdef readonly bint selects

    def __cinit__(self, starts, columns, weights, idx width):
        self.starts, self.columns = private_copy(starts, INT64), private_copy(columns, INT64)
        self.singles, self.doubles, self.width = private_copy(weights, FLOAT32), private_copy(weights, FLOAT64), width
        cdef idx entries = self.columns.count, i
        cdef bint valid = self.starts.count > 0 and self.singles.count == entries
        for i in range(self.starts.count):
            valid &= 0 <= (<int64_t*>data_of(self.starts))[i] <= entries
            valid &= i == 0 or (<int64_t*>data_of(self.starts))[i - 1] <= (<int64_t*>data_of(self.starts))[i]
        for i in range(entries):
            valid &= 0 <= (<int64_t*>data_of(self.columns))[i] < width
        if not valid:
            raise ValueError("these are not the rows of a sparse matrix")
        self.find_copies(<int64_t*>data_of(self.starts), <int64_t*>data_of(self.columns),
                         <double*>data_of(self.doubles))

    cdef void find_copies(self, const int64_t* starts, const int64_t* columns, const double* weights) noexcept:
        cdef idx length = 0, row
        self.selects = starts[0] == 0
        for row in range(self.starts.count - 1):
            if starts[row + 1] - starts[row] != 1 or weights[starts[row]] != 1:
                self.selects, length = False, 0
                continue
            length = length + 1 if length and columns[starts[row]] == columns[starts[row - 1]] + 1 else 1
            if length > max(self.run_length, 3):
                self.run, self.run_length = row + 1 - length, length

    def along(self, input, dim, SparseRows rows=None):
        """The product with every line of a tensor along an axis, row-major.

        `rows` may be applied to the axis before in the same pass. Both must only select.
        """
        cdef TensorBase source = checked(input)
        cdef Layout layout
        cdef Resampling job
        cdef int axis = wrap_axis(dim, source.rank)
        if source.rank == 0 or source.sizes[axis] != self.width:
            raise RuntimeError("the axis to resample does not have the expected size")
        dtype = source.dtype
        source = dense(source, working_dtype(dtype, False))
        read_layout(source, &layout)
        layout.sizes[axis] = job.outputs = self.starts.count - 1
        if rows is not None:
            if not (self.selects and rows.selects and axis > 0 and source.sizes[axis - 1] == rows.width):
                raise RuntimeError("these two passes cannot be made as one")
            layout.sizes[axis - 1] = rows.starts.count - 1
        result = new_dense(&layout, NULL, source.dtype, is_meta(source))
        if is_meta(source) or source.count == 0 or result.count == 0:
            return restored(fill(result, 0), dtype)
        job.out, job.source, job.inputs, job.size = data_of(result), data_of(source), self.width, source.dtype.itemsize
        job.inner = result.strides[axis]
        job.outer = source.count // (job.inner * job.inputs)
        job.starts, job.columns = <int64_t*>data_of(self.starts), <int64_t*>data_of(self.columns)
        job.weights = data_of(self.singles if job.size == 4 else self.doubles)
        job.run, job.run_length, job.selects = self.run, self.run_length, self.selects
        if rows is None:
            resample(&job)
        else:
            select_planes(&job, <int64_t*>data_of(rows.columns), rows.width, layout.sizes[axis - 1])
        return restored(result, dtype)


cdef TensorBase private_copy(object vector, int code):
    return copy_as(dense(checked(vector), dtype_of(code)), dtype_of(code))
