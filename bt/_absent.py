"""Names that programs import or annotate with, for features that bt does not have. Using one says so."""

from collections.abc import Callable
from typing import Any, NoReturn


def absent_function(name: str, reason: str = "") -> Callable[..., NoReturn]:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"torch.{name} is not implemented in bt{reason and ': '}{reason}")

    refuse.__name__ = refuse.__qualname__ = name.rpartition(".")[2]
    return refuse


def absent_class(name: str, reason: str = "") -> type:
    """A class for `isinstance` checks and annotations, which has no instances."""
    return type(name.rpartition(".")[2], (), {"__init__": absent_function(name, reason)})


def unchanged(function: Any = None, *args: Any, **options: Any) -> Any:
    """A decorator, with or without options, that only guides a compiler. bt runs everything eagerly."""
    return function if callable(function) else lambda function: function


def never(*args: Any, **kwargs: Any) -> bool:
    """The answer to whether an accelerator, compiler or tracer is present."""
    return False


def nothing_to_do(*args: Any, **kwargs: Any) -> None:
    """Seeds, flushes or waits for every accelerator or compiler, of which there are none."""


def zero(*args: Any, **kwargs: Any) -> int:
    """A count of accelerators, or of the memory used on them."""
    return 0
