"""Moves pieces of images to and from the small buffers that the convolution kernels work on.

A patch matrix has a row for each channel and kernel tap, and a column for each output position. Positions are
counted through the whole batch.
"""
from libc.string cimport memset

from bt._core.kernels.elements cimport ceil_div, idx, real
from bt._core.kernels.permute cimport copy_plane
from bt._core.runtime.threads cimport parallel_for
from bt._core.runtime.vector cimport VECTOR_BYTES, v128, vf, zip_high, zip_low

cdef struct Run:
    # Neighbouring positions of one output line whose tap is inside the image. Offsets are in bytes.
    idx patch, image, length

cdef struct Unfolding:
    const Convolution* layer
    bint add_back


cdef bint reaches_outside(const Convolution* layer) noexcept nogil:
    for axis in range(3):
        last = (layer.output.size[axis] - 1) * layer.stride[axis] + (layer.kernel[axis] - 1) * layer.dilation[axis]
        if layer.padding[axis] > 0 or last - layer.padding[axis] >= layer.input.size[axis]:
            return True
    return False


cdef inline v128 every_other(const float* eight, bint odd) noexcept nogil:
    cdef v128 low = zip_low((<v128*>eight)[0], (<v128*>eight)[1], 4)
    cdef v128 high = zip_high((<v128*>eight)[0], (<v128*>eight)[1], 4)
    return zip_high(low, high, 4) if odd else zip_low(low, high, 4)


cdef inline void copy_run(real* out, const real* source, idx step, idx length) noexcept nogil:
    """Runs are short, so each ends in a vector that overlaps the one before, and not in a scalar tail.

    With `restrict`, the compiler would turn these loops into calls of memmove.
    """
    cdef idx lanes = VECTOR_BYTES // sizeof(real), quarter = 16 // sizeof(real), done = 0
    if step == 1 and length >= lanes:
        while done + lanes < length:
            (<vf*>(out + done))[0] = (<vf*>(source + done))[0]
            done += lanes
        (<vf*>(out + length - lanes))[0] = (<vf*>(source + length - lanes))[0]
    elif step == 1 and length >= quarter:
        while done + quarter < length:
            (<v128*>(out + done))[0] = (<v128*>(source + done))[0]
            done += quarter
        (<v128*>(out + length - quarter))[0] = (<v128*>(source + length - quarter))[0]
    elif real is float and step == 2 and length > 4:
        while done + 4 < length:
            (<v128*>(out + done))[0] = every_other(<float*>source + 2 * done, False)
            done += 4
        (<v128*>(out + length - 4))[0] = every_other(<float*>source + 2 * length - 9, True)
    else:
        while done < length:
            out[done] = source[done * step]
            done += 1


cdef inline void add_run(real* restrict out, const real* source, idx step, idx length) noexcept nogil:
    cdef idx quarter = 16 // sizeof(real), done = 0
    while step == 1 and done + quarter <= length:
        for i in range(quarter):
            out[done + i] += source[done + i]
        done += quarter
    while done < length:
        out[done * step] += source[done]
        done += 1


cdef inline void move_channels(real* patch, idx patch_step, char* image, idx image_step, idx channels, const Run* runs,
                               idx count, idx step, bint add_back) noexcept nogil:
    cdef Run run
    for _ in range(channels):
        for i in range(count):
            run = runs[i]
            if add_back:
                add_run(<real*>(image + run.image), <real*>(<char*>patch + run.patch), step, run.length)
            else:
                copy_run(<real*>(<char*>patch + run.patch), <real*>(image + run.image), step, run.length)
        patch = <real*>(<char*>patch + patch_step)
        image += image_step


cdef void move_runs(real* patch, idx patch_step, char* image, idx image_step, idx channels, const Run* runs, idx count,
                    idx step, bint add_back) noexcept nogil:
    if add_back:
        move_channels(patch, patch_step, image, image_step, channels, runs, count, step, True)
    elif step == 1:
        move_channels(patch, patch_step, image, image_step, channels, runs, count, 1, False)
    else:
        move_channels(patch, patch_step, image, image_step, channels, runs, count, step, False)


cdef idx find_runs(Run* runs, const Convolution* layer, const idx* shift, const idx* start, idx count) noexcept nogil:
    """The runs of the tap that reads `position * stride + shift`, from the image and position in `start`."""
    cdef const Images* input = &layer.input
    cdef const idx* size = layer.output.size
    cdef idx image = start[0], z = start[1], y = start[2], x = start[3], done = 0, found = 0, stride = layer.stride[2]
    cdef idx first = ceil_div(max(-shift[2], 0), stride), last = ceil_div(max(input.size[2] - shift[2], 0), stride)
    while done < count:
        length = min(size[2] - x, count - done)
        depth, height = z * layer.stride[0] + shift[0], y * layer.stride[1] + shift[1]
        low, high = max(x, first), min(x + length, last)
        if 0 <= depth < input.size[0] and 0 <= height < input.size[1] and low < high:
            runs[found] = Run((done + low - x) * layer.size, image * input.batch + depth * input.step[0]
                              + height * input.step[1] + (low * stride + shift[2]) * input.step[2], high - low)
            found += 1
        done, x, y = done + length, 0, y + 1
        if y == size[1]:
            y, z = 0, z + 1
            if z == size[0]:
                z, image = 0, image + 1
    return found


cdef void copy_joined(float* patch, idx patch_step, char* image, idx image_step, idx channels, Run* runs,
                      idx count) noexcept nogil:
    """Copies runs that lie alike in the image and the patches as one, and then clears the padding between them."""
    cdef idx[MOST_POSITIONS] gaps
    cdef idx joined = 0, cleared = 0, end
    for i in range(1, count):
        end = runs[joined].patch // 4 + runs[joined].length
        if runs[i].image - runs[i].patch == runs[joined].image - runs[joined].patch and runs[i].patch // 4 - end <= 2:
            for gap in range(end, runs[i].patch // 4):
                gaps[cleared] = gap
                cleared += 1
            runs[joined].length = (runs[i].patch - runs[joined].patch) // 4 + runs[i].length
        else:
            joined += 1
            runs[joined] = runs[i]
    for channel in range(channels):
        move_channels(patch, 0, image + channel * image_step, 0, 1, runs, joined + 1, 1, False)
        for i in range(cleared):
            patch[gaps[i]] = 0
        patch += patch_step // 4


cdef void move_patches(const Convolution* layer, idx channel, idx channels, idx begin, idx count, char* patches,
                       idx row, bint add_back) noexcept nogil:
    """Fills a patch matrix from the input, or adds it onto the input. Cells in the padding must be zero already."""
    cdef Run[MOST_POSITIONS] runs
    cdef idx[4] start
    cdef idx[3] shift
    cdef idx image_step = layer.input.channel, patch_step = volume(layer.kernel) * row
    cdef idx step = layer.stride[2] * layer.input.step[2] // layer.size, found
    cdef char* image = layer.input.data + channel * image_step
    cdef int size = layer.size, axis
    for axis in range(3, 0, -1):
        start[axis] = begin % layer.output.size[axis - 1]
        begin //= layer.output.size[axis - 1]
    start[0] = begin
    for z in range(layer.kernel[0]):
        shift[0] = z * layer.dilation[0] - layer.padding[0]
        for y in range(layer.kernel[1]):
            shift[1] = y * layer.dilation[1] - layer.padding[1]
            for x in range(layer.kernel[2]):
                shift[2] = x * layer.dilation[2] - layer.padding[2]
                found = find_runs(runs, layer, shift, start, count)
                if image_step == size and channels >= 4 and not add_back:
                    for i in range(found):
                        copy_plane(patches + runs[i].patch, patch_step, size, image + runs[i].image, size, step * size,
                                   channels, runs[i].length, size)
                elif size == 4 and step == 1 and found > 1 and not add_back:
                    copy_joined(<float*>patches, patch_step, image, image_step, channels, runs, found)
                elif size == 4:
                    move_runs(<float*>patches, patch_step, image, image_step, channels, runs, found, step, add_back)
                else:
                    move_runs(<double*>patches, patch_step, image, image_step, channels, runs, found, step, add_back)
                patches += row


cdef void unfold_planes(void* job_, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef Unfolding* job = <Unfolding*>job_
    cdef const Convolution* layer = job.layer
    cdef idx positions = volume(layer.output.size), row = positions * layer.size, plane = volume(layer.kernel) * row
    cdef idx channels
    while begin < end:
        image, channel = begin // layer.inputs, begin % layer.inputs
        channels = min(end - begin, layer.inputs - channel, 8)
        patches = layer.output.data + begin * plane
        if job.add_back:
            memset(layer.input.data + begin * layer.input.channel, 0, channels * layer.input.channel)
        elif reaches_outside(layer):
            memset(patches, 0, channels * plane)
        for part in range(ceil_div(positions, MOST_POSITIONS)):
            first = part * <idx>MOST_POSITIONS
            move_patches(layer, channel, channels, image * positions + first,
                         min(positions - first, <idx>MOST_POSITIONS), patches + first * layer.size, row, job.add_back)
        begin += channels


cdef int unfold_images(const Convolution* layer, bint add_back) except -1:
    """The output holds each image's whole patch matrix: fills it, or sums it into the input. Channels are first."""
    cdef Unfolding job = Unfolding(layer, add_back)
    cdef idx planes = layer.batch * layer.inputs
    return parallel_for(unfold_planes, &job, planes, 0.4 * planes * volume(layer.kernel) * volume(layer.output.size), 0)


cdef void load_region(char* block, idx pixel, const Images* images, Region region, int size) noexcept nogil:
    """Copies a region to a block with channels last, `pixel` bytes to a position. What it lacks becomes zero."""
    cdef idx top = max(region.top, 0), bottom = min(region.top + region.rows, images.size[1])
    cdef idx left = max(region.left, 0), width = min(region.left + region.columns, images.size[2]) - left
    cdef char* source = images.data + region.image * images.batch + region.channel * images.channel
    source += region.depth * images.step[0]
    if not 0 <= region.depth < images.size[0]:
        bottom = top
    if bottom - top < region.rows or width < region.columns or region.channels * size < pixel:
        memset(block, 0, region.rows * region.columns * pixel)
    for y in range(top, bottom if width > 0 else top):
        copy_plane(block + ((y - region.top) * region.columns + left - region.left) * pixel, pixel, size,
                   source + y * images.step[1] + left * images.step[2], images.step[2], images.channel, width,
                   region.channels, size)


cdef void store_region(const char* block, idx pixel, const Images* images, Region region, int size) noexcept nogil:
    """The reverse of `load_region`. What falls outside the image is dropped."""
    cdef idx top = max(region.top, 0), bottom = min(region.top + region.rows, images.size[1])
    cdef idx left = max(region.left, 0), width = min(region.left + region.columns, images.size[2]) - left
    cdef char* target = images.data + region.image * images.batch + region.channel * images.channel
    target += region.depth * images.step[0]
    for y in range(top, bottom if width > 0 else top):
        out = target + y * images.step[1] + left * images.step[2]
        line = block + ((y - region.top) * region.columns + left - region.left) * pixel
        if images.channel == size:
            copy_plane(out, images.step[2], size, line, pixel, size, width, region.channels, size)
        else:
            copy_plane(out, images.channel, size, line, size, pixel, region.channels, width, size)
