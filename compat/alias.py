"""Makes `import torch` and `import torch.x.y` give bt's own module objects, in this process and those it spawns."""

import importlib
import importlib.metadata
import importlib.util
import multiprocessing
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

# PyTorch's own modules, kept out of `sys.modules` while the alias holds.
_set_aside: dict[str, ModuleType] = {}


def _is_torch(name: str) -> bool:
    return name == "torch" or name.startswith("torch.")


def _bt_name(torch_name: str) -> str:
    return "bt" + torch_name.removeprefix("torch")


class _Distribution(importlib.metadata.Distribution):
    """Answers `importlib.metadata.version("torch")`."""

    def read_text(self, filename: str) -> str | None:
        version = importlib.import_module("bt").__version__
        files = {"METADATA": f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n", "top_level.txt": "torch\n"}
        return files.get(filename)

    def locate_file(self, path: Any) -> Path:
        return Path(__file__).parent / path


class _Alias:
    """The finder and loader of every `torch` name."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if not _is_torch(name):
            return None
        own_name = _bt_name(name)
        if own_name in sys.modules:
            return ModuleSpec(name, self, is_package=hasattr(sys.modules[own_name], "__path__"))  # type: ignore[arg-type]
        own = importlib.util.find_spec(own_name)
        if own is None:
            return None
        return ModuleSpec(name, self, origin=own.origin, is_package=bool(own.submodule_search_locations))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        # Swapping out a placeholder leaves the `__spec__` of bt's module as it was.
        name = placeholder.__name__
        module = importlib.import_module(_bt_name(name))
        sys.modules[name] = module

    def find_distributions(self, context: Any = None) -> list[_Distribution]:
        name = getattr(context, "name", None)
        return [_Distribution()] if name is None or name.lower() == "torch" else []


class _InstallWhenUnpickled:
    def __reduce__(self) -> tuple[Any, ...]:
        return _reinstall, ()


def _reinstall() -> "_InstallWhenUnpickled":
    install()
    return _InstallWhenUnpickled()


_alias: Any = _Alias()


def _take_torch_modules() -> dict[str, ModuleType]:
    # The checker comes here twice an operation, and comparing strings is far cheaper than calling `_is_torch`.
    names = [name for name in list(sys.modules) if "torch" <= name < "torch/"]
    return dict(zip(names, map(sys.modules.pop, names)))


def is_installed() -> bool:
    """Whether `import torch` gives bt at present."""
    return _alias in sys.meta_path


def install() -> None:
    """Make `import torch` give bt from now on, whether or not PyTorch is installed.

    Call it before importing code that uses `torch`: a module that has already imported PyTorch keeps it.
    """
    if is_installed():
        return
    _set_aside.update(_take_torch_modules())
    sys.meta_path.insert(0, _alias)
    importlib.import_module("torch")
    _hold_in_spawned_children()


def _hold_in_spawned_children() -> None:
    """A spawned child unpickles its preparation data before it imports the main script, so the alias rides there."""
    spawn: Any = importlib.import_module("multiprocessing.spawn")
    prepare = spawn.get_preparation_data
    spawn.get_preparation_data = lambda name: prepare(name) | {"bt_alias": _InstallWhenUnpickled()}
    # The fork server would otherwise import the main script before any child's data arrives.
    multiprocessing.set_forkserver_preload([])


@contextmanager
def suspended() -> Iterator[None]:
    """Let `import torch` mean PyTorch inside the block, as PyTorch imports parts of itself on first use."""
    if not is_installed():
        yield
        return
    sys.meta_path.remove(_alias)
    aliased = _take_torch_modules()
    sys.modules.update(_set_aside)
    try:
        yield
    finally:
        _set_aside.update(_take_torch_modules())
        sys.modules.update(aliased)
        sys.meta_path.insert(0, _alias)
