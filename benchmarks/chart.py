"""Draws every case's ratio to PyTorch, by group."""

from statistics import geometric_mean

from .contest import Timing


def draw(groups: dict[str, list[Timing]], title: str, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.2 + 0.36 * len(groups)), layout="constrained")
    axes = figure.subplots()
    for row, timings in enumerate(groups.values()):
        ratios = [timing.seconds[1] / timing.seconds[0] for timing in timings if timing.seconds]
        mean = geometric_mean(ratios)
        axes.plot(ratios, [row] * len(ratios), "o", color="#4878a8", alpha=0.35, mew=0, label="a case" * (not row))
        axes.plot(mean, row, "D", color="#c44e2b", label="geometric mean" * (not row))
        axes.annotate(f"{mean:.1f}x", (mean, row), (0, 6), textcoords="offset points", ha="center", fontsize=8)
    axes.axvline(1, color="gray", linewidth=1)
    axes.set(xscale="log", title=title, xlabel="PyTorch's time over bt's", ylim=(len(groups) - 0.5, -0.8))
    axes.set_xticks(ticks := [0.5, 1, 2, 5, 10, 20], [f"{tick}x" for tick in ticks])
    axes.set_yticks(range(len(groups)), list(groups))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="center right", frameon=False)
    figure.savefig(path, dpi=110)
