from libc.stdint cimport int64_t

from bt._core.kernels.elements cimport idx

cpdef enum Form:
    PLAIN
    LOGARITHM
    MASKED  # as PLAIN, but a fiber of nothing but -inf gives zeros

cdef struct Softmax:
    # Row-major arrays of outer by n by inner elements. The fibers run along n.
    Form form
    int size
    idx outer, n, inner
    char* out
    char* values  # the input, or with a `grad` the forward result
    char* grad  # NULL in the forward pass
    char* peaks  # if not NULL, takes each fiber's maximum,
    char* logs  # and the log of its sum of exp(x - maximum)

cdef struct Picks:
    # Each fiber's loss is minus the log-probability at its target, times that class's weight.
    const int64_t* targets
    char* weights  # or NULL
    int64_t ignored
    char* losses  # one for each fiber, or NULL; in the backward pass, their gradients
    idx loss_step  # in elements; 0 repeats one gradient
    double total, weight

cdef int run_softmax(Softmax* job) except -1
cdef idx pick_losses(const Softmax* job, Picks* picks) noexcept nogil
cdef int spread_losses(const Softmax* job, const Picks* picks) except -1
