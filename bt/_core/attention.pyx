"""The front of the attention kernel. Every tensor has the axes batch, head, position and feature."""
from libc.string cimport memset

from bt._core.copying cimport broadcast_strides
from bt._core.dtypes cimport DType, dtype_of
from bt._core.kernels.attention cimport FEW_QUERIES, Attention, Heads, attend
from bt._core.kernels.elements cimport BOOL, FLOAT32, FLOAT64, idx
from bt._core.kernels.gemm cimport Matrix
from bt._core.layout cimport Layout
from bt._core.tensor cimport TensorBase, checked, data_of, new_dense, read_layout
from bt._core.working cimport address, companion, new_vector


cdef Heads heads_of(object value, DType dtype, idx batches, idx heads, idx rows, idx columns) except *:
    cdef idx[4] sizes = [batches, heads, rows, columns], steps
    cdef idx size = dtype.itemsize
    if value is None:
        return Heads(Matrix(NULL, 0, 0), 0, 0)
    cdef TensorBase tensor = checked(value)
    if tensor.dtype is not dtype:
        raise RuntimeError(f"attention expected a tensor of {dtype}, but got one of {tensor.dtype}")
    broadcast_strides(tensor, sizes, 4, steps)
    return Heads(Matrix(data_of(tensor), steps[2] * size, steps[3] * size), steps[0] * size, steps[1] * size)


cdef Heads query_side(const Attention* job, TensorBase tensor, idx columns) except *:
    return heads_of(tensor, dtype_of(FLOAT32 if job.size == 4 else FLOAT64), job.batches, job.heads, job.queries,
                    columns)


cdef Heads key_side(const Attention* job, TensorBase tensor, idx columns) except *:
    return heads_of(tensor, dtype_of(FLOAT32 if job.size == 4 else FLOAT64), job.batches, job.heads // job.group,
                    job.keys, columns)


cdef TensorBase new_result(TensorBase like, idx columns):
    """Its first three axes lie in the order of the tensor's, so merging the heads again is a view."""
    cdef Layout layout
    cdef int[4] order = [0, 1, 2, 3]
    read_layout(like, &layout)
    layout.sizes[3] = columns
    for i in (0, 1, 0):
        if 0 < like.strides[order[i]] < like.strides[order[i + 1]]:
            order[i], order[i + 1] = order[i + 1], order[i]
    return new_dense(&layout, order, like.dtype, False)


cdef int describe(Attention* job, TensorBase query, TensorBase key, TensorBase value, mask, kept, double kept_scale,
                  bint causal, double scale) except -1:
    if (query.rank != 4 or key.rank != 4 or value.rank != 4 or not (query.count and key.count and value.count)
            or query.sizes[1] % key.sizes[1] or key.shape[:3] != value.shape[:3] or key.sizes[0] != query.sizes[0]
            or key.sizes[3] != query.sizes[3]):
        raise RuntimeError(f"cannot attend with shapes {query.shape}, {key.shape} and {value.shape}")
    memset(job, 0, sizeof(Attention))
    job.size, job.causal, job.scale, job.kept_scale = 8 if query.dtype.code == FLOAT64 else 4, causal, scale, kept_scale
    job.batches, job.heads, job.group = query.sizes[0], query.sizes[1], query.sizes[1] // key.sizes[1]
    job.queries, job.keys, job.depth, job.value_depth = query.sizes[2], key.sizes[2], key.sizes[3], value.sizes[3]
    job.query, job.mask = query_side(job, query, job.depth), query_side(job, mask, job.keys)
    job.key, job.value = key_side(job, key, job.depth), key_side(job, value, job.value_depth)
    job.kept = heads_of(kept, dtype_of(BOOL), job.batches, job.heads, job.queries, job.keys)
    return 0


def attention(query, key, value, mask, kept, double kept_scale, bint causal, double scale):
    """The result of attention, and the statistics that its gradient needs: None for a few queries without dropout."""
    cdef Attention job
    cdef TensorBase statistics = None
    describe(&job, checked(query), checked(key), checked(value), mask, kept, kept_scale, causal, scale)
    if job.queries > FEW_QUERIES or kept is not None:
        statistics = new_vector(2 * job.batches * job.heads * job.queries, query)
    out = new_result(query, job.value_depth)
    job.out, job.statistics = query_side(&job, out, job.value_depth), address(statistics)
    attend(&job)
    return out, statistics


def attention_gradients(grad, out, statistics, query, key, value, mask, kept, double kept_scale, bint causal,
                        double scale):
    """The gradients of the query, the key and the value."""
    cdef Attention job
    describe(&job, checked(query), checked(key), checked(value), mask, kept, kept_scale, causal, scale)
    saved = companion(checked(statistics), query.dtype, 2 * job.batches * job.heads * job.queries)
    grads = new_result(query, job.depth), new_result(key, job.depth), new_result(value, job.value_depth)
    job.out = query_side(&job, checked(out), job.value_depth)
    job.grad = query_side(&job, checked(grad), job.value_depth)
    job.statistics, job.query_grad = data_of(saved), query_side(&job, grads[0], job.depth)
    job.key_grad, job.value_grad = key_side(&job, grads[1], job.depth), key_side(&job, grads[2], job.value_depth)
    attend(&job)
    return grads
