"""Writes the type stubs of `Tensor` and of the namespaces that are filled at import: `python -m tools.write_stubs`."""

import importlib
import inspect
import pkgutil
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from inspect import Parameter, Signature
from pathlib import Path
from types import GetSetDescriptorType, ModuleType, NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_overloads, get_type_hints

import numpy as np
from bt._core.operators import Infix, InPlace, Operator, Selector
from bt._core.pointwise import Pointwise

import bt
from bt._ops.declare import Number
from tools.stub_corrections import OVERLOADED, PARAMETERS, TYPES, ValuesAndIndices

ROOT = Path(__file__).parents[1]
NAMESPACES = "bt bt.autograd bt.fft bt.linalg bt.nn bt.nn.functional bt.nn.modules bt.special bt.utils".split()
LAZY_NAMES = {"bt": list(bt._LAZY_NAMES), "bt.nn": ["DataParallel"]}
TENSOR_MODULE = "bt._core.tensor"
# Those of `Tensor`'s special methods that programs never call.
PLUMBING = {"__new__", "__init_subclass__", "__reduce_ex__", "__hash__", "__repr__", "__format__", "__getattr__"}
HEADER = """\
# Written by `python -m tools.write_stubs`; do not edit.
# fmt: off
# ruff: noqa: E501, E741, E743, F811, I001
# mypy: disable-error-code="override"
"""


@cache
def homes() -> dict[type, tuple[str, str]]:
    """The module and name under which a type checker finds each class. `__module__` often gives the public one."""
    found = {bt.Tensor: (TENSOR_MODULE, "Tensor"), ValuesAndIndices: (TENSOR_MODULE, "ValuesAndIndices")}
    found |= {bt.Size: ("bt._core.layout", "Size"), bt.dtype: ("bt._core.dtypes", "DType")}
    for name, module in list(sys.modules.items()):
        if name.startswith("bt.") and (getattr(module, "__file__", None) or "").endswith(".py"):
            for label in re.findall(r"^class (\w+)", inspect.getsource(module) if module.__doc__ else "", re.MULTILINE):
                found[getattr(module, label)] = name, label
    return found


class Stub:
    """The text of one stub, and the imports that it needs."""

    def __init__(self, module: str, owner: str, members: dict[str, Any]) -> None:
        self.module, self.owner, self.members = module, owner, members
        self.imports: defaultdict[str, set[str]] = defaultdict(set)

    def imported(self, module: str, name: str) -> str:
        """A spelling for a name from elsewhere. Members such as `bt.float` and `Tensor.device` hide the usual one."""
        if name in self.members:
            if self.owner != "Tensor" and self.members[name] is getattr(sys.modules[module], name, None):
                return name
            self.imports[module].add(f"{name} as _{name}")
            return f"_{name}"
        if module not in ("builtins", self.module):
            self.imports[module].add(name)
        return name

    def spell(self, kind: Any) -> str:
        origin, parts = get_origin(kind), get_args(kind)
        if kind in (None, NoneType, ...):
            return "..." if kind is ... else "None"
        if isinstance(kind, list):
            return f"[{', '.join(map(self.spell, kind))}]"
        if origin in (Union, UnionType):
            if set(parts) >= set(get_args(Number)):
                others = [self.spell(part) for part in parts if part not in get_args(Number)]
                return " | ".join([*others[:1], self.imported("bt._ops.declare", "Number"), *others[1:]])
            return " | ".join(map(self.spell, parts))
        if origin is Literal:
            return f"{self.imported('typing', 'Literal')}{list(parts)}"
        if origin:
            return f"{self.spell(origin)}[{', '.join(map(self.spell, parts))}]"
        if kind in homes():
            return self.imported(*homes()[kind])
        if kind is ModuleType:
            return self.imported("types", "ModuleType")
        if not isinstance(kind, type) or kind.__module__.startswith("bt"):
            kind = Any
        return self.imported(kind.__module__, kind.__name__)

    def parameters(self, signature: Signature) -> str:
        words = []
        for position, parameter in enumerate(parameters := list(signature.parameters.values())):
            kinds = [other.kind for other in parameters[:position]]
            if parameter.kind is Parameter.KEYWORD_ONLY and not {parameter.kind, Parameter.VAR_POSITIONAL} & set(kinds):
                words.append("*")
            stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}.get(parameter.kind.name, "")
            word = f"{stars}{parameter.name}: {self.spell(parameter.annotation)}"
            if parameter.default is not Parameter.empty:
                plain = type(parameter.default) in (NoneType, bool, int, float, str)
                word += f" = {parameter.default!r}" if plain and "inf" not in repr(parameter.default) else " = ..."
            words.append("self" if self.owner == "Tensor" and position == 0 and not stars else word)
        if only := sum(parameter.kind is Parameter.POSITIONAL_ONLY for parameter in parameters):
            words.insert(only, "/")
        return ", ".join(words)

    def function(self, name: str, value: Any) -> Iterator[str]:
        overloaded = OVERLOADED.get(f"{self.owner}.{name}")
        if overloaded:
            signatures = [inspect.signature(overload) for overload in get_overloads(overloaded)]
        else:
            signatures = [signature_of(name, value, TYPES if self.owner in ("bt", "Tensor") else {})]
        summary = " ".join((value.__doc__ or "").partition("\n\n")[0].split()).replace("\\", "\\\\").replace('"', '\\"')
        if isinstance(value, InPlace) and name.endswith("_") and name[:-1] in self.members:
            summary = f"`{name[:-1]}`, in place."
        for signature in signatures:
            if takes_out(value) and self.owner not in ("Tensor", "bt.nn.functional"):
                signature = with_out(signature)
            if overloaded:
                yield f"@{self.imported('typing', 'overload')}"
            head = f"def {name}({self.parameters(signature)}) -> {self.spell(signature.return_annotation)}:"
            yield f'{head} """{summary}"""' if summary and not name.startswith("__") else f"{head} ..."

    def member(self, name: str, value: Any) -> Iterator[str]:
        if isinstance(value, type):
            if value in homes():
                module, label = homes()[value]
                self.imports[module].add(f"{label} as {name}" if label == name else label)
                yield from [f"{name} = {label}"] * (label != name)
            elif name.endswith("Tensor"):  # `FloatTensor` and its like make plain tensors
                yield f"{name} = Tensor"
            else:
                yield f"class {name}({self.spell(value.__base__)}): ...".replace("(object)", "")
        elif isinstance(value, property):
            kind = TYPES.get(name) or get_type_hints(value.fget).get("return", Any)
            yield f"{name}: {self.spell(kind)}"
        elif isinstance(value, GetSetDescriptorType):
            yield f"{name}: {self.spell(TYPES.get(name, Any))}"
        elif callable(value):
            yield from self.function(name, value)
        else:
            yield f"{name}: {self.spell(type(value))}"

    def body(self) -> list[str]:
        lines: list[str] = []
        first_names: dict[int, str] = {}
        for name, value in sorted(self.members.items()):
            first = first_names.setdefault(id(value), name)
            lines += [f"{name} = {first}"] if first != name and callable(value) else self.member(name, value)
        return lines

    def text(self, lines: list[str]) -> str:
        imports = [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(self.imports.items())]
        return "\n".join([HEADER, *imports, "", *lines]).rstrip() + "\n"


def signature_of(name: str, value: Any, corrections: dict[str, Any]) -> Signature:
    """What callers pass and get, which for an operator is not always what its definition takes and returns."""
    function = inspect.unwrap(value)
    if isinstance(value, Infix) or isinstance(value, InPlace) and name.startswith("__"):
        operands = {"self": bt.Tensor, "other": bt.Tensor | Number | np.ndarray}
        parameters = [Parameter(label, Parameter.POSITIONAL_ONLY, annotation=kind) for label, kind in operands.items()]
        return Signature(parameters, return_annotation=bt.Tensor)
    signature = inspect.signature(function)
    if inspect.isfunction(getattr(function, "__func__", function)):
        hints = get_type_hints(function)
    else:
        hints = PARAMETERS | {"return": bt.Tensor}
    operator = value
    while hasattr(operator, "operator"):
        operator = operator.operator
    if isinstance(value, InPlace) or isinstance(operator, Pointwise | Selector):
        hints["return"] = bt.Tensor
    parameters = [each.replace(annotation=hints.get(each.name, Any)) for each in signature.parameters.values()]
    return Signature(parameters, return_annotation=corrections.get(name, hints.get("return", Any)))


def takes_out(value: Any) -> bool:
    return isinstance(value, Operator) and not isinstance(value, InPlace) and "out" not in value.parameters


def with_out(signature: Signature) -> Signature:
    parameters, result = list(signature.parameters.values()), signature.return_annotation
    if result in (None, NoneType, bool, int, str) or any(each.kind is Parameter.VAR_KEYWORD for each in parameters):
        return signature
    kind = bt.Tensor | None if result is bt.Tensor else Any
    out = Parameter("out", Parameter.KEYWORD_ONLY, default=None, annotation=kind)
    return signature.replace(parameters=[*parameters, out])


def tensor_stub() -> str:
    members = {
        name: value
        for name, value in (vars(bt.Tensor.__base__) | vars(bt.Tensor)).items()
        if not name.startswith("_") or name.endswith("__") and callable(value) and name not in PLUMBING
    }
    stub = Stub(TENSOR_MODULE, "Tensor", members)
    body = [f'"""{bt.Tensor.__doc__}"""', "def __init__(self, *args: Any, **kwargs: Any) -> None: ...", *stub.body()]
    stub.imports["typing"] |= {"Any", "NamedTuple"}
    ending = "def __getattr__(name: str) -> Any: ..."
    pair = inspect.getsource(ValuesAndIndices)
    return stub.text([pair, "class Tensor:", textwrap.indent("\n".join(body), "    "), "", ending])


def namespace_stub(module: ModuleType) -> str:
    name = module.__name__
    names = [label for label in vars(module) if not label.startswith("_") or label == "__version__"]
    members = {label: getattr(module, label) for label in [*names, *LAZY_NAMES.get(name, ())]}
    members = {
        label: value for label, value in members.items() if not isinstance(value, ModuleType) and value is not Any
    }
    if not hasattr(module, "__path__"):  # a plain module also holds what it imports
        members = {label: value for label, value in members.items() if getattr(value, "__module__", None) == name}
    stub = Stub(name, name, members)
    lines = stub.body()
    for position, folder in enumerate(getattr(module, "__path__", ())):
        for label in sorted({found.name for found in pkgutil.iter_modules([folder])} - set(members)):
            if label.startswith("_"):
                continue
            if position == 0:
                stub.imports["."].add(f"{label} as {label}")
            else:  # `bt.cuda` and its like are found through `__path__`, which type checkers do not follow
                lines.append(f"{label}: {stub.spell(ModuleType)}")
    return stub.text(lines)


def stubs() -> dict[Path, str]:
    """The text that each stub should have."""
    modules = [importlib.import_module(name) for name in NAMESPACES]
    for name, labels in LAZY_NAMES.items():  # `homes` sees only what is loaded
        for label in labels:
            getattr(sys.modules[name], label)
    texts = {Path(inspect.getfile(module)).with_suffix(".pyi"): namespace_stub(module) for module in modules}
    return texts | {ROOT / "bt" / "_core" / "tensor.pyi": tensor_stub()}


if __name__ == "__main__":
    for path, text in stubs().items():
        path.write_text(text, encoding="utf-8")
