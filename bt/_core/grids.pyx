"""The fronts of grid sampling, for float32 and float64. `modes` is (mode, padding, whether corners are aligned)."""
from bt._core.copying cimport dense, fill
from bt._core.kernels.elements cimport FLOAT32, FLOAT64
from bt._core.kernels.grids cimport BICUBIC, BILINEAR, NEAREST, Sampling, sample_grid
from bt._core.layout cimport Layout
from bt._core.tensor cimport TensorBase, checked, data_of, has_sizes, is_meta, new_dense, new_like, read_layout


cdef int read_job(Sampling* job, Layout* output, TensorBase input, TensorBase grid, tuple modes) except -1:
    cdef int axis
    job.mode, job.padding, job.corners = modes
    job.rank, job.size, job.points = input.rank - 2, input.dtype.itemsize, 1
    if (job.rank not in (2, 3) or grid.rank != input.rank or grid.sizes[0] != input.sizes[0]
            or grid.sizes[grid.rank - 1] != job.rank or input.dtype.code not in (FLOAT32, FLOAT64)
            or not (job.mode in (BILINEAR, NEAREST) or job.mode == BICUBIC and job.rank == 2)):
        raise RuntimeError("the input, the grid and the mode do not suit each other")
    read_layout(input, output)
    job.batch, job.channels, job.sizes[2] = input.sizes[0], input.sizes[1], 1
    for axis in range(job.rank):
        job.sizes[axis], output.sizes[2 + axis] = input.sizes[input.rank - 1 - axis], grid.sizes[1 + axis]
        job.points *= grid.sizes[1 + axis]
    job.input_grad = job.grid_grad = NULL
    return 0


def sample(input, grid, tuple modes not None):
    """The input at the grid's points."""
    cdef TensorBase images = dense(checked(input), checked(input).dtype), points = dense(checked(grid), images.dtype)
    cdef Sampling job
    cdef Layout layout
    read_job(&job, &layout, images, points, modes)
    result = new_dense(&layout, NULL, images.dtype, is_meta(images))
    if is_meta(result) or images.count == 0:
        return fill(result, 0)
    job.input, job.grid, job.output = data_of(images), data_of(points), data_of(result)
    sample_grid(&job)
    return result


def sample_gradients(grad, input, grid, tuple modes not None, bint of_input):
    """The gradients of the input, if wanted, and of the grid."""
    cdef TensorBase images = dense(checked(input), checked(input).dtype), points = dense(checked(grid), images.dtype)
    cdef TensorBase upstream = dense(checked(grad), images.dtype), grid_grad = fill(new_like(points, images.dtype), 0)
    cdef TensorBase input_grad = fill(new_like(images, images.dtype), 0) if of_input else None
    cdef Sampling job
    cdef Layout layout
    read_job(&job, &layout, images, points, modes)
    if not has_sizes(upstream, layout.sizes, layout.rank):
        raise RuntimeError("the gradient does not have the output's shape")
    if not is_meta(images) and images.count:
        job.input, job.grid, job.output = data_of(images), data_of(points), data_of(upstream)
        job.input_grad, job.grid_grad = data_of(input_grad) if of_input else NULL, data_of(grid_grad)
        sample_grid(&job)
    return input_grad, grid_grad
