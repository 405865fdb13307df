"""The fronts of the fused optimizer steps and of the gradient norm. What does not suit them is handed back."""
from libc.math cimport pow, sqrt

from bt._core.dtypes cimport FLOATING
from bt._core.kernels.updates cimport ADAM, Rule, Update, sum_of_squares, update_weights
from bt._core.layout cimport is_dense
from bt._core.tensor cimport TensorBase, checked, data_of, has_sizes, is_meta, version_of, writes_to


cdef inline bint is_plain(TensorBase tensor) except -1:
    """Whether a tensor is one aligned run of float32 or float64."""
    return (tensor.dtype.kind == FLOATING and tensor.dtype.itemsize >= 4 and not is_meta(tensor)
            and <size_t>data_of(tensor) % tensor.dtype.itemsize == 0
            and (tensor.row_major or is_dense(tensor.sizes, tensor.strides, tensor.rank)))


cdef bint lines_up(object value, TensorBase weights) except -1:
    if not isinstance(value, TensorBase):
        return False
    cdef TensorBase tensor = <TensorBase>value
    if tensor.dtype is not weights.dtype or not has_sizes(tensor, weights.sizes, weights.rank):
        return False
    for i in range(weights.rank):
        if tensor.strides[i] != weights.strides[i] and weights.sizes[i] != 1:
            return False
    return is_plain(tensor) and not tensor.memory.read_only


cdef inline char* written(object value) except? NULL:
    if value is None:
        return NULL
    version_of(<TensorBase>value).writes = writes_to(<TensorBase>value) + 1
    return data_of(<TensorBase>value)


cdef double count_step(object value) noexcept:
    """Adds one to a step counter and returns it, or returns 0 if it is not the usual 0-d float32."""
    if not isinstance(value, TensorBase):
        return 0
    cdef TensorBase counter = <TensorBase>value
    if counter.rank or counter.dtype.itemsize != 4 or not is_plain(counter) or counter.memory.read_only:
        return 0
    cdef float* steps = <float*>data_of(counter)
    steps[0] += 1
    return steps[0]


def fused_step(Rule rule, parameters, states, first, second, third, double rate, bint maximize, double penalty,
               double momentum, double intake, double memory=0, double epsilon=0, double shrink=1, bint nesterov=False):
    """Steps the parameters that have gradients, and returns those that it could not.

    `first`, `second` and `third` are the keys of the `Update`'s buffers in a parameter's state, or false.
    """
    cdef Update job
    cdef double steps
    cdef list skipped = []
    job.rule, job.rate, job.sign, job.penalty, job.shrink = rule, rate, -1 if maximize else 1, penalty, shrink
    job.momentum, job.intake, job.memory, job.epsilon, job.nesterov = momentum, intake, memory, epsilon, nesterov
    if rule != Rule.SGD and not second or rule == ADAM and not first:
        raise ValueError("this rule needs more buffers")
    for parameter in parameters:
        weights = checked(parameter)
        gradient = weights.gradient
        if gradient is None:
            continue
        state = states[parameter] if first or second else None
        a, b, c = state.get(first) if first else None, state.get(second) if second else None, None
        if second and third:
            c = state.get(third)
        if not (lines_up(weights, weights) and lines_up(gradient, weights) and (not first or lines_up(a, weights))
                and (not second or lines_up(b, weights) and (not third or lines_up(c, weights)))):
            skipped.append(parameter)
            continue
        steps = count_step(state.get("step")) if second else 1
        if steps == 0:
            skipped.append(parameter)
            continue
        if rule == ADAM:
            job.rate, job.correction = rate / (1 - pow(momentum, steps)), 1 / sqrt(1 - pow(memory, steps))
        job.count, job.size, job.gradient = weights.count, weights.dtype.itemsize, data_of(gradient)
        job.weights, job.first, job.second, job.third = written(weights), written(a), written(b), written(c)
        update_weights(&job)
    return skipped


def joint_norm(list tensors not None):
    """The 2-norm of all the elements as a float, or None unless the tensors are plain and of one dtype."""
    cdef double total = 0
    for value in tensors:
        tensor = checked(value)
        if not is_plain(tensor) or tensor.dtype is not checked(tensors[0]).dtype:
            return None
        total += sum_of_squares(data_of(tensor), tensor.count, tensor.dtype.itemsize)
    return sqrt(total)
