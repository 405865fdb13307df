"""The run's printed lines, and its table in docs/compatibility.md."""

import itertools
import re
from pathlib import Path

from .known import matches
from .scope import OUT_OF_SCOPE

PAGE = Path(__file__).parents[2] / "docs" / "compatibility.md"
START, END = "<!-- conformance table: start -->", "<!-- conformance table: end -->"
LAYER_AREAS = ("nn.functional", "nn", "optim")
AREAS = (*LAYER_AREAS, "linalg", "fft", "special", "signal")
_LINE_LENGTH = 330


def _short(dtype):
    return dtype.replace("float", "f").replace("complex", "c").replace("uint", "u").replace("int", "i")


def failure_lines(name, report, verbose):
    """A line for each aspect. Unless verbose, a fault that the main form shows is not repeated for the others."""
    by_aspect = {}
    for failure in report.unexpected:
        by_aspect.setdefault(failure.aspect, []).append(failure)
    shown = {}
    for aspect, failures in by_aspect.items():
        fault = aspect if verbose else (aspect.partition(":")[2], failures[0].example.partition(" -> ")[2])
        shown.setdefault(fault, []).append((aspect, failures))
    for (aspect, failures), *repeats in shown.values():
        forms = "".join(f"{other.partition(':')[0]}," for other, _ in repeats)
        dtypes = ",".join(_short(failure.dtype) for failure in failures)
        call, arrow, fault = failures[0].example.partition(" -> ")
        head = f"{name} {forms}{aspect} [{dtypes}] x{sum(failure.count for failure in failures)}"
        if verbose or aspect == "crash":
            yield f"{head} {call}{arrow}{fault}"
        else:
            yield " ".join(f"{head} {call[: _LINE_LENGTH // 2]}{arrow}{fault[: _LINE_LENGTH // 2]}".split())
    for entry in report.stale:
        yield f"{name} now passes: take it out of known_failures.toml ({entry.reason})"


def _area(name):
    return next((area for area in AREAS if name.startswith(f"{area}.")), "")


def _names(names):
    return ", ".join(f"`{name}`" for name in names)


def _is_pytorchs_fault(name, report, known):
    faults = [entry for entry in known if entry.pytorch_is_wrong and matches(name, entry.names)]
    return bool(report.failures) and all(any(entry.covers(each) for entry in faults) for each in report.failures)


def table(reports, known):
    rows = [
        "| Area | Entries | Pass on every sample | Fail where PyTorch is wrong | Fail otherwise | Calls compared |",
        "| --- | ---: | ---: | ---: | ---: | ---: |",
    ]
    areas = [(area, list(names)) for area, names in itertools.groupby(sorted(reports, key=_area), _area)]
    areas = [(f"`torch.{area}`".replace(".`", "`"), names) for area, names in areas]
    operators = [name for name in reports if _area(name) not in LAYER_AREAS]
    for area, names in [*areas, ("Operators outside `nn.functional`", operators), ("All", reports)]:
        passing = sum(not reports[name].failures for name in names)
        compared = sum(reports[name].compared for name in names)
        righter = sum(_is_pytorchs_fault(name, reports[name], known) for name in names)
        counts = f"{passing} ({passing / len(names):.1%}) | {righter} | {len(names) - passing - righter}"
        rows.append(f"| {area} | {len(names)} | {counts} | {compared:,} |")
    rows += ["", "| Differs | In | Why |", "| --- | --- | --- |"]
    for entry in known:
        where = _names(entry.aspects) + (f" ({', '.join(entry.dtypes)})" if entry.dtypes else "")
        reason = " ".join(entry.reason.split()).replace("|", r"\|")
        rows.append(
            f"| {_names(name for name in sorted(reports) if matches(name, entry.names))} | {where} | {reason} |"
        )
    if unexplained := sorted(name for name, report in reports.items() if report.unexpected):
        rows.append(f"| {_names(unexplained)} | | Not yet explained. |")
    rows += ["", "| Out of scope | Entries |", "| --- | --- |"]
    rows += [f"| {reason} | {_names(patterns)} |" for reason, patterns in OUT_OF_SCOPE.items()]
    return "\n".join(rows)


def write_table(text, page=PAGE):
    old = page.read_text() if page.exists() else "# Compatibility\n"
    if START not in old:
        old += f"\n{START}\n{END}\n"
    page.parent.mkdir(exist_ok=True)
    page.write_text(re.sub(f"{START}.*{END}", lambda _: f"{START}\n{text}\n{END}", old, flags=re.DOTALL))
