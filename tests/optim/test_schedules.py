"""Learning rate schedules and weight averaging."""

import copy

import pytest
import torch

import bt
from bt.compat import crosscheck

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SCHEDULES = {
    "lambda": lambda s, o: s.LambdaLR(o, [lambda e: 0.9**e, lambda e: 1 / (1 + e)]),
    "multiplicative": lambda s, o: s.MultiplicativeLR(o, lambda e: 0.9),
    "step": lambda s, o: s.StepLR(o, 3),
    "multistep": lambda s, o: s.MultiStepLR(o, [0, 4, 4, 9], 0.5),
    "constant": lambda s, o: s.ConstantLR(o),
    "linear": lambda s, o: s.LinearLR(o, 1, 0, 12),
    "exponential": lambda s, o: s.ExponentialLR(o, 0.9),
    "polynomial": lambda s, o: s.PolynomialLR(o, 12, 2),
    "cosine": lambda s, o: s.CosineAnnealingLR(o, 5, 0.001),
    "restarts": lambda s, o: s.CosineAnnealingWarmRestarts(o, 3, 2, 0.001),
    "cyclic": lambda s, o: s.CyclicLR(o, 0.01, [0.1, 0.2], 2, 3, mode="triangular2"),
    "cyclic exp": lambda s, o: s.CyclicLR(o, 0.01, 0.1, 4, mode="exp_range", gamma=0.9, cycle_momentum=False),
    "one cycle": lambda s, o: s.OneCycleLR(o, [0.1, 0.2], 20),
    "three phases": lambda s, o: s.OneCycleLR(
        o, 0.1, epochs=4, steps_per_epoch=5, three_phase=True, anneal_strategy="linear"
    ),
    "chained": lambda s, o: s.ChainedScheduler([s.ConstantLR(o), s.ExponentialLR(o, 0.9)]),
    "sequential": lambda s, o: s.SequentialLR(
        o, [s.LinearLR(o), s.CosineAnnealingLR(o, 9), s.CosineAnnealingWarmRestarts(o, 2)], [4, 11]
    ),
    "plateau": lambda s, o: s.ReduceLROnPlateau(o, patience=1, cooldown=2, min_lr=1e-3),
}


def follow(name, libraries):
    """The rates and momentums of a run that moves to the next library's optimizer halfway."""
    history, saved = [], None
    for library in libraries:
        optimizer = library.optim.Adam([{"params": [library.ones(1)], "lr": rate} for rate in (0.1, 0.5)])
        scheduler = SCHEDULES[name](library.optim.lr_scheduler, optimizer)
        for target, state in zip((optimizer, scheduler), saved or ()):
            target.load_state_dict(state)
        for epoch in range(9):
            history += [*scheduler.get_last_lr(), *(group["betas"][0] for group in optimizer.param_groups)]
            optimizer.step()
            scheduler.step(*([abs(epoch - 2)] if name == "plateau" else []))
        saved = copy.deepcopy([optimizer.state_dict(), scheduler.state_dict()])
    return history


@pytest.mark.parametrize("name", SCHEDULES)
def test_a_schedule_resumes_on_either_library(name):
    expected = pytest.approx(follow(name, [torch, torch]), rel=1e-9)
    assert follow(name, [bt, torch]) == expected
    assert follow(name, [torch, bt]) == expected


@pytest.mark.parametrize("name", ["step", "multistep", "linear", "exponential", "cosine", "restarts", "lambda"])
def test_jumping_to_an_epoch(name):
    def jump(library):
        optimizer = library.optim.SGD([{"params": [library.ones(1)]} for _ in range(2)], lr=0.1)
        scheduler = SCHEDULES[name](library.optim.lr_scheduler, optimizer)
        scheduler.step(10.5 if name == "restarts" else 7)
        scheduler.step()
        return scheduler.get_last_lr()

    assert jump(bt) == pytest.approx(jump(torch))


@pytest.mark.parametrize("exponential", [False, True])
def test_weight_averaging(exponential):
    def run(torch):
        swa, model = torch.optim.swa_utils, torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3)).double()
        average = swa.AveragedModel(model, multi_avg_fn=swa.get_ema_multi_avg_fn(0.7) if exponential else None)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
        scheduler, rates = swa.SWALR(optimizer, 0.1, 3), []
        for _ in range(5):
            model(torch.rand(4, 2).double()).sin().sum().backward()
            optimizer.step()
            scheduler.step()
            average.update_parameters(model)
            rates += scheduler.get_last_lr()
        swa.update_bn([torch.rand(4, 2).double() for _ in range(2)], average)
        return dict(average.state_dict()), torch.tensor(rates)

    crosscheck(run, seed=0, gradients=0, raises=False)
