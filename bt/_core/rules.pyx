"""Gradient rules, and the nodes that run them.

A rule is a function whose parameter names say what it needs: `grad`, `result`, any parameter of the operator, or such
a name followed by `_shape`. Only what the rules of tracked inputs name is saved. An operator that returns values and
indices may ask for `result_indices` alone, which leaves its caller free to overwrite the values.
"""
cimport cython

from bt._core.copying cimport copy_as, overlaps
from bt._core.dtypes cimport COMPLEX, FLOATING
from bt._core.graph cimport Saved, attach, edge_to, output_of, restore, rewrite_history, save
from bt._core.kernels.elements cimport MAX_RANK
from bt._core.tensor cimport alias_of

cdef extern from "Python.h":
    object PyObject_Vectorcall(object function, PyObject** arguments, size_t count, PyObject* names)

cdef enum:  # sources other than the saved values, which are the arguments, their shapes, the result and its indices
    GRAD = -1
    NEEDS = -2


@cython.final
cdef class Rule:
    def __cinit__(self, function, tuple parameters not None):
        code = function.__code__
        sources = {"grad": GRAD, "needs": NEEDS, "result": 2 * len(parameters),
                   "result_indices": 2 * len(parameters) + 1}
        for position, name in enumerate(parameters):
            sources[f"{name}_shape"] = len(parameters) + position
        for position, name in enumerate(parameters):
            sources["grad_" if name == "grad" else name] = position
        wanted = code.co_varnames[:code.co_argcount]
        if len(wanted) > MAX_PARAMETERS or not sources.keys() >= set(wanted):
            raise TypeError(f"a gradient rule asks for {wanted}, but can only have {list(sources)}")
        self.function, self.count = function, len(wanted)
        for position, name in enumerate(wanted):
            self.sources[position] = sources[name]


@cython.final
cdef class Gradient:
    """An operator's rules. A key is a parameter's name, or a tuple of names whose gradients one rule returns.

    Such a joint rule may also ask for `needs`, a bool for each name. The rule of a parameter that is a list of
    tensors returns a list. Of several results, the first `outputs` are differentiable (by default all that are
    floating point), and `grad` is a tuple, with None for those unused, unless `outputs` is 1. `holomorphic` rules
    are written as for real numbers, and get conjugated values when these are complex.
    """

    def __cinit__(self, str name, tuple parameters not None, dict rules not None, outputs=None, holomorphic=False):
        self.name, self.parameters, self.holomorphic, self.rules = name, len(parameters), holomorphic, []
        self.outputs = -1 if outputs is None else outputs
        if not 0 < self.parameters <= MAX_PARAMETERS:
            raise TypeError(f"an operator has from 1 to {<int>MAX_PARAMETERS} parameters")
        for key, function in rules.items():
            rule = Rule(function, parameters)
            if type(key) is tuple:
                if len(rules) > 1:
                    raise TypeError("a joint rule must be the only one")
                self.joint = rule
            for parameter in dict.fromkeys(key) if type(key) is tuple else (key,):
                self.positions[self.inputs] = parameters.index(parameter)
                self.rules.append(rule)
                self.inputs += 1


cdef int check_nesting(int depth) except -1:
    if depth == MAX_RANK:
        raise ValueError(f"an argument has lists nested more than {<int>MAX_RANK} deep, or contains itself")
    return 0


cdef object frozen(RuleNode node, object value, TensorBase target, int depth):
    """An argument as it is now: safe from the in-place write to `target`, and from later changes to a list."""
    cdef TensorBase tensor
    if isinstance(value, TensorBase):
        tensor = <TensorBase>value
        if target is not None and (tensor.memory is target.memory or overlaps(tensor, target)):
            edge = edge_to(tensor)
            tensor = copy_as(tensor, tensor.dtype)
            tensor.node, tensor.tracked = edge, edge is not None
        node.holds_tensors = True
        return save(tensor, -1)
    if type(value) is list or type(value) is tuple:
        check_nesting(depth)
        return tuple([frozen(node, item, target, depth + 1) for item in value])
    return value


cdef object thawed(RuleNode node, object value):
    if type(value) is Saved:
        tensor = restore(<Saved>value, node)
        return tensor.conj() if tensor.dtype.kind == COMPLEX and node.gradient.holomorphic else tensor
    if type(value) is tuple:
        return tuple([thawed(node, item) for item in <tuple>value])
    return value.conjugate() if node.gradient.holomorphic and isinstance(value, complex) else value


cdef object shape_of(object value, int depth):
    if type(value) is list or type(value) is tuple:
        check_nesting(depth)
        return tuple([shape_of(item, depth + 1) for item in value])
    if isinstance(value, TensorBase):
        return (<TensorBase>value).cached_shape or value.shape
    return None if value is None else ()


cdef RuleNode start_node(Gradient gradient, PyObject** arguments, TensorBase target):
    """Takes the inputs' edges and saves the inputs, before the operation runs. None if no gradient can flow."""
    cdef list edges = [None] * gradient.inputs, lengths = None
    cdef size_t needed = 0
    cdef Py_ssize_t filled = 0
    cdef int i
    for i in range(gradient.inputs):
        value = <object>arguments[gradient.positions[i]]
        if type(value) is list or type(value) is tuple:
            lengths = lengths or [-1] * gradient.inputs
            group = [edge_to(item) if isinstance(item, TensorBase) else None for item in value]
            lengths[i] = len(group)
            edges[filled:filled + 1] = group
            filled += len(group)
            needed |= <size_t>any(group) << i
        else:
            edge = edge_to(value) if isinstance(value, TensorBase) else None
            edges[filled] = edge
            filled += 1
            needed |= <size_t>(edge is not None) << i
    if not needed:
        return None
    cdef RuleNode node = RuleNode.__new__(RuleNode)
    node.gradient, node.edges, node.lengths = gradient, edges, lengths
    for i in range(gradient.inputs):
        if needed >> i & 1:
            node.keep(<Rule>gradient.rules[i], arguments, target)
    return node


cdef bint views_an_argument(TensorBase result, PyObject** arguments, int count) noexcept:
    for i in range(count):
        if isinstance(<object>arguments[i], TensorBase) and (<TensorBase>arguments[i]).memory is result.memory:
            return True
    return False


cdef TensorBase fresh_result(TensorBase result, PyObject** arguments, int count):
    """A result that can take a history: no argument itself, and no view of a temporary."""
    if result.base is not None and not views_an_argument(result, arguments, count):
        result.base, result.frozen = None, False
    for i in range(count):
        if arguments[i] == <PyObject*>result:
            return result.view_as(result)
    return result


@cython.final
@cython.binding(False)
cdef class RuleNode(Node):
    def __init__(self):
        raise TypeError("a node belongs to an operation, and cannot be created")

    cdef int keep(self, Rule rule, PyObject** arguments, TensorBase target) except -1:
        cdef int parameters = self.gradient.parameters, source
        for i in range(rule.count):
            source = rule.sources[i]
            if source >= 0 and self.values is None:  # many rules need nothing but the gradient
                self.values = [None] * (2 * parameters + 1)
            if source == 2 * parameters:
                self.saves_result = self.holds_tensors = True
            elif source > 2 * parameters:
                self.values[source:], self.holds_tensors = [None], True
            elif source >= parameters:
                self.values[source] = shape_of(<object>arguments[source - parameters], 0)
            elif source >= 0 and self.values[source] is None:
                self.values[source] = frozen(self, <object>arguments[source], target, 0)
        return 0

    cdef object finish(self, object result, PyObject** arguments, TensorBase target):
        """Makes this the node of the operation's result, or results, and returns them."""
        cdef int parameters = self.gradient.parameters, outputs = self.gradient.outputs, position
        cdef TensorBase tensor
        if isinstance(result, TensorBase):
            tensor = <TensorBase>result
            if tensor.dtype.kind < FLOATING:
                return result
            if target is None:
                tensor = fresh_result(tensor, arguments, parameters)
                attach(tensor, self)
            else:
                rewrite_history(tensor, self)
            if self.saves_result:
                self.values[2 * parameters] = save(tensor, 0)
            return tensor
        results, saved = [], []
        self.values = self.values or [None] * (2 * parameters + 1)
        for position, item in enumerate(result):
            differentiable = isinstance(item, TensorBase) and (outputs < 0 or position < outputs)
            if differentiable and (<TensorBase>item).dtype.kind >= FLOATING:
                item = fresh_result(item, arguments, parameters)
                attach(item, self if outputs == 1 else output_of(self, position))
            if self.saves_result and isinstance(item, TensorBase):
                saved.append(save(item, position) if differentiable else save(alias_of(item), -1))
            else:
                saved.append(None)
            results.append(item)
        self.values[2 * parameters] = tuple(saved[:None if self.saves_result or outputs < 0 else outputs])
        if len(self.values) > 2 * parameters + 1:
            self.values[2 * parameters + 1] = save(alias_of(results[1]), -1)
        return type(result)(results) if not hasattr(result, "_make") else result._make(results)

    cdef object evaluate(self, Rule rule, object grad, object needs):
        cdef PyObject* arguments[MAX_PARAMETERS]
        cdef list values = self.values
        cdef object alive = None
        for i in range(rule.count):
            source = rule.sources[i]
            if source < 0:
                arguments[i] = <PyObject*>(grad if source == GRAD else needs)
                continue
            if values is None:
                raise RuntimeError(
                    "Trying to backward through the graph a second time (or directly access saved tensors after they "
                    "have already been freed). Specify retain_graph=True if you need to do that.")
            value = thawed(self, values[source])
            if value is not values[source]:
                alive = value if alive is None else (value, alive)
            arguments[i] = <PyObject*>value
        return PyObject_Vectorcall(rule.function, arguments, rule.count, NULL)

    cpdef list backward(self, grad, list needs):
        cdef Gradient gradient = self.gradient
        cdef list grads = []
        cdef Py_ssize_t start = 0, length
        if gradient is None or needs is None or len(needs) != len(self.edges):
            raise ValueError("backward needs one flag for each edge")
        if type(grad) is dict:
            grad = tuple([grad.get(position) for position in range(self.output_count() or max(grad) + 1)])
        if gradient.joint is not None:
            return list(self.evaluate(gradient.joint, grad, needs))
        for i in range(gradient.inputs):
            length = -1 if self.lengths is None else self.lengths[i]
            if length < 0:
                grads.append(self.evaluate(<Rule>gradient.rules[i], grad, None) if needs[start] else None)
                start += 1
            else:
                wanted = needs[start:start + length]
                grads += self.evaluate(<Rule>gradient.rules[i], grad, wanted) if any(wanted) else [None] * length
                start += length
        return grads

    cpdef release(self):
        if self.holds_tensors:
            self.values = None

    def output_count(self):
        """How many results take a gradient; 0 if that went with the saved values."""
        if self.shape is not None or self.gradient is None:
            return 1
        if self.gradient.outputs >= 0:
            return self.gradient.outputs
        return 0 if self.values is None else len(self.values[2 * self.gradient.parameters] or ())

    def name(self):
        return "Node" if self.gradient is None else self.gradient.name
