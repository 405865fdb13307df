from bt._core.kernels.elements cimport idx
from bt._core.kernels.gemm cimport Matrix

cpdef enum:
    FEW_QUERIES = 7

cdef struct Heads:
    # A matrix for each batch and head. Steps are in bytes.
    Matrix first
    idx batch, head

cdef struct Attention:
    int size
    idx batches, heads, group  # `group` query heads share one head of keys and values
    idx queries, keys, depth, value_depth
    double scale, kept_scale
    bint causal
    Heads query, key, value, out  # the rows of every result are contiguous
    Heads mask  # added to the scores, unless its data is NULL
    Heads kept  # likewise optional: a byte for each weight, zero if dropout drops it
    # For each query, what was taken off its scores and the reciprocal of their exponentials' sum. NULL chooses the
    # path for at most FEW_QUERIES, which has no dropout and no backward pass.
    char* statistics
    Heads grad, query_grad, key_grad, value_grad  # the backward pass alone has these

cdef int attend(Attention* job) except -1
