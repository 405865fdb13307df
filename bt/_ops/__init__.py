"""Operators by topic, each beside its gradient rule. Importing a topic publishes its functions and methods."""

import importlib
import pkgutil

for _topic in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_topic.name}")
