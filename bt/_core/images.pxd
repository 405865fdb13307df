# Tensors of shape (batch, channels, *size) as the convolution and pooling kernels take them.
from bt._core.copying cimport dense
from bt._core.dtypes cimport DType
from bt._core.kernels.elements cimport idx
from bt._core.kernels.patches cimport Images
from bt._core.layout cimport Layout
from bt._core.tensor cimport TensorBase, data_of, new_dense


cdef inline bint has_channels_last(TensorBase tensor) noexcept:
    cdef idx step = tensor.sizes[1]
    cdef int axis
    if step != 1 and tensor.strides[1] != 1:
        return False
    for axis in range(tensor.rank - 1, 1, -1):
        if tensor.sizes[axis] != 1 and tensor.strides[axis] != step:
            return False
        step *= tensor.sizes[axis]
    return tensor.sizes[0] == 1 or tensor.strides[0] == step


cdef inline TensorBase dense_images(TensorBase tensor, DType dtype):
    """As `dense`, but channels that are last may stay so."""
    if tensor.dtype is dtype and has_channels_last(tensor) and not <size_t>tensor.memory.data % dtype.itemsize:
        return tensor
    return dense(tensor, dtype)


cdef inline TensorBase new_images(Layout* layout, DType dtype, bint channels_last, bint meta):
    cdef int[5] order
    cdef int axis
    order[0] = 0
    for axis in range(1, layout.rank):
        order[axis] = axis + 1 if axis + 1 < layout.rank else 1
    return new_dense(layout, &order[0] if channels_last else NULL, dtype, meta)


cdef inline int describe(Images* images, TensorBase tensor) except -1:
    """For a result of `dense_images` or `new_images`."""
    cdef idx size = tensor.dtype.itemsize, step = size if tensor.row_major else size * tensor.sizes[1]
    cdef int axis
    for axis in range(2, -1, -1):
        images.size[axis] = tensor.sizes[tensor.rank - 3 + axis] if tensor.rank + axis > 4 else 1
        images.step[axis] = step
        step *= images.size[axis]
    images.data = data_of(tensor)
    images.channel = step if tensor.row_major else size
    images.batch = step * tensor.sizes[1] if tensor.row_major else step
    return 0
