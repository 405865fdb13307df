# Writing outputs that are too large for the cache, without first reading their lines.
from libc.string cimport memcpy

from bt._core.kernels.elements cimport idx
from bt._core.runtime.vector cimport v128

cdef extern from "vector.h" nogil:
    void bt_stream(void* address, v128 value)
    void finish_streaming "bt_stream_fence"()
    long bt_last_cache_bytes()


cdef inline idx streaming_threshold() noexcept nogil:
    """The bytes from which an output, with an input as large, pushes itself out of the last cache."""
    cdef idx cache = bt_last_cache_bytes()
    return (cache if cache > 0 else 32 << 20) * 3 // 4


cdef inline void stream_bytes(char* out, const char* source, idx count) noexcept nogil:
    """A task that calls this must end with `finish_streaming`."""
    cdef idx head = min(<idx>(-<size_t>out & 63), count), body = (count - head) // 64 * 64, i
    if head:
        memcpy(out, source, head)
    for i in range(body // 16):
        bt_stream(out + head + 16 * i, (<const v128*>(source + head))[i])
    if head + body < count:
        memcpy(out + head + body, source + head + body, count - head - body)
