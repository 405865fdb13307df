"""PyTorch with faults planted in it, to prove that the harnesses find them."""

import types

import torch


def planted(faults, module=torch):
    """A stand-in for `module` in which each dotted name in `faults` is replaced."""
    stand_in = types.ModuleType(f"planted {module.__name__}")
    stand_in.__getattr__ = lambda name: getattr(module, name)
    for head in {path.partition(".")[0] for path in faults}:
        inner = {path.partition(".")[2]: fault for path, fault in faults.items() if path.startswith(f"{head}.")}
        setattr(stand_in, head, planted(inner, getattr(module, head)) if inner else faults[head])
    return stand_in


def with_gradient_scaled(x, factor):
    """The same values, whose first gradient is wrong."""
    return x.detach() + (x - x.detach()) * factor
