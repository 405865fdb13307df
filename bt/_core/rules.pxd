cimport cython
from cpython.object cimport PyObject

from bt._core.node cimport Node
from bt._core.tensor cimport TensorBase

cdef enum:
    MAX_PARAMETERS = 24


@cython.final
cdef class Rule:
    cdef object function
    cdef int count
    cdef int[MAX_PARAMETERS] sources


@cython.final
cdef class Gradient:
    cdef readonly str name
    cdef int parameters, inputs, outputs
    cdef int[MAX_PARAMETERS] positions
    cdef list rules
    cdef Rule joint
    cdef bint holomorphic


@cython.final
cdef class RuleNode(Node):
    cdef Gradient gradient
    cdef list values
    cdef list lengths
    cdef bint saves_result, holds_tensors

    cdef int keep(self, Rule rule, PyObject** arguments, TensorBase target) except -1
    cdef object evaluate(self, Rule rule, object grad, object needs)
    cdef object finish(self, object result, PyObject** arguments, TensorBase target)


cdef RuleNode start_node(Gradient gradient, PyObject** arguments, TensorBase target)
