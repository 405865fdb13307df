"""Histories, scatters, gathers and masks."""

from collections.abc import Iterator
from typing import Any

from ..case import Case, Sizes, distinct, floats, integers, label, mask


def _history(torch: Any, a: Any, written: Any, slots: Any, values: Any) -> dict[str, Any]:
    """Rounds of writes, adds and reads: as one History for bt, and as the calls that do the same in PyTorch."""
    rounds = list(zip(written.chunk(16), slots.chunk(16), values.chunk(16), strict=True))

    def one_by_one() -> Any:
        seen = []
        for targets, others, amounts in rounds:
            a.index_copy_(0, targets, amounts)
            a.index_add_(0, others, amounts)
            seen.append(a.index_select(0, others))
        return torch.cat(seen)

    if not hasattr(torch, "History"):
        return {"one_by_one": one_by_one}
    history = torch.History()
    for targets, others, amounts in rounds:
        history.write(targets, amounts)
        history.add(others, amounts)
        history.read(others)
    return {"history": history}


def _by_element(slots: int, count: int) -> Iterator[Case]:
    size = f"{count} of {slots}"
    inputs = {"a": floats(slots), "slots": integers(slots, count), "values": floats(count)}
    writes = inputs | {"written": distinct(slots, count)}
    yield Case(f"History {size}", "one_by_one()", writes, setup=_history, bt="history.replay(a)")
    yield Case(f"index_put_ {size}", "a.index_put_((written,), values)", writes, "a.put(written, values) or a")
    add_at = "np.add.at(a, slots, values) or a"
    yield Case(f"index_put_ accumulating {size}", "a.index_put_((slots,), values, True)", inputs, add_at)
    yield Case(f"scatter_add_ {size}", "a.scatter_add_(0, slots, values)", inputs, add_at)
    yield Case(f"index {size}", "a[slots]", inputs, "a[slots]")


def _by_row(rows: int, width: int) -> Iterator[Case]:
    size = label(rows, width)
    inputs = {"a": floats(rows, width), "rows": integers(rows, rows // 2), "values": floats(rows // 2, width)}
    yield Case(f"index_add_ rows {size}", "a.index_add_(0, rows, values)", inputs)
    yield Case(f"index rows {size}", "a[rows]", inputs, "a[rows]")
    inputs = {"a": floats(rows, width), "columns": integers(width, rows, width)}
    yield Case(f"gather {size}", "a.gather(1, columns)", inputs, "np.take_along_axis(a, columns, 1)")
    inputs = {"a": floats(rows, width), "m": mask(rows, width)}
    yield Case(f"select by mask {size}", "a[m]", inputs, "a[m]")
    yield Case(f"masked_fill {size}", "a.masked_fill(m, 0.0)", inputs, "np.where(m, 0, a)")


def cases(sizes: Sizes) -> Iterator[Case]:
    yield from _by_element(sizes.odd(60_000), sizes.odd(20_000))
    yield from _by_element(sizes.odd(12_000_000), sizes.odd(1_000_000))
    yield from _by_row(sizes.odd(1000), sizes.odd(64))
    yield from _by_row(sizes.odd(60_000), sizes.odd(128))
