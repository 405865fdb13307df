from bt._core.kernels.elements cimport idx
from bt._core.kernels.patches cimport Convolution


cdef int convolve(const Convolution* layer) except -1
cdef int convolve_back(const Convolution* layer) except -1
cdef idx weight_slices(const Convolution* layer) noexcept
cdef int correlate(const Convolution* layer, idx slices) except -1
