"""A tensor that stands for a whole batch inside `vmap`, and the rules by which operators act on one.

It has one sample's shape and no data. Its `value` has the batch as axis 0, and may itself be a batch of an outer
`vmap`. An operator without a rule runs once for each sample, which is slow but always right.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bt
from bt import Tensor
from bt._core.operators import InPlace
from bt._core.pointwise import Pointwise
from bt._core.tensor import allocate, detached
from bt.utils._pytree import tree_leaves, tree_map, tree_map_only


class Batched(Tensor):
    value: Tensor
    level: int
    is_meta, is_cpu, device = False, True, bt.device("cpu")

    @property
    def requires_grad(self) -> bool:
        return self.value.requires_grad

    @property
    def data(self) -> Tensor:
        return self.detach()

    def __repr__(self) -> str:
        return f"BatchedTensor(lvl={self.level}, bdim=0, value={self.value!r})"

    def _has_no_single_value(self, *args: Any, **kwargs: Any) -> Any:
        raise RuntimeError("vmap: a batched tensor has no single value, so it cannot steer control flow or leave torch")

    item = tolist = numpy = backward = __bool__ = __int__ = __float__ = __index__ = __array__ = _has_no_single_value

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        level = top_level((args, kwargs))
        writes = type(func) is InPlace or func.__name__ == "__setitem__" or bool(kwargs.get("inplace"))
        if "out" in kwargs or writes and not is_at(args[0], level):
            raise RuntimeError(f"vmap: {func.__name__} cannot write a batch to `out=`, or to a tensor that is no batch")
        inner = getattr(func, "operator", func)
        rule = _elementwise if type(inner) is Pointwise else RULES.get(inner.__name__.strip("_"))
        result = NotImplemented if rule is None else rule(func, level, *args, **kwargs)
        if result is NotImplemented:
            result = for_each_sample(func, level, args, kwargs)
        else:
            result = tree_map_only(Tensor, lambda value: batch_of(value, level), result)
        return args[0] if writes else result

    @staticmethod
    def _apply_function(apply: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """A custom autograd function must see real tensors to be recorded."""
        return for_each_sample(apply, top_level(args), args, {})


def batch_of(value: Tensor, level: int) -> Batched:
    batch = detached(allocate(value.shape[1:], value.dtype, True), Batched)
    batch.value, batch.level = value, level
    return batch


def is_at(value: Any, level: int) -> bool:
    return isinstance(value, Batched) and value.level == level


def top_level(tree: Any) -> int:
    """The innermost `vmap` that any tensor belongs to, or 0."""
    return max((leaf.level for leaf in tree_leaves(tree) if isinstance(leaf, Batched)), default=0)


def spread(tensor: Tensor, level: int, size: int) -> Tensor:
    """The value of a batch, or a tensor that is the same for every sample repeated to look like one."""
    return tensor.value if is_at(tensor, level) else tensor.expand(size, *tensor.shape)


def _size_at(tree: Any, level: int) -> int:
    return next(len(leaf.value) for leaf in tree_leaves(tree) if is_at(leaf, level))


def for_each_sample(func: Callable[..., Any], level: int, args: Any, kwargs: Any) -> Any:
    operands, size = (args, kwargs), _size_at((args, kwargs), level)
    if not size:
        raise RuntimeError(f"vmap: {func.__name__} has no batching rule, and so cannot run on an empty batch")
    samples = {id(leaf): leaf.value.unbind(0) for leaf in tree_leaves(operands) if is_at(leaf, level)}
    results = []
    for number in range(size):
        own_args, own_kwargs = tree_map(lambda x, at=number: samples[id(x)][at] if id(x) in samples else x, operands)
        results.append(func(*own_args, **own_kwargs))

    def joined(*parts: Any) -> Any:
        if isinstance(parts[0], Tensor):
            return batch_of(bt.stack(parts), level)
        if any(part != parts[0] for part in parts):
            raise RuntimeError(f"vmap: {func.__name__} gives a different Python value for each sample")
        return parts[0]

    return tree_map(joined, *results)


# A rule takes the operator, the level and the arguments. It returns values with the batch first, or NotImplemented.


def _padded(tensor: Any, level: int, rank: int) -> Any:
    """A batch's value with new axes after the first, so that it broadcasts as a sample of this rank would."""
    return tensor.value[(slice(None), *[None] * (rank - tensor.ndim))] if is_at(tensor, level) else tensor


def _elementwise(func: Any, level: int, *args: Any, **kwargs: Any) -> Any:
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
    rank, dtypes = max(tensor.ndim for tensor in tensors), {tensor.dtype for tensor in tensors} - {bt.bool}
    if len(dtypes) > 1 and any(tensor.ndim == 0 for tensor in tensors):  # promotion would see the batch axis
        return NotImplemented
    args, kwargs = tree_map(lambda leaf: _padded(leaf, level, rank), (args, kwargs))
    return func(*args, **kwargs)


def _on_first(rule: Callable[..., Any]) -> Callable[..., Any]:
    """For a rule that takes the value of the first argument, when that is the only batch and has axes."""

    def apply(func: Any, level: int, first: Any = None, *args: Any, **kwargs: Any) -> Any:
        if not is_at(first, level) or top_level((args, kwargs)) >= level:
            return NotImplemented
        return rule(func, first.value, *args, **kwargs)

    return apply


def _shifted(dims: Any) -> Any:
    return [_shifted(dim) for dim in dims] if isinstance(dims, tuple | list) else dims + (dims >= 0)


def _along_axes(**defaults: Any) -> Callable[..., Any]:
    """For an operator with these axis parameters. A default of ... means every axis, and None that there is no rule."""

    def rule(func: Any, value: Tensor, *args: Any, **kwargs: Any) -> Any:
        names = [name for name in func.parameters if name != func.parameters[0]]
        if len(args) > len(names) or value.ndim == 1 and func.__name__ != "unsqueeze" or set(defaults) - set(names):
            return NotImplemented
        named = dict(zip(names, args), **kwargs)
        for name, default in defaults.items():
            dims = default if named.get(name) in (None, (), []) else named[name]
            rank = value.ndim - 1 + (func.__name__ == "unsqueeze")
            dims = list(range(rank)) if dims is ... else dims
            if not all(type(dim) is int and -rank <= dim < rank for dim in tree_leaves(dims)):
                return NotImplemented
            named[name] = _shifted(dims)
        return func(value, **named)

    return _on_first(rule)


def _sizes(given: tuple[Any, ...]) -> list[Any]:
    return list(given[0] if len(given) == 1 and isinstance(given[0], tuple | list) else given)


def _reshaped(func: Any, value: Tensor, *shape: Any, **named: Any) -> Any:
    return (
        NotImplemented if named or shape and type(shape[0]) is bt.dtype else func(value, [len(value), *_sizes(shape)])
    )


def _expanded(func: Any, value: Tensor, *shape: Any, **named: Any) -> Any:
    sizes = _sizes(shape)
    return NotImplemented if named else _padded(batch_of(value, -1), -1, len(sizes)).expand(-1, *sizes)


def _subscript(func: Any, value: Tensor, key: Any) -> Any:
    items = key if type(key) is tuple else (key,)
    basic = all(type(item) in (int, slice) or item is None or item is ... for item in items)
    return value[(slice(None), *items)] if basic else NotImplemented


def _joined(func: Any, level: int, tensors: Any, dim: int = 0) -> Any:
    size = _size_at(tensors, level)
    return func([spread(tensor, level, size) for tensor in tensors], _shifted(dim))


def _product(func: Any, level: int, left: Tensor, right: Tensor) -> Any:
    if func.__name__ == "__rmatmul__" or not (left.ndim and right.ndim):
        return NotImplemented
    a, b = left if left.ndim > 1 else left.unsqueeze(0), right if right.ndim > 1 else right.unsqueeze(-1)
    rank = max(a.ndim, b.ndim)
    result = _padded(a, level, rank) @ _padded(b, level, rank)
    return result[..., slice(None) if left.ndim > 1 else 0, slice(None) if right.ndim > 1 else 0]


def _linear(func: Any, level: int, input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    if top_level((weight, bias)) < level:
        return func(input.value, weight, bias)
    result = input @ weight.t()
    return (result if bias is None else result + bias).value


def _convolution(func: Any, value: Tensor, weight: Tensor, *args: Any, **kwargs: Any) -> Any:
    if value.ndim == weight.ndim:
        return func(value, weight, *args, **kwargs)
    return func(value.flatten(0, 1), weight, *args, **kwargs).unflatten(0, value.shape[:2])


def _step_by_step(func: Any, level: int, *args: Any, **kwargs: Any) -> Any:
    """For a composite that only calls other operators."""
    return spread(func.function(*args, **kwargs), level, _size_at((args, kwargs), level))


_BY_RULE = {
    _elementwise: """add sub rsub div pow clamp clamp_min clamp_max where masked_fill lerp addcmul addcdiv square round
        remainder relu tanh sigmoid gelu silu elu leaky_relu softplus clone contiguous detach conj zeros_like ones_like
        float double long int bool half bfloat16""",
    _along_axes(dim=...): "sum mean amax amin logsumexp var std nansum all any",
    _along_axes(dim=None): "unsqueeze select narrow softmax log_softmax cumsum cumprod argmax argmin unflatten prod",
    _along_axes(dim=0): "unbind split chunk",
    _along_axes(dim0=None, dim1=None): "transpose",
    _along_axes(start_dim=0, end_dim=-1): "flatten",
    _on_first(lambda func, value: value.mT if value.ndim == 3 else NotImplemented): "t",
    _on_first(_reshaped): "view reshape",
    _on_first(_expanded): "expand",
    _on_first(_subscript): "getitem",
    _on_first(_convolution): "conv1d conv2d conv3d",
    _joined: "cat stack",
    _product: "matmul mm mv dot bmm",
    _linear: "linear",
    _step_by_step: "view_as reshape_as expand_as outer",
}
RULES = {name: rule for rule, names in _BY_RULE.items() for name in names.split()}
