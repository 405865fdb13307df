"""Between bt's objects and the `torch.*` names that files give them."""

from __future__ import annotations

import importlib
import pickle
from typing import Any

from bt import _pickling

# Private homes of what bt keeps in a public module.
_HOMES = {"torch._C._nn": "bt.nn.functional", "torch._C._linalg": "bt.linalg", "torch._C._special": "bt.special"}
_MOVED = {"bt.nn.modules.attention": "bt.nn.modules.activation"}
_KEEP_THEIR_FILE = ("bt.nn.modules.", "bt.nn.parameter", "bt.storage")


def is_within(module: str, package: str) -> bool:
    return module == package or module.startswith(package + ".")


def _ancestors(module: str) -> list[str]:
    """The module, then each package around it."""
    parts = module.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


def name_in_files(value: Any, module: str, name: str) -> tuple[str, str]:
    """The module and name under which PyTorch has what bt has as `module.name`."""
    if module == _pickling.__name__:
        return "torch._tensor" if name == "_rebuild_from_type_v2" else "torch._utils", name
    if not module.startswith(_KEEP_THEIR_FILE):
        packages = sorted(_ancestors(module), key=len)
        module = next((home for home in packages if vars(importlib.import_module(home)).get(name) is value), module)
    return "torch" + _MOVED.get(module, module).removeprefix("bt"), name


def resolve(module: str, name: str) -> Any:
    """bt's counterpart of a `torch.*` name. bt may keep it in a package further out than PyTorch does."""
    if module in ("torch._utils", "torch._tensor") and name.startswith("_rebuild") and hasattr(_pickling, name):
        return getattr(_pickling, name)
    if name.startswith("_VariableFunctionsClass"):  # PyTorch pickles its functions as attributes of this
        module, name = "torch", name.partition(".")[2]
    for home in _ancestors(_HOMES.get(module, "bt" + module.removeprefix("torch"))):
        try:
            found = importlib.import_module(home)
            for part in filter(None, name.split(".")):
                found = getattr(found, part)
        except (ModuleNotFoundError, AttributeError):
            continue
        return found
    raise pickle.UnpicklingError(f"the file refers to {module}.{name}, which is not implemented in bt")
