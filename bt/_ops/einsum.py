"""Einstein summation. An equation and its operands' shapes are planned once, into views, sums and matrix products."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

from bt._core.tensor import Tensor
from bt._ops.declare import function

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

Label = int  # a position in LETTERS, or for an ellipsis's axes their negative positions from its end
# (operator, slot, other slot or None, arguments): the result replaces the operand in the first slot.
Step = tuple[Callable[..., Tensor], int, int | None, tuple[Any, ...]]


def _labels(term: str, spanned: int) -> list[Label]:
    before, dots, after = term.partition("...")
    for letter in before + after:
        if letter not in LETTERS:
            raise RuntimeError(f"einsum(): '{term}' may hold only letters in [a-zA-Z] and one '...', not '{letter}'")
    return [*map(LETTERS.index, before), *range(-spanned if dots else 0, 0), *map(LETTERS.index, after)]


def _parse(equation: str, ranks: list[int]) -> tuple[list[list[Label]], list[Label]]:
    """The labels of each operand's axes, and of the result's."""
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(ranks):
        raise RuntimeError(f"einsum(): the equation has {len(terms)} operands, but {len(ranks)} were given")
    inputs = [_labels(term, rank + 3 - len(term)) for term, rank in zip(terms, ranks)]
    for position, (labels, rank) in enumerate(zip(inputs, ranks)):
        if len(labels) != rank:
            raise RuntimeError(f"einsum(): operand {position} has {len(labels)} subscripts but {rank} dimensions")
    counts = Counter(label for labels in inputs for label in labels)
    if not arrow:
        return inputs, sorted(label for label, count in counts.items() if label < 0 or count == 1)
    output = _labels(right, sum(label < 0 for label in counts))
    if len(set(output)) < len(output) or not counts.keys() >= set(output):
        raise RuntimeError(f"einsum(): each subscript of the output '{right}' must appear once there, and in an input")
    return inputs, output


def _sizes(inputs: list[list[Label]], shapes: Sequence[Sequence[int]]) -> dict[Label, int]:
    sizes: dict[Label, int] = {}
    for position, (labels, shape) in enumerate(zip(inputs, shapes)):
        own: dict[Label, int] = {}
        for label, size in zip(labels, shape):
            known = sizes.get(label, 1)
            if own.setdefault(label, size) != size or (known != size and 1 not in (known, size)):
                name = f"subscript {LETTERS[label]}" if label >= 0 else "an axis of the ellipsis"
                raise RuntimeError(f"einsum(): {name} has size {size} for operand {position}, but {known} before that")
            sizes[label] = known if size == 1 else size
    return sizes


class _Planner:
    """Follows the labels of each operand through the steps that it adds."""

    def __init__(self, equation: str, shapes: Sequence[Sequence[int]]) -> None:
        inputs, self.output = _parse(equation, [len(shape) for shape in shapes])
        self.sizes = _sizes(inputs, shapes)
        self.operands = dict(enumerate(inputs))
        self.order = [*self.output, *(label for label in self.sizes if label not in self.output)]
        self.steps: list[Step] = []
        for slot, shape in enumerate(shapes):
            self.drop_broadcast_axes(slot, shape)
            self.take_diagonals(slot)
        for slot in self.operands:
            self.sum_own_axes(slot)
        while len(self.operands) > 1:
            self.contract(*min(combinations(self.operands, 2), key=self.cost))
        self.arrange(0, self.output)
        if not self.steps:
            self.add(Tensor.view, 0, tuple(shapes[0]))

    def add(self, operator: Callable[..., Tensor], slot: int, *arguments: Any) -> None:
        self.steps.append((operator, slot, None, arguments))

    def count(self, labels: Any) -> int:
        return math.prod(self.sizes[label] for label in labels)

    def needed_beyond(self, *slots: int) -> set[Label]:
        return set(self.output).union(*(labels for slot, labels in self.operands.items() if slot not in slots))

    def cost(self, pair: tuple[int, int]) -> tuple[int, int]:
        """Greedy: first the pair that shrinks the data most, and among equals the one with least arithmetic."""
        left, right = (self.operands[slot] for slot in pair)
        labels = {*left, *right}
        return self.count(labels & self.needed_beyond(*pair)) - self.count(left) - self.count(right), self.count(labels)

    def drop_broadcast_axes(self, slot: int, shape: Sequence[int]) -> None:
        labels = self.operands[slot]
        axes = tuple(axis for axis, label in enumerate(labels) if shape[axis] != self.sizes[label])
        if axes:
            self.add(Tensor.squeeze, slot, axes)
            self.operands[slot] = [label for axis, label in enumerate(labels) if axis not in axes]

    def take_diagonals(self, slot: int) -> None:
        labels = self.operands[slot]
        for label in list(labels):
            if labels.count(label) > 1:
                first = labels.index(label)
                second = labels.index(label, first + 1)
                self.add(Tensor.diagonal, slot, 0, first, second)
                del labels[second], labels[first]
                labels.append(label)

    def sum_own_axes(self, slot: int) -> None:
        labels, needed = self.operands[slot], self.needed_beyond(slot)
        if axes := tuple(axis for axis, label in enumerate(labels) if label not in needed):
            self.add(Tensor.sum, slot, axes)
            self.operands[slot] = [label for label in labels if label in needed]

    def arrange(self, slot: int, wanted: list[Label], shape: list[int] | None = None) -> None:
        if wanted != self.operands[slot]:
            self.add(Tensor.permute, slot, tuple(map(self.operands[slot].index, wanted)))
        if shape is not None and shape != [self.sizes[label] for label in wanted]:
            self.add(Tensor.reshape, slot, tuple(shape))
        self.operands[slot] = wanted

    def contract(self, slot: int, other: int) -> None:
        left, right, needed = self.operands[slot], self.operands[other], self.needed_beyond(slot, other)
        present = [label for label in self.order if label in left or label in right]
        summed = [label for label in present if label not in needed]
        if self.count(summed) == 1:
            kept = [label for label in present if label in needed]
            for side, labels in ((slot, left), (other, right)):
                shape = [self.sizes[label] if label in labels else 1 for label in kept]
                self.arrange(side, [label for label in kept + summed if label in labels], shape)
            self.steps.append((Tensor.mul, slot, other, ()))
            self.operands[slot] = kept
        else:
            batch = [label for label in present if label in left and label in right and label in needed]
            rows = [label for label in present if label not in right]
            columns = [label for label in present if label not in left]
            first, second = slot, other
            if rows and columns and present.index(columns[-1]) < present.index(rows[0]):  # saves a transposed result
                first, second, rows, columns = other, slot, columns, rows
            # Batch axes stay apart, as the product follows their strides and merging them might copy.
            leading, (m, k, n) = [self.sizes[label] for label in batch], map(self.count, (rows, summed, columns))
            self.arrange(first, batch + rows + summed, [*leading, m, k])
            self.arrange(second, batch + summed + columns, [*leading, k, n])
            self.steps.append((Tensor.matmul if first == slot else Tensor.__rmatmul__, slot, other, ()))
            self.operands[slot] = batch + rows + columns
            if len(rows) != 1 or len(columns) != 1:
                self.add(Tensor.view, slot, tuple(self.sizes[label] for label in self.operands[slot]))
        del self.operands[other]


@lru_cache(maxsize=1024)
def _plan(equation: str, *shapes: Sequence[int]) -> list[Step]:
    return _Planner(equation, shapes).steps


def _term(sublist: Sequence[Any]) -> str:
    if not all(item is Ellipsis or 0 <= item < len(LETTERS) for item in sublist):
        raise ValueError("einsum(): subscript in subscript list is not within the valid range [0, 52)")
    return "".join("..." if item is Ellipsis else LETTERS[item] for item in sublist)


@function
def einsum(*args: Any) -> Tensor:
    """Sums products of the operands' elements over the subscripts that the output lacks, as in `"ij,jk->ik"`.

    Takes an equation and its operands, or each operand followed by a list of its subscripts and then the output's.
    """
    if len(args) < 2:
        raise ValueError("einsum(): needs an equation and at least one operand, or an operand and its subscripts")
    equation, *operands = args
    if isinstance(equation, Tensor):
        paired = len(args) // 2 * 2
        equation = ",".join(map(_term, args[1::2])) + "".join("->" + _term(output) for output in args[paired:])
        operands = list(args[:paired:2])
    elif len(operands) == 1 and isinstance(operands[0], list | tuple):
        operands = list(operands[0])
    if not isinstance(equation, str):
        raise TypeError(f"einsum(): the equation must be a string, not {type(equation).__name__}")
    for operator, slot, other, arguments in _plan(equation, *map(Tensor.size, operands)):
        operands[slot] = (
            operator(operands[slot], *arguments) if other is None else operator(operands[slot], operands[other])
        )
    return operands[0]
