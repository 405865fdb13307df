from libc.stdint cimport int64_t

from bt._core.kernels.elements cimport idx

cdef struct Alignments:
    # Every array is row-major, and every real number is a float64.
    idx steps, batch, classes, longest
    int64_t blank
    const double* log_probs  # steps by batch by classes
    const int64_t* labels  # batch by longest
    const int64_t* times  # each sequence's number of steps,
    const int64_t* lengths  # and of labels
    double* likelihoods  # takes each sequence's log-likelihood
    double* posteriors  # NULL, or zeros like `log_probs`, which take the probability of each emission

cdef int align(Alignments* job) except -1
