"""The two things that every layer does on every pass: being called, and finding its parameters and children."""
from cpython.object cimport PyObject, PyObject_Call
from cpython.ref cimport Py_DECREF

cdef extern from "Python.h":
    PyObject* ordinary_attribute "_PyObject_GenericGetAttrWithDict"(object, object, PyObject*, int quietly) except? NULL
    object PyObject_GenericGetDict(object, void*)
    ctypedef struct TypeSlots "PyTypeObject":
        object (*tp_getattro)(object, object)

cdef tuple TABLES = ("_parameters", "_modules", "_buffers")
cdef tuple HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")


cdef object find_attribute(object module, object name):
    cdef PyObject* found = ordinary_attribute(module, name, NULL, True)
    if found != NULL:
        value = <object>found
        Py_DECREF(value)
        return value
    cdef dict fields = PyObject_GenericGetDict(module, NULL)
    for key in TABLES:
        table = fields.get(key)
        if type(table) is dict and name in <dict>table:
            return (<dict>table)[name]
    return type(module).__getattr__(module, name)


def speed_up_lookup(cls):
    """Lets a class find members without first raising an AttributeError, as reaching `__getattr__` does.

    The tables are read afresh each time. Python takes the slot back if `__getattr__` is assigned later.
    """
    if not isinstance(cls, type) or not hasattr(cls, "__getattr__"):
        raise TypeError("expected a class that defines __getattr__")
    (<TypeSlots*>cls).tp_getattro = find_attribute


def module_call(call_with_hooks, tuple global_hooks not None):
    """A `__call__` that goes straight to `forward` unless the module or `global_hooks` holds a hook."""
    def __call__(self, /, *args, **kwargs):
        cdef dict fields = PyObject_GenericGetDict(self, NULL)
        for key in HOOKS:
            if fields.get(key, True):
                return call_with_hooks(self, args, kwargs)
        for hooks in global_hooks:
            if hooks:
                return call_with_hooks(self, args, kwargs)
        return PyObject_Call(self.forward, args, kwargs)

    return __call__
