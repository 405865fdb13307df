cdef size_t block_size(size_t size) noexcept nogil
cdef char* allocate(size_t size) except NULL
cdef void release(char* block, size_t size) noexcept
