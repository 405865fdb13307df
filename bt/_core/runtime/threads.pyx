"""The thread count, and the one parallel loop that every kernel runs on."""
from cython.parallel cimport prange
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from bt._core.runtime.memory cimport allocate, release

import math
import os
from operator import index

cdef extern from "vector.h" nogil:
    enum: BT_THREADED
    int bt_stop_workers()
    int omp_get_num_procs()

cdef enum:
    MOST_THREADS = 1024
    NANOSECONDS_A_THREAD = 3000  # less than this does not repay waking a worker
    NANOSECONDS_WITH_GIL = 50000
    SCRATCH_GAP = 8192

HAS_OPENMP = BT_THREADED != 0

cdef int thread_count = 1
cdef int running_kernels = 0
cdef list kept = []

cdef double MOST_CREDIT = 0.02, LONGEST_REST = 0.5  # seconds
cdef double credit = MOST_CREDIT, rest = MOST_CREDIT, resting_until = 0


cdef inline double now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


cdef struct Split:
    Task task
    void* job
    Py_ssize_t items
    int parts
    char* scratch
    size_t stride


cdef inline void run_part(const Split* split, int part) noexcept nogil:
    split.task(split.job, split.items * part // split.parts, split.items * (part + 1) // split.parts,
               split.scratch + split.stride * part)


cdef double run_together(const Split* split) noexcept nogil:
    """Returns the seconds that the threads saved, which is negative if they kept each other waiting."""
    cdef double began = now(), part_began, worked = 0
    cdef int part
    for part in prange(split.parts, num_threads=split.parts, schedule="static"):
        part_began = now()
        run_part(split, part)
        worked += now() - part_began
    return worked - (now() - began)


cdef void account_for(double saved) noexcept:
    """Rests the workers while they lose time, for longer each time that they still do.

    When other processes hold the cores, every loop waits a time slice for a worker that is not running, which can make
    a program a hundred times slower than on one thread.
    """
    global credit, rest, resting_until
    credit = min(credit + saved, MOST_CREDIT)
    if credit == MOST_CREDIT:
        rest = MOST_CREDIT
    elif credit < 0:
        credit, resting_until, rest = MOST_CREDIT / 10, now() + rest, min(2 * rest, LONGEST_REST)


cdef int threads_for(Py_ssize_t items, double nanoseconds) noexcept:
    return <int>max(1.0, min(<double>thread_count, <double>items, nanoseconds / <double>NANOSECONDS_A_THREAD))


cdef int parallel_for(Task task, void* job, Py_ssize_t items, double nanoseconds, size_t scratch_bytes) except -1:
    """Splits range(items) among threads and gives each its own scratch memory. Call it with the GIL.

    `nanoseconds` is a rough time for all the items on one core. An item's result must not depend on the range
    that it falls in: that is what gives the same bits at any thread count.
    """
    global running_kernels
    cdef int threads = threads_for(items, nanoseconds), part
    # The gap stops one core's prefetcher from taking the lines that the next core works in.
    cdef size_t stride = (scratch_bytes + 63) // 64 * 64 + (SCRATCH_GAP if scratch_bytes and threads > 1 else 0)
    if items <= 0:
        return 0
    cdef char* scratch = allocate(stride * threads) if stride else NULL
    running_kernels += 1
    cdef Split split = Split(task, job, items, threads, scratch, stride)
    if threads > 1 and now() >= resting_until:
        with nogil:
            saved = run_together(&split)
        account_for(saved)
    elif threads > 1 or nanoseconds > <double>NANOSECONDS_WITH_GIL:
        with nogil:
            for part in range(threads):
                run_part(&split, part)
    else:
        task(job, 0, items, scratch)
    running_kernels -= 1
    if stride:
        release(scratch, stride * threads)
    if kept and running_kernels == 0:
        kept.clear()
    return 0


cdef int outlive_kernels(object owner) except -1:
    """Keeps memory that a tensor lets go of, as long as another Python thread's kernel may be reading it."""
    if running_kernels:
        kept.append(owner)
    return 0


def get_num_threads():
    """The most threads that one operation uses."""
    return thread_count


def set_num_threads(count, /):
    """Sets the most threads that one operation uses. Results do not depend on it."""
    global thread_count
    if index(count) < 1:
        raise RuntimeError("set_num_threads expects a positive integer")
    thread_count = min(count, MOST_THREADS) if BT_THREADED else 1


def container_quota():
    """The cores that the cgroup (version 2 or 1) allows."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            words = []
            for name in files:
                with open(f"/sys/fs/cgroup/{name}") as file:
                    words += file.read().split()
        except OSError:
            continue
        if words[0].isdigit():
            return math.ceil(int(words[0]) / float(words[1]))
    return MOST_THREADS


def default_count():
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    # OpenMP counts the cores of the affinity mask from before OMP_PROC_BIND narrowed this thread's to one.
    return min(omp_get_num_procs(), container_quota())


def stop_workers():
    """OpenMP would wait for ever, in a forked child, on workers that were not copied."""
    bt_stop_workers()


set_num_threads(default_count())
os.register_at_fork(before=stop_workers)
