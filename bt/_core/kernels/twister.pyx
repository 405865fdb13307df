"""The Mersenne Twister, and the ways in which PyTorch turns its words into samples."""
from libc cimport math
from libc.stdint cimport int32_t, uint8_t

from bt._core.kernels cimport elementary
from bt._core.kernels.elements cimport FLOAT32, FLOAT64, mad, number, real
from bt._core.runtime.threads cimport parallel_for
from bt._core.runtime.vector cimport from_bits64, madf

cdef enum:
    LAG = 397
    BLOCK = 512

cdef struct Normals:
    char* data
    int code
    double mean, std


cdef void seed(Twister* twister, uint32_t value) noexcept nogil:
    for i in range(STATE_WORDS):
        twister.state[i] = value
        value = 1812433253U * (value ^ value >> 30) + i + 1
    twister.position, twister.has_normal = STATE_WORDS, False


cdef inline uint32_t mixed(uint32_t word, uint32_t following, uint32_t far) noexcept nogil:
    return far ^ (word & 0x80000000U | following & 0x7FFFFFFFU) >> 1 ^ (0U - (following & 1U)) & 0x9908B0DFU


cdef void twist(uint32_t* state) noexcept nogil:
    cdef idx i
    for i in range(STATE_WORDS - LAG):
        state[i] = mixed(state[i], state[i + 1], state[i + LAG])
    for i in range(STATE_WORDS - LAG, STATE_WORDS - 1):
        state[i] = mixed(state[i], state[i + 1], state[i + LAG - STATE_WORDS])
    state[STATE_WORDS - 1] = mixed(state[STATE_WORDS - 1], state[0], state[LAG - 1])


cdef void draw(Twister* twister, uint32_t* restrict out, idx n) noexcept nogil:
    cdef uint32_t word
    while n:
        if twister.position == STATE_WORDS:
            twist(twister.state)
            twister.position = 0
        count = min(n, <idx>(STATE_WORDS - twister.position))
        words = &twister.state[twister.position]
        for i in range(count):
            word = words[i] ^ words[i] >> 11
            word ^= word << 7 & 0x9D2C5680U
            word ^= word << 15 & 0xEFC60000U
            out[i] = word ^ word >> 18
        twister.position += count
        out += count
        n -= count


cdef inline double unit_double(uint32_t high, uint32_t low) noexcept nogil:
    """The low 53 bits over 2^53. Each word is laid into a mantissa, as AVX2 cannot convert 64-bit integers."""
    return ((from_bits64(0x41E0000000000000ULL | high & 0x1FFFFFU) - 2147483648.5)
            + from_bits64(0x3FE0000000000000ULL | low))


cdef double next_double(Twister* twister) noexcept nogil:
    cdef uint32_t[2] words
    draw(twister, words, 2)
    return unit_double(words[0], words[1])


cdef double next_normal(Twister* twister) noexcept nogil:
    twister.has_normal = not twister.has_normal
    if not twister.has_normal:
        return twister.normal
    angle = 2 * math.M_PI * next_double(twister)
    radius = math.sqrt(-2 * math.log1p(-next_double(twister)))
    twister.normal = radius * math.sin(angle)
    return radius * math.cos(angle)


cdef void uniforms(Twister* twister, real* out, idx n, real low, real high) noexcept nogil:
    cdef uint32_t[2 * BLOCK] words
    cdef real value
    while n:
        count = min(n, <idx>BLOCK)
        draw(twister, words, count * sizeof(real) // 4)
        for i in range(count):
            if real is float:
                value = <float><int32_t>(words[i] & 0xFFFFFFU) * <float>(1.0 / 16777216)
            else:
                value = unit_double(words[2 * i], words[2 * i + 1])
            value = mad(value, high - low, low)
            out[i] = low if value == high else value
        out += count
        n -= count


cdef void fill_uniform(Twister* twister, char* out, idx n, int code, double low, double high) noexcept nogil:
    if code == FLOAT32:
        uniforms[float](twister, <float*>out, n, <float>low, <float>high)
    else:
        uniforms[double](twister, <double*>out, n, low, high)


cdef inline void trials(Twister* twister, number* out, idx n, double p, number value) noexcept nogil:
    cdef uint32_t[2 * BLOCK] words
    cdef int64_t limit = <int64_t>math.ceil(p * 9007199254740992.0)
    while n:
        count = min(n, <idx>BLOCK)
        draw(twister, words, 2 * count)
        for i in range(count):
            out[i] = value if (<int64_t>(words[2 * i] & 0x1FFFFFU) << 32 | words[2 * i + 1]) < limit else 0
        out += count
        n -= count


cdef void fill_bernoulli(Twister* twister, char* out, idx n, int code, double p, double value) noexcept nogil:
    """Writes `value` with probability p, and otherwise 0, as float32, float64 or bytes."""
    if code == FLOAT32:
        trials[float](twister, <float*>out, n, p, <float>value)
    elif code == FLOAT64:
        trials[double](twister, <double*>out, n, p, value)
    else:
        trials[uint8_t](twister, <uint8_t*>out, n, p, 1)


cdef inline uint32_t remainder(uint32_t word, uint32_t span, double inverse) noexcept nogil:
    """`word % span` for a span below 2^28, with no integer division. The estimate is off by one at most."""
    cdef int32_t rest = <int32_t>(word - <uint32_t><int64_t>(word * inverse) * span)
    return rest + (span if rest < 0 else 0) - (span if rest >= <int32_t>span else 0)


cdef void fill_integers(Twister* twister, int64_t* out, idx n, int64_t low, uint64_t span, bint wide) noexcept nogil:
    """Integers in [low, low + span), from two words each if `wide`. A span of 0 means 2^64."""
    cdef uint32_t[2 * BLOCK] words
    cdef uint64_t word
    cdef double inverse = 1.0 / span
    while n:
        count = min(n, <idx>BLOCK)
        draw(twister, words, count << wide)
        if not wide and 0 < span < 1 << 28:
            for i in range(count):
                out[i] = low + remainder(words[i], span, inverse)
        else:
            for i in range(count):
                word = <uint64_t>words[2 * i] << 32 | words[2 * i + 1] if wide else words[i]
                out[i] = low + (word % span if span else word)
        out += count
        n -= count


cdef void fill_permutation(Twister* twister, int64_t* out, idx n) noexcept nogil:
    cdef uint32_t[BLOCK] words
    cdef idx done = 0, i, j
    for i in range(n):
        out[i] = i
    while done < n - 1:
        count = min(n - 1 - done, <idx>BLOCK)
        draw(twister, words, count)
        for i in range(count):  # dividing first lets the swaps' cache misses overlap
            words[i] %= <uint32_t>min(n - done - i, <idx>0xFFFFFFFFU)
        for i in range(done, done + count):
            j = i + words[i - done]
            out[i], out[j] = out[j], out[i]
        done += count


cdef inline float sine_of_turn(float turn) noexcept nogil:
    """sin(2 pi turn) for |turn| <= 1/2."""
    cdef float size = math.fabsf(turn)
    cdef float x = (<float>0.5 - size if size > <float>0.25 else size) * <float>(2 * math.M_PI), z = x * x
    cdef float p = madf(madf(madf(madf(-2.3889859e-8, z, 2.7525562e-6), z, -1.9840874e-4), z, 8.333331e-3), z,
                        -0.16666667)
    return math.copysignf(madf(p * z, x, x), turn)


cdef inline void box_muller(real* data, idx blocks, real mean, real std) noexcept nogil:
    """Turns each block of 16 uniforms into normals: element j gives a radius, and j + 8 its angle."""
    cdef real radius, turn, cosine, sine
    for block in range(blocks):
        values = data + 16 * block
        for j in range(8):
            radius, turn = <real>-2.0 * elementary.log(<real>1.0 - values[j]), values[j + 8]
            if real is float:
                turn = turn - <float>1.0 if turn > <float>0.5 else turn
                radius = math.sqrtf(radius)
                cosine, sine = sine_of_turn(<float>0.25 - math.fabsf(turn)), sine_of_turn(turn)
            else:
                radius, cosine, sine = math.sqrt(radius), math.cos(2 * math.M_PI * turn), math.sin(2 * math.M_PI * turn)
            values[j], values[j + 8] = mad(radius * cosine, std, mean), mad(radius * sine, std, mean)


cdef void normal_blocks(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    cdef Normals* normals = <Normals*>job
    if normals.code == FLOAT32:
        box_muller[float](<float*>normals.data + 16 * begin, end - begin, <float>normals.mean, <float>normals.std)
    else:
        box_muller[double](<double*>normals.data + 16 * begin, end - begin, normals.mean, normals.std)


cdef int fill_normal(Twister* twister, char* out, idx n, int code, double mean, double std) except -1:
    """16 or more normals. A ragged tail draws the last 16 again."""
    cdef double[16] tail
    cdef int size = 4 if code == FLOAT32 else 8, i
    cdef Normals body = Normals(out, code, mean, std), last = Normals(<char*>&tail[0], code, mean, std)
    fill_uniform(twister, out, n, code, 0, 1)
    if n % 16:  # drawn now, as other threads may use the generator once the GIL is released
        fill_uniform(twister, last.data, 16, code, 0, 1)
    parallel_for(normal_blocks, &body, n // 16, n * (1.5 if code == FLOAT32 else 25.0), 0)
    if n % 16:
        normal_blocks(&last, 0, 1, NULL)
        for i in range(16 * size):
            out[(n - 16) * size + i] = last.data[i]
    return 0
