from libc.stdint cimport int64_t

from bt._core.kernels.elements cimport idx

cpdef enum Cell:
    RNN_TANH
    RNN_RELU
    GRU
    LSTM

cdef struct Recurrence:
    # One direction of one layer. The rows of all steps lie end to end, and step t has the first `batches[t]` sequences.
    Cell cell
    int size
    idx steps, batch, units
    const int64_t* batches
    bint reverse
    char* weight  # of the hidden state: gates times units, by units
    char* bias  # or NULL
    char* gates  # each row's projected input, which the forward pass replaces with the gates' values
    char* previous  # each row's state before its step
    char* memory  # each row's earlier cell (LSTM), or the hidden part of its new gate (GRU)
    char* outputs  # each row's state after its step; in the backward pass its gradient, or NULL
    char* hidden  # each sequence's first state, which becomes its last; in the backward pass, their gradients
    char* cells  # likewise, for an LSTM
    char* gate_grads  # NULL in the forward pass
    char* hidden_gate_grads  # the same array, except for a GRU


cdef inline int gate_count(Cell cell) noexcept nogil:
    return 4 if cell == LSTM else 3 if cell == GRU else 1


cdef int recur(const Recurrence* job) except -1
