"""The functions behind the layers, gathered from each topic's `__all__`."""

import importlib
import pkgutil

from bt._core.operators import Operator

__all__: list[str] = []
for _topic in pkgutil.iter_modules(__path__):
    _module = importlib.import_module(f"{__name__}.{_topic.name}")
    for _name in getattr(_module, "__all__", ()):
        _function = getattr(_module, _name)
        if not isinstance(_function, Operator):  # so that modes and subclasses see the call whole
            setattr(_module, _name, _function := Operator(_function))
        globals()[_name] = _function
        __all__.append(_name)
