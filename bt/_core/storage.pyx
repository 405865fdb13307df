"""The bytes behind tensors: allocated here, foreign, or absent (the meta device)."""
cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from cpython.ref cimport Py_XDECREF, PyObject
from libc.string cimport memcpy, memmove, memset

from bt._core.modes cimport INFERENCE, get_modes
from bt._core.runtime.memory cimport allocate, block_size, release

cdef uint64_t MADE_IN_INFERENCE = (<uint64_t>1) << 63  # a bit of the count of writes that counting never reaches
cdef int MOST_NESTED_DROPS = 32, drops_under_way = 0
cdef list postponed = []


cdef class Version:
    """Counts in-place writes, so that autograd can tell when a saved tensor has changed."""


@cython.final
@cython.no_gc
@cython.binding(False)
cdef class Storage(Version):
    """A byte buffer. Its block never shrinks, and an address that it has given out stays valid as long as it lives."""

    def __init__(self, Py_ssize_t nbytes=0):
        if nbytes < 0:
            raise RuntimeError(f"a storage cannot hold {nbytes} bytes")
        if self.data == NULL and self.nbytes == 0:
            self.data, self.reserved = allocate(nbytes), block_size(nbytes)
        self.grow(nbytes)

    def __dealloc__(self):
        if self.reserved:
            release(self.data, self.reserved)
        if self.owner is not None:
            drop_owner(self)

    def __getbuffer__(self, Py_buffer* view, int flags):
        if self.data == NULL:
            raise BufferError("a storage on the meta device has no data")
        placeholder = <PyObject*>view.obj  # Cython puts a counted None there, which the next call overwrites
        PyBuffer_FillInfo(view, self, self.data, self.nbytes, self.read_only, flags)
        Py_XDECREF(placeholder)

    cdef int grow(self, Py_ssize_t nbytes) except -1:
        if nbytes <= self.nbytes:
            return 0
        if self.data != NULL and self.reserved == 0:
            raise RuntimeError("Trying to resize storage that is not resizable")
        if self.data != NULL and <size_t>nbytes > self.reserved:
            # A NumPy view or another thread may still use the old block. Sizes grow in steps, which bounds the waste.
            block = allocate(nbytes)
            memcpy(block, self.data, self.nbytes)
            self.owner = retired(self)
            self.data, self.reserved = block, block_size(nbytes)
        self.nbytes = nbytes
        return 0

    def grow_to(self, Py_ssize_t nbytes):
        """Makes room for at least this many bytes, keeping those that are there and zeroing the rest."""
        cdef Py_ssize_t before = self.nbytes
        self.grow(nbytes)
        if self.data != NULL:
            memset(self.data + before, 0, self.nbytes - before)

    def resize(self, Py_ssize_t nbytes):
        """Sets the length. The block stays, so tensors that reach past a new end are still safe to use."""
        if nbytes < 0 or not self.resizable:
            raise RuntimeError(f"Trying to resize storage that is not resizable to {nbytes} bytes")
        self.grow_to(nbytes)
        self.nbytes = nbytes

    def move_to(self, buffer):
        """Copies the block to a writable buffer of at least `capacity` bytes, and lives there from now on."""
        cdef Storage home = Storage.from_buffer(buffer)
        if self.data == NULL or self.read_only or home.read_only or home.nbytes < self.capacity or home.reserved:
            raise RuntimeError("only writable memory can move, and only to a writable buffer that holds it")
        memmove(home.data, self.data, self.nbytes)
        self.owner = home, retired(self)
        self.data, self.reserved = home.data, 0

    @property
    def capacity(self):
        return max(<Py_ssize_t>self.reserved, self.nbytes)

    @property
    def is_inference(self):
        return self.writes & MADE_IN_INFERENCE != 0

    @property
    def address(self):
        return <size_t>self.data

    @property
    def is_meta(self):
        return self.data == NULL

    @property
    def resizable(self):
        return self.data == NULL or self.reserved != 0

    @staticmethod
    def from_buffer(buffer):
        """Shares the memory of any contiguous buffer, such as a mapped file."""
        view = memoryview(buffer)
        if not view.contiguous:
            raise ValueError("a storage needs a contiguous buffer")
        cdef Py_buffer* exported = PyMemoryView_GET_BUFFER(view)
        if exported.len == 0:
            return new_storage(0, False)
        # Whoever reaches the owner must not be able to release the memory, as they could a bare memoryview.
        pinned = Pin()
        (<Pin>pinned).view = view
        return foreign_storage(<char*>exported.buf, exported.len, pinned, exported.readonly)


@cython.no_gc
cdef class Pin:
    cdef object view


cdef int drop_owner(Storage storage) except -1:
    """Owners form a chain when memory goes to NumPy and back many times. Freeing a long one must not recurse."""
    global drops_under_way
    if drops_under_way >= MOST_NESTED_DROPS:
        postponed.append(storage.owner)
    drops_under_way += 1
    storage.owner = None
    while postponed and drops_under_way == 1:
        postponed.pop()
    drops_under_way -= 1
    return 0


cdef Storage retired(Storage storage):
    """A new owner for the block that a storage is about to leave."""
    old = foreign_storage(storage.data, storage.nbytes, storage.owner, False)
    old.reserved = storage.reserved
    return old


cdef Storage new_storage(Py_ssize_t nbytes, bint meta):
    cdef Storage storage = Storage.__new__(Storage)
    if not meta:
        storage.data = allocate(nbytes)
        storage.reserved = block_size(nbytes)
    storage.nbytes = nbytes
    if get_modes() & INFERENCE:
        storage.writes = MADE_IN_INFERENCE
    return storage


cdef Storage foreign_storage(char* data, Py_ssize_t nbytes, object owner, bint read_only):
    cdef Storage storage = Storage.__new__(Storage)
    storage.data, storage.nbytes, storage.owner, storage.read_only = data, nbytes, owner, read_only
    return storage
