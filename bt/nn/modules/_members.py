"""The part of `Module` that registers, finds and lists parameters, buffers and submodules."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bt._core.members import speed_up_lookup
from bt._core.tensor import Tensor
from bt.nn.parameter import Buffer, Parameter

REGISTRATION_HOOKS: dict[str, OrderedDict[int, Callable[..., Any]]] = {
    table: OrderedDict() for table in ("_parameters", "_buffers", "_modules")
}


class Members:
    """Three ordered tables, whose entries read as attributes."""

    _parameters: dict[str, Any]
    _buffers: dict[str, Any]
    _modules: dict[str, Any]
    _non_persistent_buffers_set: set[str]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls.__getattr__ is _default_getattr and cls.__getattribute__ is object.__getattribute__:
            speed_up_lookup(cls)

    def _get_name(self) -> str:
        return type(self).__name__

    def __getattr__(self, name: str) -> Any:
        fields = self.__dict__
        for table in REGISTRATION_HOOKS:
            if name in fields.get(table, ()):
                return fields[table][name]
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def __setattr__(self, name: str, value: Any) -> None:
        fields = self.__dict__
        is_tensor = isinstance(value, Tensor)
        if is_tensor and isinstance(value, Parameter):
            self.__release(name, "_parameters")
            self.register_parameter(name, value)
        elif name in fields.get("_parameters", ()):
            self.register_parameter(name, value)
        elif isinstance(value, Members):
            self.__release(name, "_modules")
            self.__store("_modules", name, value)
        elif name in fields.get("_modules", ()):
            if value is not None:
                raise TypeError(
                    f"cannot assign '{type(value).__name__}' as child module '{name}' (Module or None expected)"
                )
            self.__store("_modules", name, None)
        elif is_tensor and isinstance(value, Buffer):
            self.__release(name, "_buffers")
            self.register_buffer(name, value, value.persistent)
        elif name in fields.get("_buffers", ()):
            self.__check_buffer(name, value)
            self.__store("_buffers", name, value)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        for table in REGISTRATION_HOOKS:
            if name in self.__dict__.get(table, ()):
                del self.__dict__[table][name]
                self._non_persistent_buffers_set.discard(name)
                return
        super().__delattr__(name)

    def __dir__(self) -> list[str]:
        names = {*super().__dir__(), *self._parameters, *self._buffers, *self._modules}
        return sorted(name for name in names if not name[0].isdigit())

    def __table(self, table: str) -> dict[str, Any]:
        if table not in self.__dict__:
            raise AttributeError(f"cannot assign {table[1:]} before Module.__init__() call")
        return self.__dict__[table]

    def __release(self, name: str, keep: str) -> None:
        """Frees a name everywhere but in one table, where a replacement keeps its place in the order."""
        self.__table(keep)
        self.__dict__.pop(name, None)
        self._non_persistent_buffers_set.discard(name)
        for table in REGISTRATION_HOOKS:
            if table != keep and name in self.__dict__[table]:
                del self.__dict__[table][name]

    def __check_name(self, table: str, name: str) -> None:
        entries, kind = self.__table(table), table[1:-1]
        if not isinstance(name, str):
            raise TypeError(f"{kind} name should be a string. Got {type(name).__name__}")
        if not name or "." in name:
            raise KeyError(f"{kind} name can't be empty or contain '.', got: {name!r}")
        if name not in entries and hasattr(self, name):
            raise KeyError(f"attribute '{name}' already exists")

    def __check_buffer(self, name: str, value: Any) -> None:
        if value is not None and not isinstance(value, Tensor):
            raise TypeError(f"cannot assign '{type(value).__name__}' as buffer '{name}' (Tensor or None expected)")

    def __store(self, table: str, name: str, value: Any) -> None:
        for hook in REGISTRATION_HOOKS[table].values():
            if (replacement := hook(self, name, value)) is not None:
                value = replacement
        self.__dict__[table][name] = value

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        """Adds a parameter. None keeps the name, and is left out of `parameters()` and the `state_dict`."""
        self.__check_name("_parameters", name)
        if param is None:
            self._parameters[name] = None
        elif not isinstance(param, Parameter):
            raise TypeError(
                f"cannot assign '{type(param).__name__}' as parameter '{name}' (Parameter or None expected)"
            )
        elif param.grad_fn is not None:
            raise ValueError(f"parameter '{name}' must be a leaf: compute values that depend on others in forward()")
        else:
            self.__store("_parameters", name, param)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Adds state that is not trained, and that the `state_dict` holds if it is `persistent`."""
        self.__check_name("_buffers", name)
        self.__check_buffer(name, tensor)
        self.__store("_buffers", name, tensor)
        if persistent:
            self._non_persistent_buffers_set.discard(name)
        else:
            self._non_persistent_buffers_set.add(name)

    def add_module(self, name: str, module: Members | None) -> None:
        """Adds a child."""
        if module is not None and not isinstance(module, Members):
            raise TypeError(f"{type(module).__name__} is not a Module subclass")
        self.__check_name("_modules", name)
        self.__store("_modules", name, module)

    def register_module(self, name: str, module: Members | None) -> None:
        """Another name for `add_module`."""
        self.add_module(name, module)

    def __member(self, name: str, kind: type, description: str) -> Any:
        if not hasattr(self, name):
            raise AttributeError(f"{self._get_name()} has no attribute `{name}`")
        if not isinstance(member := getattr(self, name), kind):
            raise AttributeError(f"`{name}` is not {description}")
        return member

    def get_submodule(self, target: str) -> Any:
        """The descendant at a dotted path. The empty path is this module."""
        module = self
        for name in target.split(".") if target else ():
            module = module.__member(name, Members, "an nn.Module")
        return module

    def set_submodule(self, target: str, module: Members, strict: bool = False) -> None:
        """Puts a module at a dotted path whose parent exists. If `strict`, it must replace one."""
        if not (target and isinstance(module, Members)):
            raise ValueError(f"set_submodule takes a path and a Module, not {target!r} and {type(module).__name__}")
        path, _, name = target.rpartition(".")
        parent = self.get_submodule(path)
        if strict or hasattr(parent, name):
            parent.get_submodule(name)
        setattr(parent, name, module)

    def get_parameter(self, target: str) -> Parameter:
        """The parameter at a dotted path."""
        path, _, name = target.rpartition(".")
        return self.get_submodule(path).__member(name, Parameter, "an nn.Parameter")

    def get_buffer(self, target: str) -> Tensor:
        """The buffer at a dotted path."""
        path, _, name = target.rpartition(".")
        owner = self.get_submodule(path)
        buffer = owner.__member(name, object, "a buffer")
        if name not in owner._buffers:
            raise AttributeError(f"`{name}` is not a buffer")
        return buffer

    def named_modules(
        self, memo: set[Any] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """This module and its descendants with their paths, parents first, leaving out those in `memo`."""
        seen = set() if memo is None else memo
        if self in seen:
            return
        if remove_duplicate:
            seen.add(self)
        yield prefix, self
        for name, child in self._modules.items():
            if child is not None:
                yield from child.named_modules(seen, f"{prefix}.{name}" if prefix else name, remove_duplicate)

    def modules(self, remove_duplicate: bool = True) -> Iterator[Any]:
        """This module and its descendants, parents first."""
        return (module for _, module in self.named_modules(remove_duplicate=remove_duplicate))

    def named_children(self) -> Iterator[tuple[str, Any]]:
        """The direct submodules with their names, each once."""
        seen = {id(None)}
        for name, child in self._modules.items():
            if id(child) not in seen:
                seen.add(id(child))
                yield name, child

    def children(self) -> Iterator[Any]:
        """The direct submodules, each once."""
        return (child for _, child in self.named_children())

    def _named_members(
        self,
        get_members_fn: Callable[[Any], Iterable[tuple[str, Any]]],
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        seen: dict[int, Any] = {}  # holds each member, so that its id is not reused
        owners = self.named_modules(prefix=prefix, remove_duplicate=remove_duplicate) if recurse else [(prefix, self)]
        for path, owner in owners:
            for name, member in get_members_fn(owner):
                if member is not None and not (remove_duplicate and id(member) in seen):
                    seen[id(member)] = member
                    yield f"{path}.{name}" if path else name, member

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """The parameters with their dotted paths."""
        return self._named_members(lambda owner: owner._parameters.items(), prefix, recurse, remove_duplicate)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """The parameters, each once."""
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """The buffers with their dotted paths."""
        return self._named_members(lambda owner: owner._buffers.items(), prefix, recurse, remove_duplicate)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """The buffers, each once."""
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))


_default_getattr = Members.__getattr__
