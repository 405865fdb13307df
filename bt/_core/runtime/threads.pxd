ctypedef void (*Task)(void* job, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil

cdef int threads_for(Py_ssize_t items, double nanoseconds) noexcept
cdef int parallel_for(Task task, void* job, Py_ssize_t items, double nanoseconds, size_t scratch_bytes) except -1
