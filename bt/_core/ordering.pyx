"""The fronts of sorting, selecting, searching and counting."""
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint64_t

from bt._core.copying cimport copy_as, dense, fill
from bt._core.dtypes cimport COMPLEX, FLOATING, DType, dtype_of
from bt._core.kernels.elements cimport BOOL, FLOAT64, INT32, INT64, UINT8, UINT64, idx, widened
from bt._core.kernels.order cimport LEADING, RANKED, Ordering, Pick, Search, WordSort, pick_from_rows, search_rows
from bt._core.layout cimport Layout, as_index, wrap_axis
from bt._core.scalars cimport check_convertible
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense, read_layout, wrap

cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyArray_ArrFuncs:
        void** sort
    PyArray_ArrFuncs* PyDataType_GetArrFuncs(cnp.dtype descr)

cnp.import_array()

# NumPy's own vector sort, which needs no GIL.
cdef WordSort sort_words = <WordSort>PyDataType_GetArrFuncs(
    cnp.PyArray_DescrFromType(cnp.NPY_UINT64)).sort[<int>cnp.NPY_QUICKSORT]


cdef int check_ordered(DType dtype) except -1:
    if dtype.kind == COMPLEX:
        raise NotImplementedError(f"{dtype} has no order")
    return check_convertible(dtype.code)


cdef TensorBase swapped_with_last(TensorBase tensor, int axis):
    cdef Layout layout
    cdef int last = tensor.rank - 1
    if axis >= last:
        return tensor
    read_layout(tensor, &layout)
    layout.sizes[axis], layout.sizes[last] = tensor.sizes[last], tensor.sizes[axis]
    layout.strides[axis], layout.strides[last] = tensor.strides[last], tensor.strides[axis]
    return wrap(tensor.memory, tensor.dtype, &layout, tensor.offset)


cdef TensorBase without_axis(TensorBase tensor, int axis):
    cdef Layout layout
    read_layout(tensor, &layout)
    layout.rank -= 1
    for i in range(axis, layout.rank):
        layout.sizes[i], layout.strides[i] = tensor.sizes[i + 1], tensor.strides[i + 1]
    return wrap(tensor.memory, tensor.dtype, &layout, tensor.offset)


def pick(Pick kind, tensor, dim, count=None, bint descending=False, bint keepdim=True):
    """Row-major values and positions, picked along an axis by their place in order. `count` is by default all."""
    cdef TensorBase source = checked(tensor)
    cdef int axis = wrap_axis(dim, source.rank)
    cdef Layout layout
    cdef Ordering job
    check_ordered(source.dtype)
    job.length = source.sizes[axis] if source.rank else 1
    if kind != LEADING and job.length == 0:
        raise IndexError(f"Expected reduction dim {axis} to have non-zero size.")
    if job.length > (<idx>1) << 32:
        raise NotImplementedError("ordering more than 2**32 elements along one axis is not implemented")
    job.count = (job.length if kind == LEADING else 1) if count is None else as_index(count)
    if not (kind == RANKED) <= job.count <= job.length:
        raise RuntimeError(f"selected index k out of range for dimension {axis}")
    source = swapped_with_last(source, axis)
    read_layout(source, &layout)
    if layout.rank:
        layout.sizes[layout.rank - 1] = job.count if kind == LEADING else 1
    else:
        job.count = 1
    values = new_dense(&layout, NULL, source.dtype, is_meta(source))
    positions = new_dense(&layout, NULL, dtype_of(INT64), is_meta(source))
    if values.count and not is_meta(source):
        source = dense(source, source.dtype)
        job.pick, job.descending, job.floating = kind, descending, source.dtype.kind == FLOATING
        job.data, job.code, job.rows = data_of(source), source.dtype.code, source.count // job.length
        job.values, job.positions, job.sort = data_of(values), <int64_t*>data_of(positions), sort_words
        pick_from_rows(&job)
    values, positions = swapped_with_last(values, axis), swapped_with_last(positions, axis)
    if kind != LEADING and not keepdim and source.rank:
        values, positions = without_axis(values, axis), without_axis(positions, axis)
    return dense(values, values.dtype), dense(positions, positions.dtype)


cdef bint has_leading_sizes(TensorBase tensor, TensorBase model) noexcept:
    for i in range(model.rank - 1):
        if tensor.sizes[i] != model.sizes[i]:
            return False
    return True


def search(sequence, values, DType dtype not None, bint right):
    """Where values would enter a sorted sequence, or each row of them its own row, when compared as `dtype`."""
    cdef TensorBase table = checked(sequence), queries = checked(values)
    cdef int code = widened(dtype.code)
    cdef Layout layout
    cdef Search job
    check_ordered(dtype)
    if table.rank == 0:
        raise RuntimeError("searchsorted(): the sorted sequence must have at least one dimension")
    if table.rank > 1 and (queries.rank != table.rank or not has_leading_sizes(queries, table)):
        raise RuntimeError("searchsorted(): the sorted sequence must be 1-D, or match the values in all but the last "
                           f"dimension, but got {list(table.shape)} and {list(queries.shape)}")
    if code == UINT64:
        raise NotImplementedError(f"searchsorted is not implemented for {dtype}")
    read_layout(queries, &layout)
    places = new_dense(&layout, NULL, dtype_of(INT64), is_meta(queries))
    if not places.count or not table.count or is_meta(places):
        return fill(places, 0)
    job.code = INT32 if code == UINT8 else code
    table = dense(table if table.dtype is dtype else copy_as(table, dtype), dtype_of(job.code))
    queries = dense(queries if queries.dtype is dtype else copy_as(queries, dtype), dtype_of(job.code))
    job.table, job.values, job.places, job.right = data_of(table), data_of(queries), <int64_t*>data_of(places), right
    job.length = table.sizes[table.rank - 1]
    job.rows = table.count // job.length
    job.queries = queries.count // job.rows
    search_rows(&job)
    return places


cdef TensorBase new_positions(idx count):
    cdef Layout layout
    layout.rank, layout.sizes[0] = 1, count
    return new_dense(&layout, NULL, dtype_of(INT64), False)


def runs(differs, idx count, bint with_inverse):
    """For items that each differ or not from the one before: where runs start, each item's run, and their lengths."""
    cdef TensorBase flags = copy_as(dense(checked(differs), dtype_of(BOOL)), dtype_of(UINT8))
    if flags.count != max(count - 1, 0):
        raise ValueError("expected a flag for each item after the first")
    cdef const uint8_t* opens = <const uint8_t*>data_of(flags)
    cdef idx found = count > 0, last = 0, i
    for i in range(flags.count):
        found += opens[i] != 0
    cdef TensorBase starts = new_positions(found), lengths = new_positions(found)
    cdef TensorBase inverse = new_positions(count) if with_inverse else None
    if count == 0:
        return starts, inverse, lengths
    start, length = <int64_t*>data_of(starts), <int64_t*>data_of(lengths)
    run = <int64_t*>data_of(inverse) if with_inverse else NULL
    for i in range(count):  # a run's last item has the last word on where it ends
        last += i > 0 and opens[i - 1] != 0
        length[last] = i + 1
        if with_inverse:
            run[i] = last
    for i in range(found - 1, -1, -1):
        start[i] = length[i - 1] if i else 0
        length[i] -= start[i]
    return starts, inverse, lengths


def tally(labels, idx bins, weights=None):
    """How often each label from 0 to `bins` - 1 occurs, or the float64 sum of its weights. Others are left out."""
    cdef TensorBase source = dense(checked(labels), dtype_of(INT64)), amounts
    cdef const uint64_t* label = <const uint64_t*>data_of(source)
    cdef Layout layout
    layout.rank, layout.sizes[0] = 1, bins
    totals = fill(new_dense(&layout, NULL, dtype_of(INT64 if weights is None else FLOAT64), False), 0)
    if weights is None:
        counts = <int64_t*>data_of(totals)
        for i in range(source.count):
            if label[i] < <uint64_t>bins:
                counts[label[i]] += 1
        return totals
    amounts = dense(checked(weights), totals.dtype)
    if amounts.count != source.count:
        raise RuntimeError(f"expected one weight for each of {source.count} elements, but got {amounts.count}")
    sums, weight = <double*>data_of(totals), <double*>data_of(amounts)
    for i in range(source.count):
        if label[i] < <uint64_t>bins:
            sums[label[i]] += weight[i]
    return totals
