# cython: embedsignature=True, embedsignature.format=clinic
"""The tensor: a strided view of a storage, and its place in the autograd graph."""
cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyTypeObject

from bt._core.dtypes cimport FLOATING, checked_dtype, default_of
from bt._core.kernels.elements cimport MAX_RANK
from bt._core.layout cimport (
    as_index, dense_strides, element_count, is_dense, is_row_major, order_axes, product_overflows, read_ints, size_of,
    sum_overflows, tuple_of, wrap_axis,
)
from bt._core.modes cimport IGNORE_SUBCLASSES, NO_GRAD, get_modes, set_modes
from bt._core.node cimport Output
from bt._core.storage cimport new_storage

from bt._core.runtime.threads import wait_for_kernels
from bt._core.view_history import view_again

cdef Storage NO_BYTES = Storage.from_buffer(bytearray(1))
cdef DType FIRST_DTYPE = default_of(FLOATING)
NO_BYTES.nbytes = 0


@cython.binding(False)  # otherwise Cython does not check `self` in a call such as `Tensor.size(3)`
cdef class TensorBase:
    """The compiled fields of `Tensor`."""

    def __cinit__(self):
        self.memory, self.dtype, self.rank, self.row_major = NO_BYTES, FIRST_DTYPE, 1, True
        self.sizes, self.strides = self.inline_axes, self.inline_axes + 1

    def __dealloc__(self):
        if self.sizes != self.inline_axes:
            PyMem_Free(self.sizes)

    cdef int set_layout(self, const idx* sizes, const idx* strides, int rank) except -1:
        cdef idx count = element_count(sizes, rank)
        if rank > INLINE_RANK and self.sizes == self.inline_axes:
            spilled = <idx*>PyMem_Malloc(2 * MAX_RANK * sizeof(idx))
            if spilled == NULL:
                raise MemoryError()
            self.sizes = spilled
        self.rank, self.count, self.strides, self.cached_shape = rank, count, self.sizes + rank, None
        for i in range(rank):
            self.sizes[i], self.strides[i] = sizes[i], strides[i]
        self.row_major = is_row_major(sizes, strides, rank)
        return 0

    cdef int follow_base(self) except -1:
        """After a write to the shared storage, derives this view's history afresh from its base's."""
        if self.frozen and self.node is not None and self.base.node is not None:
            if self.base.node.sequence > self.node.sequence:
                raise RuntimeError("The output of a custom Function is a view whose base has been modified inplace, "
                                   "which would override its custom backward. Clone it first.")
        self.history_version = writes_to(self)
        if self.frozen or not self.base.tracked or self.tracked and self.node is None or self.dtype.kind < FLOATING:
            return 0
        modes, before = get_modes(), self.node
        set_modes(IGNORE_SUBCLASSES)
        try:
            self.node = checked(view_again(self.base, self.dtype, self.shape, self.stride(), self.offset)).node
        finally:
            set_modes(modes)
        self.tracked = self.node is not None
        if before is not None and before.hooks is not None and self.tracked:
            before.hooks.overwritten(self.node)
        return 0

    @property
    def shape(self):
        if self.cached_shape is None:
            self.cached_shape = size_of(self.sizes, self.rank)
        return self.cached_shape

    @property
    def ndim(self):
        return self.rank

    @property
    def is_meta(self):
        return is_meta(self)

    def size(self, dim=None):
        """The shape, or the size of one axis."""
        return self.shape if dim is None else self.sizes[existing_axis(self, dim)]

    def stride(self, dim=None):
        """The step in elements along every axis, or along one."""
        return tuple_of(self.strides, self.rank) if dim is None else self.strides[existing_axis(self, dim)]

    def dim(self):
        """The number of axes."""
        return self.rank

    def numel(self):
        """The number of elements."""
        return self.count

    def storage_offset(self):
        """The position of the first element in the storage, in elements."""
        return self.offset

    def data_ptr(self):
        """The address of the first element."""
        return <size_t>data_of(self) if self.count and not is_meta(self) else 0

    def is_contiguous(self, memory_format=None):
        """Whether the elements lie without gaps, in row-major order or that of `memory_format`."""
        return self.row_major if memory_format is None else memory_format.describes(self)

    def __len__(self):
        if self.rank == 0:
            raise TypeError("len() of a 0-d tensor")
        return self.sizes[0]

    @property
    def requires_grad(self):
        return is_tracked(self) or self.frozen and self.base.tracked

    @requires_grad.setter
    def requires_grad(self, wanted):
        if type(wanted) is not bool:
            raise RuntimeError("requires_grad must be a bool")
        if is_tracked(self) and self.node is not None:
            if not wanted:
                raise RuntimeError("you can only change requires_grad flags of leaf variables: use detach()")
        elif wanted and self.dtype.kind < FLOATING:
            raise RuntimeError("only Tensors of floating point and complex dtype can require gradients")
        self.tracked = wanted

    @property
    def is_leaf(self):
        return not is_tracked(self) or self.node is None

    @property
    def grad_fn(self):
        is_tracked(self)
        return (<Output>self.node).parent if type(self.node) is Output else self.node

    @property
    def output_nr(self):
        is_tracked(self)
        return (<Output>self.node).position if type(self.node) is Output else 0

    @property
    def grad(self):
        return self.gradient

    @grad.setter
    def grad(self, TensorBase value):
        if value is self:
            raise RuntimeError("can't assign Variable as its own grad")
        if value is not None and (value.dtype is not self.dtype or not has_sizes(value, self.sizes, self.rank)):
            raise RuntimeError(f"cannot assign a gradient of {value.dtype} and size {list(value.shape)} "
                               f"to a tensor of {self.dtype} and size {list(self.shape)}")
        self.gradient = value

    @grad.deleter
    def grad(self):
        self.gradient = None

    @property
    def data(self):
        """The same elements, with no history, and with writes that autograd does not see."""
        alias = alias_of(self)
        alias.own_version = Version.__new__(Version)
        return alias

    @data.setter
    def data(self, TensorBase value not None):
        if is_tracked(self) and value.dtype.kind < FLOATING:
            raise RuntimeError("data set to a tensor that requires gradients must be floating point or complex dtype")
        if value is not self:
            adopt(self, value)

    @property
    def _base(self):
        return self.base

    @property
    def _version(self):
        return writes_to(self) << 1 >> 1  # without the mark of inference mode

    @property
    def _storage(self):
        return self.memory


class Tensor(TensorBase):
    """An array of any rank whose operations autograd can record."""

    __module__ = "bt"


cdef object tensor_class = Tensor


cdef inline TensorBase blank(object cls):
    return <TensorBase>(<PyTypeObject*>TensorBase).tp_new(<type>cls, <PyObject*>(), NULL)


cdef int existing_axis(TensorBase tensor, object dim) except -1:
    if tensor.rank == 0:
        raise IndexError(f"Dimension specified as {dim} but tensor has no dimensions")
    return wrap_axis(dim, tensor.rank)


cdef int adopt(TensorBase tensor, TensorBase source) except -1:
    """Points a tensor at another's elements. It keeps its history and its count of writes."""
    wait_for_kernels()
    _freed_last = tensor.memory, tensor.base  # their owners may run any code, which must not see a half-changed tensor
    tensor.set_layout(source.sizes, source.strides, source.rank)
    if tensor.memory is not source.memory:
        if tensor.own_version is None:
            tensor.own_version = Version.__new__(Version)
            tensor.own_version.writes = tensor.memory.writes
        tensor.frozen, tensor.base = False, None
    tensor.memory, tensor.dtype, tensor.offset = source.memory, source.dtype, source.offset
    return 0


cdef TensorBase checked(object value):
    if not isinstance(value, TensorBase):
        raise TypeError(f"expected a Tensor, not {type(value).__name__}")
    return <TensorBase>value


cdef void read_layout(TensorBase tensor, Layout* layout) noexcept:
    layout.rank = tensor.rank
    for i in range(tensor.rank):
        layout.sizes[i], layout.strides[i] = tensor.sizes[i], tensor.strides[i]


cdef idx extent(const idx* sizes, const idx* strides, int rank) except -1:
    """The cells from the first element to the last, inclusive."""
    cdef idx cells = 1, reach
    if element_count(sizes, rank) == 0:
        return 0
    for i in range(rank):
        if product_overflows(sizes[i] - 1, strides[i], &reach) or sum_overflows(cells, reach, &cells) or cells >> 59:
            raise RuntimeError(f"Storage size calculation overflowed with sizes={list(tuple_of(sizes, rank))}")
    return cells


cdef TensorBase wrap(Storage memory, DType dtype, const Layout* layout, idx offset):
    """A new tensor. The caller vouches that the layout stays within the storage."""
    tensor = blank(tensor_class)
    tensor.set_layout(layout.sizes, layout.strides, layout.rank)
    tensor.memory, tensor.dtype, tensor.offset = memory, dtype, offset
    return tensor


cdef TensorBase new_dense(Layout* layout, const int* order, DType dtype, bint meta):
    """An uninitialised tensor with the layout's sizes, whose strides this sets. A NULL order is row-major."""
    count = element_count(layout.sizes, layout.rank)
    dense_strides(layout, order)
    return wrap(new_storage(count * dtype.itemsize, meta), dtype, layout, 0)


cdef TensorBase new_like(TensorBase tensor, DType dtype):
    """An uninitialised tensor with the same sizes and memory order."""
    cdef Layout layout
    cdef int[MAX_RANK] order
    cdef const idx* strides = tensor.strides
    read_layout(tensor, &layout)
    if tensor.row_major or is_dense(tensor.sizes, tensor.strides, tensor.rank):
        return wrap(new_storage(tensor.count * dtype.itemsize, is_meta(tensor)), dtype, &layout, 0)
    order_axes(order, &layout, &strides, 1)
    return new_dense(&layout, order, dtype, is_meta(tensor))


cdef TensorBase alias_as(object cls, TensorBase tensor):
    alias = blank(cls)
    alias.set_layout(tensor.sizes, tensor.strides, tensor.rank)
    alias.memory, alias.dtype, alias.offset = tensor.memory, tensor.dtype, tensor.offset
    alias.own_version = tensor.own_version
    return alias


cdef TensorBase alias_of(TensorBase tensor):
    """The same elements and count of writes, with no history."""
    return alias_as(tensor_class, tensor)


cdef inline void join_base(TensorBase view, TensorBase tensor) noexcept:
    view.own_version, view.history_version = tensor.own_version, writes_to(tensor)
    view.base = tensor if tensor.base is None else tensor.base
    view.frozen = tensor.frozen or view.base.tracked and get_modes() & NO_GRAD


cdef TensorBase view_of(TensorBase tensor, const Layout* layout, idx offset):
    view = wrap(tensor.memory, tensor.dtype, layout, offset)
    join_base(view, tensor)
    return view


cdef int check_writable(TensorBase tensor) except -1:
    if tensor.memory.read_only:
        raise RuntimeError("this tensor's memory is read-only: clone() it before writing to it")
    return 0


def detached(tensor, cls=Tensor):
    """The same elements and count of writes with no history, as an instance of `cls`."""
    if not (isinstance(cls, type) and issubclass(cls, TensorBase)):
        raise TypeError("cls must be a subclass of Tensor")
    return alias_as(cls, checked(tensor))


def view_as_class(input, cls):
    """A view of the whole tensor, as an instance of `cls`."""
    cdef TensorBase tensor = checked(input), view = detached(tensor, cls)
    join_base(view, tensor)
    return view


def detach_in_place(TensorBase tensor not None):
    if tensor.base is not None:
        raise RuntimeError("Can't detach views in-place. Use detach() instead.")
    tensor.node, tensor.tracked = None, False
    return tensor


def note_write(TensorBase tensor not None):
    """Counts an in-place write that no operator saw."""
    check_writable(tensor)
    version_of(tensor).writes = writes_to(tensor) + 1


def allocate(sizes, dtype, bint meta=False):
    """An uninitialised row-major tensor."""
    cdef Layout layout
    layout.rank = read_ints(sizes, layout.sizes)
    return new_dense(&layout, NULL, checked_dtype(dtype), meta)


def allocate_like(tensor, dtype=None):
    """An uninitialised tensor with the same sizes, memory order and device."""
    return new_like(checked(tensor), (<TensorBase>tensor).dtype if dtype is None else checked_dtype(dtype))


def from_storage(Storage memory not None, dtype, sizes, strides, offset=0, bint grow=False):
    """A tensor with any layout that stays within the storage, which is enlarged for it if `grow`."""
    cdef Layout layout
    cdef idx start = as_index(offset)
    cdef DType element = checked_dtype(dtype)
    layout.rank = read_ints(sizes, layout.sizes)
    if read_ints(strides, layout.strides) != layout.rank:
        raise RuntimeError("mismatch in length of strides and shape")
    for i in range(layout.rank):
        if layout.strides[i] < 0 or layout.strides[i] >> 59:
            raise RuntimeError(f"strides must be neither negative nor huge, but got {list(strides)}")
    if start < 0 or start >> 58:
        raise RuntimeError(f"Tensor: invalid storage offset {start}")
    cells = extent(layout.sizes, layout.strides, layout.rank)
    if cells and start + cells > memory.nbytes // element.itemsize:
        if not grow or (start + cells) >> 59:
            raise RuntimeError(f"sizes {list(tuple_of(layout.sizes, layout.rank))}, strides "
                               f"{list(tuple_of(layout.strides, layout.rank))}, storage offset {start} and itemsize "
                               f"{element.itemsize} are out of bounds for storage of size {memory.nbytes}")
        memory.grow((start + cells) * element.itemsize)
    return wrap(memory, element, &layout, start)
