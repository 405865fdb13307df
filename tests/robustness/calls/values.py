"""Descriptions of arguments. Each prints as the source that builds it, so a reported call can be pasted."""

import functools
import math
from typing import NamedTuple

import numpy as np

import bt

LAYOUTS = "plain strided reversed_axes channels_last expanded overlapping misaligned read_only meta".split()


def make(shape, dtype="float32", values=(1,), layout="plain", grad=False):
    """A tensor that repeats the values. Unless it has gaps, it fills its storage, so that an overrun leaves it."""
    kind, count = getattr(bt, dtype), math.prod(shape)
    if layout == "meta" or count == 0:
        return bt.empty(shape, dtype=kind, device="meta" if layout == "meta" else "cpu", requires_grad=grad)
    pattern = _pattern(values, kind)

    def cells(length):
        return bt.frombuffer(pattern * (length // len(values) + 1), dtype=kind, count=length).clone()

    if layout == "misaligned":
        memory = np.zeros(count * kind.itemsize + 1, np.uint8)
        memory[1:] = cells(count).view(bt.uint8).numpy()
        tensor = bt.frombuffer(memory, dtype=kind, offset=1).view(shape)
    elif layout == "read_only":
        tensor = bt.frombuffer(cells(count).view(bt.uint8).numpy().tobytes(), dtype=kind).view(shape)
    elif layout == "strided":
        tensor = cells(2 * count)[1::2].view(shape)
    elif layout == "reversed_axes":
        tensor = cells(count).view(shape[::-1]).permute(tuple(range(len(shape)))[::-1])
    elif layout == "channels_last" and len(shape) > 2:
        tensor = cells(count).view(shape[0], *shape[2:], shape[1]).movedim(-1, 1)
    elif layout == "expanded":
        tensor = cells(1).view(()).expand(shape)
    elif layout == "overlapping":
        tensor = cells(sum(shape) - len(shape) + 1).as_strided(shape, [1] * len(shape))
    else:
        tensor = cells(count).view(shape)
    return tensor.detach().requires_grad_(grad and (kind.is_floating_point or kind.is_complex))


@functools.lru_cache(4096)
def _pattern(values, dtype):
    wide = bt.from_numpy(np.array(values, np.int64 if all(isinstance(value, int) for value in values) else np.float64))
    return wide.to(dtype).view(bt.uint8).numpy().tobytes()


class Made(NamedTuple):
    shape: tuple
    dtype: str = "float32"
    values: tuple = (1,)
    layout: str = "plain"
    grad: bool = False

    def __repr__(self):
        return f"make{tuple(self)}"


class Source(str):
    """Any other expression. `first` is the first tensor of the call."""

    __repr__ = str.__str__


def containing_itself():
    items = []
    items.append(items)
    return items


def nested(depth):
    return functools.reduce(lambda inner, _: [inner], range(depth), 0)


NAMES = {"bt": bt, "np": np, "nan": math.nan, "inf": math.inf}
NAMES |= {function.__name__: function for function in (make, containing_itself, nested)}
_compiled = functools.cache(lambda source: compile(source, "<argument>", "eval"))


def built(value, tensors):
    """The argument that a description stands for. Its tensors are added to the list."""
    kind = type(value)
    if kind is Made:
        tensors.append(make(*value))
        return tensors[-1]
    if kind is Source:
        return eval(_compiled(value), NAMES, {"first": tensors[0] if tensors else None})
    if kind is dict:
        return {key: built(item, tensors) for key, item in value.items()}
    return kind([built(item, tensors) for item in value]) if kind in (list, tuple) else value
