# The vector types are declared as scalars so that Cython lets them take + and *. Load and store by pointer cast.
from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef extern from "vector.h" nogil:
    enum:
        VECTOR_BYTES
        TILE_VECTORS

    ctypedef float vf
    ctypedef double vd
    ctypedef uint8_t v128

    void bt_zero(...)
    void bt_splat(...)
    void prefetch "bt_prefetch"(const void* address)
    v128 zip_low "bt_zip_low"(v128 a, v128 b, int size)
    v128 zip_high "bt_zip_high"(v128 a, v128 b, int size)
    float madf "bt_madf"(float a, float b, float c)
    double madd "bt_mad"(double a, double b, double c)
    uint32_t bits "bt_bits"(float x)
    float from_bits "bt_from_bits"(uint32_t x)
    uint64_t bits64 "bt_bits64"(double x)
    double from_bits64 "bt_from_bits64"(uint64_t x)

ctypedef fused vec:
    vf
    vd


cdef inline vec splat(const vec* element) noexcept nogil:
    """The one element at this address, in every lane."""
    cdef vec[1] lanes
    bt_splat(lanes[0], element)
    return lanes[0]
