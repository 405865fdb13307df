"""Nodes of the autograd graph.

A node stands for one tensor's gradient: it knows that tensor's shape and dtype, and turns its gradient into those
of its `edges`. An operation with several results is a node of no shape, with an `Output` for each result.
"""
cimport cython

from bt._core.hooks import Hooks

cdef Py_ssize_t created = 0


@cython.trashcan(True)  # freeing a long chain must not recurse
@cython.binding(False)
cdef class Node:
    """One step of the backward pass.

    `hooks` is None or a `Hooks`, which the engine lets see and replace the gradients.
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

    def ensure_hooks(self):
        if self.hooks is None:
            self.hooks = Hooks()
        return self.hooks

    @property
    def metadata(self):
        """A dict for the user's own notes on this node."""
        return self.ensure_hooks().metadata

    def register_prehook(self, fn):
        """Calls `fn(grad_outputs)` before the node runs. It may return replacements."""
        return self.ensure_hooks().add("before", fn)

    def register_hook(self, fn):
        """Calls `fn(grad_inputs, grad_outputs)` after the node runs. It may return new `grad_inputs`."""
        return self.ensure_hooks().add("after", fn)

    def output_count(self):
        return 1

    def _sequence_nr(self):
        return self.sequence

    def __repr__(self):
        return f"<{self.name().rpartition('::')[2]} object at {id(self):#x}>"


@cython.final
cdef class Output(Node):
    """One of several results of the `parent` node."""
