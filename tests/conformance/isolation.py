"""Runs each job in a forked process, so that a crash or a hang costs that job alone."""

import gc
import mmap
import multiprocessing
import signal
import traceback
from dataclasses import dataclass
from multiprocessing.connection import wait

_NOTE_BYTES = 1024


@dataclass
class Died:
    """How a job ended without a result, and the last note that it left."""

    how: str
    note: str


def _serve(work, job, sender, page, timeout):
    def leave_note(text):
        page[:] = text.encode()[:_NOTE_BYTES].ljust(_NOTE_BYTES)
        signal.setitimer(signal.ITIMER_REAL, timeout)

    # The default action ends the process even inside a kernel that never returns.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    leave_note("")
    try:
        sender.send(work(job, leave_note))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        how = f"{error!r} at {frame.filename}:{frame.lineno}, outside the compared call"
        sender.send(Died(how, page[:].decode(errors="replace").strip()))


def run_isolated(work, jobs, processes, timeout):
    """Yield (job, `work(job, leave_note)` or `Died`) as jobs end. A job has `timeout` seconds from each note."""
    context = multiprocessing.get_context("fork")
    waiting, running = list(reversed(jobs)), {}
    gc.freeze()  # Otherwise each child's first collection copies the whole heap.
    while waiting or running:
        while waiting and len(running) < processes:
            job, page, (receiver, sender) = waiting.pop(), mmap.mmap(-1, _NOTE_BYTES), context.Pipe(duplex=False)
            process = context.Process(target=_serve, args=(work, job, sender, page, timeout), daemon=True)
            process.start()
            sender.close()
            running[receiver] = job, process, page
        for receiver in wait(list(running)):
            job, process, page = running.pop(receiver)
            try:
                result = receiver.recv()
            except EOFError:
                process.join()
                code = process.exitcode
                how = "hang" if code == -signal.SIGALRM else signal.Signals(-code).name if code < 0 else f"exit {code}"
                result = Died(how, page[:].decode(errors="replace").strip())
            process.join()
            receiver.close()
            yield job, result
