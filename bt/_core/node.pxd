cimport cython

from bt._core.dtypes cimport DType


@cython.trashcan(True)
cdef class Node:
    cdef readonly Py_ssize_t sequence
    cdef readonly list edges
    cdef readonly tuple shape
    cdef readonly DType dtype
    cdef public object hooks
    cdef object __weakref__

    cpdef list backward(self, grad, list needs)
    cpdef release(self)


@cython.final
cdef class Output(Node):
    cdef readonly Node parent
    cdef readonly int position
