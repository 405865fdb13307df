"""The run itself, proved on PyTorch with planted faults."""

import os
import signal
import time

import pytest
import torch

from tests.planted import planted, with_gradient_scaled

from . import reporting, results
from .case import Selection
from .isolation import Died, run_isolated
from .known import KnownFailure
from .runner import Failure, Report, check_entry, run

FLOAT64 = Selection(dtypes=("float64",), sample=8)
F = torch.nn.functional


def aspects(name, faults):
    report = check_entry(name, planted(faults), FLOAT64)
    assert report.compared
    return {failure.aspect for failure in report.failures}


def shifted(fn):
    return lambda *args, **kwargs: fn(*args, **kwargs) + 1


def gives_no_error(*args, **kwargs):
    try:
        return torch.diag(*args, **kwargs)
    except RuntimeError:
        return args[0]


class NarrowLinear(torch.nn.Linear):
    def reset_parameters(self):
        super().reset_parameters()
        self.weight.data /= 2


class DampedSGD(torch.optim.SGD):
    def __init__(self, params, **kwargs):
        super().__init__(params, **kwargs | {"weight_decay": 0})


@pytest.mark.parametrize(
    ("name", "faults", "aspect"),
    [
        ("where", {"where": shifted(torch.where)}, "function:values"),
        ("einsum", {"einsum": shifted(torch.einsum)}, "function:values"),
        ("randn", {"randn": torch.rand}, "function:values"),
        ("nn.functional.dropout", {"nn.functional.dropout": shifted(F.dropout)}, "function:values"),
        ("nn.functional.elu", {"nn.functional.elu": lambda x, alpha=1, **_: F.elu(x, alpha)}, "inplace:mutation"),
        ("exp", {"exp": lambda x, **k: torch.exp(x.contiguous(), **k)}, "strided:strides"),
        ("exp", {"exp": lambda x, out=None: torch.exp(x)}, "out:values"),
        ("exp", {"exp": lambda x, **k: with_gradient_scaled(torch.exp(x, **k), 2)}, "grad:gradient"),
        ("exp", {"exp": lambda x, **k: x.detach().exp() * (1 + (x - x.detach()))}, "grad:second-gradient"),
        ("abs", {"absolute": torch.neg}, "alias:values"),
        ("t", {"t": lambda x: x.t().clone()}, "function:aliasing"),
        ("diag", {"diag": gives_no_error}, "errors:error"),
        ("empty_like", {"empty_like": lambda x, **k: torch.empty(1)}, "function:result"),
        ("nn.Linear", {"nn.Linear": NarrowLinear}, "train:values"),
        ("optim.SGD", {"optim.SGD": DampedSGD}, "steps:values"),
    ],
)
def test_planted_fault_is_found(name, faults, aspect):
    assert aspect in aspects(name, faults)
    assert not aspects(name, {})


def test_eigenvectors_may_differ_in_sign_but_not_in_length():
    def scaled(factor):
        def eigh(*args, out=None, **kwargs):
            values, vectors = torch.linalg.eigh(*args, **kwargs)
            return torch.return_types.linalg_eigh((values, vectors * factor))

        return {aspect for aspect in aspects("linalg.eigh", {"linalg.eigh": eigh}) if not aspect.startswith("out")}

    assert not scaled(-1)
    assert "function:values" in scaled(2)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_known_failure_is_excused_until_it_passes():
    known = [KnownFailure(["exp"], "planted", ["*:values", "out:*"], ["float64"])]

    def report(library):
        return dict(run(["exp"], library, Selection(dtypes=("float64",)), known, 1, 60))["exp"]

    failing = report(planted({"exp": shifted(torch.exp)}))
    assert failing.failures and not failing.unexpected and not failing.stale
    assert report(torch).stale == known


@pytest.mark.filterwarnings("ignore:.*fork")
def test_crash_and_hang_cost_one_job_each():
    def work(job, leave_note):
        leave_note(f"in {job}")
        if job == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if job == "hang":
            time.sleep(60)
        return job

    results = dict(run_isolated(work, ["crash", "hang", "fine"], 2, 2))
    assert results == {"crash": Died("SIGKILL", "in crash"), "hang": Died("hang", "in hang"), "fine": "fine"}


def test_a_later_result_replaces_an_earlier_one(tmp_path):
    path, failing = tmp_path / "results.jsonl", Report(3, [Failure("out:values", "int64", "an example")])
    for name, report in (("add", failing), ("exp", failing), ("add", Report(4))):
        results.append(path, name, report)
    assert results.load(path) == {"add": Report(4), "exp": failing}


def test_table_replaces_only_what_stands_between_its_markers(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"before\n{reporting.START}\nstale row\n{reporting.END}\nafter\n")
    reporting.write_table(reporting.table({"add": Report(5), "fft.fft": Report(2, ["failure"])}, []), page)
    text = page.read_text()
    assert text.startswith("before\n") and text.endswith("after\n") and "stale row" not in text
    assert "| All | 2 | 1 (50.0%) | 0 | 1 | 7 |" in text
