from libc.stdint cimport int64_t, uint32_t, uint64_t

from bt._core.kernels.elements cimport idx

cdef enum:
    STATE_WORDS = 624

cdef struct Twister:
    uint32_t[STATE_WORDS] state
    int position  # of the next word; STATE_WORDS when a twist is due
    bint has_normal  # Box-Muller gives two at a time
    double normal

cdef void seed(Twister* twister, uint32_t value) noexcept nogil
cdef double next_double(Twister* twister) noexcept nogil
cdef double next_normal(Twister* twister) noexcept nogil
cdef void fill_uniform(Twister* twister, char* out, idx n, int code, double low, double high) noexcept nogil
cdef void fill_bernoulli(Twister* twister, char* out, idx n, int code, double p, double value) noexcept nogil
cdef void fill_integers(Twister* twister, int64_t* out, idx n, int64_t low, uint64_t span, bint wide) noexcept nogil
cdef void fill_permutation(Twister* twister, int64_t* out, idx n) noexcept nogil
cdef int fill_normal(Twister* twister, char* out, idx n, int code, double mean, double std) except -1
