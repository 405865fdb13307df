"""The table that formula modules fill and pointwise operators read."""

from typing import NamedTuple


class Formula(NamedTuple):
    address: int
    codes: tuple[int, ...]  # the output's dtype, then each input's
    nanoseconds: float  # roughly, for one element: it decides when threads pay


FORMULAS: dict[tuple[str, int], Formula] = {}


def register(name: str, code: int, address: int, codes: tuple[int, ...], nanoseconds: float) -> None:
    FORMULAS[name, code] = Formula(address, codes, nanoseconds)
