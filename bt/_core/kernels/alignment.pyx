"""Sums over all the alignments of labels to time steps, as connectionist temporal classification defines them.

A sequence's states are its labels, with a blank before, between and after them.
"""
from libc.math cimport INFINITY

from bt._core.kernels.elementary cimport at_least, decay, log_plus
from bt._core.runtime.threads cimport Task, parallel_for


cdef void advance(double* restrict arrivals, const double* present, const double* barred, idx states,
                  idx back) noexcept nogil:
    """A state is reached from itself, from its neighbour `back` away, or from the next one unless that is barred."""
    cdef const double* near = present + back
    cdef const double* far = near + back
    cdef double stay, step, skip, top, shift, total
    for s in range(states):
        stay, step, skip = present[s], near[s], far[s] + barred[s]
        top = at_least(at_least(stay, step), skip)
        shift = at_least(top, -1e300)
        total = decay(shift - stay) + decay(shift - step) + decay(shift - skip)
        arrivals[s] = top + log_plus(total, total - total)  # the extra term carries a NaN through


cdef void align_sequence(const Alignments* job, idx sequence, double* scratch) noexcept nogil:
    cdef idx states = 2 * job.lengths[sequence] + 1, times = job.times[sequence], s, t, at
    cdef const int64_t* labels = job.labels + sequence * job.longest
    cdef double* present = scratch + 2  # with two impossible states on each side
    cdef double* barred = present + states + 2
    cdef double* departures = barred + states + 2
    cdef double* arrivals = departures + states  # at each time, before its emission
    cdef double likelihood
    for s in range(states + 2):
        present[s] = present[s - 2] = -INFINITY
        barred[s] = 0 if s % 2 and 1 < s < states and labels[s // 2] != labels[s // 2 - 1] else -INFINITY
    for s in range(states):
        arrivals[s], departures[states - 1 - s] = (0 if s < 2 else -INFINITY), (0 if s < 2 else -INFINITY)
    for t in range(times):
        for s in range(states):
            at = (t * job.batch + sequence) * job.classes + (labels[s // 2] if s % 2 else job.blank)
            present[s] = arrivals[t * states + s] + job.log_probs[at]
        advance(arrivals + (t + 1) * states, present, barred, states, -1)
    # One more step would bring both ways of ending, on the last label or the last blank, into that blank.
    likelihood = job.likelihoods[sequence] = arrivals[times * states + states - 1]
    for t in range(-1 if job.posteriors == NULL else times - 1, -1, -1):
        for s in range(states):
            at = (t * job.batch + sequence) * job.classes + (labels[s // 2] if s % 2 else job.blank)
            present[s] = departures[s] + job.log_probs[at]
            job.posteriors[at] += decay(likelihood - present[s] - arrivals[t * states + s])
        advance(departures, present, barred + 2, states, 1)


cdef void align_sequences(const Alignments* job, idx begin, idx end, double* scratch) noexcept nogil:
    for sequence in range(begin, end):
        align_sequence(job, sequence, scratch)


cdef int align(Alignments* job) except -1:
    cdef idx cells = (job.steps + 4) * (2 * job.longest + 5)
    return parallel_for(<Task>align_sequences, job, job.batch, 20.0 * job.batch * cells, cells * sizeof(double))
