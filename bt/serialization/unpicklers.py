"""Readers of a checkpoint's pickle: one that trusts it, and one that keeps to the allow-list."""

from __future__ import annotations

import collections
import functools
import pickle
from typing import Any, ClassVar

from bt import Tensor, _pickling
from bt.serialization.allow_list import allowed, get_safe_globals
from bt.serialization.names import is_within, resolve
from bt.storage import _StorageBase

_STANDARD: dict[int, Any] = pickle._Unpickler.dispatch  # what each instruction does
_MOST_NESTED = 100


@functools.cache
def trusting_unpickler(pickle_module: Any) -> Any:
    """The module's `Unpickler`, made to find `torch.*` names in bt."""

    class Unpickler(pickle_module.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return resolve(module, name) if is_within(module, "torch") else super().find_class(module, name)

    return Unpickler


def _refusal(reason: str) -> pickle.UnpicklingError:
    return pickle.UnpicklingError(
        f"Weights only load failed: {reason}. If you trust the file, allow what it needs with "
        "torch.serialization.add_safe_globals, or pass weights_only=False, which lets it run any code."
    )


def _users_entries() -> list[Any]:
    return [entry[0] if isinstance(entry, tuple) else entry for entry in get_safe_globals()]


def _check_state(state: Any) -> None:
    """Unpickling calls these methods of an object, so attributes of their names would be calls that nothing checks."""
    for attributes in state if isinstance(state, tuple) else (state,):
        if not isinstance(attributes, dict | None):
            raise _refusal("the state of an object is not a dict")
        if not {"append", "extend", "add", "__setstate__"}.isdisjoint(attributes or ()):
            raise _refusal("the file replaces a method of an object")


def _check_call(callee: Any, args: Any) -> None:
    """Some listed globals are there only to name a type: called, they would allocate any size."""
    if isinstance(callee, type) and issubclass(callee, Tensor | _StorageBase) and callee not in _users_entries():
        raise _refusal(f"the file calls {callee.__name__}")
    if type(args) is not tuple:
        raise _refusal("the arguments of a call are not a tuple")
    if callee is _pickling._rebuild_from_type_v2:
        _check_call(args[0], args[2])
        if args[1] is Tensor:
            _check_state(args[3])
    elif not getattr(callee, "__name__", "").startswith("_rebuild") and callee not in _users_entries():
        if any(isinstance(value, Tensor) for value in args):  # iterating over an expanded one need never end
            raise _refusal(f"the file passes a tensor to {callee!r}")


def _check_mapping(target: Any) -> None:
    """Setting an item of a tensor would run an operator, on operands of any size."""
    if not isinstance(target, dict) and type(target) not in _users_entries():
        raise _refusal(f"the file sets items of a {type(target).__name__}")


class RestrictedUnpickler(pickle._Unpickler):
    """Builds only plain data and what the allow-list has, and changes only what it has built."""

    dispatch: ClassVar[dict[int, Any]] = dict(_STANDARD)
    stack: list[Any]
    metastack: list[list[Any]]
    read: Any

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.depths: dict[int, tuple[int, Any]] = {}  # of tuples by id, each kept alive so that its id stays its own

    def find_class(self, module: str, name: str) -> Any:
        if (found := allowed(module, name)) is None:
            raise _refusal(f"Unsupported global: GLOBAL {module}.{name} was not an allowed global by default")
        return found

    def _call(self) -> None:
        _check_call(*self.stack[-2:])
        _STANDARD[pickle.REDUCE[0]](self)

    def _new(self) -> None:
        _check_call(*self.stack[-2:])
        _STANDARD[pickle.NEWOBJ[0]](self)

    def _build(self) -> None:
        target, listed = self.stack[-2], tuple(entry for entry in _users_entries() if isinstance(entry, type))
        if isinstance(target, type) or not isinstance(target, (collections.OrderedDict, *listed)):
            raise _refusal(f"the file sets the state of a {type(target).__name__}")
        if not isinstance(target, listed):
            _check_state(self.stack[-1])
        _STANDARD[pickle.BUILD[0]](self)

    def _set_item(self) -> None:
        _check_mapping(self.stack[-3])
        _STANDARD[pickle.SETITEM[0]](self)

    def _set_items(self) -> None:
        _check_mapping(self.metastack[-1][-1])
        _STANDARD[pickle.SETITEMS[0]](self)

    def _tuple(self, instruction: int) -> None:
        """Hashing a tuple, as a dict or a set does, recurses with no limit of its own."""
        _STANDARD[instruction](self)
        made = self.stack[-1]
        depths = [self.depths.get(id(item), (1,))[0] for item in made if type(item) is tuple]
        if depths:
            self.depths[id(made)] = max(depths) + 1, made
            if max(depths) >= _MOST_NESTED:
                raise _refusal(f"the file has tuples nested more than {_MOST_NESTED} deep")

    def _bytearray(self) -> None:
        self.stack.append(bytearray(self.read(int.from_bytes(self.read(8), "little"))))

    def _unsupported(self) -> None:
        raise _refusal("the file uses a pickle instruction that checkpoints do not need")

    dispatch.update({pickle.REDUCE[0]: _call, pickle.NEWOBJ[0]: _new, pickle.BUILD[0]: _build})
    dispatch.update({pickle.SETITEM[0]: _set_item, pickle.SETITEMS[0]: _set_items})
    for _instruction in pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3:
        dispatch[_instruction] = functools.partial(_tuple, instruction=_instruction)
    dispatch[pickle.BYTEARRAY8[0]] = _bytearray
    dispatch.update(dict.fromkeys(pickle.INST + pickle.OBJ + pickle.NEWOBJ_EX, _unsupported))
    dispatch.update(dict.fromkeys(pickle.EXT1 + pickle.EXT2 + pickle.EXT4, _unsupported))
