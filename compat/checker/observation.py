"""Runs a function on one library and records what a caller could see, in terms that belong to neither."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .bridge import Library, decode, has_lazy_sign, is_constant, name_of, raw_array, thaw


@dataclass
class Numbers:
    """A tensor, array or inexact Python number. A field is `None` where it has no meaning."""

    dtype: str
    shape: tuple[int, ...]
    values: np.ndarray | None
    strides: tuple[int | None, ...] | None = None
    aliasing: str | None = None
    requires_grad: bool | None = None


@dataclass
class Observation:
    """Facts by stage (`output`, `mutation`, `gradient`, `second gradient`), then by the place they were seen."""

    result: Any = None
    stages: dict[str, dict[str, Any]] = field(default_factory=dict)
    errors: dict[str, Exception] = field(default_factory=dict)


def numbers_of(library: Library, tensor: Any) -> Numbers:
    dtype = name_of(tensor.dtype)
    values = None if tensor.device.type == "meta" else decode(raw_array(library, tensor), dtype)
    return Numbers(dtype, tuple(tensor.shape), values)


def _aliasing(tensor: Any, inputs: list[Any]) -> str:
    for index, given in enumerate(inputs):
        if tensor is given:
            return f"input tensor {index} itself"
    address = tensor.untyped_storage().data_ptr()
    for index, given in enumerate(inputs):
        if given.untyped_storage().data_ptr() == address:
            return f"a view of input tensor {index}"
    return "new memory"


def _record_outputs(library: Library, result: Any, inputs: list[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The facts about a result and the tensors in it, both by place."""
    facts: dict[str, Any] = {}
    tensors: dict[str, Any] = {}

    def visit(place: str, value: Any) -> None:
        if isinstance(value, library.Tensor):
            tensors[place] = value
            fact = facts[place] = numbers_of(library, value)
            fact.requires_grad = value.requires_grad
            if fact.values is not None and fact.values.size and not has_lazy_sign(value):
                fact.strides = tuple(s if n > 1 else None for n, s in zip(fact.shape, value.stride(), strict=True))
                fact.aliasing = _aliasing(value, inputs)
        elif isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc":
            facts[place] = Numbers(f"numpy.{value.dtype}", value.shape, np.array(value))
        elif isinstance(value, float | complex):
            facts[place] = Numbers(f"Python {type(value).__name__}", (), np.array(value))
        elif isinstance(value, tuple | list):
            kind = "Size" if isinstance(value, library.Size) else "list" if isinstance(value, list) else "tuple"
            names = getattr(value, "_fields", None) or getattr(value, "__match_args__", ())
            facts[place] = f"{kind} of {len(value)}" + (f" ({', '.join(names)})" if names else "")
            for index, item in enumerate(value):
                visit(f"{place}[{index}]", item)
        elif isinstance(value, dict):
            facts[place] = f"dict with keys {sorted(map(str, value))}"
            for key, item in value.items():
                visit(f"{place}[{key!r}]", item)
        elif is_constant(value):
            facts[place] = name_of(value)
        elif hasattr(value, "untyped_storage"):
            facts[place] = f"a tensor of another library, {type(value).__module__}"
        else:
            facts[place] = repr(value)

    visit("output", result)
    return facts, tensors


def _upstream(library: Library, like: Any, random: np.random.Generator) -> Any:
    """Random non-zero multiples of 1/32, which every floating dtype holds exactly."""
    dtype, shape = name_of(like.dtype), tuple(like.shape)
    real, imaginary = (2 * random.integers(-32, 32, (2, *shape)) + 1) / 32
    values = np.array(real + 1j * imaginary if "complex" in dtype else real)
    return library.from_numpy(values).to(like.dtype)


def _differentiate(
    library: Library, outputs: list[Any], leaves: dict[str, Any], seed: int, again: bool
) -> tuple[dict[str, Any], list[Any]]:
    random = np.random.default_rng(seed)
    upstreams = [_upstream(library, output, random) for output in outputs]
    # Every output draws, so that one which needs no gradient does not shift the others' numbers.
    pairs = [(out, up.requires_grad_(again)) for out, up in zip(outputs, upstreams, strict=True) if out.requires_grad]
    if not pairs:
        return dict.fromkeys(leaves), upstreams
    roots, vectors = zip(*pairs, strict=True)
    gradients = library.autograd.grad(roots, list(leaves.values()), vectors, allow_unused=True, create_graph=again)
    return dict(zip(leaves, gradients, strict=True)), upstreams


def _record_gradients(
    library: Library, seen: Observation, inputs: list[Any], tensors: dict[str, Any], order: int
) -> None:
    leaves = {f"input tensor {index}": tensor for index, tensor in enumerate(inputs) if tensor.requires_grad}
    outputs = {}
    for place, tensor in tensors.items():
        if tensor.requires_grad and tensor.is_leaf and not any(tensor is leaf for leaf in leaves.values()):
            leaves[place] = tensor
        elif tensor.requires_grad:
            outputs[place] = tensor
    if not leaves or not outputs:
        return

    def record(stage: str, gradients: dict[str, Any]) -> None:
        seen.stages[stage] = {
            f"{stage} of {place}": None if gradient is None else numbers_of(library, gradient)
            for place, gradient in gradients.items()
        }

    stage = "gradient"
    try:
        first, upstreams = _differentiate(library, list(outputs.values()), leaves, 1, order > 1)
        record(stage, first)
        if order > 1:
            stage = "second gradient"
            roots = [leaves[place].detach() if gradient is None else gradient for place, gradient in first.items()]
            leaves |= {f"the upstream of {place}": up for place, up in zip(outputs, upstreams, strict=True)}
            record(stage, _differentiate(library, roots, leaves, 2, False)[0])
    except Exception as error:
        seen.errors[stage] = error


def observe(library: Library, fn: Callable[..., Any], frozen: Any, gradients: int, seed: int | None) -> Observation:
    """Call `fn(library, *inputs)` on a fresh copy of the frozen inputs, and differentiate it `gradients` times."""
    seen = Observation()
    arguments, inputs = thaw(frozen, library)
    if seed is not None:
        library.default_generator.manual_seed(seed)
    with warnings.catch_warnings(action="ignore"):
        try:
            seen.result = fn(library, *arguments)
        except Exception as error:
            seen.errors["output"] = error
            return seen
        seen.stages["output"], tensors = _record_outputs(library, seen.result, inputs)
        seen.stages["mutation"] = {
            f"input tensor {index} after the call": numbers_of(library, tensor) for index, tensor in enumerate(inputs)
        }
        if gradients:
            _record_gradients(library, seen, inputs, tensors, gradients)
    return seen
