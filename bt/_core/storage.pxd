cimport cython
from libc.stdint cimport uint64_t


cdef class Version:
    cdef uint64_t writes


@cython.final
@cython.no_gc
cdef class Storage(Version):
    cdef char* data  # NULL on the meta device
    cdef readonly Py_ssize_t nbytes
    cdef size_t reserved  # bytes that came from the allocator; 0 for foreign memory
    cdef readonly object owner
    cdef readonly bint read_only
    cdef object __weakref__

    cdef int grow(self, Py_ssize_t nbytes) except -1


cdef Storage new_storage(Py_ssize_t nbytes, bint meta)
cdef Storage foreign_storage(char* data, Py_ssize_t nbytes, object owner, bint read_only)
