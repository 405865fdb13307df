from bt._core.kernels.elements cimport idx

cdef enum:
    MOST_POSITIONS = 256  # in one call of `move_patches`

cdef struct Images:
    # A dense batch of volumes, with the channels first or last. Lower ranks have leading sizes of 1.
    char* data
    idx batch, channel  # steps in bytes
    idx[3] step
    idx[3] size

cdef struct Convolution:
    Images input, output
    idx[3] kernel, stride, padding, dilation  # the padding is that before the image, and may be negative
    idx batch, groups, inputs, outputs  # channels in each group
    char* weight  # row-major
    char* bias  # or NULL
    int size  # 4 for float32, 8 for float64

cdef struct Region:
    # A rectangle of a few channels of one image. It may reach outside the image.
    idx image, channel, channels, top, rows, left, columns, depth

cdef bint reaches_outside(const Convolution* layer) noexcept nogil
cdef void move_patches(const Convolution* layer, idx channel, idx channels, idx begin, idx count, char* patches,
                       idx row, bint add_back) noexcept nogil
cdef int unfold_images(const Convolution* layer, bint add_back) except -1
cdef void load_region(char* block, idx pixel, const Images* images, Region region, int size) noexcept nogil
cdef void store_region(const char* block, idx pixel, const Images* images, Region region, int size) noexcept nogil


cdef inline idx volume(const idx* sizes) noexcept nogil:
    return sizes[0] * sizes[1] * sizes[2]


cdef inline idx round_up(idx count, idx unit) noexcept nogil:
    return (count + unit - 1) // unit * unit


cdef inline idx even_part(idx count, idx most) noexcept nogil:
    """The length of the fewest equal parts of at most `most` that cover `count`."""
    cdef idx parts = (count + most - 1) // most
    return (count + parts - 1) // parts


cdef inline idx spread(idx nbytes) noexcept nogil:
    """An odd number of cache lines, so that rows this far apart use every cache set."""
    return (nbytes + 63) // 64 * 64 | 64
