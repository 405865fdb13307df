# distutils: extra_compile_args = -ffp-contract=fast
"""3x3 convolution at stride 1 in float32 by Winograd's F(4x4, 3x3), which needs a quarter of the multiplications.

Each 6x6 tile of the input and each filter is evaluated at 36 points. At each point the sum over channels is a matrix
product, and a 4x4 tile of the output is interpolated from the results. A vector holds neighbouring channels.
In a volume each slice of the result counts as an image, and the slices that it reads as further channels.

The points are 0, +-5/8, +-3/2 and infinity, which round far less than the usual small integers. An infinity or a NaN
would spread over its tile, so the kernels report any, and the caller then convolves directly.
"""
from libc.string cimport memset

from bt._core.kernels.elements cimport ceil_div, idx
from bt._core.kernels.gemm cimport Matrix, Product, multiply_panels
from bt._core.kernels.patches cimport (
    Convolution,
    Images,
    Region,
    even_part,
    load_region,
    round_up,
    spread,
    store_region,
    volume,
)
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.memory cimport allocate, release
from bt._core.runtime.threads cimport parallel_for
from bt._core.runtime.vector cimport TILE_VECTORS, VECTOR_BYTES, bt_zero, vf

cdef enum:
    PANEL = TILE_VECTORS * VECTOR_BYTES
    PANEL_CHANNELS = PANEL // 4
    LANES = VECTOR_BYTES // 4
    POINTS = 36
    GRADIENT_CHANNELS = 64  # each way, in a block of the weight's gradient

cdef struct Job:
    Images source, target
    idx batch, inputs, outputs, front, top, left, depth  # the last is the filters'
    char* weight
    idx input_step, output_step  # of the weight, in bytes
    bint flipped
    char* bias
    char* filters  # evaluated, by panel and point; NULL when each is used so little that it is not worth keeping
    idx filter_step  # from point to point
    idx images, rows, columns  # of a block, the last two in tiles
    idx tiles, blocks, parts
    idx staging  # bytes for one vector of channels of a block
    double nanoseconds
    bint finite

cdef struct Block:
    idx image, images, row, rows, column, columns


cdef inline float near() noexcept nogil:
    return 0.625


cdef inline float far() noexcept nogil:
    return 1.5


cdef inline float divisor(float point, float other) noexcept nogil:
    """One over the product of a point's distances from the other finite points."""
    return 1 / (2 * point * point * (point * point - other * other))


cdef inline void evaluate_input(vf* out, idx out_step, const vf* line, idx step) noexcept nogil:
    cdef float a = near(), b = far(), aa = a * a, bb = b * b, both = aa * bb, either = aa + bb
    cdef vf[6] d
    cdef vf even, odd
    for i in range(6):
        d[i] = line[i * step]
    out[0] = both * d[0] + (d[4] - either * d[2])
    even = d[4] - bb * d[2]
    odd = d[3] - bb * d[1]
    out[out_step] = even + a * odd
    out[2 * out_step] = even - a * odd
    even = d[4] - aa * d[2]
    odd = d[3] - aa * d[1]
    out[3 * out_step] = even + b * odd
    out[4 * out_step] = even - b * odd
    out[5 * out_step] = both * d[1] + (d[5] - either * d[3])


cdef inline void evaluate(vf* out, idx out_step, const vf* line, idx step, int terms) noexcept nogil:
    """A polynomial at the six points: a filter's 3 terms, scaled for interpolation, or a gradient's 4."""
    cdef float a = near(), b = far(), point, scale
    cdef vf[4] c
    cdef vf even, odd
    for i in range(terms):
        c[i] = line[i * step]
    scale = 1 / (a * a * b * b) if terms == 3 else 1
    out[0] = scale * c[0]
    for i in range(2):
        point = b if i else a
        even = c[0] + (point * point) * c[2]
        odd = c[1]
        if terms == 3:
            scale = divisor(point, a if i else b)
            even = scale * even
            point *= scale
        else:
            odd += (point * point) * c[3]
        out[(2 * i + 1) * out_step] = even + point * odd
        out[(2 * i + 2) * out_step] = even - point * odd
    out[5 * out_step] = c[terms - 1]


cdef inline void interpolate(vf* out, idx out_step, const vf* line, idx step, int terms) noexcept nogil:
    """The transpose of `evaluate`: 4 outputs, or 3 terms of a filter's gradient."""
    cdef float a = near(), b = far(), zero_scale = 1, near_scale = 1, far_scale = 1
    if terms == 3:
        zero_scale, near_scale, far_scale = 1 / (a * a * b * b), divisor(a, b), divisor(b, a)
    cdef vf first = line[0], last = line[5 * step]
    cdef vf near_sum = near_scale * (line[step] + line[2 * step])
    cdef vf near_gap = near_scale * (line[step] - line[2 * step])
    cdef vf far_sum = far_scale * (line[3 * step] + line[4 * step])
    cdef vf far_gap = far_scale * (line[3 * step] - line[4 * step])
    out[0] = zero_scale * first + near_sum + far_sum
    out[out_step] = a * near_gap + b * far_gap
    if terms == 3:
        out[2 * out_step] = last + (a * a) * near_sum + (b * b) * far_sum
    else:
        out[2 * out_step] = (a * a) * near_sum + (b * b) * far_sum
        out[3 * out_step] = last + (a * a * a) * near_gap + (b * b * b) * far_gap


cdef inline void evaluate_square(vf* out, idx point, const vf* square, idx row, idx column, int side) noexcept nogil:
    """Steps are in vectors."""
    cdef vf[POINTS] half
    for i in range(side):
        if side == 6:
            evaluate_input(&half[6 * i], 1, square + i * row, column)
        else:
            evaluate(&half[6 * i], 1, square + i * row, column, side)
    for i in range(6):
        if side == 6:
            evaluate_input(out + 6 * i * point, point, &half[i], 6)
        else:
            evaluate(out + 6 * i * point, point, &half[i], 6, side)


cdef inline void interpolate_square(vf* square, idx row, idx column, const vf* values, idx point, int side,
                                    const vf* bias, vf* probe) noexcept nogil:
    """Leaves a NaN in `probe` if a result is not finite."""
    cdef vf[24] half
    cdef vf[4] line
    cdef vf total = probe[0]
    cdef float zero = 0
    for i in range(6):
        interpolate(&half[i], 6, values + 6 * i * point, point, side)
    for i in range(side):
        interpolate(line, 1, &half[6 * i], 1, side)
        for j in range(side):
            total += line[j]
            square[i * row + j * column] = line[j] + bias[0]
    probe[0] = total * zero


cdef inline void check_finite(Job* job, const vf* probe) noexcept nogil:
    for lane in range(LANES):
        if (<const float*>probe)[lane] != 0:
            job.finite = False


cdef inline Block block_of(const Job* job, idx number) noexcept nogil:
    cdef idx rows = ceil_div(job.target.size[1], 4), columns = ceil_div(job.target.size[2], 4)
    cdef idx down = ceil_div(rows, job.rows), across = ceil_div(columns, job.columns)
    cdef idx image = number // across // down * job.images, row = number // across % down * job.rows
    cdef idx column = number % across * job.columns
    return Block(image, min(job.images, job.batch - image), row, min(job.rows, rows - row), column,
                 min(job.columns, columns - column))


cdef inline void place(Region* region, const Job* job, idx image) noexcept nogil:
    region.image, region.depth = image // job.target.size[0], image % job.target.size[0]


cdef void evaluate_block(const Job* job, Block block, bint of_target, idx channel, idx channels, Matrix values,
                         char* staging, idx tap) noexcept nogil:
    """Evaluates tiles of the source, or of the target's gradient. A row of `values` is a point, a column a tile."""
    cdef idx halo = 0 if of_target else 2, width = 4 * block.columns + halo, point = values.row // VECTOR_BYTES
    cdef Region region = Region(0, 0, 0, 4 * block.row - (0 if of_target else job.top), 4 * block.rows + halo,
                                4 * block.column - (0 if of_target else job.left), width, 0)
    cdef char* out
    for image in range(block.images):
        place(&region, job, block.image + image)
        region.depth += tap - job.front
        for part in range(ceil_div(channels, LANES)):
            region.channel = channel + part * LANES
            region.channels = min(<idx>LANES, channels - part * LANES)
            load_region(staging, VECTOR_BYTES, &job.target if of_target else &job.source, region, 4)
            out = values.data + image * block.rows * block.columns * values.column + part * VECTOR_BYTES
            for y in range(block.rows):
                for x in range(block.columns):
                    if of_target:
                        evaluate_square(<vf*>out, point, <vf*>staging + 4 * (y * width + x), width, 1, 4)
                    else:
                        evaluate_square(<vf*>out, point, <vf*>staging + 4 * (y * width + x), width, 1, 6)
                    out += values.column


cdef void interpolate_block(Job* job, Block block, idx channel, idx channels, Matrix values,
                            char* staging) noexcept nogil:
    cdef idx width = 4 * block.columns, point = values.row // VECTOR_BYTES
    cdef Region region = Region(0, 0, 0, 4 * block.row, 4 * block.rows, 4 * block.column, width, 0)
    cdef vf[1] bias, probe
    cdef char* sums
    bt_zero(probe[0])
    for part in range(ceil_div(channels, LANES)):
        region.channel, region.channels = channel + part * LANES, min(<idx>LANES, channels - part * LANES)
        bt_zero(bias[0])
        if job.bias != NULL:
            copy_plane(<char*>bias, 0, 4, job.bias + 4 * region.channel, 0, 4, 1, region.channels, 4)
        sums = values.data + part * VECTOR_BYTES
        for image in range(block.images):
            for y in range(block.rows):
                for x in range(block.columns):
                    interpolate_square(<vf*>staging + 4 * (y * width + x), width, 1, <vf*>sums, point, 4, bias, probe)
                    sums += values.column
            place(&region, job, block.image + image)
            store_region(staging, VECTOR_BYTES, &job.target, region, 4)
    check_finite(job, probe)


cdef void evaluate_tap(const Job* job, idx panel, const char* weight, char* filters) noexcept nogil:
    cdef vf[16 * 9 * TILE_VECTORS] taps
    cdef idx outputs = min(<idx>PANEL_CHANNELS, job.outputs - panel * PANEL_CHANNELS)
    cdef idx step = -TILE_VECTORS if job.flipped else TILE_VECTORS, corner = 8 * TILE_VECTORS if job.flipped else 0
    if outputs < PANEL_CHANNELS:
        memset(taps, 0, sizeof(taps))
    for block in range(ceil_div(job.inputs, 16)):
        inputs = min(job.inputs - 16 * block, 16)
        weights = weight + panel * PANEL_CHANNELS * job.output_step + 16 * block * job.input_step
        if job.input_step == 36:
            copy_plane(<char*>taps, PANEL, 4, weights, 4, job.output_step, 9 * inputs, outputs, 4)
        for input in range(inputs):
            square = &taps[9 * TILE_VECTORS * input]
            if job.input_step != 36:
                copy_plane(<char*>square, PANEL, 4, weights + input * job.input_step, 4, job.output_step, 9, outputs, 4)
            for part in range(ceil_div(outputs, LANES)):
                evaluate_square(<vf*>(filters + (16 * block + input) * PANEL) + part, job.filter_step // VECTOR_BYTES,
                                square + corner + part, 3 * step, step, 3)


cdef void evaluate_filters(const Job* job, idx panel, char* filters) noexcept nogil:
    for tap in range(job.depth):
        evaluate_tap(job, panel, job.weight + 36 * (job.depth - 1 - tap if job.flipped else tap),
                     filters + tap * job.inputs * PANEL)


cdef void evaluate_panels(void* job_, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef const Job* job = <Job*>job_
    for panel in range(begin, end):
        evaluate_filters(job, panel, job.filters + panel * POINTS * job.filter_step)


cdef inline Matrix values_at(char* data, idx tiles, idx channels) noexcept nogil:
    cdef idx line = round_up(4 * channels, VECTOR_BYTES)
    return Matrix(data, spread(tiles * line), line)


cdef void multiply_points(Product* product, idx a_step, idx b_step, idx c_step) noexcept nogil:
    for _ in range(POINTS):
        multiply_panels(product, PANEL)
        product.a.data += a_step
        product.b.data += b_step
        product.c.data += c_step
        if product.addend.data != NULL:
            product.addend.data += c_step


cdef void convolve_blocks(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef Job* job = <Job*>job_
    cdef Matrix values = values_at(scratch + job.staging, job.tiles, job.depth * job.inputs)
    cdef Matrix sums = values_at(values.data + POINTS * values.row, job.tiles, PANEL_CHANNELS)
    cdef char* filters = sums.data + POINTS * sums.row
    cdef idx panels = ceil_div(job.outputs, PANEL_CHANNELS)
    cdef Product product
    for item in range(begin, end):
        block, panel = block_of(job, item // panels), item % panels
        for tap in range(job.depth if item == begin or panel == 0 else 0):
            evaluate_block(job, block, False, 0, job.inputs,
                           Matrix(values.data + 4 * tap * job.inputs, values.row, values.column), scratch, tap)
        if job.filters == NULL:
            evaluate_filters(job, panel, filters)
        else:
            filters = job.filters + panel * POINTS * job.filter_step
        outputs = min(<idx>PANEL_CHANNELS, job.outputs - panel * PANEL_CHANNELS)
        tiles = block.images * block.rows * block.columns
        product = Product(tiles, round_up(outputs, LANES), job.depth * job.inputs, 4,
                          Matrix(values.data, values.column, 4), Matrix(filters, PANEL, 4),
                          Matrix(sums.data, sums.column, 4), Matrix(NULL, 0, 4))
        multiply_points(&product, values.row, job.filter_step, sums.row)
        interpolate_block(job, block, panel * PANEL_CHANNELS, outputs, sums, scratch)


cdef inline idx tile_count(const Convolution* layer) noexcept:
    return layer.batch * layer.output.size[0] * ceil_div(layer.output.size[1], 4) * ceil_div(layer.output.size[2], 4)


cdef bint suits_winograd(const Convolution* layer) noexcept:
    """Whether it applies, and there are enough channels and tiles to repay the transforms."""
    for axis in range(1, 3):
        if layer.kernel[axis] != 3 or layer.stride[axis] != 1 or layer.dilation[axis] != 1:
            return False
    if layer.size != 4 or layer.groups != 1 or layer.stride[0] != 1 or layer.dilation[0] != 1:
        return False
    if layer.kernel[0] > 1 and (layer.inputs % 16 or layer.outputs % 16):  # each slice's channels fill whole vectors
        return False
    cdef idx tiles = tile_count(layer), positions = layer.batch * volume(layer.output.size)
    cdef idx channels = min(layer.inputs, layer.outputs)
    return channels >= 16 and positions >= max(7 * tiles, 48 if channels >= 128 else 128)


cdef Job plan(const Convolution* layer, bint backward, idx tiles) noexcept:
    """Cuts the target into blocks of at most so many tiles. The input's gradient is a convolution too."""
    cdef Job job
    job.source, job.target, job.inputs, job.outputs = layer.input, layer.output, layer.inputs, layer.outputs
    job.front, job.top, job.left, job.depth = layer.padding[0], layer.padding[1], layer.padding[2], layer.kernel[0]
    job.input_step, job.output_step = 36 * job.depth, 36 * job.depth * layer.inputs
    if backward:
        job.source, job.target, job.inputs, job.outputs = layer.output, layer.input, layer.outputs, layer.inputs
        job.front, job.top, job.left = job.depth - 1 - job.front, 2 - job.top, 2 - job.left
        job.input_step, job.output_step = job.output_step, job.input_step
    job.batch, job.weight, job.bias, job.flipped = layer.batch * job.target.size[0], layer.weight, layer.bias, backward
    cdef idx rows = ceil_div(job.target.size[1], 4), columns = ceil_div(job.target.size[2], 4)
    job.columns = even_part(columns, tiles)
    job.rows = even_part(rows, tiles // job.columns)
    job.images = even_part(job.batch, max(tiles // (rows * columns), 1))
    job.tiles = job.images * job.rows * job.columns
    job.blocks = ceil_div(job.batch, job.images) * ceil_div(rows, job.rows) * ceil_div(columns, job.columns)
    job.staging = spread((4 * job.rows + 2) * (4 * job.columns + 2) * VECTOR_BYTES)
    job.nanoseconds = (job.blocks * job.tiles + 8.0) * (job.depth * job.inputs + 8.0) * (job.outputs + 8.0)
    job.filters, job.filter_step, job.finite = NULL, spread(job.depth * job.inputs * PANEL), True
    return job


cdef bint convolve_winograd(const Convolution* layer, bint backward) except -1:
    """Writes the output, or the input's gradient. False if that is not finite, and must be made another way."""
    cdef Job job = plan(layer, backward, 64 if layer.inputs * layer.outputs > 64 * 64 else 36)
    cdef idx panels = ceil_div(job.outputs, PANEL_CHANNELS), panel_bytes = POINTS * job.filter_step
    cdef idx scratch = job.staging + POINTS * (values_at(NULL, job.tiles, job.depth * job.inputs).row
                                               + values_at(NULL, job.tiles, PANEL_CHANNELS).row)
    if job.blocks == 1:
        parallel_for(convolve_blocks, &job, panels, job.nanoseconds, scratch + panel_bytes)
        return job.finite
    job.filters = allocate(panels * panel_bytes)
    try:
        parallel_for(evaluate_panels, &job, panels, 10.0 * job.inputs * job.outputs, 0)
        parallel_for(convolve_blocks, &job, job.blocks * panels, job.nanoseconds, scratch)
    finally:
        release(job.filters, panels * panel_bytes)
    return job.finite


cdef void interpolate_filters(Job* job, char* out, idx inputs, idx outputs, Matrix sums) noexcept nogil:
    cdef vf[GRADIENT_CHANNELS * 9] taps
    cdef vf[1] zero, probe
    bt_zero(zero[0])
    bt_zero(probe[0])
    for part in range(ceil_div(outputs, LANES)):
        for input in range(inputs):
            interpolate_square(&taps[9 * input], 3, 1, <vf*>(sums.data + input * sums.column) + part,
                               sums.row // VECTOR_BYTES, 3, zero, probe)
        copy_plane(out + part * LANES * job.output_step, job.output_step, 4, <char*>taps, 4, VECTOR_BYTES,
                   min(<idx>LANES, outputs - part * LANES), 9 * inputs, 4)
    check_finite(job, probe)


cdef void correlate_slices(void* job_, idx begin, idx end, char* scratch) noexcept nogil:
    cdef Job* job = <Job*>job_
    cdef idx height = min(job.inputs, <idx>GRADIENT_CHANNELS), width = min(job.outputs, <idx>GRADIENT_CHANNELS)
    cdef idx down = ceil_div(job.inputs, height), across = ceil_div(job.outputs, width)
    cdef Matrix values = values_at(scratch + job.staging, job.tiles, height)
    cdef Matrix grads = values_at(values.data + POINTS * values.row, job.tiles, width)
    cdef Matrix sums = values_at(grads.data + POINTS * grads.row, height, width), c = Matrix(sums.data, sums.column, 4)
    cdef Product product
    for item in range(begin, end):
        number, input, output = item // across // down, item // across % down * height, item % across * width
        inputs, outputs = min(height, job.inputs - input), min(width, job.outputs - output)
        first = job.blocks * number // job.parts
        for position in range(first, job.blocks * (number + 1) // job.parts):
            block = block_of(job, position)
            evaluate_block(job, block, False, input, inputs, values, scratch, 0)
            evaluate_block(job, block, True, output, outputs, grads, scratch, 0)
            product = Product(inputs, round_up(outputs, LANES), block.images * block.rows * block.columns, 4,
                              Matrix(values.data, 4, values.column), Matrix(grads.data, grads.column, 4), c,
                              c if position > first else Matrix(NULL, 0, 4))
            multiply_points(&product, values.row, grads.row, sums.row)
        interpolate_filters(job, job.weight + (number * job.outputs + output) * job.output_step + 36 * input, inputs,
                            outputs, sums)


cdef inline idx gradient_blocks(const Convolution* layer) noexcept:
    return ceil_div(layer.inputs, GRADIENT_CHANNELS) * ceil_div(layer.outputs, GRADIENT_CHANNELS)


cdef idx winograd_slices(const Convolution* layer) noexcept:
    """As `weight_slices`, for `correlate_winograd`."""
    cdef idx slices = 1, blocks = plan(layer, False, 64).blocks
    while slices * gradient_blocks(layer) < 16 and 4 * slices <= blocks:
        slices *= 2
    return slices


cdef bint correlate_winograd(const Convolution* layer, idx slices) except -1:
    """Writes the weight's gradient over each slice of a batch of flat images. False if that is not finite."""
    cdef Job job = plan(layer, False, 64)
    cdef idx height = min(job.inputs, <idx>GRADIENT_CHANNELS), width = min(job.outputs, <idx>GRADIENT_CHANNELS)
    cdef idx rows = (values_at(NULL, job.tiles, height).row + values_at(NULL, job.tiles, width).row
                     + values_at(NULL, height, width).row)
    job.parts = slices
    parallel_for(correlate_slices, &job, slices * gradient_blocks(layer), job.nanoseconds, job.staging + POINTS * rows)
    return job.finite
