from bt._core.kernels.elements cimport idx

cdef enum:  # modes
    BILINEAR
    NEAREST
    BICUBIC

cdef enum:  # paddings
    ZEROS
    BORDER
    REFLECTION

cdef struct Sampling:
    # All row-major. Given `grid_grad`, `output` holds the output's gradient.
    char* input
    char* grid
    char* output
    char* input_grad  # zeros to add onto, or NULL
    char* grid_grad
    idx batch, channels, points
    idx[3] sizes  # in the order of a point's coordinates: the width first
    int rank, mode, padding, size
    bint corners

cdef int sample_grid(const Sampling* job) except -1
