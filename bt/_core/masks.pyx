"""The front of the mask kernel. A mask covers a tensor's leading axes, and selects the slices along the others."""
cimport cython
from libc.stdint cimport uint8_t

from bt._core.copying cimport check_distinct_cells, copy_as, dense, overlaps, write_copy
from bt._core.dtypes cimport dtype_of
from bt._core.kernels.elements cimport BOOL, INT64, UINT8, ceil_div, idx
from bt._core.kernels.masks cimport LOCATE, MASK_BLOCK, PACK, UNPACK, Move, Selection, count_selected, move_selected
from bt._core.layout cimport Layout
from bt._core.storage cimport Storage, new_storage
from bt._core.tensor cimport TensorBase, check_writable, checked, data_of, has_sizes, new_dense


@cython.final
@cython.internal
cdef class Counted:
    """A mask whose true elements have been counted."""

    cdef Selection selection
    cdef TensorBase mask
    cdef Storage starts
    cdef idx total

    def __cinit__(self, TensorBase mask not None):
        self.mask = dense(mask, mask.dtype if mask.dtype.code == UINT8 else dtype_of(BOOL))
        self.starts = new_storage((ceil_div(mask.count, MASK_BLOCK) + 1) * sizeof(idx), False)
        self.selection.mask, self.selection.count = <const uint8_t*>data_of(self.mask), mask.count
        self.selection.starts = <idx*>self.starts.data
        self.total = count_selected(&self.selection)

    cdef int move(self, Move move, TensorBase cells, TensorBase packed) except -1:
        if self.total == 0 or packed.count == 0:
            return 0
        self.selection.move, self.selection.cells, self.selection.packed = move, data_of(cells), data_of(packed)
        self.selection.cell_bytes = cells.count // self.selection.count * cells.dtype.itemsize
        return move_selected(&self.selection)


cdef Counted covering(TensorBase tensor, TensorBase mask):
    if mask.rank > tensor.rank or not has_sizes(mask, tensor.sizes, mask.rank):
        raise IndexError(f"The shape of the mask {list(mask.shape)} does not match the shape of the indexed tensor "
                         f"{list(tensor.shape)}")
    return Counted(mask)


def coordinates(mask):
    """Where the elements that are not zero lie: a row of coordinates for each axis."""
    cdef Counted counted = Counted(checked(mask))
    cdef Layout layout, shape
    shape.rank = counted.mask.rank
    for i in range(shape.rank):
        shape.sizes[i] = counted.mask.sizes[i]
    layout.rank, layout.sizes[0], layout.sizes[1] = 2, shape.rank, counted.total
    out = new_dense(&layout, NULL, dtype_of(INT64), False)
    counted.selection.sizes, counted.selection.rank = shape.sizes, shape.rank
    counted.move(LOCATE, counted.mask, out)
    return out


def pack(input, mask):
    """The selected slices, along a new first axis."""
    cdef TensorBase tensor = checked(input)
    cdef Counted counted = covering(tensor, checked(mask))
    cdef Layout layout
    cdef int covered = counted.mask.rank
    if covered == 0 and tensor.rank:
        raise IndexError("a 0-d mask can only select from a 0-d tensor")
    layout.rank, layout.sizes[0] = tensor.rank - covered + 1, counted.total
    for i in range(1, layout.rank):
        layout.sizes[i] = tensor.sizes[covered + i - 1]
    out = new_dense(&layout, NULL, tensor.dtype, False)
    counted.move(PACK, dense(tensor, tensor.dtype), out)
    return out


def unpack(target, mask, source, bint exact):
    """Overwrites the selected slices with the first elements of the source, or if `exact` with all of them."""
    cdef TensorBase out = checked(target), chosen = checked(mask), values = checked(source)
    check_writable(out)
    check_distinct_cells(out)
    if values.dtype is not out.dtype:
        raise RuntimeError(f"the values must have the target's dtype, {out.dtype}, not {values.dtype}")
    cdef Counted counted = covering(out, copy_as(chosen, chosen.dtype) if overlaps(chosen, out) else chosen)
    cdef idx needed = counted.total and out.count // chosen.count * counted.total
    if values.count < needed or exact and values.count != needed:
        raise RuntimeError(f"shape mismatch: the mask selects {needed} elements, but there are {values.count} values")
    values = dense(copy_as(values, values.dtype) if overlaps(values, out) else values, values.dtype)
    cells = dense(out, out.dtype)
    counted.move(UNPACK, cells, values)
    if cells is not out:
        write_copy(out, cells)
    return out
