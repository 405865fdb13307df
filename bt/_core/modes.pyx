"""Per-thread switches, held as bits so that an operator reads them all at once. A new thread has none set."""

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
