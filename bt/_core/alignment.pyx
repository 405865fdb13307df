"""The front of the alignment kernel."""
from libc.stdint cimport int64_t

from bt._core.copying cimport dense, fill
from bt._core.dtypes cimport dtype_of
from bt._core.kernels.alignment cimport Alignments, align
from bt._core.kernels.elements cimport FLOAT64, INT64, idx
from bt._core.tensor cimport TensorBase, checked, data_of
from bt._core.working cimport address, companion, new_shaped, new_vector

from bt._core.replay import check_indices


cdef TensorBase integers(object value, idx count, idx limit):
    tensor = companion(checked(value), dtype_of(INT64), count)
    check_indices(tensor, limit, False, 0, RuntimeError)
    return tensor


def alignments(log_probs, labels, times, lengths, int64_t blank, bint posteriors):
    """Each sequence's log-likelihood and, if asked, the probability that each class is emitted at each time."""
    cdef TensorBase values = dense(checked(log_probs), dtype_of(FLOAT64))
    cdef Alignments job
    if values.rank != 3 or checked(labels).rank != 2 or not 0 <= blank < values.sizes[2]:
        raise RuntimeError("alignments need 3-D log-probabilities, 2-D labels, and a blank among the classes")
    job.steps, job.batch, job.classes, job.blank = values.sizes[0], values.sizes[1], values.sizes[2], blank
    job.longest = checked(labels).sizes[1]
    classes = integers(labels, job.batch * job.longest, job.classes)
    steps, counts = integers(times, job.batch, job.steps + 1), integers(lengths, job.batch, job.longest + 1)
    cdef TensorBase likelihoods = new_vector(job.batch, values)
    cdef TensorBase emissions = fill(new_shaped(values), 0) if posteriors else None
    job.log_probs, job.labels = <double*>data_of(values), <int64_t*>data_of(classes)
    job.times, job.lengths = <int64_t*>data_of(steps), <int64_t*>data_of(counts)
    job.likelihoods, job.posteriors = <double*>data_of(likelihoods), <double*>address(emissions)
    align(&job)
    return likelihoods, emissions
