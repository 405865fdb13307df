"""The fronts of the distances between sets of points, which are shaped [batches, points, features]."""
from bt._core.copying cimport dense
from bt._core.kernels.distances cimport Pairs, run_pairs
from bt._core.layout cimport Layout, read_ints
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta, new_dense
from bt._core.working cimport companion, new_shaped, working


cdef TensorBase describe(Pairs* job, TensorBase points, TensorBase others, double p):
    if points.rank != 3 or others.rank != 3 or points.sizes[0] != others.sizes[0] or points.sizes[2] != others.sizes[2]:
        raise RuntimeError(f"cannot pair points of shapes {list(points.shape)} and {list(others.shape)}")
    job.batches, job.n, job.m, job.features = points.sizes[0], points.sizes[1], others.sizes[1], points.sizes[2]
    points = working(points, "cdist")
    job.p, job.size, job.grad, job.condensed = p, points.dtype.itemsize, NULL, False
    return points


def distances(x1, x2, double p, bint condensed):
    """The distance of each pair. `condensed` lists those above the diagonal, for one set against itself."""
    cdef Pairs job
    cdef Layout layout
    points = describe(&job, checked(x1), checked(x2), p)
    if condensed and (job.batches != 1 or job.n != job.m):
        raise RuntimeError("condensed distances need one set of points")
    others = companion(checked(x2.mT), points.dtype, job.batches * job.m * job.features)
    shape = [<object>job.n * (job.n - 1) // 2] if condensed else [job.batches, job.n, job.m]
    layout.rank = read_ints(shape, layout.sizes)
    out = new_dense(&layout, NULL, points.dtype, is_meta(points))
    if out.count and not is_meta(out):
        job.points, job.others, job.out, job.condensed = data_of(points), data_of(others), data_of(out), condensed
        run_pairs(&job)
    return dense(out, x1.dtype)


def distances_back(grad, x1, x2, double p, result):
    """The gradient of `x1`."""
    cdef Pairs job
    points = describe(&job, checked(x1), checked(x2), p)
    others, count = dense(x2, points.dtype), <object>job.batches * job.n * job.m
    weights, lengths = companion(checked(grad), points.dtype, count), companion(checked(result), points.dtype, count)
    out = new_shaped(points)
    if out.count and not is_meta(out):
        job.points, job.others, job.out = data_of(points), data_of(others), data_of(out)
        job.grad, job.distances = data_of(weights), data_of(lengths)
        run_pairs(&job)
    return out
