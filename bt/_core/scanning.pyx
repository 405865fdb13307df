"""The front of the scan kernel."""
from libc.stdint cimport int64_t

from bt._core.copying cimport dense
from bt._core.dtypes cimport COMPLEX, FLOATING, DType, checked_dtype, dtype_of
from bt._core.kernels.elements cimport INT64
from bt._core.kernels.scan cimport LOG_SUMS, MAXIMA, MINIMA, Scan, Sweep, run_scan
from bt._core.layout cimport Layout, wrap_axis
from bt._core.scalars cimport check_convertible
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense, read_layout


def scan(Scan kind, tensor, dim, dtype):
    """Scans real numbers along an axis into `dtype`. Running extremes come with their positions."""
    cdef TensorBase source = checked(tensor), positions = None
    cdef DType element = checked_dtype(dtype)
    cdef int axis = wrap_axis(dim, source.rank)
    cdef Layout layout
    cdef Sweep sweep
    check_convertible(source.dtype.code)
    check_convertible(element.code)
    if source.dtype.kind == COMPLEX or kind == LOG_SUMS and source.dtype.kind != FLOATING:
        raise NotImplementedError(f"this scan is not implemented for {source.dtype}")
    read_layout(source, &layout)
    result = new_dense(&layout, NULL, element, is_meta(source))
    if kind == MAXIMA or kind == MINIMA:
        positions = new_dense(&layout, NULL, dtype_of(INT64), is_meta(source))
    if source.count and not is_meta(source):
        source = dense(source, source.dtype)
        sweep.scan, sweep.code, sweep.out_code = kind, source.dtype.code, element.code
        sweep.data, sweep.out = data_of(source), data_of(result)
        sweep.positions = NULL if positions is None else <int64_t*>data_of(positions)
        sweep.length, sweep.inner = source.sizes[axis] if source.rank else 1, 1
        for i in range(axis + 1, source.rank):
            sweep.inner *= source.sizes[i]
        sweep.outer = source.count // (sweep.length * sweep.inner)
        run_scan(&sweep, source.dtype.kind == FLOATING)
    return result if positions is None else (result, positions)
