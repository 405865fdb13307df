"""The fronts of `cat` and `stack`."""
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.string cimport memcpy

from bt._core.copying cimport write_copy
from bt._core.dtypes cimport DType, promote_types
from bt._core.kernels.elements cimport ceil_div, idx
from bt._core.kernels.permute cimport copy_plane
from bt._core.layout cimport Layout, check_rank, sum_overflows, wrap_axis
from bt._core.runtime.threads cimport parallel_for
from bt._core.tensor cimport TensorBase, data_of, has_sizes, is_meta, new_dense, read_layout, wrap
from bt._core.views cimport has_channels_last, new_in_format

from bt._core.views import unsqueeze, view

cdef enum:
    TILE_BYTES = 16384
    SPAN_BYTES = 65536

cdef struct Piece:
    const char* data
    idx start, width  # in bytes, within a row of the result

cdef struct Join:  # row-major pieces, seen as matrices that stand side by side
    char* out
    const Piece* pieces
    idx count, rows, width, tile_rows
    int size


cdef inline idx piece_at(const Join* join, idx column) noexcept nogil:
    cdef idx low = 0, high = join.count, middle
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if join.pieces[middle].start <= column else (low, middle)
    return low


cdef void join_tiles(void* job, idx begin, idx end, char* _scratch) noexcept nogil:
    """Each tile of the result takes from all its pieces while it is in the cache."""
    cdef const Join* join = <Join*>job
    cdef idx spans = ceil_div(join.width, SPAN_BYTES), tile, row, rows, column, stop, width, at
    cdef Piece piece
    for tile in range(begin, end):
        row, column = tile // spans * join.tile_rows, tile % spans * SPAN_BYTES
        rows, stop = min(join.tile_rows, join.rows - row), min(column + SPAN_BYTES, join.width)
        at = piece_at(join, column)
        while column < stop:
            piece = join.pieces[at]
            width = min(piece.start + piece.width, stop) - column
            out, source = join.out + row * join.width + column, piece.data + row * piece.width + column - piece.start
            if rows == 1 or width == 0:
                memcpy(out, source, width)
            elif width <= 16 and width & (width - 1) == 0:  # one wide element from each row
                copy_plane(out, 0, join.width, source, 0, piece.width, 1, rows, width)
            else:
                copy_plane(out, join.width, join.size, source, piece.width, join.size, rows, width // join.size,
                           join.size)
            column += width
            at += 1


cdef int join_rows(TensorBase out, list tensors, int axis) except -1:
    cdef Join join = Join(data_of(out), NULL, len(tensors), 1, 0, 1, out.dtype.itemsize)
    cdef TensorBase tensor
    for i in range(axis):
        join.rows *= out.sizes[i]
    cdef Piece* pieces = <Piece*>PyMem_Malloc(join.count * sizeof(Piece))
    if pieces == NULL:
        raise MemoryError()
    try:
        for at in range(join.count):
            tensor = <TensorBase>tensors[at]
            pieces[at] = Piece(data_of(tensor), join.width, tensor.count // join.rows * join.size)
            join.width += pieces[at].width
        join.pieces = pieces
        join.tile_rows = max(1, TILE_BYTES // join.width, min(64, 256 * join.count // join.width))
        tiles = ceil_div(join.rows, join.tile_rows) * ceil_div(join.width, SPAN_BYTES)
        return parallel_for(join_tiles, &join, tiles, join.rows * (0.05 * join.width + join.count), 0)
    finally:
        PyMem_Free(pieces)


cdef list listed(str name, object tensors, object if_empty):
    if not isinstance(tensors, (tuple, list)):
        raise TypeError(f"{name}() expected a tuple or list of Tensors, not {type(tensors).__name__}")
    cdef list items = list(tensors)
    for item in items:
        if not isinstance(item, TensorBase):
            raise TypeError(f"{name}() expected a tuple or list of Tensors, but found {type(item).__name__} in it")
    if not items:
        raise if_empty(f"{name}() expected a non-empty list of Tensors")
    return items


cdef int measure(list pieces, int axis, Layout* layout) except -1:
    cdef TensorBase piece
    read_layout(<TensorBase>pieces[0], layout)
    for number in range(1, len(pieces)):
        piece = <TensorBase>pieces[number]
        if piece.rank != layout.rank:
            raise RuntimeError(f"Tensors must have same number of dimensions: got {layout.rank} and {piece.rank}")
        for i in range(layout.rank):
            if i != axis and piece.sizes[i] != layout.sizes[i]:
                raise RuntimeError(f"Sizes of tensors must match except in dimension {axis}. Expected size "
                                   f"{layout.sizes[i]} but got size {piece.sizes[i]} for tensor number {number}.")
        if sum_overflows(layout.sizes[axis], piece.sizes[axis], &layout.sizes[axis]):
            raise RuntimeError("Storage size calculation overflowed")
    return 0


def cat(tensors, dim=0):
    """Joins tensors along an existing axis."""
    cdef list given = listed("cat", tensors, ValueError), pieces = []
    cdef TensorBase piece = <TensorBase>given[0], window
    cdef DType dtype = piece.dtype
    cdef bint meta = is_meta(piece), plain = not meta, channels_last = True
    cdef Layout layout
    for piece in given:
        if piece.rank == 0:
            raise RuntimeError("zero-dimensional tensor cannot be concatenated")
        if is_meta(piece) != meta:
            raise RuntimeError("Expected all tensors to be on the same device, but found both meta and cpu")
        if piece.dtype is not dtype:
            dtype, plain = promote_types(dtype, piece.dtype), False
        plain &= piece.row_major
        channels_last = channels_last and has_channels_last(piece)
        if piece.rank > 1 or piece.count:  # an empty vector goes with any shape
            pieces.append(piece)
    if not pieces:
        pieces, dim = given, 0
    cdef int axis = wrap_axis(dim, (<TensorBase>pieces[0]).rank)
    measure(pieces, axis, &layout)
    out = new_in_format(&layout, channels_last, dtype, meta)
    if plain and out.row_major and out.count:
        join_rows(out, pieces, axis)
        return out
    window = wrap(out.memory, dtype, &layout, 0)
    for piece in pieces:
        window.set_layout(piece.sizes, layout.strides, layout.rank)
        write_copy(window, piece)
        window.offset += piece.sizes[axis] * layout.strides[axis]
    return out


def stack(tensors, dim=0):
    """Joins tensors of one shape along a new axis."""
    cdef list pieces = listed("stack", tensors, RuntimeError)
    cdef TensorBase first = <TensorBase>pieces[0], piece, out
    cdef int axis = wrap_axis(dim, first.rank + 1), i
    cdef bint plain = first.count > 0
    cdef Layout layout
    for number in range(len(pieces)):
        piece = <TensorBase>pieces[number]
        if not has_sizes(piece, first.sizes, first.rank):
            raise RuntimeError(f"stack expects each tensor to be equal size, but got {list(first.shape)} at entry 0 "
                               f"and {list(piece.shape)} at entry {number}")
        plain &= piece.row_major and piece.dtype is first.dtype and not is_meta(piece)
    check_rank(first.rank + 1)
    layout.rank = first.rank + 1
    for i in range(layout.rank):
        layout.sizes[i] = len(pieces) if i == axis else first.sizes[i - (i > axis)]
    if plain:
        out = new_dense(&layout, NULL, first.dtype, False)
        join_rows(out, pieces, axis)
        return out
    if axis == first.rank:
        return cat([unsqueeze(piece, axis) for piece in pieces], axis)
    out = view(cat(pieces, axis), [layout.sizes[i] for i in range(layout.rank)])
    out.base = None
    return out
