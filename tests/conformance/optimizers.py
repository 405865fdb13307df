"""The cases of an OptimizerInfo entry: parameters and `state_dict` after some steps, with a resume halfway."""

import copy
import functools

import torch
from bt.compat.checker.comparison import Options
from torch.testing._internal.common_optimizers import OptimizerErrorEnum, optim_db

from .case import Case, call_text, generate
from .layouts import strided
from .rebinding import OutOfScope, freeze_sample

STEPS = 6


def _comparable(library, saved):
    """LBFGS keeps quotients by differences of nearly equal gradients, of which single precision holds few digits.

    There `ro` is checked against the two vectors that define it, and of the scratch list `al` only which slots are
    filled. Double precision compares both by value.
    """
    for state in saved["state"].values():
        if "al" in state and state["d"].dtype == library.float32:
            history = zip(state["ro"], state["old_dirs"], state["old_stps"], strict=True)
            state["ro"] = [inverse * change.dot(move) for inverse, change, move in history]
            state["al"] = [share is None for share in state["al"]]
    return saved


def _weighted_square(library, parameter, target):
    """In real arithmetic, whose gradient both libraries round alike: LBFGS takes differences of gradients."""
    if parameter.is_complex():
        parameter, target = library.view_as_real(parameter), library.view_as_real(target)
    return ((parameter - target) * target).square().sum()


def _train(name, form):
    def fn(library, starts, targets, kwargs):
        parameters = [library.nn.Parameter(start) for start in starts]

        def build():
            groups = [{"params": parameters[:1], "lr": 0.02}, {"params": parameters[1:]}]
            return getattr(library.optim, name)(groups if form == "groups" else parameters, **kwargs)

        def closure():
            optimizer.zero_grad()
            # The last parameter never gets a gradient.
            loss = sum(_weighted_square(library, p, t) for p, t in zip(parameters, targets, strict=False))
            loss.backward()
            return loss

        optimizer = build()
        for step in range(STEPS):
            if form == "resume" and step == STEPS // 2:
                saved, optimizer = copy.deepcopy(optimizer.state_dict()), build()
                optimizer.load_state_dict(saved)
            loss = optimizer.step(closure)
        saved = _comparable(library, optimizer.state_dict())
        return {"parameters": parameters, "loss": loss.detach(), "state_dict": saved}

    return fn


def _misuse(name, steps):
    def fn(library, parameters, kwargs):
        optimizer = getattr(library.optim, name)(parameters, **kwargs)
        if steps:
            optimizer.step()

    return fn


def _shorter_steps(info, dtype):
    """LBFGS magnifies rounding at each iteration, on either library, so only its first 6 or 12 can be compared."""
    if info.name != "LBFGS":
        return {}
    return {"max_iter": 2 if dtype in ("float64", "complex128") else 1, "max_eval": 25}


def _problem(info, dtype):
    shapes = [(3, 4), (5, 7), (2, 2)] if info.name == "Muon" else [(3, 4), (37,), (2, 3, 2), (2,)]
    starts = [torch.randn(shape, dtype=getattr(torch, dtype)) for shape in shapes]
    return starts, [torch.randn_like(start) for start in starts[:-1]]


def _cases(info, selection):
    name, options = f"optim.{info.name}", Options(gradients=0, strides=False, aliasing=False)
    dtypes = ["float32", "float64", *(["complex64", "complex128"] if info.supports_complex else [])]
    forms = ["steps", "strided", "resume", *(["groups"] if info.supports_param_groups else [])]
    for dtype in selection.dtypes_among(dtypes):
        for index, setting in selection.pick(generate(info.optim_inputs_func, "cpu"), f"{name} {dtype}"):
            inputs = freeze_sample((*generate(_problem, info, dtype), _shorter_steps(info, dtype) | setting.kwargs))
            describe = functools.partial(call_text, name, inputs[:1], setting.kwargs)
            for form in forms:
                given = (strided(inputs[0], index, name), *inputs[1:]) if form == "strided" else inputs
                yield Case(form, dtype, _train(info.name, form), given, options, index, describe)
    for index, error in enumerate(generate(info.optim_error_inputs_func, "cpu", torch.float32)):
        misuse = error.optimizer_error_input
        try:
            inputs = freeze_sample((misuse.params, misuse.kwargs))
        except OutOfScope:
            continue
        fn = _misuse(info.name, error.error_on == OptimizerErrorEnum.STEP_ERROR)
        describe = functools.partial(call_text, name, inputs[:1], misuse.kwargs)
        yield Case("errors", "any", fn, inputs, options, index, describe, compares_errors=True)


ENTRIES = {f"optim.{info.name}": functools.partial(_cases, info) for info in optim_db}
