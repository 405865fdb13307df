from bt._core.kernels.elements cimport idx

cdef enum:
    BLOCK_ROWS = 64  # rows that share one partial sum

cdef struct Rows:
    # Each row of x is standardised, then scaled and shifted column by column.
    int size
    idx rows, n
    bint centered  # or else only scaled, by its root mean square
    double eps
    char* x
    char* weight  # or NULL
    char* bias  # or NULL
    char* out
    char* means
    char* scales  # the reciprocal deviations
    char* grad  # NULL in the forward pass. With it, `out` takes x's gradient, and the statistics are inputs.
    char* partials  # NULL, or for each block of rows its share of the weight's gradient and then the bias's
    # For group norm, these many rows make a sample, and a run of `inner` columns shares a weight and a bias. Each
    # sample is then a block. Otherwise both are zero.
    idx groups, inner

cdef struct Channels:
    # Row-major arrays of outer by channels by inner elements, and vectors of one element for each channel.
    int size
    idx outer, channels, inner
    char* x
    char* grad  # or NULL
    char* centers

cdef struct ChannelMap:
    # out = (x - centers) * scales + shifts + grad * grad_scales
    Channels source
    char* out
    char* scales
    char* shifts
    char* grad_scales

cdef int standardize_rows(Rows* job) except -1
cdef int channel_moments(Channels* job, char* variances) except -1
cdef int channel_products(Channels* job, char* plain, char* weighted) except -1
cdef int map_channels(ChannelMap* job) except -1
