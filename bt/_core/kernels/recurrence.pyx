"""The time loop of a recurrent layer, forward and backward.

The hidden weights are packed once. In each step a thread takes some panels of units through both their product and
their cells, so its share of the weights stays in its own cache.
"""
from libc.string cimport memcpy

from bt._core.kernels.elementary cimport sigmoid, tanh
from bt._core.kernels.elements cimport ceil_div, greater_of, real
from bt._core.kernels.gemm cimport GEMM_SCRATCH, Matrix, Product, multiply, multiply_panels, pack_panels, panel_bytes
from bt._core.runtime.memory cimport allocate, release
from bt._core.runtime.threads cimport Task, parallel_for

cdef enum:
    PACKING_STEPS = 3  # fewer do not repay packing the weights

cdef struct Step:
    const Recurrence* job
    Matrix weight  # what the rows are multiplied by: `parts` blocks side by side, each `depth` by units
    idx depth, parts, panels, panel_width
    char* packed  # or NULL
    char* projected  # the forward product of one step
    idx first, rows  # the step whose cells run
    idx source_first, source_rows  # the step whose rows are multiplied


cdef inline Matrix weight_panel(const Step* step, idx part, idx panel) noexcept nogil:
    cdef Matrix block = step.weight
    block.data += (part * step.job.units + panel * step.panel_width) * block.column
    return block


cdef inline char* packed_panel(const Step* step, idx part, idx panel) noexcept nogil:
    return step.packed + (panel * step.parts + part) * step.depth * step.panel_width * step.job.size


cdef inline idx width_of(const Step* step, idx panel) noexcept nogil:
    return min(step.panel_width, step.job.units - panel * step.panel_width)


cdef void pack(const Step* step, idx begin, idx end, char* _scratch) noexcept nogil:
    for panel in range(begin, end):
        for part in range(step.parts):
            pack_panels(packed_panel(step, part, panel), weight_panel(step, part, panel), step.depth,
                        width_of(step, panel), step.job.size)


cdef void project(const Step* step, char* rows, char* out, Matrix addend, idx begin, idx end,
                  char* scratch) noexcept nogil:
    """out = addend + rows @ weight, for some panels of each part."""
    cdef idx size = step.job.size, at
    cdef Product product
    product.m, product.k, product.size = step.source_rows, step.depth, size
    product.a, product.addend = Matrix(rows + step.source_first * step.depth * size, step.depth * size, size), addend
    for panel in range(begin, end if step.source_rows else begin):
        for part in range(step.parts):
            at = (part * step.job.units + panel * step.panel_width) * size
            product.n, product.c = width_of(step, panel), Matrix(out + at, step.parts * step.job.units * size, size)
            if addend.data != NULL:
                product.addend.data = addend.data + at
            if step.packed == NULL:
                product.b = weight_panel(step, part, panel)
                multiply(&product, scratch)
            else:
                product.b = Matrix(packed_panel(step, part, panel), step.panel_width * size, size)
                multiply_panels(&product, 0)


cdef void sigmoid_of_sum(real* restrict gate, real* projected, idx n) noexcept nogil:
    for j in range(n):
        gate[j] = sigmoid(<real>(gate[j] + projected[j]))


cdef void tanh_of_sum(real* restrict gate, real* projected, idx n) noexcept nogil:
    for j in range(n):
        gate[j] = tanh(<real>(gate[j] + projected[j]))


cdef inline void lstm(real* restrict hidden, real* restrict cell, real* restrict memory, real* gates, real* projected,
                      idx units, idx n) noexcept nogil:
    sigmoid_of_sum(gates, projected, n)
    sigmoid_of_sum(gates + units, projected + units, n)
    tanh_of_sum(gates + 2 * units, projected + 2 * units, n)
    sigmoid_of_sum(gates + 3 * units, projected + 3 * units, n)
    for j in range(n):
        memory[j] = cell[j]
        cell[j] = gates[units + j] * cell[j] + gates[j] * gates[2 * units + j]
        hidden[j] = gates[3 * units + j] * tanh(cell[j])


cdef inline void gru(real* restrict hidden, real* restrict memory, real* gates, real* projected, idx units,
                     idx n) noexcept nogil:
    cdef real* new = gates + 2 * units
    sigmoid_of_sum(gates, projected, n)
    sigmoid_of_sum(gates + units, projected + units, n)
    for j in range(n):
        memory[j] = projected[2 * units + j]
        projected[j] = memory[j] * gates[j]
    tanh_of_sum(new, projected, n)
    for j in range(n):
        hidden[j] = (hidden[j] - new[j]) * gates[units + j] + new[j]


cdef void forward(const Step* step, idx begin, idx end, real* scratch) noexcept nogil:
    cdef const Recurrence* job = step.job
    cdef idx units = job.units, first = begin * step.panel_width, n = min(end * step.panel_width, units) - first
    cdef idx row, state, at, j
    cdef real* gates
    cdef real* projected
    cdef real* hidden
    project(step, job.previous, step.projected, Matrix(job.bias, 0, job.size), begin, end, <char*>scratch)
    for row in range(step.rows):
        state, at = row * units + first, (step.first + row) * units + first
        gates = <real*>job.gates + (step.first + row) * step.parts * units + first
        projected, hidden = <real*>step.projected + row * step.parts * units + first, <real*>job.hidden + state
        if job.cell == LSTM:
            lstm(hidden, <real*>job.cells + state, <real*>job.memory + at, gates, projected, units, n)
        elif job.cell == GRU:
            gru(hidden, <real*>job.memory + at, gates, projected, units, n)
        else:
            if job.cell == RNN_TANH:
                tanh_of_sum(gates, projected, n)
            else:
                for j in range(n):
                    gates[j] = greater_of(<real>(gates[j] + projected[j]), <real>0)
            memcpy(hidden, gates, n * sizeof(real))
        memcpy(<real*>job.outputs + at, hidden, n * sizeof(real))


cdef void lstm_backward(real* restrict input_grad, real* restrict forget_grad, real* restrict new_grad,
                        real* restrict output_grad, real* restrict hidden_grad, real* restrict cell_grad, real* gates,
                        real* earlier, idx units, idx n) noexcept nogil:
    cdef real one = 1, input, forget, new, output, squashed, grad
    for j in range(n):
        input, forget, new, output = gates[j], gates[units + j], gates[2 * units + j], gates[3 * units + j]
        squashed = tanh(<real>(forget * earlier[j] + input * new))
        grad = cell_grad[j] + hidden_grad[j] * output * (one - squashed * squashed)
        input_grad[j] = grad * new * input * (one - input)
        forget_grad[j] = grad * earlier[j] * forget * (one - forget)
        new_grad[j] = grad * input * (one - new * new)
        output_grad[j] = hidden_grad[j] * squashed * output * (one - output)
        cell_grad[j], hidden_grad[j] = grad * forget, 0


cdef void gru_backward(real* restrict reset_grad, real* restrict update_grad, real* restrict new_grad,
                       real* restrict memory_grad, real* restrict hidden_grad, real* gates, real* memory,
                       real* earlier, idx units, idx n) noexcept nogil:
    cdef real one = 1, reset, update, new, grad
    for j in range(n):
        reset, update, new = gates[j], gates[units + j], gates[2 * units + j]
        grad = hidden_grad[j] * (one - update) * (one - new * new)
        reset_grad[j] = grad * memory[j] * reset * (one - reset)
        update_grad[j] = hidden_grad[j] * (earlier[j] - new) * update * (one - update)
        new_grad[j], memory_grad[j] = grad, grad * reset
        hidden_grad[j] *= update


cdef void rnn_backward(real* restrict gate_grad, real* restrict hidden_grad, real* gate, bint rectified,
                       idx n) noexcept nogil:
    cdef real grad
    for j in range(n):
        grad, hidden_grad[j] = hidden_grad[j], 0
        if rectified:
            gate_grad[j] = <real>0 if gate[j] <= 0 else grad
        else:
            gate_grad[j] = grad * (<real>1 - gate[j] * gate[j])


cdef void backward(const Step* step, idx begin, idx end, real* scratch) noexcept nogil:
    """Brings the gradient from the gates of the step after this one, and takes it through this step's cells."""
    cdef const Recurrence* job = step.job
    cdef idx units = job.units, first = begin * step.panel_width, n = min(end * step.panel_width, units) - first
    cdef idx row, state, at, wide, j
    cdef real* gates
    cdef real* grads
    cdef real* shared
    cdef real* hidden
    project(step, job.hidden_gate_grads, job.hidden, Matrix(job.hidden, units * job.size, job.size), begin, end,
            <char*>scratch)
    for row in range(step.rows):
        state, at, wide = row * units + first, (step.first + row) * units + first, (step.first + row) * step.depth
        gates, grads = <real*>job.gates + wide + first, <real*>job.gate_grads + wide + first
        hidden, shared = <real*>job.hidden + state, <real*>job.hidden_gate_grads + wide + first
        if job.outputs != NULL:
            for j in range(n):
                hidden[j] += (<real*>job.outputs)[at + j]
        if job.cell == LSTM:
            lstm_backward(grads, grads + units, grads + 2 * units, grads + 3 * units, hidden,
                          <real*>job.cells + state, gates, <real*>job.memory + at, units, n)
        elif job.cell == GRU:
            gru_backward(grads, grads + units, grads + 2 * units, shared + 2 * units, hidden, gates,
                         <real*>job.memory + at, <real*>job.previous + at, units, n)
            memcpy(shared, grads, n * sizeof(real))
            memcpy(shared + units, grads + units, n * sizeof(real))
        else:
            rnn_backward(grads, hidden, gates, job.cell == RNN_RELU, n)


cdef int run_step(Step* step) except -1:
    cdef const Recurrence* job = step.job
    cdef Task task
    if job.gate_grads == NULL:
        task = <Task>forward[float] if job.size == 4 else <Task>forward[double]
    else:
        task = <Task>backward[float] if job.size == 4 else <Task>backward[double]
    cdef double cost = gate_count(job.cell) * job.units * (step.rows + 0.008 * job.size * (step.source_rows + 2)
                                                           * job.units)
    return parallel_for(task, step, step.panels, cost, GEMM_SCRATCH if step.packed == NULL else 0)


cdef int run_steps(Step* step) except -1:
    cdef const Recurrence* job = step.job
    cdef bint is_forward = job.gate_grads == NULL, descending = job.reverse == is_forward
    cdef idx line = job.units * job.size, edge = 0, t
    for t in range(job.steps if descending else 0):
        edge += job.batches[t]
    step.first = step.rows = 0
    for t in range(job.steps):
        step.source_first, step.source_rows = step.first, step.rows
        step.rows = job.batches[job.steps - 1 - t if descending else t]
        step.first = edge - step.rows if descending else edge
        edge += -step.rows if descending else step.rows
        if is_forward:
            step.source_first, step.source_rows = step.first, step.rows
            memcpy(job.previous + step.first * line, job.hidden, step.rows * line)
        run_step(step)
    if not is_forward:
        step.source_first, step.source_rows, step.rows = step.first, step.rows, 0
        run_step(step)
    return 0


cdef int recur(const Recurrence* job) except -1:
    """Runs every step: backward if the job has `gate_grads`. There is at least one unit."""
    cdef idx gates = gate_count(job.cell), line = job.units * job.size
    cdef Step step
    step.job, step.panel_width = job, panel_bytes() // job.size
    step.panels = ceil_div(job.units, step.panel_width)
    if job.gate_grads == NULL:
        step.weight, step.depth, step.parts = Matrix(job.weight, job.size, line), job.units, gates
    else:
        step.weight, step.depth, step.parts = Matrix(job.weight, line, job.size), gates * job.units, 1
    cdef size_t packed = step.panels * panel_bytes() * gates * job.units if job.steps >= PACKING_STEPS else 0
    cdef size_t total = packed + (job.batch + 1) * gates * line
    cdef char* workspace = allocate(total)
    step.packed, step.projected = workspace if packed else NULL, workspace + packed
    try:
        if packed:
            parallel_for(<Task>pack, &step, step.panels, 0.1 * packed, 0)
        run_steps(&step)
    finally:
        release(workspace, total)
    return 0
