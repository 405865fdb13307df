"""Real ranks, started by `bt run --nproc`."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

PRELUDE = """
import os, sys, torch, torch.distributed as dist
dist.init_process_group("gloo")
rank, size = dist.get_rank(), dist.get_world_size()
"""


def run_ranks(tmp_path, count, program, *arguments):
    script = tmp_path / "program.py"
    script.write_text(PRELUDE + dedent(program))
    command = [sys.executable, "-m", "bt", "run", "--nproc", str(count), str(script), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, cwd=Path(__file__).parents[1])


def test_collectives(tmp_path):
    program = """
    assert [os.environ[name] for name in ("RANK", "LOCAL_RANK", "WORLD_SIZE")] == [str(rank), str(rank), "3"]
    assert sys.argv[1:] == [":", "a b", "--nproc", "7"]
    for dtype in (torch.float32, torch.bfloat16, torch.int64):
        x = torch.full((2, 3), rank + 1, dtype=dtype).t()
        dist.all_reduce(x)
        assert x.tolist() == [[6, 6]] * 3
    x = torch.tensor(float(rank))
    dist.all_reduce(x, dist.ReduceOp.MAX, async_op=True).wait()
    y = torch.tensor([rank, rank])
    dist.broadcast(y, 1)
    parts = [torch.zeros(1) for _ in range(size)]
    dist.all_gather(parts, torch.tensor([rank * 2.0]))
    assert (x.item(), y.tolist(), torch.cat(parts).tolist()) == (2, [1, 1], [0, 2, 4])
    dist.scatter(x, [torch.tensor(10.0 + i) for i in range(size)] if rank == 2 else None, 2)
    dist.reduce(x, 0)
    assert x.item() == (33 if rank == 0 else 10 + rank)
    objects, shared = [None] * size, [{"from": rank}]
    dist.all_gather_object(objects, torch.ones(rank))
    dist.broadcast_object_list(shared, 2)
    assert [len(tensor) for tensor in objects] == [0, 1, 2] and shared == [{"from": 2}]
    pair, z = dist.new_group([0, 2]), torch.tensor([rank + 1])
    dist.all_reduce(z, group=pair)
    assert z.item() == (2 if rank == 1 else 4)
    if rank < 2:
        dist.recv(z, 0) if rank else dist.send(z, 1)
    dist.barrier()
    dist.destroy_process_group()
    print("got", z.item())
    """
    run = run_ranks(tmp_path, 3, program, ":", "a b", "--nproc", "7")
    assert run.returncode == 0 and run.stdout.count("4") == 3, run.stderr


def test_two_ranks_reach_the_weights_of_one_process(tmp_path):
    program = """
    from torch import nn

    def build(seed):
        torch.manual_seed(seed)
        model = nn.Sequential(nn.Linear(8, 32), nn.Tanh(), nn.Linear(32, 3))
        model.unused = nn.Parameter(torch.ones(2))
        model.register_buffer("origin", torch.tensor(seed))
        return model

    def train(model, batches):
        optimizer = torch.optim.Adam(model.parameters(), 1e-2, weight_decay=0.1)
        for backward in batches:
            optimizer.zero_grad()
            backward()
            optimizer.step()

    torch.manual_seed(9)
    data = list(zip(torch.randn(20, 16, 8), torch.randint(3, (20, 16))))
    loss = nn.functional.cross_entropy
    alone, shared = build(0), nn.parallel.DistributedDataParallel(build(rank), bucket_cap_mb=1e-4)

    def in_two_halves(x, y):
        with shared.no_sync():
            (loss(shared(x[:4]), y[:4]) / 2).backward()
        (loss(shared(x[4:]), y[4:]) / 2).backward()

    train(alone, [lambda x=x, y=y: loss(alone(x), y).backward() for x, y in data])
    train(shared, [lambda x=x, y=y: in_two_halves(x[rank::2], y[rank::2]) for x, y in data])
    torch.testing.assert_close(shared.module.state_dict(), alone.state_dict(), rtol=0, atol=1e-5)
    assert shared.module.unused.grad is None
    """
    run = run_ranks(tmp_path, 2, program)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    "death, message",
    [
        ("raise ValueError('the cause')", "ValueError: the cause"),
        ("sys.exit('the cause')", "the cause"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("sys.exit(0)", "rank 1 has ended"),
    ],
)
def test_a_rank_that_dies_ends_the_job(tmp_path, death, message):
    run = run_ranks(tmp_path, 2, f"if rank == 1: {death}\ndist.all_reduce(torch.ones(3))")
    assert run.returncode != 0 and message in run.stdout + run.stderr
