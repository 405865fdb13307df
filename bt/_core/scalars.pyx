"""Python and NumPy numbers, to and from single elements."""
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.math cimport fabs, isfinite
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from bt._core.dtypes cimport BOOLEAN, COMPLEX, FLOATING, INTEGER, dtype_of
from bt._core.kernels.cast cimport convert, convertible
from bt._core.kernels.elements cimport BFLOAT16, BOOL, COMPLEX128, FLOAT16, FLOAT32, FLOAT64, INT64, UINT64

import numpy

cdef object numpy_bool = numpy.bool_, numpy_integer = numpy.integer
cdef object numpy_floating = numpy.floating, numpy_complex = numpy.complexfloating


cdef bint read_scalar(object number, Scalar* scalar) except -1:
    """Returns False for anything that is not a number."""
    cdef int overflow
    if type(number) is not int and isinstance(number, float):
        scalar.code, scalar.kind, scalar.value.parts[0] = FLOAT64, FLOATING, number
    elif number is True or number is False:
        scalar.code, scalar.kind, scalar.value.integer = BOOL, BOOLEAN, 0
        (<uint8_t*>&scalar.value)[0] = number is True
    elif isinstance(number, int):
        scalar.code, scalar.kind = INT64, INTEGER
        scalar.value.integer = PyLong_AsLongLongAndOverflow(number, &overflow)
        if overflow:
            scalar.code, scalar.value.integer = UINT64, <int64_t><uint64_t>number
    elif isinstance(number, complex):
        scalar.code, scalar.kind = COMPLEX128, COMPLEX
        scalar.value.parts[0], scalar.value.parts[1] = number.real, number.imag
    elif isinstance(number, numpy_floating):
        return read_scalar(float(number), scalar)
    elif isinstance(number, numpy_integer):
        return read_scalar(int(number), scalar)
    elif isinstance(number, numpy_bool):
        return read_scalar(bool(number), scalar)
    else:
        return isinstance(number, numpy_complex) and read_scalar(complex(number), scalar)
    return True


cdef int check_convertible(int code) except -1:
    if not convertible(code):
        raise NotImplementedError(f"values of {dtype_of(code)} are not implemented")
    return 0


cdef int store_scalar(const Scalar* scalar, void* out, int code) except -1:
    if code == FLOAT32 and scalar.code == FLOAT64:
        (<float*>out)[0] = <float>scalar.value.parts[0]
    else:
        check_convertible(code)
        convert(1, out, code, &scalar.value, scalar.code)
    return 0


cdef bint fits(const Scalar* scalar, DType dtype) noexcept:
    """Whether a number lies in a dtype's range."""
    cdef double value = scalar.value.parts[0], limit
    cdef int width = 8 * dtype.itemsize - dtype.is_signed
    if scalar.kind == BOOLEAN or dtype.kind == BOOLEAN or dtype.kind == COMPLEX:
        return True
    if scalar.kind == COMPLEX and scalar.value.parts[1] != 0:
        return False
    if scalar.kind == INTEGER and dtype.kind == INTEGER and dtype.itemsize == 8:
        return scalar.code == dtype.code or scalar.value.integer >= 0
    if scalar.kind == INTEGER:
        value = <double>scalar.value.integer if scalar.code == INT64 else <double><uint64_t>scalar.value.integer
    if dtype.kind == INTEGER:
        limit = 2.0 * <double>((<uint64_t>1) << (width - 1))
        return (-limit if dtype.is_signed else 0) <= value < limit
    if not isfinite(value) or dtype.code not in (FLOAT16, BFLOAT16, FLOAT32):
        return True
    return fabs(value) <= (65504.0 if dtype.code == FLOAT16 else 3.4028235677973366e38)


cdef object load_number(const void* data, DType dtype):
    cdef Cell aligned, cell
    memcpy(&aligned, data, dtype.itemsize)
    if dtype.code == FLOAT32:
        return (<float*>&aligned)[0]
    if dtype.kind == BOOLEAN:
        return (<uint8_t*>&aligned)[0] != 0
    if dtype.code == UINT64:
        return <uint64_t>aligned.integer
    check_convertible(dtype.code)
    convert(1, &cell, INT64 if dtype.kind == INTEGER else FLOAT64 if dtype.kind == FLOATING else COMPLEX128, &aligned,
            dtype.code)
    if dtype.kind == INTEGER:
        return cell.integer
    return cell.parts[0] if dtype.kind == FLOATING else complex(cell.parts[0], cell.parts[1])
