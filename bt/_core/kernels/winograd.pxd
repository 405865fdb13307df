from bt._core.kernels.elements cimport idx
from bt._core.kernels.patches cimport Convolution


cdef bint suits_winograd(const Convolution* layer) noexcept
cdef bint convolve_winograd(const Convolution* layer, bint backward) except -1
cdef idx winograd_slices(const Convolution* layer) noexcept
cdef bint correlate_winograd(const Convolution* layer, idx slices) except -1
