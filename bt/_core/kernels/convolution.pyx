"""Convolution and its two gradients as matrix products, one tile of output positions at a time.

Vectors run along positions, so few channels waste no lanes and the weights are read where they lie. Tiles and slices
follow from the shapes alone. Only the blocks of channels, which change no sum's order, depend on the thread count.
"""
from libc.string cimport memset

from bt._core.kernels.elements cimport ceil_div, idx
from bt._core.kernels.gemm cimport Matrix, Product, multiply_panels
from bt._core.kernels.patches cimport (
    MOST_POSITIONS,
    Convolution,
    even_part,
    move_patches,
    reaches_outside,
    round_up,
    spread,
    volume,
)
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport parallel_for, threads_for
from bt._core.runtime.vector cimport TILE_VECTORS, VECTOR_BYTES

cdef enum:
    PANEL = TILE_VECTORS * VECTOR_BYTES
    DEPTH = 192  # rows of patches at a time
    OUTPUTS = 264  # output channels at a time
    MOST_SLICES = 16

cdef struct Job:
    const Convolution* layer
    # A span is one large image, cut into `parts` tiles of `length` positions, or several small images in one tile.
    idx span, spans, parts, length
    idx row  # bytes to a row of a buffer as wide as a tile
    idx taps, inputs, outputs  # the channels of a block
    idx slices
    bint padded
    double nanoseconds

cdef struct Tile:
    idx begin, count


cdef Job plan(const Convolution* layer) noexcept:
    cdef Job job
    cdef idx positions = volume(layer.output.size), most = MOST_POSITIONS * 4 // layer.size
    job.layer, job.taps, job.padded = layer, volume(layer.kernel), reaches_outside(layer)
    if job.taps > 4 * DEPTH:
        most = 64
    job.span = positions * even_part(layer.batch, max(most // positions, 1))
    job.spans = ceil_div(layer.batch * positions, job.span)
    job.length = round_up(even_part(job.span, most), PANEL // layer.size)
    job.parts, job.row = ceil_div(job.span, job.length), spread(job.length * layer.size)
    job.inputs = even_part(layer.inputs, max(DEPTH // job.taps, 1))
    job.outputs = even_part(layer.outputs, OUTPUTS)
    job.nanoseconds = (0.008 * layer.size * layer.batch * positions * layer.groups * (layer.outputs + 8.0)
                       * (layer.inputs * job.taps + 8.0))
    return job


cdef idx shared_block(idx channels, idx block, idx items, double nanoseconds) noexcept:
    """Shrinks a block of channels, if there are too few items with it to share evenly among the threads."""
    cdef idx blocks = ceil_div(channels, block), threads = threads_for(items * channels, nanoseconds)
    while blocks * items < 4 * threads and blocks * items % threads:
        blocks += 1
    return ceil_div(channels, blocks)


cdef inline Tile tile_of(const Job* job, idx number) noexcept nogil:
    cdef idx start = number // job.parts * job.span, begin = start + number % job.parts * job.length
    cdef idx end = min(start + job.span, job.layer.batch * volume(job.layer.output.size))
    return Tile(begin, min(job.length, end - begin))


cdef void move_outputs(const Convolution* layer, idx channel, idx channels, Tile tile, Matrix buffer,
                       bint store) noexcept nogil:
    """Copies a tile of the output from or to a buffer, which has a row for each channel."""
    cdef idx positions = volume(layer.output.size), image = tile.begin // positions, position = tile.begin % positions
    cdef idx across = layer.output.channel, along = layer.output.step[2]
    while tile.count:
        length = min(tile.count, positions - position)
        cells = layer.output.data + image * layer.output.batch + channel * across + position * along
        if store and along == layer.size:
            copy_plane(cells, across, along, buffer.data, buffer.row, buffer.column, channels, length, layer.size)
        elif store:
            copy_plane(cells, along, across, buffer.data, buffer.column, buffer.row, length, channels, layer.size)
        elif buffer.column == layer.size:
            copy_plane(buffer.data, buffer.row, buffer.column, cells, across, along, channels, length, layer.size)
        else:
            copy_plane(buffer.data, buffer.column, buffer.row, cells, along, across, length, channels, layer.size)
        buffer.data += length * buffer.column
        tile.count -= length
        image, position = image + 1, 0


cdef inline void multiply(idx m, idx n, idx k, int size, Matrix a, Matrix b, Matrix c, bint adds) noexcept nogil:
    cdef Product product = Product(m, n, k, size, a, b, c, c if adds else Matrix(NULL, 0, size))
    multiply_panels(&product, PANEL)


cdef void convolve_tiles(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef const Job* job = <Job*>job_
    cdef const Convolution* layer = job.layer
    cdef int size = layer.size
    cdef idx blocks = ceil_div(layer.outputs, job.outputs), positions = volume(layer.output.size)
    cdef idx patch_bytes = job.inputs * job.taps * job.row, weight_row = layer.inputs * job.taps * size
    cdef Matrix sums, weights
    cdef bint in_place
    for item in range(begin, end):
        tile, group = tile_of(job, item // blocks // layer.groups), item // blocks % layer.groups
        first = item % blocks * job.outputs
        channel, outputs = group * layer.outputs + first, min(job.outputs, layer.outputs - first)
        width = round_up(tile.count, VECTOR_BYTES // size)
        in_place = job.span == positions and width == tile.count and layer.output.step[2] == size
        sums = Matrix(scratch + patch_bytes, job.row, size)
        if in_place:
            sums = Matrix(layer.output.data + tile.begin // positions * layer.output.batch
                          + channel * layer.output.channel + tile.begin % positions * size, layer.output.channel, size)
        if layer.bias != NULL:
            copy_plane(sums.data, sums.row, size, layer.bias + channel * size, size, 0, outputs, width, size)
        if job.padded or item == begin:
            memset(scratch, 0, patch_bytes)
        for block in range(ceil_div(layer.inputs, job.inputs)):
            start = block * job.inputs
            inputs = min(job.inputs, layer.inputs - start)
            move_patches(layer, group * layer.inputs + start, inputs, tile.begin, tile.count, scratch, job.row, False)
            weights = Matrix(layer.weight + channel * weight_row + start * job.taps * size, weight_row, size)
            multiply(outputs, width, inputs * job.taps, size, weights, Matrix(scratch, job.row, size), sums,
                     block > 0 or layer.bias != NULL)
        if not in_place:
            move_outputs(layer, channel, outputs, tile, sums, True)


cdef int convolve(const Convolution* layer) except -1:
    """Writes the output. No size may be zero, here or in the gradients."""
    cdef Job job = plan(layer)
    cdef idx items = job.spans * job.parts * layer.groups
    job.outputs = shared_block(layer.outputs, job.outputs, items, job.nanoseconds)
    return parallel_for(convolve_tiles, &job, items * ceil_div(layer.outputs, job.outputs), job.nanoseconds,
                        (job.inputs * job.taps + job.outputs) * job.row)


cdef void convolve_spans_back(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef const Job* job = <Job*>job_
    cdef const Convolution* layer = job.layer
    cdef int size = layer.size
    cdef idx blocks = ceil_div(layer.inputs, job.inputs), images = job.span // volume(layer.output.size)
    cdef idx weight_row = layer.inputs * job.taps * size, plane = volume(layer.input.size)
    cdef Matrix grads = Matrix(scratch, job.row, size), patches = Matrix(scratch + job.outputs * job.row, job.row, size)
    cdef Matrix weights = Matrix(patches.data + job.inputs * job.taps * job.row, size,
                                 spread(job.inputs * job.taps * size))
    memset(scratch, 0, job.outputs * job.row)
    for item in range(begin, end):
        span, group, first = item // blocks // layer.groups, item // blocks % layer.groups, item % blocks * job.inputs
        channel, inputs = group * layer.inputs + first, min(job.inputs, layer.inputs - first)
        for image in range(span * images, min((span + 1) * images, layer.batch)):
            planes = layer.input.data + image * layer.input.batch + channel * plane * size
            if layer.bias == NULL:
                memset(planes, 0, inputs * plane * size)
            else:
                copy_plane(planes, plane * size, size, layer.bias + channel * size, size, 0, inputs, plane, size)
        for part in range(job.parts):
            tile = tile_of(job, span * job.parts + part)
            for block in range(ceil_div(layer.outputs, job.outputs)):
                start = group * layer.outputs + block * job.outputs
                outputs = min(job.outputs, layer.outputs - block * job.outputs)
                move_outputs(layer, start, outputs, tile, grads, False)
                copy_plane(weights.data, weights.column, size, layer.weight + start * weight_row
                           + first * job.taps * size, weight_row, size, outputs, inputs * job.taps, size)
                multiply(inputs * job.taps, round_up(tile.count, VECTOR_BYTES // size), outputs, size, weights, grads,
                         patches, block > 0)
            move_patches(layer, channel, inputs, tile.begin, tile.count, patches.data, job.row, True)


cdef int convolve_back(const Convolution* layer) except -1:
    """Writes the input's gradient, channels first, given the output's. The bias is one for each input channel."""
    cdef Job job = plan(layer)
    cdef idx items = job.spans * layer.groups
    job.inputs = shared_block(layer.inputs, job.inputs, items, job.nanoseconds)
    job.outputs = even_part(layer.outputs, 128)
    cdef idx rows = job.inputs * job.taps
    return parallel_for(convolve_spans_back, &job, items * ceil_div(layer.inputs, job.inputs), job.nanoseconds,
                        (rows + job.outputs) * job.row + job.outputs * spread(rows * layer.size))


cdef void correlate_slices(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef const Job* job = <Job*>job_
    cdef const Convolution* layer = job.layer
    cdef int size = layer.size
    cdef idx input_blocks = ceil_div(layer.inputs, job.inputs), output_blocks = ceil_div(layer.outputs, job.outputs)
    cdef idx tiles = job.spans * job.parts, rows = job.inputs * job.taps, line = spread(job.outputs * size)
    cdef Matrix patches = Matrix(scratch, job.row, size), grads = Matrix(scratch + rows * job.row, line, size)
    cdef Matrix sums = Matrix(grads.data + job.length * line, line, size)
    cdef idx weight_row = layer.inputs * job.taps * size
    memset(grads.data, 0, job.length * line)
    for item in range(begin, end):
        output, input = item % output_blocks * job.outputs, item // output_blocks % input_blocks * job.inputs
        outputs, inputs = min(job.outputs, layer.outputs - output), min(job.inputs, layer.inputs - input)
        matrix = item // output_blocks // input_blocks
        number, group = matrix // layer.groups, matrix % layer.groups
        first = tiles * number // job.slices
        for position in range(first, tiles * (number + 1) // job.slices):
            tile = tile_of(job, position)
            if job.padded:
                memset(scratch, 0, rows * job.row)
            move_patches(layer, group * layer.inputs + input, inputs, tile.begin, tile.count, scratch, job.row, False)
            move_outputs(layer, group * layer.outputs + output, outputs, tile, Matrix(grads.data, size, line), False)
            multiply(inputs * job.taps, round_up(outputs, VECTOR_BYTES // size), tile.count, size, patches, grads, sums,
                     position > first)
        copy_plane(layer.weight + (matrix * layer.outputs + output) * weight_row + input * job.taps * size, weight_row,
                   size, sums.data, size, line, outputs, inputs * job.taps, size)


cdef Job plan_correlation(const Convolution* layer) noexcept:
    cdef Job job = plan(layer)
    job.outputs = round_up(even_part(layer.outputs, 512 // layer.size), PANEL // layer.size)
    return job


cdef idx weight_slices(const Convolution* layer) noexcept:
    """Into how many slices to cut the batch, so that a layer with few weights still has work for many threads."""
    cdef Job job = plan_correlation(layer)
    cdef idx blocks = layer.groups * ceil_div(layer.inputs, job.inputs) * ceil_div(layer.outputs, job.outputs)
    cdef idx slices = 1
    while slices * blocks < MOST_SLICES and 4 * slices <= job.spans * job.parts and slices * 4e4 < job.nanoseconds:
        slices *= 2
    return slices


cdef int correlate(const Convolution* layer, idx slices) except -1:
    """Writes the weight's gradient over each slice of the batch, one after another."""
    cdef Job job = plan_correlation(layer)
    cdef idx blocks = layer.groups * ceil_div(layer.inputs, job.inputs) * ceil_div(layer.outputs, job.outputs)
    cdef idx rows = job.inputs * job.taps
    job.slices = slices
    return parallel_for(correlate_slices, &job, slices * blocks, job.nanoseconds,
                        rows * job.row + (job.length + rows) * spread(job.outputs * layer.size))
