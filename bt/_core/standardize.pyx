"""The fronts of the normalisation kernels."""
from bt._core.copying cimport dense, fill, write_copy
from bt._core.kernels.elements cimport ceil_div
from bt._core.kernels.standardize cimport (
    BLOCK_ROWS, ChannelMap, Channels, Rows, channel_moments, channel_products, map_channels, standardize_rows,
)
from bt._core.layout cimport Layout, element_count
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense, read_layout, wrap
from bt._core.working cimport address, companion, new_shaped, new_vector, working


cdef Rows rows_of(TensorBase x, int axes, bint centered) except *:
    if not 0 < axes <= x.rank:
        raise ValueError(f"cannot normalise over {axes} of {x.rank} axes")
    return Rows(x.dtype.itemsize, element_count(x.sizes, x.rank - axes), element_count(x.sizes + x.rank - axes, axes),
                centered, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)


def standardized_rows(input, int axes, weight, bias, double eps, bint centered):
    """Layer or RMS normalisation over the last axes, with the mean and reciprocal deviation of each row."""
    cdef TensorBase x = working(input, "layer_norm")
    cdef Rows job = rows_of(x, axes, centered)
    cdef TensorBase weights = companion(weight, x.dtype, job.n), biases = companion(bias, x.dtype, job.n)
    out, means, scales = new_shaped(x), new_vector(job.rows, x), new_vector(job.rows, x)
    if x.count and not is_meta(x):
        job.eps, job.x, job.weight, job.bias = eps, data_of(x), address(weights), address(biases)
        job.out, job.means, job.scales = data_of(out), data_of(means), data_of(scales)
        standardize_rows(&job)
    else:
        fill(means, 0)
        fill(scales, float("nan"))
    return dense(out, (<TensorBase>input).dtype), means, scales


def row_gradients(grad, input, int axes, weight, mean, scale, bint centered, bint parameters):
    """The input's gradient and, if asked, flat partial sums of the weight's and the bias's in turn."""
    cdef TensorBase x = working(input, "layer_norm"), upstream = companion(checked(grad), x.dtype, x.count)
    cdef Rows job = rows_of(x, axes, centered)
    cdef TensorBase weights = companion(weight, x.dtype, job.n), means = companion(checked(mean), x.dtype, job.rows)
    cdef TensorBase scales = companion(checked(scale), x.dtype, job.rows), out = new_shaped(x)
    cdef TensorBase partials = new_vector(ceil_div(job.rows, BLOCK_ROWS) * 2 * job.n, x) if parameters else None
    if x.count and not is_meta(x):
        job.x, job.weight, job.grad, job.partials = data_of(x), address(weights), data_of(upstream), address(partials)
        job.out, job.means, job.scales = data_of(out), data_of(means), data_of(scales)
        standardize_rows(&job)
    return out, partials


cdef Channels channels_of(TensorBase x, int last, Layout* layout) except *:
    """The channels are the axes from 1 to before `last`. Gives the shape of a statistic, which lacks axis 0."""
    if not 1 < last <= x.rank:
        raise ValueError("no such channel axes")
    layout.rank = x.rank - 1
    for i in range(1, x.rank):
        layout.sizes[i - 1] = x.sizes[i] if i < last else 1
    return Channels(x.dtype.itemsize, x.sizes[0], element_count(x.sizes + 1, last - 1),
                    element_count(x.sizes + last, x.rank - last), NULL, NULL, NULL)


cdef TensorBase spread(object value, TensorBase x, Layout* layout):
    """A coefficient for every channel, from a number or a tensor that broadcasts."""
    cdef TensorBase out = new_dense(layout, NULL, x.dtype, is_meta(x))
    if not isinstance(value, TensorBase):
        return fill(out, value)
    if (<TensorBase>value).count == out.count:
        return dense(value, x.dtype)
    write_copy(out, value)
    return out


def moments(input, int last):
    """The mean and the biased variance of each channel."""
    cdef TensorBase x = working(input, "batch_norm")
    cdef Layout layout
    cdef Channels job = channels_of(x, last, &layout)
    means, variances = new_dense(&layout, NULL, x.dtype, is_meta(x)), new_vector(2 * job.channels, x)
    if x.count and not is_meta(x):
        job.x, job.centers = data_of(x), data_of(means)
        channel_moments(&job, data_of(variances))
    else:
        fill(means, 0)
        fill(variances, 1)
    read_layout(means, &layout)
    return means, wrap(variances.memory, x.dtype, &layout, 0)


def products(input, grad, center):
    """The sums of grad and of grad * (input - center) over the first and last axes."""
    cdef TensorBase x = working(input, "batch_norm"), upstream = companion(checked(grad), x.dtype, x.count)
    cdef Layout layout
    cdef Channels job = channels_of(x, x.rank - 1, &layout)
    centers = spread(center, x, &layout)
    plain = new_dense(&layout, NULL, x.dtype, is_meta(x))
    weighted = new_shaped(plain)
    if not x.count or is_meta(x):
        return fill(plain, 0), fill(weighted, 0)
    job.x, job.grad, job.centers = data_of(x), data_of(upstream), data_of(centers)
    channel_products(&job, data_of(plain), data_of(weighted))
    return plain, weighted


def rescaled(input, center, scale, shift, grad=None, grad_scale=None):
    """(input - center) * scale + shift + grad * grad_scale, for coefficients that lack the first and last axes."""
    cdef TensorBase x = working(input, "batch_norm"), upstream = companion(grad, x.dtype, x.count)
    cdef Layout layout
    cdef Channels source = channels_of(x, x.rank - 1, &layout)
    cdef ChannelMap job
    centers, scales, shifts = spread(center, x, &layout), spread(scale, x, &layout), spread(shift, x, &layout)
    cdef TensorBase grad_scales = None if grad is None else spread(grad_scale, x, &layout), out = new_shaped(x)
    if x.count and not is_meta(x):
        source.x, source.grad, source.centers = data_of(x), address(upstream), data_of(centers)
        job = ChannelMap(source, data_of(out), data_of(scales), data_of(shifts), address(grad_scales))
        map_channels(&job)
    return dense(out, (<TensorBase>input).dtype)
