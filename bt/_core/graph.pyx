"""Joins tensors to the autograd graph: edges, saved tensors, and histories rewritten by in-place operations."""
cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport _Py_REFCNT

from bt._core.dtypes cimport FLOATING
from bt._core.layout cimport tuple_of
from bt._core.modes cimport NO_GRAD, PACK_SAVED, get_modes, set_modes
from bt._core.node cimport Output
from bt._core.tensor cimport alias_of, checked, is_tracked, writes_to

import threading
import weakref

from bt._core.view_history import geometry_of, split_gradient

# While the PACK_SAVED mode is on, `packing.hooks` is this thread's (pack, unpack) pair.
packing = threading.local()
cdef object observer = None


def set_observer(function):
    """Names a `function(node)`, or None, to call as each node gets a result."""
    global observer
    observer = function


@cython.final
@cython.no_gc_clear
@cython.binding(False)
cdef class AccumulateGrad(Node):
    """Where a leaf's gradient ends up. The engine does the adding."""

    def __init__(self):
        raise TypeError("an AccumulateGrad node belongs to a leaf, and cannot be created")

    def __dealloc__(self):
        if self.variable is not None and self.variable.accumulator == <PyObject*>self:
            self.variable.accumulator = NULL

    def name(self):
        return "torch::autograd::AccumulateGrad"


@cython.final
@cython.binding(False)
cdef class CopySlices(Node):
    """The history of a base after an in-place operation on one of its views."""

    cdef tuple base, view

    cpdef list backward(self, grad, list needs):
        return split_gradient(grad, self.base, self.view)

    def name(self):
        return "torch::autograd::CopySlices"


@cython.final
@cython.freelist(64)
cdef class Saved:
    """A tensor kept for the backward pass, with the count of writes that it must still have then."""


cdef bint is_shape_of(tuple shape, TensorBase tensor) except -1:
    if len(shape) != tensor.rank:
        return False
    for i in range(tensor.rank):
        if <Py_ssize_t>shape[i] != tensor.sizes[i]:
            return False
    return True


cpdef Node edge_to(tensor):
    """The node that takes this tensor's gradient, or None if it needs none."""
    cdef TensorBase source = checked(tensor)
    cdef AccumulateGrad leaf
    if not is_tracked(source):
        return None
    if source.node is not None:
        return source.node
    # An accumulator with no references is waiting its turn to be freed.
    if source.accumulator != NULL and _Py_REFCNT(source.accumulator) > 0:
        leaf = <AccumulateGrad>source.accumulator
    else:
        leaf = AccumulateGrad.__new__(AccumulateGrad)
        leaf.variable, source.accumulator = source, <PyObject*>leaf
    if leaf.shape is None or not is_shape_of(leaf.shape, source):
        leaf.shape = tuple_of(source.sizes, source.rank)
    leaf.dtype = source.dtype
    return leaf


cdef Saved save(TensorBase tensor, int position):
    """Keeps an input (position -1), or one of a node's results, which would own the node if kept as it is."""
    cdef Saved saved = Saved.__new__(Saved)
    saved.value = tensor if position < 0 else alias_of(tensor)
    saved.writes, saved.position = writes_to(tensor), position
    if position >= 0 and type(tensor.node) is Output:
        saved.output = weakref.ref(tensor.node)
    modes = get_modes()
    if modes & PACK_SAVED:
        pack, saved.unpack_hook = packing.hooks
        saved.edge = edge_to(tensor) if position < 0 else None
        set_modes(modes & ~PACK_SAVED | NO_GRAD)
        try:
            saved.value = pack(saved.value)
        finally:
            set_modes(modes)
    return saved


cdef TensorBase restore(Saved saved, Node owner):
    cdef TensorBase tensor
    if saved.unpack_hook is not None:
        tensor = alias_of(checked(saved.unpack_hook(saved.value)))
        tensor.node, tensor.tracked = saved.edge, saved.edge is not None
    else:
        tensor = checked(saved.value)
        if writes_to(tensor) != saved.writes:
            raise RuntimeError(
                f"one of the variables needed for gradient computation has been modified by an inplace operation: "
                f"a tensor of size {list(tensor.shape)} saved by {owner.name()} is at version {writes_to(tensor)}; "
                f"expected version {saved.writes} instead.")
    if saved.position >= 0 and not get_modes() & NO_GRAD and tensor.dtype.kind >= FLOATING:
        tensor = alias_of(tensor)
        if owner.shape is None:
            owner = (saved.output and saved.output()) or output_of(owner, saved.position)
        tensor.node, tensor.tracked = owner, True
        if owner.shape is None:
            attach(tensor, owner)
    return tensor


cdef tuple shared_shape(TensorBase tensor, list edges):
    """The tensor's sizes. An input usually has the same, and sharing its tuple saves time and memory."""
    cdef Node first = <Node>edges[0] if edges else None
    if first is not None and first.shape is not None and is_shape_of(first.shape, tensor):
        return first.shape
    return tuple_of(tensor.sizes, tensor.rank)


cdef int attach(TensorBase tensor, Node node) except -1:
    """Makes a tensor the result of a node."""
    node.shape, node.dtype = shared_shape(tensor, node.edges), tensor.dtype
    tensor.node, tensor.tracked, tensor.frozen, tensor.history_version = node, True, False, writes_to(tensor)
    if observer is not None:
        observer((<Output>node).parent if type(node) is Output else node)
    return 0


cdef Node output_of(Node parent, int position):
    cdef Output output = Output.__new__(Output)
    output.parent, output.position, output.edges = parent, position, [parent]
    return output


cdef int check_overwritable(TensorBase target) except -1:
    """Refuses, before anything is written, a recorded in-place operation whose history could not be kept."""
    if target.frozen and target.node is not None:
        raise RuntimeError(f"The output of {target.grad_fn.name()} is a view and is being modified inplace, which "
                           "would override its custom backward. Clone it first.")
    if target.frozen:
        raise RuntimeError("A view was created in no_grad mode and is being modified inplace with grad mode enabled.")
    if target.tracked and target.node is None:
        raise RuntimeError("a leaf Variable that requires grad is being used in an in-place operation.")
    if target.base is not None and target.base.tracked and target.base.node is None:
        raise RuntimeError("a view of a leaf Variable that requires grad is being used in an in-place operation.")
    return 0


cdef int rewrite_history(TensorBase target, Node node) except -1:
    """Makes a tensor that was just overwritten the result of a node. Its base and sibling views follow."""
    cdef CopySlices slices
    cdef TensorBase base = target.base
    cdef Node before = target.node if base is None else base.node
    cdef Node view_before = None if base is None else target.node
    attach(target, node)
    if base is not None and base.dtype.kind >= FLOATING:
        slices = CopySlices.__new__(CopySlices)
        slices.base, slices.view, slices.edges = geometry_of(base), geometry_of(target), [before, node]
        attach(base, slices)
        target.node = view_before or node  # `follow_base` hands its retained gradient on
        target.follow_base()
    if before is not None and before.hooks is not None:
        before.hooks.overwritten(node if base is None else base.node)
    return 0
