from bt._core.kernels.elements cimport idx

cdef struct Pairs:
    # Each of n points against each of m others, in every batch. All arrays are row-major.
    const char* points  # [batches, n, features]
    const char* others  # [batches, features, m] forward, and [batches, m, features] backward
    const char* grad  # [batches, n, m], or NULL to go forward
    const char* distances  # the same
    char* out
    idx batches, n, m, features
    double p
    int size
    bint condensed  # forward, with one batch: only the pairs above the diagonal

cdef int run_pairs(Pairs* job) except -1
