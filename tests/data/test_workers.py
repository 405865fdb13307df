"""Worker processes: seeds, streams, failures and shutdown."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import bt
from bt.compat import crosscheck
from bt.utils.data import DataLoader, TensorDataset


def test_streams_and_seeds():
    def load(torch):
        class Stream(torch.utils.data.IterableDataset):
            def __iter__(self):
                info = torch.utils.data.get_worker_info()
                for _ in range(1 + 5 * info.id):
                    yield info.id, info.seed, torch.rand(1), random.random(), np.random.rand()

        return list(torch.utils.data.DataLoader(Stream(), 2, num_workers=2))

    crosscheck(load, seed=0, gradients=0, raises=False)


def test_spawned_workers():
    rows = bt.rand(6, 2).bfloat16()
    loader = DataLoader(TensorDataset(rows), 4, num_workers=1, multiprocessing_context="spawn")
    assert bt.equal(bt.cat([batch for (batch,) in loader]), rows)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"collate_fn": lambda batch: {}["absent"]}, KeyError, "worker process 0"),
        ({"collate_fn": lambda batch: lambda: 0}, AttributeError, "pickle|local object"),
        ({"worker_init_fn": lambda worker: 1 / 0}, ZeroDivisionError, "division"),
        ({"collate_fn": lambda batch: os._exit(3)}, RuntimeError, "exited unexpectedly with code 3"),
        ({"collate_fn": lambda batch: os.kill(os.getpid(), signal.SIGKILL)}, RuntimeError, "code -9"),
        ({"collate_fn": lambda batch: time.sleep(60), "timeout": 0.1}, RuntimeError, "timed out"),
    ],
)
def test_a_failure_reaches_the_caller(options, error, message):
    with pytest.raises(error, match=message):
        list(DataLoader(range(8), num_workers=2, **options))


def test_an_abandoned_pass():
    loader = DataLoader(range(20), 2, num_workers=2, persistent_workers=True, in_order=False)
    others = set(multiprocessing.active_children())
    next(iter(loader))
    assert sorted(bt.cat(list(loader)).tolist()) == list(range(20))
    del loader
    assert set(multiprocessing.active_children()) <= others


def test_an_interrupt_stops_the_workers():
    program = """
import os, time, bt
def stall(batch):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(60)
list(bt.utils.data.DataLoader(range(8), num_workers=1, collate_fn=stall))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        worker = int(parent.stdout.readline())
        parent.send_signal(signal.SIGINT)
        assert parent.wait(10) == -signal.SIGINT
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
