"""The results as Markdown tables. A ratio is the other library's time over bt's, so above 1 is faster."""

from statistics import geometric_mean

from .contest import Timing


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _duration(seconds: float) -> str:
    return f"{seconds * 1e6:.3g} us" if seconds < 0.000999 else f"{seconds * 1e3:,.2f} ms"


def _ratios(timings: list[Timing], rival: int) -> list[float]:
    return [timing.seconds[rival] / timing.seconds[0] for timing in timings if len(timing.seconds) > rival]


def _mean(timings: list[Timing], rival: int) -> str:
    ratios = _ratios(timings, rival)
    return f"{geometric_mean(ratios):.2f}x" if ratios else ""


def group_heading(group: str, library: str) -> str:
    columns = _row("Case", library, "PyTorch", "NumPy", "vs PyTorch", "vs NumPy", "Of the limit")
    return f"\n### {group}\n\n{columns}\n{_row('---', *['---:'] * 6)}"


def case_row(timing: Timing) -> str:
    if timing.problem:
        return _row(timing.name, " ".join(timing.problem.split()).replace("|", r"\|")[:200], *[""] * 5)
    durations = [*map(_duration, timing.seconds), ""][:3]
    share = f"{timing.limit / timing.seconds[0]:.0%}" if timing.limit else ""
    return _row(timing.name, *durations, _mean([timing], 1), _mean([timing], 2), share)


def summary(groups: dict[str, list[Timing]]) -> str:
    rows = [_row("Group", "Cases", "Failed", "vs PyTorch", "Worst", "vs NumPy"), _row("---", *["---:"] * 5)]
    for group, timings in groups.items():
        ratios = _ratios(timings, 1)
        counts = str(len(timings)), str(len(timings) - len(ratios))
        rows.append(_row(group, *counts, _mean(timings, 1), f"{min(ratios):.2f}x" if ratios else "", _mean(timings, 2)))
    return "\n".join(["\n### Geometric means\n", *rows])
