# Element types as kernels see them.
from libc.stdint cimport int32_t, int64_t, uint8_t

from bt._core.runtime.vector cimport madd, madf

ctypedef Py_ssize_t idx

cdef enum:
    MAX_RANK = 64

cdef enum:  # dtype codes, grouped by item size
    BOOL
    UINT8
    INT8
    FLOAT8_E4M3FN
    FLOAT8_E4M3FNUZ
    FLOAT8_E5M2
    FLOAT8_E5M2FNUZ
    FLOAT8_E8M0FNU
    FLOAT4_E2M1FN_X2
    INT16
    UINT16
    FLOAT16
    BFLOAT16
    INT32
    UINT32
    FLOAT32
    COMPLEX32
    INT64
    UINT64
    FLOAT64
    COMPLEX64
    COMPLEX128
    DTYPES

ctypedef fused real:
    float
    double

ctypedef fused integer:
    uint8_t
    int32_t
    int64_t

# The types with loops of their own. The others are converted to one of these in blocks.
ctypedef fused number:
    uint8_t
    int32_t
    int64_t
    float
    double


cdef inline int item_size(int code) noexcept nogil:
    return 1 << ((code >= INT16) + (code >= INT32) + (code >= INT64) + (code >= COMPLEX128))


cdef inline int code_of(number _example) noexcept nogil:
    if number is uint8_t:
        return UINT8
    elif number is int32_t:
        return INT32
    elif number is int64_t:
        return INT64
    elif number is float:
        return FLOAT32
    else:
        return FLOAT64


cdef inline int widened(int code) noexcept nogil:
    """The `number` type that holds every value of this one, or the code itself where there is none."""
    if code == BOOL:
        return UINT8
    if code == INT8 or code == INT16 or code == UINT16:
        return INT32
    if code == UINT32:
        return INT64
    if code == FLOAT16 or code == BFLOAT16 or FLOAT8_E4M3FN <= code <= FLOAT8_E8M0FNU:
        return FLOAT32
    return code


cdef inline number mad(number a, number b, number c) noexcept nogil:
    if number is float:
        return madf(a, b, c)
    elif number is double:
        return madd(a, b, c)
    else:
        return a * b + c


cdef inline number greater_of(number a, number b) noexcept nogil:
    """The maximum, or NaN if either is."""
    return b if (b > a) | (b != b) else a


cdef inline number lesser_of(number a, number b) noexcept nogil:
    return b if (b < a) | (b != b) else a


cdef inline idx ceil_div(idx a, idx b) noexcept nogil:
    return (a + b - 1) // b
