"""The named tuples that operators with several results return."""

from __future__ import annotations

from operator import itemgetter
from typing import Any

RESULT_TYPES: dict[str, Any] = {}  # what `bt.return_types` shows


class ResultTuple(tuple[Any, ...]):
    """A tuple with named fields, built from one iterable of them or from the fields one by one."""

    __slots__ = ()
    __match_args__: tuple[str, ...] = ()  # type: ignore[misc]
    _make: Any = classmethod(tuple.__new__)

    def __new__(cls, *fields: Any) -> Any:
        result = tuple.__new__(cls, fields[0] if len(fields) == 1 else fields)
        if len(result) != len(cls.__match_args__):
            raise TypeError(f"return_types.{cls.__name__}() takes {len(cls.__match_args__)} fields, not {len(result)}")
        return result

    def __repr__(self) -> str:
        fields = ",\n".join(f"{name}={value!r}" for name, value in zip(self.__match_args__, self))
        return f"torch.return_types.{type(self).__name__}(\n{fields})"


def result_tuple(name: str, fields: str) -> Any:
    """The class `bt.return_types.<name>`, with these space-separated fields. Each name is made once."""
    if name not in RESULT_TYPES:
        names = tuple(fields.split())
        members: dict[str, Any] = {field: property(itemgetter(position)) for position, field in enumerate(names)}
        members.update(__slots__=(), __module__="bt.return_types", __match_args__=names, n_fields=len(names))
        RESULT_TYPES[name] = type(name, (ResultTuple,), members)
    return RESULT_TYPES[name]
