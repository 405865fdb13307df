"""The front of the recurrence kernel. The rows of all steps lie end to end, as in a packed sequence."""
from libc.stdint cimport int64_t
from libc.string cimport memset

from bt._core.copying cimport copy_as, dense
from bt._core.dtypes cimport dtype_of
from bt._core.kernels.elements cimport INT64, idx
from bt._core.kernels.recurrence cimport GRU, LSTM, Cell, Recurrence, gate_count, recur
from bt._core.layout cimport Layout
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense
from bt._core.working cimport address, companion, new_shaped, working


cdef TensorBase new_rows(TensorBase gates, idx units):
    cdef Layout layout
    layout.rank, layout.sizes[0], layout.sizes[1] = 2, gates.sizes[0], units
    return new_dense(&layout, NULL, gates.dtype, is_meta(gates))


cdef TensorBase own_copy(object state, TensorBase gates, const Recurrence* job):
    return copy_as(companion(checked(state), gates.dtype, job.batch * job.units), gates.dtype)


cdef TensorBase describe(Recurrence* job, Cell cell, TensorBase gates, TensorBase hidden, batch_sizes, bint reverse):
    """Checks the sizes, and returns the tensor that holds the job's `batches`."""
    if gates.rank != 2 or hidden.rank != 2 or gates.sizes[1] != gate_count(cell) * hidden.sizes[1]:
        raise RuntimeError(f"gates of shape {list(gates.shape)} do not suit a state of shape {list(hidden.shape)}")
    cdef TensorBase batches = dense(checked(batch_sizes), dtype_of(INT64))
    cdef idx rows = 0
    memset(job, 0, sizeof(Recurrence))
    job.cell, job.size, job.reverse, job.batches = cell, gates.dtype.itemsize, reverse, <int64_t*>data_of(batches)
    job.steps, job.batch, job.units = batches.count, hidden.sizes[0], hidden.sizes[1]
    for t in range(job.steps):
        if not 0 <= job.batches[t] <= (job.batches[t - 1] if t else job.batch):
            raise RuntimeError(f"batch sizes must not increase, nor exceed the state's {job.batch} sequences")
        rows += job.batches[t]
    if rows != gates.sizes[0]:
        raise RuntimeError(f"the batch sizes add up to {rows}, but the input has {gates.sizes[0]} rows")
    return batches


def run_forward(Cell cell, projected, first_hidden, first_cell, weight, bias, batch_sizes, bint reverse):
    """Returns the outputs, the last hidden and cell states, and what the backward pass needs.

    `projected` is the input's share of the gates, and is overwritten.
    """
    cdef TensorBase gates = working(projected, "a recurrent layer")
    cdef Recurrence job
    _batches = describe(&job, cell, gates, checked(first_hidden), batch_sizes, reverse)
    cdef TensorBase weights = companion(checked(weight), gates.dtype, gates.sizes[1] * job.units)
    cdef TensorBase biases = companion(bias, gates.dtype, gates.sizes[1]), hidden = own_copy(first_hidden, gates, &job)
    cdef TensorBase cells = own_copy(first_cell, gates, &job) if cell == LSTM else None
    cdef TensorBase outputs = new_rows(gates, job.units), previous = new_shaped(outputs)
    cdef TensorBase memory = new_shaped(outputs) if cell >= GRU else None
    if gates.count and not is_meta(gates):
        job.weight, job.bias, job.gates = data_of(weights), address(biases), data_of(gates)
        job.previous, job.memory, job.outputs = data_of(previous), address(memory), data_of(outputs)
        job.hidden, job.cells = data_of(hidden), address(cells)
        recur(&job)
    return outputs, hidden, cells, (gates, previous, memory)


def run_backward(Cell cell, output_grad, hidden_grad, cell_grad, tuple saved not None, weight, batch_sizes,
                 bint reverse):
    """The gradients of the input's and the state's shares of the gates, and of the first hidden and cell states."""
    cdef TensorBase gates, previous, memory
    gates, previous, memory = saved
    gates = working(gates, "a recurrent layer")
    cdef Recurrence job
    _batches = describe(&job, cell, gates, checked(hidden_grad), batch_sizes, reverse)
    cdef idx count = gates.sizes[0] * job.units
    cdef TensorBase weights = companion(checked(weight), gates.dtype, gates.sizes[1] * job.units)
    cdef TensorBase upstream = companion(output_grad, gates.dtype, count), hidden = own_copy(hidden_grad, gates, &job)
    cdef TensorBase cells = own_copy(cell_grad, gates, &job) if cell == LSTM else None
    cdef TensorBase grads = new_shaped(gates), hidden_grads = new_shaped(gates) if cell == GRU else grads
    previous = companion(checked(previous), gates.dtype, count)
    memory = companion(checked(memory), gates.dtype, count) if cell >= GRU else None
    if gates.count and not is_meta(gates):
        job.weight, job.gates, job.outputs = data_of(weights), data_of(gates), address(upstream)
        job.previous, job.memory = data_of(previous), address(memory)
        job.hidden, job.cells = data_of(hidden), address(cells)
        job.gate_grads, job.hidden_gate_grads = data_of(grads), data_of(hidden_grads)
        recur(&job)
    return grads, hidden_grads, hidden, cells
