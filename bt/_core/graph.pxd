cimport cython
from libc.stdint cimport uint64_t

from bt._core.node cimport Node
from bt._core.tensor cimport TensorBase


@cython.final
@cython.no_gc_clear
cdef class AccumulateGrad(Node):
    cdef readonly TensorBase variable


@cython.final
@cython.freelist(64)
cdef class Saved:
    cdef object value
    cdef uint64_t writes
    cdef object unpack_hook
    cdef Node edge
    cdef int position
    cdef object output  # a weak reference to the Output of a result that is one of several


cpdef Node edge_to(tensor)
cdef Saved save(TensorBase tensor, int position)
cdef TensorBase restore(Saved saved, Node owner)
cdef int attach(TensorBase tensor, Node node) except -1
cdef Node output_of(Node parent, int position)
cdef int check_overwritable(TensorBase target) except -1
cdef int rewrite_history(TensorBase target, Node node) except -1
