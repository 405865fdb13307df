"""The fronts of the normalisation kernels."""
from libc.math cimport sqrt
from libc.string cimport memset

from bt._core.copying cimport copy_into, dense, fill
from bt._core.kernels.elements cimport ceil_div, idx, real
from bt._core.kernels.standardize cimport (
    BLOCK_ROWS, ChannelMap, Channels, Rows, channel_moments, channel_products, map_channels, standardize_rows,
)
from bt._core.layout cimport Layout, element_count
from bt._core.tensor cimport TensorBase, check_writable, checked, data_of, is_meta, new_dense, read_layout, wrap
from bt._core.working cimport address, companion, new_shaped, new_vector, working


cdef idx describe_rows(Rows* job, TensorBase x, int axes, idx groups, bint centered) except -1:
    """A row is the last axes or, with `groups`, one group of a sample's channels. Returns the size of a weight."""
    if not 0 < axes <= x.rank or groups < 0 or groups and (x.rank < 2 or x.sizes[1] % groups):
        raise ValueError(f"cannot normalise a shape of {list(x.shape)} over {axes} axes in {groups} groups")
    memset(job, 0, sizeof(Rows))
    job.size, job.centered = x.dtype.itemsize, centered
    if not groups:
        job.rows, job.n = element_count(x.sizes, x.rank - axes), element_count(x.sizes + x.rank - axes, axes)
        return job.n
    job.groups, job.inner = groups, element_count(x.sizes + 2, x.rank - 2)
    job.rows, job.n = x.sizes[0] * groups, x.sizes[1] // groups * job.inner
    return x.sizes[1]


def standardized_rows(input, int axes, idx groups, weight, bias, double eps, bint centered):
    """Layer, RMS or group normalisation, with the mean and reciprocal deviation of each row."""
    cdef TensorBase x = working(input, "normalisation")
    cdef Rows job
    cdef idx width = describe_rows(&job, x, axes, groups, centered)
    cdef TensorBase weights = companion(weight, x.dtype, width), biases = companion(bias, x.dtype, width)
    out, means, scales = new_shaped(x), new_vector(job.rows, x), new_vector(job.rows, x)
    if x.count and not is_meta(x):
        job.eps, job.x, job.weight, job.bias = eps, data_of(x), address(weights), address(biases)
        job.out, job.means, job.scales = data_of(out), data_of(means), data_of(scales)
        standardize_rows(&job)
    else:
        fill(means, 0)
        fill(scales, float("nan"))
    return dense(out, (<TensorBase>input).dtype), means, scales


def row_gradients(grad, input, int axes, idx groups, weight, mean, scale, bint centered, bint parameters):
    """The input's gradient and, if asked, flat partial sums of the weight's and the bias's in turn."""
    cdef TensorBase x = working(input, "normalisation"), upstream = companion(checked(grad), x.dtype, x.count)
    cdef Rows job
    cdef idx width = describe_rows(&job, x, axes, groups, centered)
    cdef idx blocks = (x.sizes[0] if groups else ceil_div(job.rows, BLOCK_ROWS)) if x.count else 0
    cdef TensorBase weights = companion(weight, x.dtype, width), means = companion(checked(mean), x.dtype, job.rows)
    cdef TensorBase scales = companion(checked(scale), x.dtype, job.rows), out = new_shaped(x)
    cdef TensorBase partials = new_vector(blocks * 2 * width, x) if parameters else None
    if x.count and not is_meta(x):
        job.x, job.weight, job.grad, job.partials = data_of(x), address(weights), data_of(upstream), address(partials)
        job.out, job.means, job.scales = data_of(out), data_of(means), data_of(scales)
        standardize_rows(&job)
    return out, partials


cdef Channels channels_of(TensorBase x, Layout* layout) except *:
    """Also gives the shape of a statistic, which broadcasts against x."""
    if x.rank != 3:
        raise ValueError("expected an outer axis, the channels and an inner axis")
    layout.rank, layout.sizes[0], layout.sizes[1] = 2, x.sizes[1], 1
    return Channels(x.dtype.itemsize, x.sizes[0], x.sizes[1], x.sizes[2], NULL, NULL, NULL)


cdef TensorBase spread(object value, TensorBase x, Layout* layout):
    """A coefficient for every channel, from a number or a tensor of them."""
    if isinstance(value, TensorBase):
        return companion(value, x.dtype, layout.sizes[0])
    return fill(new_dense(layout, NULL, x.dtype, is_meta(x)), value)


def moments(input):
    """The mean and the biased variance of each channel, and what rounding took from the mean."""
    cdef TensorBase x = working(input, "batch_norm")
    cdef Layout layout
    cdef Channels job = channels_of(x, &layout)
    means, variances = new_dense(&layout, NULL, x.dtype, is_meta(x)), new_vector(2 * job.channels, x)
    if x.count and not is_meta(x):
        job.x, job.centers = data_of(x), data_of(means)
        channel_moments(&job, data_of(variances))
    else:
        fill(means, 0)
        fill(variances, 1)
    read_layout(means, &layout)
    return means, wrap(variances.memory, x.dtype, &layout, 0), wrap(variances.memory, x.dtype, &layout, job.channels)


cdef void blend_into(real* running, const real* latest, idx count, double kept, double taken) noexcept:
    for i in range(count):
        running[i] = <real>(kept * running[i] + taken * latest[i])


def blend(running, latest, double momentum, double correction=1):
    """Moves a running statistic toward the latest. It is not counted as a write: graphs save copies of these."""
    if running is None or is_meta(checked(running)):
        return
    cdef TensorBase values = working(latest, "batch_norm"), held = companion(running, values.dtype, values.count)
    check_writable(running)
    if values.dtype.itemsize == 4:
        blend_into(<float*>data_of(held), <float*>data_of(values), held.count, 1 - momentum, momentum * correction)
    else:
        blend_into(<double*>data_of(held), <double*>data_of(values), held.count, 1 - momentum, momentum * correction)
    if held is not running:
        copy_into(running, held)


def inverse_deviations(variance, double eps):
    """`1 / sqrt(variance + eps)` in float32 or float64, with the shape of a statistic."""
    cdef TensorBase values = working(variance, "batch_norm")
    cdef Layout layout
    layout.rank, layout.sizes[0], layout.sizes[1] = 2, values.count, 1
    out = new_dense(&layout, NULL, values.dtype, is_meta(values))
    if not is_meta(values):
        scales, source = data_of(out), data_of(values)
        for i in range(values.count):
            if values.dtype.itemsize == 4:
                (<float*>scales)[i] = 1 / sqrt((<float*>source)[i] + eps)
            else:
                (<double*>scales)[i] = 1 / sqrt((<double*>source)[i] + eps)
    return out


def products(input, grad, center):
    """The sums of grad and of grad * (input - center) over the first and last axes."""
    cdef TensorBase x = working(input, "batch_norm"), upstream = companion(checked(grad), x.dtype, x.count)
    cdef Layout layout
    cdef Channels job = channels_of(x, &layout)
    centers = spread(center, x, &layout)
    plain = new_dense(&layout, NULL, x.dtype, is_meta(x))
    weighted = new_shaped(plain)
    if not x.count or is_meta(x):
        return fill(plain, 0), fill(weighted, 0)
    job.x, job.grad, job.centers = data_of(x), data_of(upstream), data_of(centers)
    channel_products(&job, data_of(plain), data_of(weighted))
    return plain, weighted


def rescaled(input, center, scale, shift, grad=None, grad_scale=None):
    """(input - center) * scale + shift + grad * grad_scale, with a coefficient for each channel."""
    cdef TensorBase x = working(input, "batch_norm"), upstream = companion(grad, x.dtype, x.count)
    cdef Layout layout
    cdef Channels source = channels_of(x, &layout)
    cdef ChannelMap job
    centers, scales, shifts = spread(center, x, &layout), spread(scale, x, &layout), spread(shift, x, &layout)
    cdef TensorBase grad_scales = None if grad is None else spread(grad_scale, x, &layout), out = new_shaped(x)
    if x.count and not is_meta(x):
        source.x, source.grad, source.centers = data_of(x), address(upstream), data_of(centers)
        job = ChannelMap(source, data_of(out), data_of(scales), data_of(shifts), address(grad_scales))
        map_channels(&job)
    return dense(out, (<TensorBase>input).dtype)
