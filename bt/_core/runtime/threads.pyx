"""The thread count, and the one parallel loop that every kernel runs on."""
from cython.parallel cimport prange
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec
from posix.unistd cimport usleep

from bt._core.runtime.memory cimport allocate, release

import math
import os
from operator import index

cdef extern from "vector.h" nogil:
    enum: BT_THREADED
    int bt_stop_workers()
    int omp_get_num_procs()

cdef extern from "<pthread.h>" nogil:
    """
    static _Thread_local int bt_team_size = 1;
    """
    int team_size "bt_team_size"  # OpenMP keeps a team for each thread that calls it
    ctypedef size_t pthread_t
    int pthread_create(pthread_t* thread, void* attributes, void* (*start)(void*) noexcept nogil, void* argument)
    int pthread_join(pthread_t thread, void** result)

cdef enum:
    MOST_THREADS = 1024
    NANOSECONDS_A_THREAD = 3000  # less than this does not repay waking a worker
    NANOSECONDS_WITH_GIL = 50000
    SCRATCH_GAP = 8192

HAS_OPENMP = BT_THREADED != 0

cdef int thread_count = 1
cdef int running_kernels = 0, waiting_threads = 0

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


cdef void* do_nothing(void* _argument) noexcept nogil:
    return NULL


cdef bint can_start_team() noexcept:
    """OpenMP ends the process if it cannot start a thread, as under a memory cap. So each start is tried first."""
    global team_size, resting_until
    cdef pthread_t[MOST_THREADS] trials
    cdef int missing = thread_count - team_size, started = 0, i
    while started < missing and pthread_create(&trials[started], NULL, do_nothing, NULL) == 0:
        started += 1
    for i in range(started):
        pthread_join(trials[i], NULL)
    if started < missing:
        resting_until = now() + LONGEST_REST
        return False
    team_size = thread_count
    return True


cdef double run_together(const Split* split) noexcept nogil:
    """Returns the seconds that the threads saved, which is negative if they kept each other waiting."""
    cdef double began = now(), part_began, worked = 0
    cdef int part
    # Always the whole team: OpenMP would end the workers that a smaller one leaves out, and then start them again.
    for part in prange(split.parts, num_threads=team_size, schedule="static"):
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
    if waiting_threads:  # keeping the GIL lets `running_kernels` fall to zero
        task(job, 0, items, scratch)
    elif threads > 1 and now() >= resting_until and (team_size == thread_count or can_start_team()):
        with nogil:
            saved = run_together(&split)
        account_for(min(saved, 2e-9 * nanoseconds))  # parts that were all preempted only seem to have overlapped
    elif threads > 1 or nanoseconds > <double>NANOSECONDS_WITH_GIL:
        with nogil:
            for part in range(threads):
                run_part(&split, part)
    else:
        task(job, 0, items, scratch)
    running_kernels -= 1
    if stride:
        release(scratch, stride * threads)
    return 0


def wait_for_kernels():
    """Returns when no other Python thread is in a kernel, so that a tensor may change its layout or its memory.

    A front lets go of the GIL only inside `parallel_for`, and relies on its operands staying as it found them.
    """
    global waiting_threads
    waiting_threads += 1
    while running_kernels:
        with nogil:
            usleep(50)
    waiting_threads -= 1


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
    global team_size
    bt_stop_workers()
    team_size = 1


def forget_other_threads():
    global running_kernels, waiting_threads
    running_kernels = waiting_threads = 0


set_num_threads(default_count())
os.register_at_fork(before=stop_workers, after_in_child=forget_other_threads)
