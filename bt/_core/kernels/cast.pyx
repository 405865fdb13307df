"""Converts contiguous elements between dtypes. Rare pairs go through a third type, a block at a time."""
from libc.math cimport INFINITY, NAN, ldexp
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from bt._core.kernels.elements cimport (
    BFLOAT16, BOOL, COMPLEX64, COMPLEX128, DTYPES, FLOAT8_E4M3FN, FLOAT8_E4M3FNUZ, FLOAT8_E5M2, FLOAT8_E5M2FNUZ,
    FLOAT8_E8M0FNU, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, code_of, idx,
    item_size, number, real, widened,
)
from bt._core.runtime.vector cimport bits, from_bits

cdef extern from "vector.h" nogil:
    enum:
        HALF_LANES "BT_HALF_LANES"
    void widen_halves "bt_widen_halves"(float* out, const uint16_t* source)
    void narrow_floats "bt_narrow_floats"(uint16_t* out, const float* source)

ctypedef void (*Conversion)(idx n, void* out, const void* source) noexcept nogil

ctypedef fused plain:
    uint8_t
    int8_t
    int16_t
    uint16_t
    int32_t
    uint32_t
    int64_t
    uint64_t
    float
    double

ctypedef fused hub:
    int32_t
    int64_t
    float
    double

ctypedef fused narrow:
    uint8_t
    uint16_t

cdef enum:
    BLOCK = 512

cdef struct Float8:
    int mantissa_bits, bias
    uint32_t largest, overflow, nan  # codes without a sign; a `nan` of 0x80 takes the place of negative zero

cdef Conversion[DTYPES][DTYPES] direct  # [source][out]
cdef Float8[DTYPES] float8_formats
cdef float[DTYPES][256] float8_values


cdef void to_hub(idx n, hub* restrict out, const plain* source) noexcept nogil:
    for i in range(n):
        out[i] = <hub>source[i]


cdef void truncate(idx n, narrow* restrict out, const int32_t* source) noexcept nogil:
    for i in range(n):
        out[i] = <narrow>source[i]


cdef void to_bool(idx n, uint8_t* restrict out, const number* source) noexcept nogil:
    for i in range(n):
        out[i] = source[i] != 0


cdef void to_uint64(idx n, uint64_t* out, const double* source) noexcept nogil:
    for i in range(n):
        out[i] = <uint64_t>source[i] if source[i] >= 0 else <uint64_t><int64_t>source[i]


cdef void from_bfloat16(idx n, float* restrict out, const uint16_t* source) noexcept nogil:
    for i in range(n):
        out[i] = from_bits(<uint32_t>source[i] << 16)


cdef void to_bfloat16(idx n, uint16_t* restrict out, const float* source) noexcept nogil:
    cdef uint32_t word, rounded
    for i in range(n):
        word = bits(source[i])
        rounded = word + 0x7FFFU + (word >> 16 & 1U)
        out[i] = (rounded if source[i] == source[i] else 0x7FC00000U) >> 16


cdef void from_float16(idx n, float* restrict out, const uint16_t* source) noexcept nogil:
    cdef uint32_t word, magnitude, normal, subnormal
    while HALF_LANES and n >= HALF_LANES:
        widen_halves(out, source)
        out, source, n = out + HALF_LANES, source + HALF_LANES, n - HALF_LANES
    for i in range(n):
        word = source[i]
        magnitude = (word & 0x7FFFU) << 13
        normal = magnitude + (0x70000000U if magnitude >= 0x0F800000U else 0x38000000U)
        subnormal = bits(from_bits(magnitude + 0x38800000U) - from_bits(0x38800000U))
        normal |= 0x00400000U if magnitude > 0x0F800000U else 0U  # a NaN comes out quiet, as from the processor
        out[i] = from_bits((subnormal if magnitude < 0x00800000U else normal) | (word & 0x8000U) << 16)


cdef void to_float16(idx n, uint16_t* restrict out, const float* source) noexcept nogil:
    cdef uint32_t word, magnitude, normal, subnormal, special
    while HALF_LANES and n >= HALF_LANES:
        narrow_floats(out, source)
        out, source, n = out + HALF_LANES, source + HALF_LANES, n - HALF_LANES
    for i in range(n):
        word = bits(source[i])
        magnitude = word & 0x7FFFFFFFU
        normal = (magnitude - 0x38000000U + 0xFFFU + (magnitude >> 13 & 1U)) >> 13
        # Adding one half makes the float adder round away the bits that a subnormal cannot keep.
        subnormal = bits(from_bits(magnitude) + <float>0.5) - 0x3F000000U
        special = 0x7E00U | magnitude >> 13 & 0x1FFU if magnitude > 0x7F800000U else 0x7C00U
        normal = subnormal if magnitude < 0x38800000U else normal
        out[i] = (special if magnitude >= 0x47800000U else normal) | (word >> 16 & 0x8000U)


cdef inline bint is_float8(int code) noexcept nogil:
    return FLOAT8_E4M3FN <= code <= FLOAT8_E8M0FNU


cdef void from_float8(idx n, float* out, const uint8_t* source, int code) noexcept nogil:
    for i in range(n):
        out[i] = float8_values[code][source[i]]


cdef void to_float8(idx n, uint8_t* restrict out, const float* source, Float8 kind) noexcept nogil:
    """Rounds to nearest even, as `to_float16` does."""
    cdef int dropped = 23 - kind.mantissa_bits
    cdef uint32_t rebias = (127 - kind.bias) << 23, least_normal = rebias + (1U << 23)
    cdef uint32_t adder = least_normal + (dropped << 23), magnitude, code, subnormal
    for i in range(n):
        magnitude = bits(source[i]) & 0x7FFFFFFFU
        code = (magnitude - rebias + (1U << dropped - 1) - 1U + (magnitude >> dropped & 1U)) >> dropped
        subnormal = bits(from_bits(magnitude) + from_bits(adder)) - adder
        code = subnormal if magnitude < least_normal else code
        code = kind.overflow if code > kind.largest else code
        code = kind.nan if magnitude > 0x7F800000U else code
        out[i] = 0 if (code == 0) & (kind.nan == 0x80U) else code | bits(source[i]) >> 24 & 0x80U


cdef void to_exponent(idx n, uint8_t* restrict out, const float* source) noexcept nogil:
    cdef uint32_t magnitude
    for i in range(n):
        magnitude = bits(source[i]) & 0x7FFFFFFFU
        out[i] = 0 if magnitude <= 0x00400000U else min((magnitude + 0x00400000U) >> 23, 255U)


cdef void to_complex(idx n, real* restrict out, const real* source) noexcept nogil:
    for i in range(n):
        out[2 * i] = source[i]
        out[2 * i + 1] = 0


cdef void real_part(idx n, real* restrict out, const real* source) noexcept nogil:
    for i in range(n):
        out[i] = source[2 * i]


cdef void complex_to_bool(idx n, uint8_t* out, const double* source) noexcept nogil:
    for i in range(n):
        out[i] = source[2 * i] != 0 or source[2 * i + 1] != 0


cdef void widen_complex(idx n, void* out, const void* source) noexcept nogil:
    direct[FLOAT32][FLOAT64](2 * n, out, source)


cdef void narrow_complex(idx n, void* out, const void* source) noexcept nogil:
    direct[FLOAT64][FLOAT32](2 * n, out, source)


cdef void copy_words(idx n, void* out, const void* source) noexcept nogil:
    memcpy(out, source, 8 * n)


cdef int stopover(int source, int out) noexcept nogil:
    """The type to pass through where no loop joins the two."""
    if source == COMPLEX64:
        return COMPLEX128 if out == BOOL else FLOAT32
    if source == COMPLEX128 or out == COMPLEX128:
        return FLOAT64
    if widened(source) == FLOAT32 and source != FLOAT32 or widened(out) == FLOAT32 or out == COMPLEX64:
        return FLOAT32
    if out == UINT64 and source == FLOAT32:
        return FLOAT64
    if source == INT64 or source == FLOAT32 and out != UINT32:
        return INT32
    return INT64


cdef bint convertible(int code) noexcept nogil:
    return direct[code][FLOAT32] != NULL or code == COMPLEX128 or is_float8(code)


cdef void convert(idx n, void* out, int out_code, const void* source, int source_code) noexcept nogil:
    """Both codes must be equal or `convertible`."""
    cdef double[BLOCK * 2] block
    cdef idx done = 0, count
    if out_code == source_code:
        memcpy(out, source, n * item_size(out_code))
    elif direct[source_code][out_code] != NULL:
        direct[source_code][out_code](n, out, source)
    elif out_code == FLOAT32 and is_float8(source_code):
        from_float8(n, <float*>out, <const uint8_t*>source, source_code)
    elif source_code == FLOAT32 and is_float8(out_code):
        to_float8(n, <uint8_t*>out, <const float*>source, float8_formats[out_code])
    else:
        middle = stopover(source_code, out_code)
        while done < n:
            count = min(n - done, <idx>BLOCK)
            convert(count, block, middle, <const char*>source + done * item_size(source_code), source_code)
            convert(count, <char*>out + done * item_size(out_code), out_code, block, middle)
            done += count


cdef void join(int source, int out, void* conversion) noexcept:
    direct[source][out] = <Conversion>conversion


cdef void join_hub(hub example) noexcept:
    code = code_of(example)
    join(BOOL, code, <void*>to_hub[hub, uint8_t])
    join(UINT8, code, <void*>to_hub[hub, uint8_t])
    join(INT8, code, <void*>to_hub[hub, int8_t])
    join(INT16, code, <void*>to_hub[hub, int16_t])
    join(UINT16, code, <void*>to_hub[hub, uint16_t])
    join(INT32, code, <void*>to_hub[hub, int32_t])
    join(UINT32, code, <void*>to_hub[hub, uint32_t])
    join(INT64, code, <void*>to_hub[hub, int64_t])
    join(UINT64, code, <void*>to_hub[hub, uint64_t])
    join(FLOAT32, code, <void*>to_hub[hub, float])
    join(FLOAT64, code, <void*>to_hub[hub, double])
    join(code, BOOL, <void*>to_bool[hub])


cdef void define_float8(int code, Float8 kind) noexcept:
    cdef int exponent, mantissa, scale = -kind.bias - kind.mantissa_bits
    cdef uint32_t byte
    cdef float value
    float8_formats[code] = kind
    for byte in range(128):
        exponent, mantissa = byte >> kind.mantissa_bits, byte & (1 << kind.mantissa_bits) - 1
        value = ldexp(mantissa + (1 << kind.mantissa_bits if exponent else 0), max(exponent, 1) + scale)
        value = value if byte <= kind.largest else INFINITY if byte == kind.overflow else NAN
        float8_values[code][byte], float8_values[code][byte + 128] = value, -value
    float8_values[code][kind.nan] = NAN


cdef void define_exponents() noexcept:
    cdef int byte
    for byte in range(256):
        float8_values[<int>FLOAT8_E8M0FNU][byte] = ldexp(1, byte - 127) if byte < 255 else NAN
    join(FLOAT32, FLOAT8_E8M0FNU, <void*>to_exponent)


define_float8(FLOAT8_E4M3FN, Float8(3, 7, 0x7E, 0x7E, 0x7F))
define_float8(FLOAT8_E4M3FNUZ, Float8(3, 8, 0x7F, 0x80, 0x80))
define_float8(FLOAT8_E5M2, Float8(2, 15, 0x7B, 0x7C, 0x7F))
define_float8(FLOAT8_E5M2FNUZ, Float8(2, 16, 0x7F, 0x80, 0x80))
define_exponents()
join_hub[int32_t](0)
join_hub[int64_t](0)
join_hub[float](0)
join_hub[double](0)
join(UINT8, BOOL, <void*>to_bool[uint8_t])
join(BOOL, UINT8, <void*>to_bool[uint8_t])
join(INT32, UINT8, <void*>truncate[uint8_t])
join(INT32, INT8, <void*>truncate[uint8_t])
join(INT32, UINT16, <void*>truncate[uint16_t])
join(INT32, INT16, <void*>truncate[uint16_t])
join(INT64, UINT32, <void*>to_hub[int32_t, int64_t])
join(INT64, UINT64, <void*>copy_words)
join(FLOAT64, UINT64, <void*>to_uint64)
join(BFLOAT16, FLOAT32, <void*>from_bfloat16)
join(FLOAT32, BFLOAT16, <void*>to_bfloat16)
join(FLOAT16, FLOAT32, <void*>from_float16)
join(FLOAT32, FLOAT16, <void*>to_float16)
join(FLOAT32, COMPLEX64, <void*>to_complex[float])
join(FLOAT64, COMPLEX128, <void*>to_complex[double])
join(COMPLEX64, FLOAT32, <void*>real_part[float])
join(COMPLEX128, FLOAT64, <void*>real_part[double])
join(COMPLEX128, BOOL, <void*>complex_to_bool)
join(COMPLEX64, COMPLEX128, <void*>widen_complex)
join(COMPLEX128, COMPLEX64, <void*>narrow_complex)
