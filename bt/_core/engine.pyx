"""The backward pass. Nodes run youngest first, which is both a valid order and always the same one."""
cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport _Py_REFCNT

from bt._core.dtypes cimport COMPLEX
from bt._core.graph cimport AccumulateGrad
from bt._core.layout cimport is_dense
from bt._core.modes cimport IGNORE_SUBCLASSES, NO_GRAD, get_modes, set_modes
from bt._core.node cimport Node, Output
from bt._core.tensor cimport TensorBase, alias_of, checked, has_sizes, new_like

import os
import threading


class Running(threading.local):
    backward_pass = None  # the innermost one on this thread


running = Running()
cdef object accumulating  # threads may share a leaf, and a large addition lets go of the GIL


def renew_lock():
    """A forked child must not wait for a thread that was not copied."""
    global accumulating
    accumulating = threading.RLock()


renew_lock()
os.register_at_fork(after_in_child=renew_lock)


@cython.final
@cython.freelist(64)
cdef class Pending:
    """A node and the sum of the gradients that have reached it."""

    cdef Node node
    cdef object grad


cdef inline Py_ssize_t sequence_at(list heap, Py_ssize_t place) noexcept:
    return (<Pending>heap[place]).node.sequence


cdef int push(list heap, Pending pending) except -1:
    """`heapq` would box every key, which costs as much as a small node's whole step."""
    cdef Py_ssize_t place = len(heap)
    heap.append(pending)
    while place and sequence_at(heap, (place - 1) // 2) < pending.node.sequence:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = pending
    return 0


cdef Pending pop_youngest(list heap):
    cdef Pending youngest = <Pending>heap[0], last = <Pending>heap.pop()
    cdef Py_ssize_t place = 0, child
    while (child := 2 * place + 1) < len(heap):
        child += child + 1 < len(heap) and sequence_at(heap, child + 1) > sequence_at(heap, child)
        if sequence_at(heap, child) < last.node.sequence:
            break
        heap[place] = heap[child]
        place = child
    if heap:
        heap[place] = last
    return youngest


cdef bint is_unshared(PyObject* grad) noexcept:
    """Whether one reference holds the only way to these elements, so that they may be reused."""
    if _Py_REFCNT(grad) != 1 or (<TensorBase>grad).tracked or not (<TensorBase>grad).memory.reserved:
        return False
    cdef PyObject* base = <PyObject*>(<TensorBase>grad).base
    cdef PyObject* memory = <PyObject*>(<TensorBase>grad).memory
    if not is_dense((<TensorBase>grad).sizes, (<TensorBase>grad).strides, (<TensorBase>grad).rank):
        return False
    if base == <PyObject*>None:
        return _Py_REFCNT(memory) == 1
    return _Py_REFCNT(memory) == 2 and _Py_REFCNT(base) == 1 and (<TensorBase>base).count == (<TensorBase>grad).count


cdef bint expands_to(tuple shape, TensorBase grad) except -1:
    cdef Py_ssize_t added = grad.rank - len(shape)
    for i in range(len(shape) if added >= 0 else 0):
        if shape[i] != 1 and shape[i] != grad.sizes[added + i]:
            return False
    return added >= 0


cdef TensorBase conformed(TensorBase grad, Node node):
    """A gradient in the shape and dtype of the node's tensor: this is where broadcasting is undone."""
    cdef bint same = len(node.shape) == grad.rank
    for i in range(grad.rank if same else 0):
        same &= grad.sizes[i] == <Py_ssize_t>node.shape[i]
    if not same:
        if not expands_to(node.shape, grad):
            raise RuntimeError(f"invalid gradient for {node.name()}: got {list(grad.shape)} but expected shape "
                               f"compatible with {list(node.shape)}")
        grad = checked(grad.sum_to_size(node.shape))
    if grad.dtype is not node.dtype:
        grad = checked((grad.real if grad.dtype.kind == COMPLEX != node.dtype.kind else grad).to(node.dtype))
    return grad


cdef bint laid_out_alike(TensorBase a, TensorBase b) noexcept:
    for i in range(a.rank):
        if a.sizes[i] > 1 and a.strides[i] != b.strides[i]:
            return False
    return True


cdef int accumulate(TensorBase leaf, Pending pending, bint create_graph) except -1:
    cdef bint unshared = is_unshared(<PyObject*>pending.grad)
    cdef TensorBase grad = <TensorBase>pending.grad
    if not has_sizes(grad, leaf.sizes, leaf.rank):
        raise RuntimeError(f"a leaf of size {list(leaf.shape)} got a gradient of size {list(grad.shape)}")
    if leaf.gradient is not None:
        leaf.gradient = checked(leaf.gradient + grad if create_graph else leaf.gradient.add_(grad))
    elif unshared and grad.dtype is leaf.dtype and laid_out_alike(grad, leaf):
        leaf.gradient = grad if grad.base is None else alias_of(grad)
    else:
        leaf.gradient = checked(new_like(leaf, leaf.dtype).copy_(grad))
    return 0


cdef set nodes_leading_to(list roots, dict wanted):
    """The nodes that are wanted or have a path to one that is."""
    cdef Node node
    cdef set seen = set(roots), useful = set()
    cdef list stack = list(seen)
    cdef Py_ssize_t oldest = min([(<Node>node).sequence for node in wanted], default=0)
    while stack:
        for node in (<Node>stack.pop()).edges or ():
            if node is not None and node.sequence >= oldest and node not in seen:
                seen.add(node)
                stack.append(node)
    for _, node in sorted([(node.sequence, node) for node in seen]):
        if node in wanted or node.edges and not useful.isdisjoint(node.edges):
            useful.add(node)
    return useful


@cython.final
@cython.binding(False)
cdef class Pass:
    cdef dict waiting  # by node
    cdef list heap  # of the same Pendings, the youngest node on top
    cdef dict wanted
    cdef set useful
    cdef list roots, callbacks
    cdef readonly bint retain_graph, create_graph, accumulates

    def __init__(self):
        raise TypeError("a pass is started by run_backward")

    @property
    def is_partial(self):
        """Whether the pass was asked for some gradients only."""
        return self.wanted is not None

    def when_done(self, callback):
        """Calls a function of no arguments once every node has run."""
        self.callbacks = self.callbacks or []
        self.callbacks.append(callback)

    def reached(self, nodes):
        """Those of the nodes to which this pass has a path."""
        wanted = dict.fromkeys([<Node?>node for node in nodes if node is not None])
        return wanted.keys() & (nodes_leading_to(self.roots, wanted) if self.useful is None else self.useful)

    cdef Pending pending_for(self, Node node):
        cdef Pending pending = self.waiting.get(node)
        if pending is None:
            pending = self.waiting[node] = Pending.__new__(Pending)
            pending.node = node
            push(self.heap, pending)
        return pending

    cdef int deliver(self, Node node, TensorBase grad) except -1:
        if node.shape is None:
            raise TypeError(f"{node.name()} stands for no single tensor")
        grad = conformed(grad, node)
        pending = self.pending_for(node)
        if pending.grad is None:
            pending.grad = grad
        elif not self.create_graph and is_unshared(<PyObject*>pending.grad):
            pending.grad.add_(grad)
        else:
            pending.grad = checked(pending.grad + grad)
        return 0

    cdef int step(self, Pending pending) except -1:
        cdef Node node = pending.node, edge
        cdef TensorBase leaf = (<AccumulateGrad>node).variable if type(node) is AccumulateGrad else None
        hooks = node.hooks
        tensor_hooks = hooks if leaf is None else leaf._hooks
        if tensor_hooks is not None and node.shape is not None:
            pending.grad = checked(tensor_hooks.on_gradient(pending.grad))
        if self.wanted is not None and node in self.wanted and not (self.accumulates and leaf is not None):
            self.wanted[node] = pending.grad
        if type(node) is Output:
            if self.useful is None or (<Output>node).parent in self.useful:
                parent = self.pending_for((<Output>node).parent)
                parent.grad = parent.grad or {}
                parent.grad[(<Output>node).position] = pending.grad
            return 0
        if leaf is not None:
            if self.accumulates and leaf.tracked and leaf.node is None:
                if hooks is not None:
                    pending.grad = checked(hooks.before(node, pending.grad))
                with accumulating:
                    accumulate(leaf, pending, self.create_graph)
                if tensor_hooks is not None:
                    tensor_hooks.on_accumulated(leaf)
                if hooks is not None:
                    hooks.after(node, [], pending.grad)
            return 0
        cdef list needs = [edge is not None and (self.useful is None or edge in self.useful) for edge in node.edges]
        if not any(needs):
            return 0
        cdef list grads = node.backward(pending.grad, needs) if hooks is None else hooks.run(node, pending.grad, needs)
        if grads is None or len(grads) != len(needs):
            raise RuntimeError(f"{node.name()} returned the wrong number of gradients: expected {len(needs)}")
        if not self.retain_graph:
            node.release()
        pending.grad = None
        for i in range(len(needs)):
            if needs[i] and grads[i] is not None:
                self.deliver(<Node>node.edges[i], checked(grads[i]))
        return 0


def run_backward(list roots not None, list grads not None, bint retain_graph, bint create_graph, list targets=None,
                 bint accumulates=True):
    """Sends gradients from the root nodes back through the graph.

    With `targets`, only the paths to those nodes run, and the gradient that reaches each is returned. If the pass
    `accumulates`, leaves take theirs in `grad` instead.
    """
    cdef Pass run = Pass.__new__(Pass)
    cdef Node node
    for node in roots + (targets or []):
        if node is None:
            raise TypeError("expected a node, not None")
    run.waiting, run.heap, run.roots = {}, [], list(roots)
    run.retain_graph, run.create_graph, run.accumulates = retain_graph, create_graph, accumulates
    if targets is not None:
        run.wanted = dict.fromkeys(targets)
        run.useful = nodes_leading_to(roots, run.wanted)
    modes = get_modes()
    outer, running.backward_pass = running.backward_pass, run
    set_modes((modes & ~NO_GRAD if create_graph else modes | NO_GRAD) | IGNORE_SUBCLASSES)
    try:
        for node, grad in zip(roots, grads):
            if run.useful is None or node in run.useful:
                run.deliver(node, checked(grad))
        while run.heap:
            pending = pop_youngest(run.heap)
            del run.waiting[pending.node]
            run.step(pending)
        for callback in run.callbacks or ():
            callback()
    finally:
        set_modes(modes)
        running.backward_pass = outer
    return None if targets is None else [run.wanted[node] for node in targets]
