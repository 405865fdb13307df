"""Compare bt with PyTorch on its operator (`add`), module (`nn.Linear`) and optimizer (`optim.SGD`) databases.

A failure prints as: entry, form:aspect, [dtypes], xCOUNT, #sample, the first failing call (with @strides) -> the fault.
"""

import argparse
import importlib
import sys
import traceback
from pathlib import Path

import torch

from . import known, reporting, results, timing
from .case import Selection
from .runner import ENTRIES, judge, run
from .scope import DTYPES


def _comma_list(text):
    return tuple(text.split(","))


def _parser():
    parser = argparse.ArgumentParser("python -m tests.conformance", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=["*"], help="entries or globs; a name also selects its variants")
    add("--sample", type=int, nargs="?", const=3, help="at most this many samples a dtype (3 if no number is given)")
    add("--seed", type=int, default=0, help="picks the samples")
    add("--dtypes", type=_comma_list, nargs="+", help="such as float32,int64")
    add("--forms", type=_comma_list, default=("*",), help="such as function,strided,inplace,out,grad,errors")
    add("--extremal", action="store_true", help="use the larger reference inputs: NaN, infinities, huge values")
    add("--jobs", type=int, default=2, help="entries checked at once")
    add("--timeout", type=float, default=120, help="seconds after which one call counts as a hang")
    add("--verbose", "-v", action="store_true", help="whole messages, and bt's tracebacks")
    add("--list", action="store_true", help="only print the selected names")
    add("--results", type=Path, help="append each entry's result to this file, where it replaces any earlier one")
    add("--table", type=Path, metavar="RESULTS", help="only rewrite the table in docs/compatibility.md from that file")
    add("--time", action="store_true", help="time each operator beside PyTorch")
    add("--listed", type=Path, help="with --time, a file of names in common use: time those alone, and fail if slower")
    add("--library", default="bt", help="the module to test; `torch` tests the run itself")
    return parser


def _select(patterns, parser):
    names = {}
    for pattern in patterns:
        found = [name for name in ENTRIES if known.matches(name, (pattern, f"{pattern}.*"))]
        if not found:
            parser.error(f"no entry in scope matches {pattern!r}")
        names |= dict.fromkeys(found)
    return list(names)


def _show_cause(failure):
    if failure.cause is not None and failure.dtype in ("float32", "any"):
        traceback.print_exception(failure.cause, limit=-4, file=sys.stdout)


def _write_table(reports, parser):
    if absent := ENTRIES.keys() - reports.keys():
        parser.error(f"the results lack {len(absent)} entries, such as {min(absent)}")
    failures = known.load()
    reports = {name: judge(name, reports[name], failures, Selection()) for name in ENTRIES}
    reporting.write_table(reporting.table(reports, failures))
    lines = [line for name, report in reports.items() for line in reporting.failure_lines(name, report, False)]
    print(*lines, sep="\n")
    return int(bool(lines))


def main():
    parser = _parser()
    args = parser.parse_args()
    names = _select(args.names, parser)
    dtypes = sum(args.dtypes or [DTYPES], ())
    if unknown := set(dtypes) - set(DTYPES):
        parser.error(f"unknown dtypes {sorted(unknown)}; choose from {', '.join(DTYPES)}")
    selection = Selection(dtypes, args.sample, args.seed, args.forms, args.extremal)
    if args.results and selection != Selection(seed=args.seed):
        parser.error("--results keeps whole entries: select no samples, dtypes or forms")
    if args.table:
        return _write_table(results.load(args.table), parser)
    if args.list:
        print(*names)
        return 0
    torch.set_num_threads(1)
    library = importlib.import_module(args.library)
    if args.time:
        listed = timing.listed_operators(args.listed) if args.listed else set()
        timed = [name for name in names if name in listed] if args.listed else names
        return int(bool(timing.print_times(timed, library, selection, args.timeout, listed)))

    failures = known.load() if args.library == "bt" else []
    for pattern in (pattern for entry in failures for pattern in entry.names):
        if not any(known.matches(name, [pattern]) for name in ENTRIES):
            parser.error(f"known_failures.toml names {pattern!r}, which matches no entry")
    reports, missing = {}, []
    show_cause = _show_cause if args.verbose else lambda failure: None
    for name, report in run(names, library, selection, failures, args.jobs, args.timeout, show_cause):
        reports[name] = report
        if args.results:
            results.append(args.results, name, report)
        if [failure.aspect for failure in report.unexpected] == ["missing"] and len(names) > 10:
            missing.append(name)
            continue
        for line in reporting.failure_lines(name, report, args.verbose):
            print(line, flush=True)
    if missing:
        print("missing:", *missing)
    if idle := [name for name, report in reports.items() if not report.compared and not report.failures]:
        print("no case selected:", *idle)
    passing = sum(bool(report.compared) and not report.failures for report in reports.values())
    failing = sum(bool(report.unexpected or report.stale) for report in reports.values())
    print(
        f"{passing} of {len(names)} entries pass, {len(names) - passing - failing - len(idle)} fail as known,"
        f" {failing} fail ({sum(report.compared for report in reports.values()):,} calls compared)"
    )
    return int(failing > 0)


if __name__ == "__main__":
    sys.exit(main())
