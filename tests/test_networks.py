"""Whole networks follow PyTorch from a seed, at any thread count, and resume from each other's checkpoints."""

import numpy as np
import pytest
import torch as pytorch

import bt
from benchmarks import networks
from tests.threads import assert_same_bits

TASKS = {
    "resnet": lambda torch: networks.resnet(torch, 8, 16),
    "gpt": lambda torch: networks.gpt(torch, 4, 32, 64),
    "lstm": lambda torch: networks.lstm(torch, 8, 20, 64, 300),
    "ppo": networks.ppo,
    "physics": networks.physics,
}


def started(torch, name):
    torch.manual_seed(0)
    return TASKS[name](torch)


def losses(torch, task, steps, scheduler=None):
    values = []
    for _ in range(steps):
        values.append(task.step(torch).item())
        if scheduler:
            scheduler.step()
    return values


@pytest.mark.parametrize("name", TASKS)
def test_losses_follow_pytorch(name):
    ours, theirs = (losses(torch, started(torch, name), 20) for torch in (bt, pytorch))
    np.testing.assert_allclose(ours, theirs, rtol=1e-4)


@pytest.mark.parametrize("name", TASKS)
def test_weights_have_the_same_bits_at_any_thread_count(name):
    def weights():
        losses(bt, task := started(bt, name), 20)
        return list(task.model.state_dict().values())

    assert_same_bits(weights)


@pytest.mark.parametrize("first, second", [(bt, pytorch), (pytorch, bt)], ids=["bt to PyTorch", "PyTorch to bt"])
@pytest.mark.parametrize("name", ["resnet", "gpt"])
def test_training_resumes_on_the_other_library(tmp_path, name, first, second):
    def parts(torch):
        task = started(torch, name)
        return task, [task.model, task.optimizer, torch.optim.lr_scheduler.CosineAnnealingLR(task.optimizer, 10)]

    task, saved = parts(first)
    losses(first, task, 5, saved[2])
    first.save([[part.state_dict() for part in saved], first.get_rng_state()], tmp_path / "halfway.pt")
    uninterrupted = losses(first, task, 5, saved[2])

    task, restored = parts(second)
    states, rng_state = second.load(tmp_path / "halfway.pt")
    for part, state in zip(restored, states):
        part.load_state_dict(state)
    second.set_rng_state(rng_state)
    np.testing.assert_allclose(losses(second, task, 5, restored[2]), uninterrupted, rtol=1e-4)
