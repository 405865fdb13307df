"""Nodes of the autograd graph.

A node stands for one tensor's gradient: it knows that tensor's shape and dtype, and turns its gradient into those
of its `edges`. An operation with several results is a node of no shape, with an `Output` for each result.
"""
cimport cython

cdef Py_ssize_t created = 0


@cython.trashcan(True)  # freeing a long chain must not recurse
cdef class Node:
    """One step of the backward pass.

    `hooks` is None, or has `on_gradient(grad)`, `before(grad)` and `after(grads, grad)`, which return replacements,
    and `overwritten(tensor)`, called when an in-place operation gives its tensor a newer node.
    """

    def __cinit__(self):
        global created
        created += 1
        self.sequence = created  # a node is younger than its edges, so age gives the engine its order

    cpdef list backward(self, grad, list needs):
        """A gradient or None for each edge. `grad` is a dict by position if the node has several outputs."""
        raise NotImplementedError(f"{self.name()} has no backward")

    cpdef release(self):
        """Drops what was saved for `backward`."""

    def name(self):
        return type(self).__name__

    @property
    def next_functions(self):
        return tuple([(edge.parent, edge.position) if type(edge) is Output else (edge, 0) for edge in self.edges or ()])

    def __repr__(self):
        return f"<{self.name()} object at {id(self):#x}>"


@cython.final
cdef class Output(Node):
    """One of several results of the `parent` node."""
