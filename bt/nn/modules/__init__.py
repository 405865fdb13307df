"""The layers, gathered from each topic's `__all__`."""

import importlib
import pkgutil

__all__: list[str] = []
for _topic in pkgutil.iter_modules(__path__):
    _module = importlib.import_module(f"{__name__}.{_topic.name}")
    for _name in getattr(_module, "__all__", ()):
        globals()[_name] = getattr(_module, _name)
        __all__.append(_name)
