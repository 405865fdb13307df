"""A caching allocator of 64-byte aligned blocks, guarded by the GIL.

Freed blocks wait in one list per size class, because fresh pages cost more to fault in than most kernels take to
fill them. The cache is trimmed whenever it would lift the footprint far above the most that was ever in use.
"""
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from posix.stdlib cimport posix_memalign

cdef extern from "<sys/mman.h>" nogil:
    """
    #ifndef MADV_HUGEPAGE
    #define MADV_HUGEPAGE MADV_NORMAL
    #endif
    """
    enum: MADV_HUGEPAGE
    int madvise(void* address, size_t length, int advice)
    int __builtin_clzll(unsigned long long value)

cdef extern from *:
    """
    #ifndef BT_SANITIZE
    #define BT_SANITIZE 0
    #endif
    """
    const bint BT_SANITIZE  # blocks are then exact and never cached, so that AddressSanitizer sees every misuse

cdef enum:
    CLASSES = 256
    HUGE_PAGE = 2 << 20
    SLACK = 64 << 20
    MOST_CACHED = 1 << 30

cdef struct SizeClass:
    char* first  # each cached block starts with the address of the next
    size_t size
    uint64_t last_use

cdef SizeClass[CLASSES] classes
cdef size_t in_use = 0, peak = 0, cached = 0
cdef uint64_t clock = 0


cdef inline int step_bits(size_t size) noexcept nogil:
    return 6 if size <= 512 else 61 - __builtin_clzll(size - 1)


cdef size_t block_size(size_t size) noexcept nogil:
    """The bytes really reserved for a request: four classes to each doubling."""
    if BT_SANITIZE:
        return size or 1
    shift = step_bits(size)
    return ((((size or 1) - 1) >> shift) + 1) << shift


cdef inline SizeClass* class_of(size_t block) noexcept:
    shift = step_bits(block)
    return &classes[4 * (shift - 6) + (block >> shift)]


cdef inline char* pop(SizeClass* group) noexcept:
    global cached
    block = group.first
    group.first = (<char**>block)[0]
    cached -= group.size
    return block


cdef void trim(size_t limit) noexcept:
    """Frees cached blocks, least recently used class first, until at most `limit` bytes remain."""
    cdef SizeClass* oldest
    while cached > limit:
        oldest = NULL
        for i in range(CLASSES):
            if classes[i].first != NULL and (oldest == NULL or classes[i].last_use < oldest.last_use):
                oldest = &classes[i]
        while oldest.first != NULL and cached > limit:
            free(pop(oldest))


cdef char* fresh_block(size_t size) noexcept:
    cdef void* block
    if posix_memalign(&block, HUGE_PAGE if size >= HUGE_PAGE else 64, size):
        return NULL
    if size >= HUGE_PAGE:
        madvise(block, size, MADV_HUGEPAGE)
    return <char*>block


cdef char* allocate(size_t size) except NULL:
    global in_use, peak, clock
    cdef char* block = NULL
    cdef size_t reserved = block_size(size), ceiling
    if size < (<size_t>1) << 56:
        group = class_of(reserved)
        clock += 1
        group.last_use = clock
        if group.first != NULL:
            block = pop(group)
        else:
            ceiling = max(peak, in_use + reserved)
            trim(ceiling + ceiling // 4 + SLACK - in_use - reserved)
            block = fresh_block(reserved)
            if block == NULL:
                trim(0)
                block = fresh_block(reserved)
    if block == NULL:
        raise OutOfMemoryError(f"not enough memory: you tried to allocate {size} bytes")
    in_use += reserved
    peak = max(peak, in_use)
    return block


cdef void release(char* block, size_t size) noexcept:
    global in_use, cached
    size = block_size(size)
    in_use -= size
    if BT_SANITIZE:
        free(block)
        return
    group = class_of(size)
    (<char**>block)[0] = group.first
    group.first = block
    group.size = size
    cached += size
    if cached > MOST_CACHED:
        trim(MOST_CACHED)


class OutOfMemoryError(RuntimeError):
    """An allocation could not be met."""


def memory_stats():
    """Bytes in use, the most ever in use, and bytes waiting in the cache."""
    return {"in_use": in_use, "peak": peak, "cached": cached}


def empty_cache():
    """Returns every cached block to the system."""
    trim(0)
