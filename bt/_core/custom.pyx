"""The node of an operation whose backward pass the user wrote."""
cimport cython

from bt._core.dtypes cimport FLOATING
from bt._core.graph cimport Saved, attach, check_overwritable, edge_to, output_of, restore, rewrite_history, save
from bt._core.modes cimport INFERENCE, NO_GRAD, get_modes
from bt._core.node cimport Node
from bt._core.tensor cimport TensorBase, alias_of, checked, is_tracked, version_of, writes_to

from bt._core.copying import fill
from bt._core.tensor import allocate, detached, view_as_class


cdef Py_ssize_t position_in(tuple values, object wanted) noexcept:
    for i in range(len(values)):
        if values[i] is wanted:
            return i
    return -1


cdef bint views_any(TensorBase tensor, tuple values) noexcept:
    for value in values:
        if isinstance(value, TensorBase) and (<TensorBase>value).memory is tensor.memory:
            return True
    return False


cdef object packed_like(object result, list outputs):
    if not isinstance(result, tuple):
        return outputs[0]
    return result._make(outputs) if hasattr(result, "_make") else tuple(outputs)


def gradients_needed(tuple args not None):
    """Whether each argument is a tensor that requires grad."""
    return tuple([isinstance(value, TensorBase) and is_tracked(<TensorBase>value) for value in args])


def unrecorded_result(result, tuple args not None, tuple dirty not None):
    """The result of a call that has no node: an argument returned as it is becomes an untracked view."""
    cdef tuple given = tuple(result) if isinstance(result, tuple) else (result,)
    outputs = [view_as_class(item, type(item)) if isinstance(item, TensorBase) and position_in(args, item) >= 0
               and position_in(dirty, item) < 0 else item for item in given]
    return packed_like(result, outputs)


def start_custom_node(function, context, tuple args not None):
    """The node for a call of a `Function`, or None if the call is not recorded."""
    if get_modes() & (NO_GRAD | INFERENCE):
        return None
    edges = [edge_to(value) for value in args if isinstance(value, TensorBase)]
    if not any(edges):
        return None
    cdef CustomNode node = CustomNode.__new__(CustomNode)
    node.function, node.context, node.edges = function, context, edges
    node.is_tensor = [isinstance(value, TensorBase) for value in args]
    return node


@cython.final
@cython.binding(False)
cdef class CustomNode(Node):
    """Runs `function.backward(context, ...)`. It shows the context's attributes as its own."""

    cdef object function, context
    cdef list is_tensor  # for each argument
    cdef list results  # the shape, dtype and whether it is on the meta device, or None, for each result
    cdef list saved
    cdef bint released

    def __init__(self):
        raise TypeError("a node belongs to an operation, and cannot be created")

    def finish(self, result, tuple args not None, tuple dirty not None, tuple constant not None, tuple kept not None):
        """Makes this the node of the results that are not `constant`, saves the `kept` tensors, and returns them."""
        cdef TensorBase tensor
        cdef bint several = isinstance(result, tuple)
        cdef tuple given = tuple(result) if several else (result,)
        cdef list outputs = list(given)
        for item in dirty:
            if position_in(given, item) < 0:
                raise RuntimeError("Some elements marked as dirty during the forward method were not returned as "
                                   "output. The inputs that are modified inplace must all be outputs of the Function.")
            check_overwritable(checked(item))
        self.results = [None] * len(given)
        for position, item in enumerate(given):
            if not isinstance(item, TensorBase):
                continue
            tensor = <TensorBase>item
            self.results[position] = tensor.shape, tensor.dtype, tensor.memory.data == NULL
            if tensor.dtype.kind < FLOATING or position_in(constant, tensor) >= 0:
                if tensor.tracked or tensor.frozen:
                    outputs[position] = alias_of(tensor)
            else:
                node = output_of(self, position) if several else self
                if position_in(dirty, tensor) >= 0:
                    version_of(tensor).writes = writes_to(tensor) + 1
                    rewrite_history(tensor, node)
                else:
                    outputs[position] = self.adopt(tensor, node, args)
        self.saved = []
        for item in kept:
            position = position_in(given, item)
            if position >= 0 and (item is None or outputs[position] is not item or not checked(item).tracked):
                position = -1
            self.saved.append(None if item is None else save(checked(item), position))
        return packed_like(result, outputs)

    cdef TensorBase adopt(self, TensorBase tensor, Node node, tuple args):
        if tensor.tracked or position_in(args, tensor) >= 0:
            tensor = view_as_class(tensor, type(tensor)) if views_any(tensor, args) else detached(tensor, type(tensor))
        elif tensor.base is not None and not views_any(tensor, args):
            tensor.base = None
        attach(tensor, node)
        tensor.frozen = tensor.base is not None  # following the base would skip this node
        return tensor

    @property
    def saved_tensors(self):
        if self.released:
            raise RuntimeError(
                "Trying to backward through the graph a second time (or directly access saved tensors after they "
                "have already been freed). Specify retain_graph=True if you need to do that.")
        return tuple([None if saved is None else restore(<Saved>saved, self) for saved in self.saved or ()])

    cdef object absent_gradient(self, Py_ssize_t position):
        if self.results[position] is None or not self.context._materialize_grads:
            return None
        return fill(allocate(*self.results[position]), 0)

    cpdef list backward(self, grad, list needs):
        if self.results is None:
            raise RuntimeError("this node has no results")
        if type(grad) is dict:
            grads = [grad[i] if i in grad else self.absent_gradient(i) for i in range(len(self.results))]
            returned = self.function._backward(self.context, *grads)
        else:
            returned = self.function._backward(self.context, grad)
        cdef tuple found = tuple(returned) if isinstance(returned, tuple) else (returned,)
        cdef Py_ssize_t expected = len(self.is_tensor)
        if len(found) < expected or any([extra is not None for extra in found[expected:]]):
            raise RuntimeError(f"function {self.name()} returned an incorrect number of gradients "
                               f"(expected {expected}, got {len(found)})")
        for i in range(expected):
            if found[i] is not None and not self.is_tensor[i]:
                raise RuntimeError(f"function {self.name()} returned a gradient different than None at position "
                                   f"{i + 1}, but the corresponding forward input was not a Variable")
        return [found[i] for i in range(expected) if self.is_tensor[i]]

    cpdef release(self):
        if self.saved:
            self.saved, self.released = None, True

    def output_count(self):
        return len(self.results)

    def name(self):
        return f"{self.function.__name__}Backward"

    def __getattr__(self, name):
        return getattr(self.context, name)
