"""The fronts of convolution, its gradients and `unfold`, for real floats. They choose among the kernels.

A `window` is (stride, padding, dilation, groups), the first three with an entry for each spatial axis. The padding
is that before the image. The caller gives the result's shape, which implies the padding after it.
"""
from bt._core.copying cimport dense, fill, write_copy
from bt._core.dtypes cimport FLOATING, DType, dtype_of
from bt._core.images cimport dense_images, describe, new_images
from bt._core.kernels.convolution cimport convolve, convolve_back, correlate, weight_slices
from bt._core.kernels.depthwise cimport INPUT_GRADIENT, OUTPUT, WEIGHT_GRADIENT, convolve_depthwise
from bt._core.kernels.elements cimport FLOAT32, idx
from bt._core.kernels.patches cimport Convolution, Images, unfold_images, volume
from bt._core.kernels.winograd cimport convolve_winograd, correlate_winograd, suits_winograd, winograd_slices
from bt._core.layout cimport Layout, read_ints
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense


cdef DType working_dtype(TensorBase tensor):
    if tensor.dtype.kind != FLOATING:
        raise NotImplementedError(f"this convolution is not implemented for {tensor.dtype}")
    return tensor.dtype if tensor.dtype.itemsize >= 4 else dtype_of(FLOAT32)


cdef int read_shape(Layout* layout, object shape, int rank) except -1:
    layout.rank = read_ints(shape, layout.sizes)
    if layout.rank != rank or not 3 <= rank <= 5:
        raise RuntimeError("a convolution's tensors must all have 3, 4 or 5 dimensions")
    return 0


cdef int read_window(Convolution* layer, tuple window, const idx* kernel, int rank) except -1:
    cdef int skipped = 5 - rank, axis
    for axis in range(3):
        layer.kernel[axis] = layer.stride[axis] = layer.dilation[axis] = 1
        layer.padding[axis] = 0
        if axis >= skipped:
            layer.kernel[axis] = kernel[axis - skipped]
            layer.stride[axis] = <int>window[0][axis - skipped]
            layer.padding[axis] = <int>window[1][axis - skipped]
            layer.dilation[axis] = <int>window[2][axis - skipped]
        if min(layer.kernel[axis], layer.stride[axis], layer.dilation[axis]) < 1:
            raise RuntimeError("kernel size, stride and dilation must be positive")
    return 0


cdef inline void join_lines(Images* images) noexcept:
    images.size[2], images.size[1], images.size[0] = volume(images.size), 1, 1


cdef int read_layer(Convolution* layer, TensorBase input, const idx* weight, TensorBase output, tuple window) except -1:
    read_window(layer, window, weight + 2, input.rank)
    layer.batch, layer.groups, layer.inputs, layer.size = input.sizes[0], window[3], weight[1], input.dtype.itemsize
    if (layer.groups < 1 or weight[0] % layer.groups or input.sizes[1] % layer.groups or output.sizes[1] != weight[0]
            or input.sizes[1] // layer.groups != layer.inputs or output.sizes[0] != layer.batch):
        raise RuntimeError("the batches or channels of a convolution's tensors do not match")
    layer.outputs, layer.bias = weight[0] // layer.groups, NULL
    describe(&layer.input, input)
    describe(&layer.output, output)
    if is_pointwise(layer):
        join_lines(&layer.input)
        join_lines(&layer.output)
    return 0


cdef bint is_pointwise(const Convolution* layer) noexcept:
    for axis in range(3):
        if (layer.kernel[axis] != 1 or layer.stride[axis] != 1 or layer.padding[axis]
                or layer.input.size[axis] != layer.output.size[axis]):
            return False
    return True


cdef bint is_depthwise(const Convolution* layer) noexcept:
    """That kernel holds a padded plane, so it also needs the padding to be moderate."""
    for axis in range(1, 3):
        if not 0 <= layer.padding[axis] <= layer.input.size[axis] + 64 or layer.stride[axis] > 64:
            return False
    return (layer.inputs == layer.outputs == 1 and layer.groups >= 4 and layer.padding[0] == 0
            and layer.kernel[0] == layer.input.size[0] == layer.output.size[0] == 1)


cdef bint is_reversible(const Convolution* layer) noexcept:
    """Whether the input's gradient is cheaper as a convolution, which copies patches where the other way adds them."""
    if layer.groups != 1 or volume(layer.stride) != 1 or 4 * volume(layer.input.size) > 5 * volume(layer.output.size):
        return False
    return layer.outputs <= 2 * layer.inputs or volume(layer.kernel) == 1


cdef void reverse(Convolution* layer, char* flipped_weight) noexcept:
    layer.input, layer.output = layer.output, layer.input
    layer.inputs, layer.outputs, layer.weight = layer.outputs, layer.inputs, flipped_weight
    for axis in range(3):
        layer.padding[axis] = (layer.kernel[axis] - 1) * layer.dilation[axis] - layer.padding[axis]


cdef inline TensorBase patch_source(TensorBase images, DType dtype):
    """A few channels that are last are better transposed once than for every tap."""
    return dense(images, dtype) if images.sizes[1] < 8 else dense_images(images, dtype)


cdef TensorBase converted(TensorBase tensor, DType dtype, bint channels_last):
    cdef Layout layout
    read_shape(&layout, tensor.shape, tensor.rank)
    result = new_images(&layout, dtype, channels_last, is_meta(tensor))
    write_copy(result, tensor)
    return result


def convolution(source, weight, bias, shape, tuple window not None, bint backward, bint channels_last):
    """The output for an input, or if `backward` the input's gradient for the output's. Either may have a bias."""
    cdef TensorBase given = checked(source), filters = checked(weight), shift = None, result
    cdef Convolution layer
    cdef Layout layout
    dtype, working = given.dtype, working_dtype(given)
    read_shape(&layout, shape, given.rank)
    read_shape(&layout, shape, filters.rank)
    result = new_images(&layout, working, channels_last, is_meta(given))
    if bias is not None:
        shift = dense(checked(bias), working)
        if shift.count != layout.sizes[1]:
            raise RuntimeError("a convolution's bias must have one element for each channel")
    if is_meta(result) or result.count == 0 or given.count == 0 or filters.count == 0:
        fill(result, 0)
        if shift is not None:
            write_copy(result, shift.view(-1, *[1] * (layout.rank - 2)))
        return converted(result, dtype, channels_last)
    given, filters = patch_source(given, working), dense(filters, working)
    read_layer(&layer, result if backward else given, filters.sizes, given if backward else result, window)
    layer.weight, layer.bias = data_of(filters), NULL if shift is None else data_of(shift)
    if backward and layer.inputs == layer.outputs == 1 and volume(layer.stride) == 1:
        filters, backward = dense(filters.flip(tuple(range(2, filters.rank))), working), False
        reverse(&layer, data_of(filters))
    if is_depthwise(&layer):
        convolve_depthwise(&layer, INPUT_GRADIENT if backward else OUTPUT)
    elif suits_winograd(&layer) and convolve_winograd(&layer, backward):
        pass
    elif not backward:
        convolve(&layer)
    elif is_reversible(&layer):
        filters = dense(filters.transpose(0, 1).flip(tuple(range(2, filters.rank))), working)
        reverse(&layer, data_of(filters))
        convolve(&layer)
    else:
        if not result.row_major:
            result = new_images(&layout, working, False, False)
            layer.input.data, layer.input.channel = data_of(result), volume(layer.input.size) * layer.size
            for axis in range(3):
                layer.input.step[axis] //= layout.sizes[1]
        convolve_back(&layer)
        if channels_last:
            return converted(result, dtype, True)
    return result if dtype is working else converted(result, dtype, channels_last)


cdef TensorBase new_slices(Convolution* layer, idx slices, object shape, DType dtype):
    cdef Layout layout
    layout.rank = read_ints((slices, *shape), layout.sizes)
    result = new_dense(&layout, NULL, dtype, False)
    layer.weight = data_of(result)
    return result


def weight_gradient(input, grad, shape, tuple window not None, bint channels_last):
    """The gradient of a weight of this shape, given the input and the output's gradient."""
    cdef TensorBase source = checked(input), target = checked(grad), sums = None, result
    cdef Convolution layer
    cdef Layout layout
    dtype, working = source.dtype, working_dtype(source)
    read_shape(&layout, shape, source.rank)
    read_shape(&layout, shape, target.rank)
    if is_meta(source) or source.count == 0 or target.count == 0:
        return fill(new_images(&layout, dtype, channels_last, is_meta(source)), 0)
    source, target = patch_source(source, working), dense_images(target, working)
    read_layer(&layer, source, layout.sizes, target, window)
    if is_depthwise(&layer):
        sums = new_slices(&layer, layer.batch, shape, working)
        convolve_depthwise(&layer, WEIGHT_GRADIENT)
    elif source.rank == 4 and suits_winograd(&layer):
        sums = new_slices(&layer, winograd_slices(&layer), shape, working)
        if not correlate_winograd(&layer, sums.sizes[0]):
            sums = None
    if sums is None:
        sums = new_slices(&layer, weight_slices(&layer), shape, working)
        correlate(&layer, sums.sizes[0])
    result = sums.sum(0) if sums.sizes[0] > 1 else sums.view(shape)
    return result if dtype is working and not channels_last else converted(result, dtype, channels_last)


def move_blocks(source, shape, kernel, counts, tuple window not None, bint add_back):
    """The patch matrices of images of this shape, with `counts` positions; or if `add_back` the images they sum to."""
    cdef TensorBase given = checked(source), images, patches
    cdef Convolution layer
    cdef Layout layout, flat
    cdef idx[2] taps
    dtype, working = given.dtype, working_dtype(given)
    read_shape(&layout, shape, 4)
    read_shape(&flat, (shape[0], shape[1] * kernel[0] * kernel[1], counts[0] * counts[1]), 3)
    if given.shape != ((flat.sizes[0], flat.sizes[1], flat.sizes[2]) if add_back else tuple(shape)):
        raise RuntimeError("the blocks do not match the images")
    taps[0], taps[1] = kernel
    read_window(&layer, window, taps, 4)
    given = dense(given, working)
    result = new_dense(&layout if add_back else &flat, NULL, working, is_meta(given))
    images, patches = (result, given) if add_back else (given, result)
    if is_meta(given) or images.count == 0 or patches.count == 0 or counts[0] < 0:
        return dense(fill(result, 0), dtype)
    describe(&layer.input, images)
    layer.output.data, layer.batch, layer.inputs = data_of(patches), layout.sizes[0], layout.sizes[1]
    layer.output.size[0], layer.output.size[1], layer.output.size[2] = 1, counts[0], counts[1]
    layer.size = working.itemsize
    unfold_images(&layer, add_back)
    return dense(result, dtype)
