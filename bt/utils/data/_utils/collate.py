"""Turning samples into tensors, and lists of samples into batches."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import Any

import numpy as np

import bt
from bt._core.tensor import Tensor

Collators = dict[Any, Callable[..., Any]]
_NUMPY_SCALARS = (np.bool_, np.number)


def _mapping_like(model: Mapping[Any, Any], entries: dict[Any, Any]) -> Any:
    if isinstance(model, MutableMapping):
        twin = copy.copy(model)
        twin.update(entries)
        return twin
    return _like(model, entries)


def _sequence_like(model: Sequence[Any], items: list[Any]) -> Any:
    if isinstance(model, tuple):
        return type(model)(*items) if hasattr(model, "_fields") else items
    return _like(model, items)


def _like(model: Any, contents: Any) -> Any:
    try:
        return type(model)(contents)
    except TypeError:  # not every container is built from its contents: range, for one
        return contents


def default_convert(data: Any) -> Any:
    """Turns the NumPy numbers and arrays within a sample into tensors."""
    if isinstance(data, _NUMPY_SCALARS) or isinstance(data, np.ndarray) and data.dtype.kind not in "OSU":
        return bt.as_tensor(data)
    if isinstance(data, Mapping):
        return _mapping_like(data, {key: default_convert(data[key]) for key in data})
    if isinstance(data, Sequence) and not isinstance(data, str | bytes):
        return _sequence_like(data, list(map(default_convert, data)))
    return data


def collate(batch: Sequence[Any], *, collate_fn_map: Collators | None = None) -> Any:
    """Merges samples of one structure leaf by leaf, by the function that `collate_fn_map` has for the leaf's type."""
    first, collators = batch[0], collate_fn_map or {}
    merge = collators.get(type(first)) or next((collators[kind] for kind in collators if isinstance(first, kind)), None)
    if merge:
        return merge(batch, collate_fn_map=collate_fn_map)
    if isinstance(first, Mapping):
        return _mapping_like(
            first, {key: collate([each[key] for each in batch], collate_fn_map=collate_fn_map) for key in first}
        )
    if not isinstance(first, Sequence):
        raise TypeError(f"a batch must contain tensors, NumPy arrays, numbers, dicts or lists; found {type(first)}")
    if len(set(map(len, batch))) > 1:
        raise RuntimeError("each element in list of batch should be of equal size")
    return _sequence_like(first, [collate(column, collate_fn_map=collate_fn_map) for column in zip(*batch)])


def _stack_arrays(batch: Sequence[np.ndarray], **_: Any) -> Tensor:
    if batch[0].dtype.kind in "OSU":
        raise TypeError(f"a batch cannot be made of NumPy arrays of {batch[0].dtype}")
    if len({(getattr(each, "shape", None), getattr(each, "dtype", None)) for each in batch}) == 1:
        return bt.from_numpy(np.array(batch))
    return bt.stack([bt.as_tensor(each) for each in batch])


default_collate_fn_map: Collators = {
    Tensor: lambda batch, **_: bt.stack(batch),
    np.ndarray: _stack_arrays,
    _NUMPY_SCALARS: lambda batch, **_: bt.from_numpy(np.array(batch)),
    float: lambda batch, **_: bt.tensor(batch, dtype=bt.float64),
    int: lambda batch, **_: bt.tensor(batch),
    str: lambda batch, **_: batch,
    bytes: lambda batch, **_: batch,
}


def default_collate(batch: Sequence[Any]) -> Any:
    """Stacks the tensors, arrays and numbers of samples along a new first axis, keeping dicts and lists around them."""
    return collate(batch, collate_fn_map=default_collate_fn_map)
