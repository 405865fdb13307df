cdef void typed_row(str name, int code, void* loop, tuple codes, double nanoseconds)
cdef void row(str name, int code, void* loop, int inputs, double nanoseconds)
cdef void predicate_row(str name, int code, void* loop, int inputs)
