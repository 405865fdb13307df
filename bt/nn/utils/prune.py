"""Masks that hold some of a module's weights at zero."""

from __future__ import annotations

import abc
import numbers
from collections.abc import Iterable, Iterator
from typing import Any

import bt
from bt._core.tensor import Tensor
from bt.nn.modules.module import Module
from bt.nn.utils._computed import find_hook, take_hook


def _count(amount: float, size: int) -> int:
    """How many of `size` units to prune: an integer is a count, and a float a fraction."""
    if not isinstance(amount, numbers.Real):
        raise TypeError(f"amount must be an int or a float, not {type(amount).__name__}")
    whole = isinstance(amount, numbers.Integral)
    if not 0 <= amount <= (size if whole else 1):
        raise ValueError(f"amount={amount} is neither a fraction nor a count of at most {size}")
    return int(amount) if whole else round(amount * size)


class BasePruningMethod(abc.ABC):
    """The hook that computes a tensor as `<name>_orig * <name>_mask`. Subclasses define `compute_mask`."""

    PRUNING_TYPE = "global"
    _tensor_name: str

    @property
    def name(self) -> str:
        """The name of the pruned tensor."""
        return self._tensor_name

    @abc.abstractmethod
    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        """A copy of `default_mask` with more zeros, chosen by the scores `t`."""

    def apply_mask(self, module: Module) -> Tensor:
        """The pruned tensor."""
        original = getattr(module, f"{self.name}_orig")
        return getattr(module, f"{self.name}_mask").to(original.dtype) * original

    def __call__(self, module: Module, inputs: Any) -> None:
        setattr(module, self.name, self.apply_mask(module))

    @classmethod
    def apply(
        cls, module: Module, name: str, *args: Any, importance_scores: Tensor | None = None, **kwargs: Any
    ) -> Any:
        """Prunes a module's tensor with `cls(*args, **kwargs)`, on top of any earlier pruning."""
        method, current = cls(*args, **kwargs), getattr(module, name)
        method._tensor_name = name
        scores = current if importance_scores is None else importance_scores
        if scores.shape != current.shape:
            raise AssertionError(f"importance_scores has shape {scores.shape}, but '{name}' has {current.shape}")
        if (key := find_hook(module, BasePruningMethod, name)) is None:
            mask = method.compute_mask(scores, bt.ones_like(current))
            module.register_parameter(f"{name}_orig", current)
            del module._parameters[name]
        else:
            earlier = module._forward_pre_hooks[key]
            method = PruningContainer(*(earlier if isinstance(earlier, PruningContainer) else [earlier]), method)
            mask = method.compute_mask(scores, getattr(module, f"{name}_mask").clone())
            del module._forward_pre_hooks[key]
        module.register_buffer(f"{name}_mask", mask)
        method(module, ())
        module.register_forward_pre_hook(method)
        return method

    def prune(self, t: Tensor, default_mask: Tensor | None = None, importance_scores: Tensor | None = None) -> Tensor:
        """A pruned copy of a tensor."""
        mask = bt.ones_like(t) if default_mask is None else default_mask
        return t * self.compute_mask(t if importance_scores is None else importance_scores, mask)

    def remove(self, module: Module) -> None:
        """Writes the zeros into the parameter, and gives it its name back."""
        parameter = getattr(module, f"{self.name}_orig")
        parameter.data = self.apply_mask(module)
        delattr(module, f"{self.name}_orig")
        delattr(module, f"{self.name}_mask")
        setattr(module, self.name, parameter)


class PruningContainer(BasePruningMethod):
    """The methods applied to one tensor so far. The latest works on what the others left."""

    def __init__(self, *args: BasePruningMethod) -> None:
        self._pruning_methods: tuple[BasePruningMethod, ...] = ()
        for method in args:
            self.add_pruning_method(method)

    def add_pruning_method(self, method: BasePruningMethod) -> None:
        """Adds a method for the same tensor."""
        if vars(self).setdefault("_tensor_name", method.name) != method.name:
            raise ValueError(f"this container prunes '{self.name}', not '{method.name}'")
        self._pruning_methods += (method,)

    def __len__(self) -> int:
        return len(self._pruning_methods)

    def __iter__(self) -> Iterator[BasePruningMethod]:
        return iter(self._pruning_methods)

    def __getitem__(self, idx: int) -> BasePruningMethod:
        return self._pruning_methods[idx]

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        method: Any = self[-1]
        mask = default_mask.to(t.dtype, copy=True)
        left: Any = mask == 1 if method.PRUNING_TYPE == "unstructured" else ...
        if method.PRUNING_TYPE == "structured":
            left = (*[slice(None)] * (method.dim % t.ndim), _slices(mask, method.dim).any(1))
        mask[left] = method.compute_mask(t[left], mask[left]).to(mask.dtype)
        return mask


def _slices(tensor: Tensor, dim: int) -> Tensor:
    if tensor.ndim < 2:
        raise ValueError("structured pruning needs a tensor of at least 2 dimensions")
    return tensor.movedim(dim, 0).flatten(1)


class Identity(BasePruningMethod):
    """Prunes nothing, but sets up the mask."""

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return default_mask


class CustomFromMask(BasePruningMethod):
    """Prunes where a given mask is zero."""

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        if self.mask.shape != default_mask.shape:
            raise AssertionError(f"the mask has shape {self.mask.shape}, but the tensor has {default_mask.shape}")
        return default_mask * self.mask.to(default_mask.dtype)


class _Lowest(BasePruningMethod):
    """Prunes the `amount` units with the lowest scores."""

    PRUNING_TYPE = "unstructured"

    def __init__(self, amount: float) -> None:
        self.amount = amount

    def _kept(self, scores: Tensor) -> Tensor:
        kept = bt.ones(scores.numel(), dtype=bt.bool)
        kept[scores.flatten().topk(_count(self.amount, scores.numel()), largest=False).indices] = False
        return kept.view(scores.shape)


class L1Unstructured(_Lowest):
    """Prunes the elements of least magnitude."""

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return default_mask * self._kept(t.abs())


class RandomUnstructured(_Lowest):
    """Prunes elements at random."""

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return default_mask * self._kept(-bt.rand_like(t))


class RandomStructured(_Lowest):
    """Prunes whole slices along an axis at random."""

    PRUNING_TYPE = "structured"

    def __init__(self, amount: float, dim: int = -1) -> None:
        self.amount, self.dim = amount, dim

    def _scores(self, slices: Tensor) -> Tensor:
        return bt.rand(len(slices))

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        kept = self._kept(self._scores(_slices(t, self.dim)))
        return default_mask * kept.view(-1, *[1] * (t.ndim - 1 - self.dim % t.ndim))


class LnStructured(RandomStructured):
    """Prunes the slices along an axis whose `n`-norm is least."""

    def __init__(self, amount: float, n: Any, dim: int = -1) -> None:
        self.amount, self.n, self.dim = amount, n, dim

    def _scores(self, slices: Tensor) -> Tensor:
        return slices.norm(self.n, dim=1)


def identity(module: Module, name: str) -> Module:
    """Applies `Identity`."""
    Identity.apply(module, name)
    return module


def custom_from_mask(module: Module, name: str, mask: Tensor) -> Module:
    """Applies `CustomFromMask`."""
    CustomFromMask.apply(module, name, mask)
    return module


def random_unstructured(module: Module, name: str, amount: float) -> Module:
    """Applies `RandomUnstructured`."""
    RandomUnstructured.apply(module, name, amount)
    return module


def l1_unstructured(module: Module, name: str, amount: float, importance_scores: Tensor | None = None) -> Module:
    """Applies `L1Unstructured`."""
    L1Unstructured.apply(module, name, amount, importance_scores=importance_scores)
    return module


def random_structured(module: Module, name: str, amount: float, dim: int) -> Module:
    """Applies `RandomStructured`."""
    RandomStructured.apply(module, name, amount, dim)
    return module


def ln_structured(
    module: Module, name: str, amount: float, n: Any, dim: int, importance_scores: Tensor | None = None
) -> Module:
    """Applies `LnStructured`."""
    LnStructured.apply(module, name, amount, n, dim, importance_scores=importance_scores)
    return module


def global_unstructured(
    parameters: Iterable[tuple[Module, str]],
    pruning_method: Any,
    importance_scores: dict[Any, Tensor] | None = None,
    **kwargs: Any,
) -> None:
    """Prunes the tensors named by `(module, name)` pairs as if they were one."""
    method, targets = pruning_method(**kwargs), list(parameters)
    if method.PRUNING_TYPE != "unstructured":
        raise TypeError(f"global pruning needs an unstructured method, not a {method.PRUNING_TYPE} one")
    method._tensor_name = "all"
    tensors = [getattr(module, name) for module, name in targets]
    scores = [(importance_scores or {}).get(target, tensor).flatten() for target, tensor in zip(targets, tensors)]
    masks = [
        getattr(module, f"{name}_mask", bt.ones_like(tensor)).flatten()
        for (module, name), tensor in zip(targets, tensors)
    ]
    joint = PruningContainer(method).compute_mask(bt.cat(scores), bt.cat(masks))
    for (module, name), tensor, mask in zip(targets, tensors, joint.split([len(mask) for mask in masks])):
        custom_from_mask(module, name, mask.view_as(tensor))


def remove(module: Module, name: str) -> Module:
    """Makes the pruning of a tensor permanent, and drops its mask."""
    take_hook(module, BasePruningMethod, name).remove(module)
    return module


def is_pruned(module: Module) -> bool:
    """Whether a module or any descendant has a pruned tensor."""
    return any(
        isinstance(hook, BasePruningMethod) for each in module.modules() for hook in each._forward_pre_hooks.values()
    )
