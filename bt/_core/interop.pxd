from bt._core.dtypes cimport DType
from bt._core.scalars cimport Scalar
from bt._core.tensor cimport TensorBase


cdef TensorBase scalar_tensor(const Scalar* scalar, DType dtype)
cpdef TensorBase from_numpy(array)
cpdef TensorBase from_array(array, dtype=*)
cpdef as_array(tensor)
