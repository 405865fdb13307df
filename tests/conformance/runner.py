"""Runs the cases of one entry, and judges its failures against the known ones."""

import warnings
from dataclasses import dataclass, field

from bt.compat.checker.check import run_both

from . import modules, operators, optimizers
from .isolation import Died, run_isolated
from .known import matches
from .scope import DTYPES, is_in_scope

ENTRIES = {
    name: cases
    for name, cases in (operators.ENTRIES | modules.ENTRIES | optimizers.ENTRIES).items()
    if is_in_scope(name)
}


@dataclass
class Failure:
    aspect: str
    dtype: str
    example: str
    cause: Exception | None = None
    count: int = 1


@dataclass
class Report:
    compared: int = 0
    failures: list = field(default_factory=list)
    unexpected: list = field(default_factory=list)
    stale: list = field(default_factory=list)


def _is_absent(error):
    return isinstance(error, AttributeError) and str(error).startswith("module ")


def _is_case(case, expected):
    error = expected.errors.get("output")
    if case.form == "errors":
        return error is not None
    if any(getattr(fact, "dtype", None) == "complex32" for fact in expected.stages.get("output", {}).values()):
        return False
    # PyTorch raises NotImplementedError for a dtype that it has no kernel for.
    return error is None or (case.compares_errors and not isinstance(error, NotImplementedError))


def check_entry(name, library, selection, leave_note=lambda text: None):
    """One `Failure` for each aspect and dtype that fails, with its first example."""
    report, failures = Report(), {}
    for case in ENTRIES[name](selection):
        if not matches(case.form, selection.forms):
            continue
        leave_note(f"{case.form} {case.dtype} #{case.index} {case.describe()}")
        _, expected, differences = run_both(library, case.fn, case.inputs, case.options)
        if not _is_case(case, expected):
            continue
        report.compared += 1
        for aspect, difference in {each.aspect: each for each in reversed(differences)}.items():
            key = f"{case.form}:{aspect.replace(' ', '-')}", case.dtype
            if key in failures:
                failures[key].count += 1
            else:
                failures[key] = Failure(*key, f"#{case.index} {case.describe()} -> {difference.text}", difference.cause)
        if report.compared == 1 and differences and _is_absent(differences[0].cause):
            failures = {"missing": Failure("missing", "any", str(differences[0].cause))}
            break
    report.failures = list(failures.values())
    return report


def judge(name, report, known, selection):
    """Notes the failures that are not known, and the known ones that are gone. A sample cannot show the latter."""
    entries = [entry for entry in known if matches(name, entry.names)]
    report.unexpected = [f for f in report.failures if not any(entry.covers(f) for entry in entries)]
    if selection.sample is None and selection.forms == ("*",) and not selection.extremal:
        tried = [entry for entry in entries if set(entry.dtypes or DTYPES) - {"any"} <= set(selection.dtypes)]
        report.stale = [entry for entry in tried if not any(map(entry.covers, report.failures))]
    return report


def run(names, library, selection, known, processes, timeout, show_cause=lambda failure: None):
    """Yield (name, `Report`) for each entry as it ends."""

    def work(name, leave_note):
        warnings.simplefilter("ignore")
        report = judge(name, check_entry(name, library, selection, leave_note), known, selection)
        for failure in report.unexpected:
            show_cause(failure)
        for failure in report.failures:
            failure.cause = None  # Not every exception can be pickled.
        return report

    for name, result in run_isolated(work, names, processes, timeout):
        if isinstance(result, Died):
            failure = Failure("crash", "any", f"{result.how}: {result.note}")
            result = Report(failures=[failure], unexpected=[failure])
        yield name, result
