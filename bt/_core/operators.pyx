"""Operators: the callables behind every public function and method.

One operator serves the function, the method, the in-place form and `out=`. Every call enters through `enter`, the
one place where tensor subclasses and tracing tools can take over.
"""
cimport cython
from cpython.object cimport PyTypeObject

from bt._core.copying cimport copy_as, copy_into
from bt._core.graph cimport check_overwritable
from bt._core.interop cimport from_array
from bt._core.modes cimport IGNORE_SUBCLASSES, INFERENCE, INTERCEPT_ALL, NO_GRAD, get_modes, set_modes
from bt._core.rules cimport MAX_PARAMETERS, RuleNode, start_node
from bt._core.scalars cimport Scalar, read_scalar
from bt._core.tensor cimport check_writable, checked, has_sizes, is_tracked, version_of

import sys
from types import MethodType

from numpy import ndarray

from bt._core.tensor import Tensor

cdef extern from "Python.h":
    object PyObject_Vectorcall(object function, PyObject** values, size_t count, PyObject* keywords)
    Py_ssize_t PyVectorcall_NARGS(size_t count)
    PyObject** PySequence_Fast_ITEMS(object sequence)
    unsigned long Py_TPFLAGS_HAVE_VECTORCALL, Py_TPFLAGS_HEAPTYPE, Py_TPFLAGS_METHOD_DESCRIPTOR
    ctypedef struct TypeSlots "PyTypeObject":
        Py_ssize_t tp_vectorcall_offset
        unsigned long tp_flags

cdef dict NUMPY_NAMES = {"axis": "dim", "keepdims": "keepdim", "x": "input", "a": "input", "x1": "input", "x2": "other"}
cdef object REQUIRED = object(), tensor_class = Tensor, array_class = ndarray
cdef object interceptor = None
cdef set overriding = set()


def set_interceptor(function):
    """Names the `function(operator, args, kwargs)` that takes the calls of INTERCEPT_ALL and of overriding types."""
    global interceptor
    interceptor = function


def register_overriding_type(cls):
    """Sends every call with an instance of this class among its arguments to the interceptor."""
    overriding.add(cls)


cdef inline Py_ssize_t value_count(Call call) noexcept:
    return call.positional + (0 if call.keywords == NULL else len(<tuple>call.keywords))


cdef inline Call call_of(tuple values, Py_ssize_t positional, tuple keywords) noexcept:
    cdef PyObject* names = <PyObject*>keywords if keywords else NULL
    return Call(PySequence_Fast_ITEMS(values), positional, names)


cdef tuple unpacked(Call call):
    names = () if call.keywords == NULL else <tuple>call.keywords
    return (tuple([<object>call.values[i] for i in range(call.positional)]),
            {name: <object>call.values[call.positional + <Py_ssize_t>i] for i, name in enumerate(names)})


cdef inline bint overrides(object value) except -1:
    if type(value) is tensor_class or not (<TypeSlots*>(<PyObject*>value).ob_type).tp_flags & Py_TPFLAGS_HEAPTYPE:
        return False
    return type(value) in overriding


cdef bint overridden(Call call) except -1:
    for i in range(value_count(call)):
        value = <object>call.values[i]
        if type(value) is list or type(value) is tuple:
            for item in value:
                if overrides(item):
                    return True
        elif overrides(value):
            return True
    return False


cdef bint meets_new_overrider(Call call) except -1:
    """Registers the arguments' classes that have `__torch_function__` without being tensors, and so are unknown."""
    before = len(overriding)
    for i in range(value_count(call)):
        value = <object>call.values[i]
        for item in value if type(value) is list or type(value) is tuple else (value,):
            if not isinstance(item, TensorBase) and hasattr(type(item), "__torch_function__"):
                overriding.add(type(item))
    return len(overriding) > before


cdef bint records(Call call) except -1:
    """Whether grad mode is on and any argument, or any tensor in a list, is tracked."""
    if get_modes() & (NO_GRAD | INFERENCE):
        return False
    for i in range(value_count(call)):
        value = <object>call.values[i]
        if isinstance(value, TensorBase):
            if is_tracked(<TensorBase>value):
                return True
        elif type(value) is list or type(value) is tuple:
            for item in value:
                if isinstance(item, TensorBase) and is_tracked(<TensorBase>item):
                    return True
    return False


cdef object enter(Operator operator, PyObject** values, size_t count, PyObject* keywords):
    cdef Call call = Call(values, PyVectorcall_NARGS(count), keywords)
    if interceptor is not None:
        modes = get_modes()
        if modes & INTERCEPT_ALL or overriding and not modes & IGNORE_SUBCLASSES and overridden(call):
            args, kwargs = unpacked(call)
            return interceptor(operator, args, kwargs)
    try:
        if keywords != NULL and (call.positional == 0 or not operator.translated.isdisjoint(<object>keywords)):
            return run_translated(operator, call)
        return operator.run(call, None)
    except (TypeError, AttributeError):  # looking only now keeps the search off the fast path
        if not meets_new_overrider(call):
            raise
    return enter(operator, values, count, keywords)


cdef object run_translated(Operator operator, Call call):
    """Takes `out=` and NumPy's names for parameters out of the keywords."""
    args, kwargs = unpacked(call)
    for name in operator.translated & kwargs.keys() - {"out"}:
        if NUMPY_NAMES[name] in kwargs:
            raise TypeError(f"{operator.__name__}() got both '{name}' and '{NUMPY_NAMES[name]}'")
        kwargs[NUMPY_NAMES[name]] = kwargs.pop(name)
    out = kwargs.pop("out", None) if "out" in operator.translated else None
    if not args and operator.positional and operator.parameters[0] in kwargs:
        args = (kwargs.pop(operator.parameters[0]),)
    values, names = (*args, *kwargs.values()), tuple(kwargs)
    call = call_of(values, len(args), names)
    if out is None:
        return operator.run(call, None)
    outs = (out,)
    if records(call) or records(call_of(outs, 1, None)):
        raise RuntimeError(f"{operator.__name__}(): functions with out=... arguments don't support automatic "
                           "differentiation, but one of the arguments requires grad.")
    return operator.run_into(call, out)


cdef int check_result_fits(TensorBase result, TensorBase target) except -1:
    if result.dtype.kind > target.dtype.kind:
        raise RuntimeError(f"result type {result.dtype.name} can't be cast to the desired output type "
                           f"{target.dtype.name}")
    if not has_sizes(result, target.sizes, target.rank):
        raise RuntimeError(f"output with shape {list(target.shape)} doesn't match the broadcast shape "
                           f"{list(result.shape)}")
    return 0


cdef tuple with_first(Call call, object first):
    return (first, *[<object>call.values[i] for i in range(1, value_count(call))])


@cython.binding(False)
cdef class Operator:
    """A function of tensors written with other operators, which give it its gradient."""

    def __cinit__(self, *args, **kwargs):
        self.entry, self.parameters, self.defaults, self.translated = <void*>enter, (), (), frozenset()
        self.variadic = -1

    def __init__(self, function):
        code = function.__code__
        names = code.co_varnames
        count = code.co_argcount + code.co_kwonlyargcount
        given, keyword_defaults = function.__defaults__ or (), function.__kwdefaults__ or {}
        defaults = (REQUIRED,) * (code.co_argcount - len(given)) + given
        defaults += tuple([keyword_defaults.get(name, REQUIRED) for name in names[code.co_argcount:count]])
        if code.co_flags & 4:  # *args
            self.variadic, defaults, count = count, (*defaults, ()), count + 1
        self.function, self.parameters, self.defaults = function, names[:count], defaults
        self.positional = code.co_argcount
        foreign = {name for name, ours in NUMPY_NAMES.items() if ours in self.parameters}
        self.translated = frozenset(foreign | {"out"}) - set(self.parameters)
        self.__name__ = self.__qualname__ = function.__name__
        self.__doc__, self.__wrapped__, self.__module__ = function.__doc__, function, function.__module__

    def __call__(self, *args, **kwargs):
        values, names = (*args, *kwargs.values()), tuple(kwargs)
        call = call_of(values, len(args), names)
        return enter(self, call.values, call.positional, call.keywords)

    def __get__(self, instance, owner):
        return self if instance is None else MethodType(self, instance)

    def __repr__(self):
        return f"<operator {self.__name__}>"

    def __reduce__(self):
        name = self.__name__
        if getattr(sys.modules.get(self.__module__), name, None) is self:
            return name
        if getattr(tensor_class, name, None) is self:
            return getattr, (tensor_class, name)
        raise TypeError(f"cannot pickle the operator {name}, which is neither in {self.__module__} nor a method")

    cdef object run(self, Call call, TensorBase target):
        """Returns the result, or with a target (which is also the first argument) writes it there."""
        if target is None:
            return PyObject_Vectorcall(self.function, call.values, call.positional, call.keywords)
        if records(call):  # whatever the steps save must outlive the write
            check_overwritable(target)
            values = tuple([target.clone() if value is target else value for value in with_first(call, target)])
            call.values = PySequence_Fast_ITEMS(values)
        result = checked(self.run(call, None))
        check_result_fits(result, target)
        return target.copy_(result)

    cdef object run_into(self, Call call, object out):
        results = self.run(call, None)
        if isinstance(results, TensorBase):
            return fill_out(results, checked(out))
        if not isinstance(out, (tuple, list)) or len(out) != len(results):
            raise TypeError(f"{self.__name__}(): out must be a tuple of {len(results)} tensors")
        filled = [fill_out(checked(result), checked(tensor)) for result, tensor in zip(results, out)]
        return results._make(filled) if hasattr(results, "_make") else type(results)(filled)

    cdef object bind(self, Call call, PyObject** bound):
        """Fills in a value for every parameter. The caller must keep what this returns while it uses them."""
        cdef Py_ssize_t count = len(self.parameters), given = min(call.positional, self.positional), i
        rest = None
        if count > MAX_PARAMETERS:
            raise TypeError(f"{self.__name__}() has too many parameters")
        for i in range(count):
            bound[i] = call.values[i] if i < given else NULL
        if self.variadic >= 0:
            rest = tuple([<object>call.values[i] for i in range(given, call.positional)])
            bound[self.variadic] = <PyObject*>rest
        elif call.positional > given:
            raise TypeError(f"{self.__name__}() takes {given} positional arguments but {call.positional} were given")
        for i in range(value_count(call) - call.positional):
            name = (<tuple>call.keywords)[i]
            if name not in self.parameters or bound[<Py_ssize_t>self.parameters.index(name)] != NULL:
                raise TypeError(f"{self.__name__}() got an unexpected or repeated keyword argument '{name}'")
            bound[<Py_ssize_t>self.parameters.index(name)] = call.values[call.positional + i]
        for i in range(given, count):
            if bound[i] == NULL:
                if self.defaults[i] is REQUIRED:
                    raise TypeError(f"{self.__name__}() missing required argument '{self.parameters[i]}'")
                bound[i] = <PyObject*>self.defaults[i]
        return rest


cdef TensorBase fill_out(TensorBase result, TensorBase out):
    if result.dtype.kind <= out.dtype.kind and not has_sizes(out, result.sizes, result.rank):
        out.resize_(result.shape)
    check_result_fits(result, out)
    return out.copy_(result)


cdef class Primitive(Operator):
    """An operator with gradient rules of its own. Its function runs unrecorded.

    If it `mutates`, the function writes to its first argument, and the out-of-place form hands it a copy. A result
    that shares an argument's storage is a view of it. Parameters that have no rule are constants.
    """

    def __init__(self, function, rules=None, *, outputs=None, holomorphic=False, mutates=False, node_name=None):
        super().__init__(function)
        self.mutates = mutates
        if rules:
            name = node_name or function.__name__.title().replace("_", "") + "Backward0"
            self.gradient = Gradient(name, self.parameters, rules, outputs, holomorphic)

    cdef object compute(self, Call call, TensorBase target):
        if self.mutates and target is None:
            if call.positional == 0:
                raise TypeError(f"{self.__name__}() missing required argument '{self.parameters[0]}'")
            target = checked(<object>call.values[0])
            target = copy_as(target, target.dtype)
            values = with_first(call, target)
            call.values = PySequence_Fast_ITEMS(values)
        result = PyObject_Vectorcall(self.function, call.values, call.positional, call.keywords)
        if target is None:
            return result
        if not self.mutates:
            check_result_fits(checked(result), target)
            copy_into(target, result)
        return target

    cdef object run(self, Call call, TensorBase target):
        cdef PyObject* bound[MAX_PARAMETERS]
        cdef RuleNode node = None
        cdef bint recording = records(call)
        if target is not None:
            check_writable(target)
            writes = version_of(target).writes
        if not recording:
            result = self.compute(call, target)
        else:
            if target is not None:
                check_overwritable(target)
            if self.gradient is not None:
                _rest = self.bind(call, bound)
                node = start_node(self.gradient, bound, target)
            modes = get_modes()
            set_modes(modes | NO_GRAD)
            try:
                result = self.compute(call, target)
            finally:
                set_modes(modes)
        if target is not None:
            version_of(target).writes = writes + 1
        return result if node is None else node.finish(result, bound, target)


@cython.final
cdef class Selector(Operator):
    """An operator whose function only chooses: it returns another operator, followed by that one's arguments."""

    cdef tuple choose(self, Call call):
        choice = PyObject_Vectorcall(self.function, call.values, call.positional, call.keywords)
        if type(choice) is not tuple or not choice or not isinstance((<tuple>choice)[0], Operator):
            raise TypeError(f"{self.__name__}() chose no operator")
        return <tuple>choice

    cdef object run(self, Call call, TensorBase target):
        choice = self.choose(call)
        return (<Operator>choice[0]).run(Call(PySequence_Fast_ITEMS(choice) + 1, len(choice) - 1, NULL), target)

    cdef object run_into(self, Call call, object out):
        choice = self.choose(call)
        return (<Operator>choice[0]).run_into(Call(PySequence_Fast_ITEMS(choice) + 1, len(choice) - 1, NULL), out)


cdef class Form(Operator):
    cdef readonly Operator operator

    def __init__(self, Operator operator not None, str name not None):
        self.operator, self.parameters, self.positional = operator, operator.parameters, operator.positional
        self.translated = operator.translated - {"out"}
        vars(self).update(vars(operator), __name__=name, __qualname__=name)

    cdef Operator inner(self):
        if self.operator is None:
            raise TypeError("this operator was never initialised")
        return self.operator


@cython.final
cdef class InPlace(Form):
    """The form of an operator that writes its result to its first argument."""

    cdef object run(self, Call call, TensorBase target):
        if call.positional == 0:
            raise TypeError(f"{self.__name__}() needs a tensor to write to")
        return self.inner().run(call, checked(<object>call.values[0]))


@cython.final
cdef class Infix(Form):
    """A binary operator as a special method, which leaves operands of unknown types to their own class."""

    cdef bint reflected

    def __init__(self, operator, name, reflected=False):
        super().__init__(operator, name)
        self.reflected = reflected

    cdef object run(self, Call call, TensorBase target):
        cdef PyObject* operands[2]
        cdef Scalar scalar
        if call.positional != 2 or call.keywords != NULL:
            raise TypeError(f"{self.__name__}() takes exactly one argument")
        other = <object>call.values[1]
        if not (isinstance(other, TensorBase) or read_scalar(other, &scalar)):
            if not isinstance(other, array_class):
                return NotImplemented
            other = from_array(other)
        operands[self.reflected], operands[not self.reflected] = call.values[0], <PyObject*>other
        call.values = operands
        return self.inner().run(call, None)


def enable_vectorcall(type cls not None):
    """Lets CPython call a compiled class of operators without building a tuple or a bound method."""
    cdef Operator example = Operator.__new__(Operator)
    if not issubclass(cls, Operator):
        raise TypeError("not a class of operators")
    slots = <TypeSlots*><PyTypeObject*>cls
    slots.tp_vectorcall_offset = <char*>&example.entry - <char*><PyObject*>example
    slots.tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR


for kind in (Operator, Primitive, Selector, InPlace, Infix):
    enable_vectorcall(kind)
