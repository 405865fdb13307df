from bt._core.kernels.patches cimport Convolution

cdef enum Wanted:
    OUTPUT
    INPUT_GRADIENT
    WEIGHT_GRADIENT  # one for each image

cdef int convolve_depthwise(const Convolution* layer, Wanted wanted) except -1
