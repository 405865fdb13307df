from cpython.object cimport PyObject

from bt._core.rules cimport Gradient
from bt._core.tensor cimport TensorBase

cdef struct Call:  # arguments as CPython's vectorcall passes them
    PyObject** values
    Py_ssize_t positional
    PyObject* keywords  # the names of the values after the positional ones, or NULL


cdef class Operator:
    cdef void* entry
    cdef dict __dict__
    cdef object __weakref__
    cdef readonly object function
    cdef readonly tuple parameters
    cdef tuple defaults
    cdef int positional, variadic
    cdef frozenset translated

    cdef object run(self, Call call, TensorBase target)
    cdef object run_into(self, Call call, object out)
    cdef object bind(self, Call call, PyObject** bound)


cdef class Primitive(Operator):
    cdef Gradient gradient
    cdef bint mutates

    cdef object compute(self, Call call, TensorBase target)


cdef bint records(Call call) except -1
cdef int check_result_fits(TensorBase result, TensorBase target) except -1
