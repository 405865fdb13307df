"""`vmap`: one call of a function for a whole batch."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Any

import bt
from bt import Tensor
from bt._ops.interception import active_modes, set_active_modes
from bt.func.batched import batch_of, for_each_sample, spread
from bt.utils._pytree import tree_flatten, tree_map, tree_map_only

RANDOM = frozenset(
    """rand randn randint randperm rand_like randn_like randint_like normal bernoulli multinomial poisson uniform_
    normal_ random_ bernoulli_ exponential_ dropout dropout1d dropout2d dropout3d alpha_dropout""".split()
)


class _Levels(threading.local):
    sizes: tuple[int, ...] = ()  # of each `vmap` entered, outermost first; its level is its place from 1


levels = _Levels()


class _Randomness:
    """Gives a random operator the draws that `vmap` was asked for."""

    def __init__(self, kind: str, level: int, size: int) -> None:
        self.kind, self.level, self.size = kind, level, size

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.__name__ not in RANDOM:
            return func(*args, **kwargs)
        generator = kwargs.get("generator") or bt.default_generator
        before = generator.get_state()

        def draw(_sample: Tensor, args: Any, kwargs: Any) -> Any:
            if self.kind == "same":
                generator.set_state(before)
            return func(*args, **kwargs)

        if self.kind != "error":
            if func.__name__.endswith("_") and self.kind == "different" and not types:
                raise RuntimeError("vmap: different randomness cannot be written to a tensor that is no batch")
            return for_each_sample(draw, self.level, (batch_of(bt.empty(self.size), self.level), args, kwargs), {})
        result = func(*args, **kwargs)
        if not generator.get_state().equal(before):
            raise RuntimeError("vmap: called a random operation: pass randomness='same' or randomness='different'")
        return result


def _axes_for(dims: Any, tree: Any) -> Any:
    """`in_dims` or `out_dims` with an entry for each leaf of the tree."""
    return tree_map(lambda dim, part: tree_map(lambda _: dim, part), dims, tree)


def vmap(
    func: Callable[..., Any],
    in_dims: Any = 0,
    out_dims: Any = 0,
    randomness: str = "error",
    *,
    chunk_size: int | None = None,
) -> Callable[..., Any]:
    """A function that applies `func` to each slice of its arguments along `in_dims`, and stacks the results."""
    if randomness not in ("error", "same", "different"):
        raise RuntimeError(f"randomness must be 'error', 'different' or 'same', not {randomness!r}")
    if chunk_size is not None and chunk_size < 1:
        raise ValueError(f"vmap: chunk_size should be None or greater than 0, not {chunk_size}")

    def run(leaves: list[Any], axes: list[Any], spec: Any, kwargs: Any, start: int, size: int) -> Any:
        outer, modes = levels.sizes, active_modes()
        level = len(outer) + 1
        inputs = [
            leaf if axis is None else batch_of(leaf.movedim(axis, 0)[start : start + size], level)
            for leaf, axis in zip(leaves, axes)
        ]
        levels.sizes = (*outer, size)
        set_active_modes((*modes, _Randomness(randomness, level, size)))
        try:
            results = func(*spec.unflatten(inputs), **kwargs)
        finally:
            levels.sizes = outer
            set_active_modes(modes)

        def stacked(axis: int | None, result: Any) -> Any:
            if axis is None and getattr(result, "level", 0) != level:
                return result
            if axis is None or not isinstance(result, Tensor):
                raise ValueError("vmap: out_dims must be an int for each tensor result, and None for any other")
            return spread(result, level, size)

        return tree_map(stacked, _axes_for(out_dims, results), results)

    @functools.wraps(func)
    def mapped(*args: Any, **kwargs: Any) -> Any:
        leaves, spec = tree_flatten(args)
        axes = spec.flatten_up_to(_axes_for(tuple(in_dims) if type(in_dims) is list else in_dims, args))
        chosen = [(leaf, axis) for leaf, axis in zip(leaves, axes) if axis is not None]
        if not all(isinstance(leaf, Tensor) and -leaf.ndim <= axis < leaf.ndim for leaf, axis in chosen):
            raise ValueError(f"vmap: in_dims={in_dims} names an axis that an argument does not have")
        if len(sizes := {leaf.shape[axis] for leaf, axis in chosen}) != 1:
            raise ValueError(f"vmap: expected one size along the mapped axes, but got {sorted(sizes)}")
        size = sizes.pop()
        step = chunk_size or size or 1
        chunks = [run(leaves, axes, spec, kwargs, at, min(step, size - at)) for at in range(0, size or 1, step)]

        def joined(axis: int | None, *parts: Any) -> Any:
            return parts[0] if axis is None else (bt.cat(parts) if parts[1:] else parts[0]).movedim(0, axis)

        return tree_map(joined, _axes_for(out_dims, chunks[0]), *chunks)

    return mapped


def unwrapped(tensor: Tensor, sizes: tuple[int, ...]) -> Tensor:
    """The real tensor behind one, with a leading axis for each of these levels, outermost first."""
    for level in range(len(sizes), 0, -1):
        tensor = spread(tensor, level, sizes[level - 1])
    return tensor


def rewrapped(tree: Any, sizes: tuple[int, ...]) -> Any:
    """Undoes `unwrapped`."""
    return tree_map_only(Tensor, lambda tensor: functools.reduce(batch_of, range(1, len(sizes) + 1), tensor), tree)
