from bt._core.kernels.elements cimport idx

cpdef enum Rule:
    SGD
    ADAM
    RMSPROP

cdef struct Update:
    Rule rule
    idx count, size
    char* weights
    char* gradient
    char* first  # the running mean of the gradient or the update; like the next two, NULL if not kept
    char* second  # the running mean of the squared gradient
    char* third  # Adam's largest `second`, or RMSprop's mean gradient
    double rate, sign, penalty, shrink, epsilon, correction
    double momentum, intake, memory  # first = momentum * first + intake * new; `memory` is the decay of `second`
    bint nesterov

cdef int update_weights(Update* job) except -1
cdef double sum_of_squares(char* data, idx count, idx size) except? -1
