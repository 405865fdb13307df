"""Batches of sequences of unequal lengths: as lists, padded, or packed step by step."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import bt
from bt._core.tensor import Tensor

__all__ = [
    "PackedSequence",
    "invert_permutation",
    "pack_padded_sequence",
    "pack_sequence",
    "pad_packed_sequence",
    "pad_sequence",
    "unpack_sequence",
    "unpad_sequence",
]


class PackedSequence_(NamedTuple):
    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Tensor | None
    unsorted_indices: Tensor | None


class PackedSequence(PackedSequence_):
    """The steps of sequences, end to end. Step t holds the `batch_sizes[t]` longest sequences, longest first."""

    def __new__(
        cls, data: Any, batch_sizes: Any = None, sorted_indices: Any = None, unsorted_indices: Any = None
    ) -> PackedSequence:
        if batch_sizes is None:
            data, batch_sizes = data[:2]
        if unsorted_indices is None:
            unsorted_indices = invert_permutation(sorted_indices)
        return super().__new__(cls, data, batch_sizes, sorted_indices, unsorted_indices)

    def to(self, *args: Any, **kwargs: Any) -> PackedSequence:
        """Converts the data, as `Tensor.to` does."""
        data = self.data.to(*args, **kwargs)
        return self if data is self.data else self._replace(data=data)

    @property
    def is_cuda(self) -> bool:
        return self.data.is_cuda

    def is_pinned(self) -> bool:
        return self.data.is_pinned()


def _converting(name: str) -> Any:
    return lambda self, *args, **kwargs: self._replace(data=getattr(self.data, name)(*args, **kwargs))


for _name in ("byte", "char", "cpu", "cuda", "double", "float", "half", "int", "long", "pin_memory", "short"):
    setattr(PackedSequence, _name, _converting(_name))


def invert_permutation(permutation: Tensor | None) -> Tensor | None:
    """The permutation that undoes this one."""
    if permutation is None:
        return None
    return permutation.new_empty(permutation.shape).scatter_(0, permutation, bt.arange(len(permutation)))


def _places(present: Tensor, order: Tensor | None, steps: int, batch_first: bool) -> Tensor:
    """The row of the flattened padded batch for each packed row, from a table of steps by sorted sequences."""
    times, ranks = present.nonzero().unbind(1)
    sequences = ranks if order is None else order[ranks]
    return sequences * steps + times if batch_first else times * present.shape[1] + sequences


def pack_padded_sequence(
    input: Tensor, lengths: Tensor | Sequence[int], batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    """Packs a padded batch. With `enforce_sorted`, the sequences must already go from longest to shortest."""
    sizes, order = bt.as_tensor(lengths).long(), None
    steps, batch = input.size(int(batch_first)), input.size(int(not batch_first))
    if input.numel() == 0:
        raise RuntimeError("Cannot pack empty tensors.")
    if sizes.shape != (batch,):
        raise RuntimeError(
            f"Expected `len(lengths)` to be equal to batch_size, but got {len(sizes)} (batch_size={batch})"
        )
    if not enforce_sorted:
        sizes, order = sizes.sort(descending=True, stable=True)
    elif bool((sizes[1:] > sizes[:-1]).any()):
        raise RuntimeError("`lengths` array must be sorted in decreasing order when `enforce_sorted` is True.")
    if int(sizes[-1]) <= 0 or int(sizes[0]) > steps:
        raise RuntimeError(f"Length of all samples has to be greater than 0 and at most the {steps} padded steps")
    present = bt.arange(int(sizes[0])).unsqueeze(1) < sizes
    data = input.flatten(0, 1).index_select(0, _places(present, order, steps, batch_first))
    return PackedSequence(data, present.sum(1), order)


def pad_packed_sequence(
    sequence: PackedSequence, batch_first: bool = False, padding_value: float = 0.0, total_length: int | None = None
) -> tuple[Tensor, Tensor]:
    """The padded batch, in the order that was packed, and the length of each sequence."""
    data, batch_sizes, order, inverse = sequence
    batch, steps = int(batch_sizes[0]), len(batch_sizes) if total_length is None else total_length
    if steps < len(batch_sizes):
        raise ValueError(
            f"Expected total_length to be at least the longest length, {len(batch_sizes)}, but got {steps}"
        )
    present = bt.arange(batch) < batch_sizes.unsqueeze(1)
    moved = batch_first and order is not None  # otherwise PyTorch's memory stays in the order of time
    rows = data.new_full((steps * batch, *data.shape[1:]), padding_value)
    rows = rows.index_copy(0, _places(present, order, steps, moved), data)
    padded, lengths = rows.unflatten(0, (batch, steps) if moved else (steps, batch)), present.sum(0)
    return padded.transpose(0, 1) if batch_first and not moved else padded, lengths if inverse is None else lengths[
        inverse
    ]


def pad_sequence(
    sequences: Iterable[Tensor], batch_first: bool = False, padding_value: float = 0.0, padding_side: str = "right"
) -> Tensor:
    """Stacks sequences, with padding on one side of all but the longest."""
    pieces = list(sequences)
    if not pieces:
        raise RuntimeError("received an empty list of sequences")
    if padding_side not in ("left", "right"):
        raise RuntimeError(f"Expected padding_side to be one of left or right, but got {padding_side}.")
    steps, first = max(piece.size(0) for piece in pieces), pieces[0]
    padding = first.new_full((steps, *first.shape[1:]), padding_value)
    pairs = [(piece.to(first.dtype), padding[len(piece) :]) for piece in pieces]
    joined = bt.cat([part for pair in pairs for part in (pair if padding_side == "right" else pair[::-1])])
    padded = joined.view(len(pieces), *padding.shape)
    return padded if batch_first else padded.transpose(0, 1).contiguous()


def unpad_sequence(padded_sequences: Tensor, lengths: Tensor, batch_first: bool = False) -> list[Tensor]:
    """Each sequence of a padded batch, without its padding."""
    sequences = padded_sequences.unbind(0 if batch_first else 1)
    return [sequence[: int(length)].clone() for sequence, length in zip(sequences, lengths, strict=True)]


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Packs a list of sequences."""
    return pack_padded_sequence(pad_sequence(sequences), [len(piece) for piece in sequences], False, enforce_sorted)


def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    """The list of sequences that was packed."""
    return unpad_sequence(*pad_packed_sequence(packed_sequences, batch_first=True), batch_first=True)
