"""Flattens nested containers into their leaves, and builds them again."""

from __future__ import annotations

from collections import OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

PyTree = Any
Context = Any
IsLeaf = Callable[[Any], bool] | None


class NodeDef(NamedTuple):
    type: Any
    flatten_fn: Callable[[Any], tuple[list[Any], Context]]
    unflatten_fn: Callable[[Iterable[Any], Context], Any]


SUPPORTED_NODES: dict[Any, NodeDef] = {}


def register_pytree_node(cls: Any, flatten_fn: Any, unflatten_fn: Any, **for_export: Any) -> None:
    """Makes a class a container. The other keywords serve graph export, which bt does not have."""
    SUPPORTED_NODES[cls] = NodeDef(cls, flatten_fn, unflatten_fn)


_register_pytree_node = register_pytree_node


def register_dataclass(cls: Any) -> None:
    """Makes a dataclass a container of its fields."""
    names = [field.name for field in fields(cls) if field.init]
    register_pytree_node(
        cls,
        lambda value: ([getattr(value, name) for name in names], None),
        lambda values, _: cls(**dict(zip(names, values))),
    )


@dataclass(frozen=True)
class MappingKey:
    key: Any


def _dict_flatten(mapping: dict[Any, Any]) -> tuple[list[Any], Context]:
    return list(mapping.values()), list(mapping)


def _dict_flatten_with_keys(mapping: dict[Any, Any]) -> tuple[list[tuple[MappingKey, Any]], Context]:
    return [(MappingKey(key), value) for key, value in mapping.items()], list(mapping)


register_pytree_node(tuple, lambda items: (list(items), None), lambda items, _: tuple(items))
register_pytree_node(list, lambda items: (items, None), lambda items, _: list(items))
register_pytree_node(deque, lambda items: (list(items), items.maxlen), deque)
register_pytree_node(namedtuple, lambda items: (list(items), type(items)), lambda items, cls: cls._make(items))
register_pytree_node(dict, _dict_flatten, lambda values, keys: dict(zip(keys, values)))
register_pytree_node(OrderedDict, _dict_flatten, lambda values, keys: OrderedDict(zip(keys, values)))
register_pytree_node(
    defaultdict,
    lambda mapping: (list(mapping.values()), [mapping.default_factory, list(mapping)]),
    lambda values, context: defaultdict(context[0], zip(context[1], values)),
)


def _kind_of(tree: PyTree) -> Any:
    return namedtuple if isinstance(tree, tuple) and hasattr(tree, "_make") else type(tree)


@dataclass
class TreeSpec:
    """The containers of a tree, without its leaves. A leaf's `type` is None."""

    type: Any
    context: Context
    children_specs: list[TreeSpec]

    @property
    def num_leaves(self) -> int:
        return 1 if self.is_leaf() else sum(child.num_leaves for child in self.children_specs)

    def is_leaf(self) -> bool:
        return self.type is None

    def unflatten(self, leaves: Iterable[Any]) -> PyTree:
        leaves = list(leaves)
        if len(leaves) != self.num_leaves:
            raise ValueError(f"got {len(leaves)} leaves for a tree that holds {self.num_leaves}")
        return self._build(iter(leaves))

    def _build(self, leaves: Iterator[Any]) -> PyTree:
        if self.is_leaf():
            return next(leaves)
        children = [child._build(leaves) for child in self.children_specs]
        return SUPPORTED_NODES[self.type].unflatten_fn(children, self.context)

    def flatten_up_to(self, tree: PyTree) -> list[PyTree]:
        """The subtrees that stand where this has leaves."""
        if self.is_leaf():
            return [tree]
        if _kind_of(tree) is not self.type:
            raise ValueError(f"Node type mismatch; expected {self.type}, but got {type(tree)}.")
        children, context = SUPPORTED_NODES[self.type].flatten_fn(tree)
        if self.type is dict and set(context) == set(self.context):
            children, context = [tree[key] for key in self.context], self.context
        if len(children) != len(self.children_specs) or context != self.context:
            raise ValueError(f"the items of a {type(tree).__name__} do not match those of the first tree")
        return [leaf for spec, child in zip(self.children_specs, children) for leaf in spec.flatten_up_to(child)]


def tree_flatten(tree: PyTree, is_leaf: IsLeaf = None) -> tuple[list[Any], TreeSpec]:
    """The leaves in order, and what is needed to put them back."""
    leaves: list[Any] = []
    return leaves, _walk(tree, is_leaf, leaves)


def _walk(tree: PyTree, is_leaf: IsLeaf, leaves: list[Any]) -> TreeSpec:
    definition = SUPPORTED_NODES.get(_kind_of(tree))
    if definition is None or is_leaf is not None and is_leaf(tree):
        leaves.append(tree)
        return TreeSpec(None, None, [])
    children, context = definition.flatten_fn(tree)
    return TreeSpec(definition.type, context, [_walk(child, is_leaf, leaves) for child in children])


def tree_unflatten(leaves: Iterable[Any], treespec: TreeSpec) -> PyTree:
    """The tree with these leaves."""
    return treespec.unflatten(leaves)


def tree_leaves(tree: PyTree, is_leaf: IsLeaf = None) -> list[Any]:
    """The leaves in order."""
    return tree_flatten(tree, is_leaf)[0]


def tree_structure(tree: PyTree, is_leaf: IsLeaf = None) -> TreeSpec:
    """The containers without the leaves."""
    return tree_flatten(tree, is_leaf)[1]


def tree_map(func: Callable[..., Any], tree: PyTree, *rests: PyTree, is_leaf: IsLeaf = None) -> PyTree:
    """A tree of `func` applied to each leaf, with its partners in any further trees."""
    leaves, spec = tree_flatten(tree, is_leaf)
    return spec.unflatten(map(func, leaves, *map(spec.flatten_up_to, rests)))


def tree_map_(func: Callable[..., Any], tree: PyTree, *rests: PyTree, is_leaf: IsLeaf = None) -> PyTree:
    """Calls `func` on each leaf for its effect, and returns the tree."""
    tree_map(func, tree, *rests, is_leaf=is_leaf)
    return tree


def tree_map_only(wanted: Any, /, func: Callable[[Any], Any], tree: PyTree, is_leaf: IsLeaf = None) -> PyTree:
    """`tree_map` over the leaves of some types, or that a predicate accepts."""
    accepts = wanted if callable(wanted) and not isinstance(wanted, type) else lambda leaf: isinstance(leaf, wanted)
    return tree_map(lambda leaf: func(leaf) if accepts(leaf) else leaf, tree, is_leaf=is_leaf)


def tree_all(pred: Callable[[Any], bool], tree: PyTree, is_leaf: IsLeaf = None) -> bool:
    """Whether every leaf passes."""
    return all(map(pred, tree_leaves(tree, is_leaf)))


def tree_any(pred: Callable[[Any], bool], tree: PyTree, is_leaf: IsLeaf = None) -> bool:
    """Whether some leaf passes."""
    return any(map(pred, tree_leaves(tree, is_leaf)))
