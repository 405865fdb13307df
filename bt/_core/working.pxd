# What the fronts of the fused kernels share. These kernels work in float32 or float64, on row-major arrays.
from bt._core.copying cimport dense
from bt._core.dtypes cimport FLOATING, DType, dtype_of
from bt._core.kernels.elements cimport FLOAT32, idx
from bt._core.layout cimport Layout
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense, read_layout


cdef inline TensorBase working(object value, str name):
    """The tensor as the kernels take it."""
    cdef TensorBase tensor = checked(value)
    if tensor.dtype.kind != FLOATING:
        raise NotImplementedError(f"{name} is not implemented for {tensor.dtype}")
    return dense(tensor, tensor.dtype if tensor.dtype.itemsize >= 4 else dtype_of(FLOAT32))


cdef inline TensorBase companion(object value, DType dtype, idx count):
    """Another operand of the same kernel, which must have this many elements. None stays None."""
    if value is None:
        return None
    cdef TensorBase tensor = checked(value)
    if tensor.count != count:
        raise RuntimeError(f"expected a tensor of {count} elements, but got one of shape {list(tensor.shape)}")
    return dense(tensor, dtype)


cdef inline char* address(TensorBase tensor) except? NULL:
    return NULL if tensor is None else data_of(tensor)


cdef inline TensorBase new_shaped(TensorBase like):
    cdef Layout layout
    read_layout(like, &layout)
    return new_dense(&layout, NULL, like.dtype, is_meta(like))


cdef inline TensorBase new_vector(idx count, TensorBase like):
    cdef Layout layout
    layout.rank, layout.sizes[0] = 1, count
    return new_dense(&layout, NULL, like.dtype, is_meta(like))
