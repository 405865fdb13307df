"""Tensors to and from NumPy arrays and nested Python sequences."""
cimport cython
cimport numpy as cnp
from cpython.ref cimport Py_INCREF
from cpython.sequence cimport PySequence_Check
from libc.string cimport memcpy

from bt._core.copying cimport copy_as, write_copy
from bt._core.dtypes cimport FLOATING, INTEGER, checked_dtype, default_of, promote_types
from bt._core.kernels.elements cimport MAX_RANK, idx
from bt._core.layout cimport Layout, check_rank, dense_strides
from bt._core.scalars cimport Cell, fits, load_number, read_scalar, store_scalar
from bt._core.storage cimport foreign_storage, new_storage
from bt._core.tensor cimport checked, data_of, extent, has_sizes, new_dense, wrap

import numpy

from bt._core.dtypes import DTYPES

cnp.import_array()

cdef extern from "numpy/arrayobject.h":
    object PyArray_New(type cls, int rank, idx* sizes, int number, idx* strides, void* data, int size, int flags,
                       void* parent)

NUMPY_DTYPES = {dtype: numpy.dtype(name) for name, dtype in DTYPES.items() if name in numpy.sctypeDict}
cdef dict FROM_NUMPY = {theirs: ours for ours, theirs in NUMPY_DTYPES.items()}
cdef dict TYPE_NUMBERS = {ours: theirs.num for ours, theirs in NUMPY_DTYPES.items()}
cdef object numpy_generic = numpy.generic


cdef DType dtype_for(object numpy_dtype):
    dtype = FROM_NUMPY.get(numpy_dtype)
    if dtype is None:
        if not numpy_dtype.isnative:
            raise ValueError("given numpy array has byte order different from the native byte order")
        raise TypeError(f"can't convert np.ndarray of type numpy.{numpy_dtype.type.__name__}. The only supported "
                        f"types are: {', '.join(map(str, FROM_NUMPY))}")
    return dtype


cdef bint has_tensor_strides(cnp.ndarray array) noexcept:
    for i in range(array.ndim):
        if array.shape[i] > 1 and (array.strides[i] < 0 or array.strides[i] % cnp.PyArray_ITEMSIZE(array)):
            return False
    return True


cpdef TensorBase from_numpy(array):
    """A tensor that shares the memory of a NumPy array."""
    cdef Layout layout
    if not cnp.PyArray_Check(array):
        raise TypeError(f"expected np.ndarray (got {type(array).__name__})")
    cdef cnp.ndarray source = <cnp.ndarray>array
    dtype = dtype_for(source.descr)
    if not has_tensor_strides(source):
        raise ValueError("a tensor cannot share an array whose strides are negative or not whole elements: "
                         "pass array.copy() instead")
    layout.rank = source.ndim
    for i in range(layout.rank):
        layout.sizes[i], layout.strides[i] = source.shape[i], abs(source.strides[i]) // dtype.itemsize
    size = extent(layout.sizes, layout.strides, layout.rank) * dtype.itemsize
    memory = foreign_storage(<char*>source.data, size, array, not cnp.PyArray_ISWRITEABLE(source))
    return wrap(memory, dtype, &layout, 0)


cpdef TensorBase from_array(array, dtype=None):
    """Any array or NumPy scalar as a tensor, which shares its memory unless the layout or `dtype` forbids."""
    if not cnp.PyArray_Check(array):
        array = numpy.asarray(array)
    if not (cnp.PyArray_ISNOTSWAPPED(array) and cnp.PyArray_ITEMSIZE(array) and has_tensor_strides(array)):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    tensor = from_numpy(array)
    return tensor if dtype is None or dtype is tensor.dtype else copy_as(tensor, checked_dtype(dtype))


cpdef as_array(tensor):
    """A NumPy array that shares a tensor's memory, whether or not the tensor requires grad."""
    cdef TensorBase source = checked(tensor)
    cdef idx[MAX_RANK] strides
    number = TYPE_NUMBERS.get(source.dtype)
    if number is None:
        raise TypeError(f"Got unsupported ScalarType {source.dtype.name}: NumPy has no such dtype")
    for i in range(source.rank):
        strides[i] = source.strides[i] * source.dtype.itemsize
    array = PyArray_New(cnp.ndarray, source.rank, source.sizes, number, strides, data_of(source), 0,
                        0 if source.memory.read_only else cnp.NPY_ARRAY_WRITEABLE, NULL)
    Py_INCREF(source.memory)
    cnp.PyArray_SetBaseObject(array, source.memory)
    return array


cdef TensorBase scalar_tensor(const Scalar* scalar, DType dtype):
    cdef Layout layout
    layout.rank = 0
    tensor = wrap(new_storage(dtype.itemsize, False), dtype, &layout, 0)
    store_scalar(scalar, tensor.memory.data, dtype.code)
    return tensor


cdef inline bint is_sequence(object data) except -1:
    if type(data) is list or type(data) is tuple:
        return True
    if isinstance(data, (str, bytes)) and len(data):
        raise TypeError(f"a tensor cannot hold {type(data).__name__}")
    return PySequence_Check(data) and not isinstance(data, numpy_generic)


cdef inline object as_block(object data):
    """A tensor for data that has a dtype of its own, or None."""
    if isinstance(data, TensorBase):
        return data
    return from_array(data) if cnp.PyArray_Check(data) and not cnp.PyArray_ISOBJECT(data) else None


cdef int measure(object data, Layout* layout) except -1:
    layout.rank = 0
    while True:
        block = as_block(data)
        if block is not None:
            # In a list, a tensor of one element stands for a number.
            if isinstance(data, TensorBase) and (<TensorBase>block).count == 1:
                return 0
            check_rank(layout.rank + (<TensorBase>block).rank)
            for size in block.shape:
                layout.sizes[layout.rank] = size
                layout.rank += 1
            return 0
        if not is_sequence(data):
            return 0
        if layout.rank == MAX_RANK:
            raise ValueError(f"too many dimensions '{type(data).__name__}'")
        layout.sizes[layout.rank] = len(data)
        layout.rank += 1
        if layout.sizes[layout.rank - 1] == 0:
            return 0
        data = data[0]


cdef DType infer(object data, DType so_far, int depth):
    cdef Scalar scalar
    cdef DType dtype
    if type(data) is list or type(data) is tuple:
        dtype = None
    elif type(data) is not float and type(data) is not int and isinstance(data, numpy_generic):
        dtype = dtype_for(data.dtype)
    elif read_scalar(data, &scalar):
        dtype = default_of(scalar.kind)
    elif (block := as_block(data)) is not None:
        dtype = (<TensorBase>block).dtype
    elif is_sequence(data):
        dtype = None
    else:
        raise RuntimeError(f"Could not infer dtype of {type(data).__name__}")
    if dtype is not None:
        return dtype if so_far is None or so_far is dtype else promote_types(so_far, dtype)
    if depth == 0:
        raise TypeError(f"expected a number, not {type(data).__name__}: the nested sequences have unequal depths")
    for item in data:
        so_far = infer(item, so_far, depth - 1)
    return so_far


cdef int store(object data, TensorBase out, const Layout* layout, int axis, idx offset) except -1:
    cdef Scalar scalar
    cdef Layout rest
    cdef Cell cell
    cdef TensorBase block
    if axis == layout.rank:
        if not read_scalar(data, &scalar):
            block = as_block(data)
            if block is not None and block.count != 1:
                raise ValueError("only one element tensors can be converted to Python scalars")
            read_scalar(float(data) if block is None else load_number(data_of(block), block.dtype), &scalar)
        if out.dtype.kind == INTEGER and not fits(&scalar, out.dtype):
            if out.dtype.is_signed or scalar.kind != INTEGER or not -(1 << <object>(8 * out.dtype.itemsize)) < data < 0:
                raise RuntimeError(f"value {data} cannot be converted to type {out.dtype.name} without overflow")
        store_scalar(&scalar, &cell, out.dtype.code)
        memcpy(out.memory.data + offset * out.dtype.itemsize, &cell, out.dtype.itemsize)
        return 0
    block = None if type(data) is list else as_block(data)
    if block is None and not is_sequence(data):
        raise TypeError(f"not a sequence: expected {layout.sizes[axis]} items at dim {axis}")
    if len(data) != layout.sizes[axis]:
        raise ValueError(f"expected sequence of length {layout.sizes[axis]} at dim {axis} (got {len(data)})")
    if block is None:
        with cython.boundscheck(True):  # converting an item can run code that shortens the list
            for i in range(layout.sizes[axis]):
                store(data[i], out, layout, axis + 1, offset + i * layout.strides[axis])
        return 0
    rest.rank = layout.rank - axis
    memcpy(rest.sizes, &layout.sizes[axis], rest.rank * sizeof(idx))
    if not has_sizes(block, rest.sizes, rest.rank):
        raise ValueError(f"expected an array of shape {list(out.shape[axis:])} at dim {axis}, not {list(block.shape)}")
    dense_strides(&rest, NULL)
    return write_copy(wrap(out.memory, out.dtype, &rest, offset), block)


def from_data(data, dtype=None):
    """A new tensor holding a number, an array, a tensor, or nested sequences of them."""
    cdef Layout layout
    cdef DType element = None if dtype is None else checked_dtype(dtype)
    cdef TensorBase block = as_block(data)
    if block is not None:
        return copy_as(block, block.dtype if element is None else element)
    if element is None and cnp.PyArray_Check(data):
        dtype_for(data.dtype)
    measure(data, &layout)
    if element is None:
        element = infer(data, None, layout.rank) or default_of(FLOATING)
    out = new_dense(&layout, NULL, element, False)
    store(data, out, &layout, 0, 0)
    return out


cdef object nested_list(TensorBase tensor, const char* data, int axis):
    if axis == tensor.rank:
        return load_number(data, tensor.dtype)
    cdef idx step = tensor.strides[axis] * tensor.dtype.itemsize
    return [nested_list(tensor, data + i * step, axis + 1) for i in range(tensor.sizes[axis])]


def tolist(tensor, /):
    """The elements as nested lists of Python numbers; a 0-d tensor gives a number."""
    return nested_list(checked(tensor), data_of(tensor), 0)


def item(tensor, /):
    """The one element as a Python number."""
    cdef TensorBase source = checked(tensor)
    if source.count != 1:
        raise RuntimeError(f"a Tensor with {source.count} elements cannot be converted to Scalar")
    return load_number(data_of(source), source.dtype)
