"""The fronts of softmax and of the losses that pick a class."""
from libc.stdint cimport int64_t

from bt._core.copying cimport dense
from bt._core.dtypes cimport dtype_of
from bt._core.kernels.elements cimport INT64, idx
from bt._core.kernels.softmax cimport PLAIN, Form, Picks, Softmax, pick_losses, run_softmax, spread_losses
from bt._core.layout cimport Layout, read_ints, wrap_axis
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense, read_layout
from bt._core.working cimport address, companion, new_shaped, new_vector, working


cdef Softmax job_along(TensorBase tensor, int axis) noexcept:
    cdef Softmax job = Softmax(PLAIN, tensor.dtype.itemsize, 1, 1, 1, NULL, NULL, NULL, NULL, NULL)
    for i in range(tensor.rank):
        if i < axis:
            job.outer *= tensor.sizes[i]
        elif i > axis:
            job.inner *= tensor.sizes[i]
        else:
            job.n = tensor.sizes[i]
    return job


def softmax(Form form, input, dim, grad=None):
    """A form of softmax along an axis. With `grad`, `input` is the result, and this gives the input's gradient."""
    cdef TensorBase values = working(input, "softmax"), upstream = companion(grad, values.dtype, values.count)
    cdef Softmax job = job_along(values, wrap_axis(dim, values.rank))
    out = new_shaped(values)
    if out.count and not is_meta(out):
        job.form, job.out, job.values, job.grad = form, data_of(out), data_of(values), address(upstream)
        run_softmax(&job)
    return dense(out, (<TensorBase>input).dtype)


def class_losses(input, target, weight, int64_t ignored, str reduction, bint logits):
    """The negative log-likelihood of the classes along axis 1 (or the only one).

    Returns the loss, the softmax if the input holds `logits`, and the number that the loss was divided by.
    """
    cdef TensorBase values = working(input, "nll_loss"), probabilities = None, statistics
    cdef Softmax job = job_along(values, values.rank > 1)
    cdef idx fibers = job.outer * job.inner
    cdef TensorBase classes = companion(checked(target), dtype_of(INT64), fibers)
    cdef TensorBase weights = companion(weight, values.dtype, job.n)
    cdef bint each = reduction == "none"
    cdef Layout layout
    read_layout(classes, &layout)
    layout.rank = layout.rank if each and values.rank > 1 else 0
    loss, dtype = new_dense(&layout, NULL, values.dtype, is_meta(values)), (<TensorBase>input).dtype
    if logits:
        probabilities = new_shaped(values)
    if is_meta(values):
        return dense(loss, dtype), probabilities, 1.0
    job.values = data_of(values)
    if logits:
        statistics = new_vector(2 * fibers, values)
        job.out, job.peaks = data_of(probabilities), data_of(statistics)
        job.logs = job.peaks + fibers * job.size
        run_softmax(&job)
    cdef Picks picks = Picks(<int64_t*>data_of(classes), address(weights), ignored, address(loss if each else None),
                             1, 0, 0)
    cdef idx refused = pick_losses(&job, &picks)
    if refused >= 0:
        raise IndexError(f"Target {picks.targets[refused]} is out of bounds.")
    cdef double divisor = picks.weight if reduction == "mean" else 1
    if not each and job.size == 4:
        (<float*>data_of(loss))[0] = <float>(picks.total / divisor)
    elif not each:
        (<double*>data_of(loss))[0] = picks.total / divisor
    return dense(loss, dtype), probabilities, divisor


def class_loss_gradient(grad, shape, probabilities, target, weight, int64_t ignored, double divisor):
    """The gradient of `class_losses` for an input of this shape."""
    cdef TensorBase upstream = working(grad, "nll_loss")
    cdef Layout layout
    layout.rank = read_ints(shape, layout.sizes)
    out = new_dense(&layout, NULL, upstream.dtype, is_meta(upstream))
    if is_meta(out) or out.count == 0:
        return out
    cdef Softmax job = job_along(out, out.rank > 1)
    cdef TensorBase values = companion(probabilities, out.dtype, out.count)
    cdef TensorBase weights = companion(weight, out.dtype, job.n)
    cdef TensorBase classes = companion(checked(target), dtype_of(INT64), job.outer * job.inner)
    upstream = companion(upstream, out.dtype, classes.count if upstream.rank else 1)
    cdef Picks picks = Picks(<int64_t*>data_of(classes), address(weights), ignored, data_of(upstream),
                             upstream.rank > 0, 0, divisor)
    job.out, job.values = data_of(out), address(values)
    spread_losses(&job, &picks)
    return out
