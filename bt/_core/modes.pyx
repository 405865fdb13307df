"""Per-thread switches, held as bits so that an operator reads them all at once. A new thread has none set."""
cimport cython

cdef extern from "Python.h":
    ctypedef struct Py_tss_t:
        pass
    Py_tss_t* PyThread_tss_alloc()
    int PyThread_tss_create(Py_tss_t* key)
    void* PyThread_tss_get(Py_tss_t* key)
    int PyThread_tss_set(Py_tss_t* key, void* value)

cdef Py_tss_t* key = PyThread_tss_alloc()
if key == NULL or PyThread_tss_create(key):
    raise MemoryError()


cpdef size_t get_modes() noexcept:
    return <size_t>PyThread_tss_get(key)


cpdef void set_modes(size_t modes) noexcept:
    PyThread_tss_set(key, <void*>modes)


def switch_mode(size_t mode, bint on):
    """Turns one mode on or off for this thread, and returns whether it was on."""
    cdef size_t modes = get_modes()
    set_modes(modes | mode if on else modes & ~mode)
    return modes & mode != 0


def is_grad_enabled():
    """Whether operations on this thread are recorded for autograd."""
    return not get_modes() & NO_GRAD


@cython.binding(False)
cdef class ModeBlock:
    """A context manager that sets the modes under `_mask` to `_bits`. It can be entered again while it is open."""

    cdef object outer  # the modes before the innermost open block, and the same pair for the blocks around it

    def __enter__(self):
        cdef size_t modes = get_modes(), mask = self._mask, bits = self._bits
        self.outer = modes & mask, self.outer
        set_modes(modes & ~mask | bits)

    def __exit__(self, *error):
        cdef size_t mask = self._mask, bits
        bits, self.outer = self.outer
        set_modes(get_modes() & ~mask | bits)

    def __getstate__(self):
        return vars(self)  # a copy has no block open

    def __getnewargs__(self):
        return ()
