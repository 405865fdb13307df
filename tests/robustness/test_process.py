"""A process under a memory cap, forked, interrupted or killed."""

import os
import signal
import sys
import time

import pytest

import bt

from .children import run_program, start_program
from .limits import SANITIZED

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.skipif(SANITIZED, reason="the sanitizer dies when its own mappings fail")
@pytest.mark.parametrize("threads", [1, 4])
def test_running_out_of_memory_raises_and_work_goes_on(threads):
    """Each step is tried with more and more room, so that each of its allocations gets its turn to fail."""
    run_program(f"""
        import bt, bt.nn.functional as F
        from bt._core.runtime.memory import empty_cache, memory_stats
        from tests.robustness.limits import cap_memory
        bt.set_num_threads(1)
        x = bt.rand(8, 16, 96, 96, requires_grad=True)
        flat, weight = x.detach().view(-1), bt.rand(16, 16, 3, 3)
        steps = [
            lambda: (x * 2).exp().sum().backward(),
            lambda: F.max_pool2d(F.conv2d(x, weight), 2).sum().backward(),
            lambda: F.scaled_dot_product_attention(x, x, x).sum().backward(),
            lambda: F.layer_norm(x @ x, [96]).softmax(1).sum().backward(),
            lambda: flat[flat[:200_000].argsort()].cumsum(0),
            lambda: bt.cat([flat, flat]).nonzero(),
        ]
        bt.set_num_threads({threads})
        held = memory_stats()["in_use"]
        refusals = 0
        for step in steps:
            for megabytes in range(1, 200, 2):
                x.grad = None
                empty_cache()
                assert memory_stats()["in_use"] == held and bt.is_grad_enabled()
                cap_memory(megabytes << 20)
                try:
                    step()
                    break
                except (bt.OutOfMemoryError, MemoryError):
                    refusals += 1
            assert megabytes < 199
        assert refusals > 10
    """)


@pytest.mark.parametrize("busy", [False, True])
def test_a_parallel_operation_finishes_in_a_forked_child(busy):
    """With `busy`, another thread is inside a kernel at the moment of the fork."""
    run_program(f"""
        import os, signal, threading, bt
        bt.set_num_threads(3)
        x, stop = bt.ones(1 << 20), threading.Event()
        def work():
            while not stop.is_set():
                x.exp()
        if {busy}:
            threading.Thread(target=work).start()
        try:
            for _ in range(3):
                x.exp()
                if (child := os.fork()) == 0:
                    signal.alarm(60)
                    y = x * 2
                    y.data = y + 1
                    os._exit(0 if y.sum() == 3 << 20 else 1)
                assert os.waitpid(child, 0)[1] == 0
        finally:
            stop.set()
    """)


def cpu_seconds(process):
    with open(f"/proc/{process}/stat") as file:
        fields = file.read().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.skipif(SANITIZED, reason="it is timed")
def test_an_interrupt_stops_training_and_its_workers_within_a_second():
    """The second is one of CPU time, which does not depend on what else the machine runs."""
    program = """
        import multiprocessing, time, bt
        bt.set_num_threads(1)
        model = bt.nn.Sequential(bt.nn.Linear(64, 256), bt.nn.ReLU(), bt.nn.Linear(256, 64))
        optimizer = bt.optim.Adam(model.parameters())
        loader = bt.utils.data.DataLoader(bt.rand(1, 64).expand(10**7, 64), 32, num_workers=2)
        try:
            for number, batch in enumerate(loader):
                if number == 1:
                    print(*[child.pid for child in multiprocessing.active_children()], flush=True)
                model(batch).sum().backward()
                optimizer.step()
        except KeyboardInterrupt:
            print(time.process_time(), flush=True)
    """
    with start_program(program) as parent:
        try:
            workers = list(map(int, parent.stdout.readline().split()))
            time.sleep(0.05)
            before = cpu_seconds(parent.pid)
            parent.send_signal(signal.SIGINT)
            assert float(parent.stdout.readline()) - before < 1 and parent.wait(10) == 0
        finally:
            parent.kill()
    assert len(workers) == 2 and not any(os.path.exists(f"/proc/{worker}") for worker in workers)


@pytest.mark.parametrize("zipped", [True, False])
def test_a_kill_during_save_leaves_the_old_checkpoint(zipped, tmp_path):
    """The limit on a file's size makes the system kill the writer part way, with no chance to clean up."""
    bt.save(bt.arange(5), path := tmp_path / "model.pt")
    program = f"""
        import resource, signal, bt
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        bt.serialization
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        bt.save(bt.zeros(1 << 20), {str(path)!r}, _use_new_zipfile_serialization={zipped})
    """
    with start_program(program) as writer:
        assert writer.wait(120) == -signal.SIGXFSZ
    assert bt.load(path).tolist() == [0, 1, 2, 3, 4]
