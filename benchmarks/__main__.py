"""Time bt beside PyTorch and NumPy, and print Markdown. Exits 1 if a case fails or the results disagree."""

import argparse
import os
import re
import sys
from contextlib import ExitStack, closing

from . import chart, report
from .case import cases_of, group_names
from .contest import Timing, Worker, race


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", help=f"any of {', '.join(group_names())} (default: all)")
    add("-k", "--cases", type=re.compile, default="", help="only cases whose name matches this regular expression")
    add("--seed", type=int, default=0, help="draws the shapes and the data")
    add("--threads", type=int, default=min(2, os.cpu_count() or 1))
    add("--seconds", type=float, default=25, help="time for a whole group; each case still gets three rounds")
    add("--self", action="store_true", help="time PyTorch against itself, which should give about 1.0")
    add("--chart", metavar="FILE", help="also draw the ratios, with matplotlib")
    add("--list", action="store_true", help="only print the selected cases")
    return parser


def main() -> int:
    parser = _parser()
    args = parser.parse_args()
    if unknown := set(args.groups) - set(group_names()):
        parser.error(f"unknown groups {sorted(unknown)}; choose from {', '.join(group_names())}")
    if args.threads < 1 or args.seed < 0:
        parser.error("--threads must be positive, and --seed must not be negative")
    groups = {group: cases_of(group, args.seed) for group in args.groups or group_names()}
    chosen = [
        (g, i, case) for g, cases in groups.items() for i, case in enumerate(cases) if args.cases.search(case.name)
    ]
    if not chosen:
        parser.error(f"no case matches {args.cases.pattern!r}")
    if args.list:
        print(*(f"{group}: {case.name}" for group, _, case in chosen), sep="\n")
        return 0

    tested = "torch" if args.self else "bt"
    timings: dict[str, list[Timing]] = {}
    print(f"Seed {args.seed}, {args.threads} threads. A ratio above 1 means that {tested} is faster.")
    with ExitStack() as stack:
        workers = [stack.enter_context(closing(Worker(n, args.threads, args.seed))) for n in (tested, "torch", "numpy")]
        for group, index, case in chosen:
            if group not in timings:
                print(report.group_heading(group, tested))
            timing = race(workers, group, index, case, args.seconds / len(groups[group]))
            timings.setdefault(group, []).append(timing)
            print(report.case_row(timing), flush=True)
    print(report.summary(timings))
    if args.chart:
        chart.draw(timings, f"bt against PyTorch at {args.threads} threads", args.chart)
    return int(any(timing.problem for group_timings in timings.values() for timing in group_timings))


if __name__ == "__main__":
    sys.exit(main())
