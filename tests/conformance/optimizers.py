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
# At 20 iterations a step LBFGS converges early on, and from then on its history is differences of rounding errors.
SHORTER_STEPS = {"LBFGS": {"max_iter": 2, "max_eval": 25}}


def _with_stacked_history(library, saved):
    """LBFGS's lists of scalars as vectors, since one scalar alone says little about the size of rounding errors."""
    for state in saved["state"].values():
        for key in {"ro", "al"} & state.keys():
            state[key] = len(state[key]), library.stack([each for each in state[key] if each is not None])
    return saved


def _train(name, form):
    def fn(library, starts, targets, kwargs):
        parameters = [library.nn.Parameter(start) for start in starts]

        def build():
            groups = [{"params": parameters[:1], "lr": 0.02}, {"params": parameters[1:]}]
            return getattr(library.optim, name)(groups if form == "groups" else parameters, **kwargs)

        def closure():
            optimizer.zero_grad()
            # The last parameter never gets a gradient.
            loss = sum(((p - t) * t).abs().square().sum() for p, t in zip(parameters, targets, strict=False))
            loss.backward()
            return loss

        optimizer = build()
        for step in range(STEPS):
            if form == "resume" and step == STEPS // 2:
                saved, optimizer = copy.deepcopy(optimizer.state_dict()), build()
                optimizer.load_state_dict(saved)
            loss = optimizer.step(closure)
        saved = _with_stacked_history(library, optimizer.state_dict())
        return {"parameters": parameters, "loss": loss.detach(), "state_dict": saved}

    return fn


def _misuse(name, steps):
    def fn(library, parameters, kwargs):
        optimizer = getattr(library.optim, name)(parameters, **kwargs)
        if steps:
            optimizer.step()

    return fn


def _problem(info, dtype):
    shapes = [(3, 4), (5, 7), (2, 2)] if info.name == "Muon" else [(3, 4), (37,), (2, 3, 2), (2,)]
    starts = [torch.randn(shape, dtype=getattr(torch, dtype)) for shape in shapes]
    targets = [torch.randn_like(start) for start in starts[:-1]]
    # A target is also its term's weight. Near zero it makes LBFGS's path in float32 chaotic, on either library.
    return starts, [target + target.sgn() / 4 for target in targets]


def _cases(info, selection):
    name, options = f"optim.{info.name}", Options(gradients=0, strides=False, aliasing=False)
    dtypes = ["float32", "float64", *(["complex64", "complex128"] if info.supports_complex else [])]
    forms = ["steps", "strided", "resume", *(["groups"] if info.supports_param_groups else [])]
    for dtype in selection.dtypes_among(dtypes):
        for index, setting in selection.pick(generate(info.optim_inputs_func, "cpu"), f"{name} {dtype}"):
            inputs = freeze_sample(
                (*generate(_problem, info, dtype), SHORTER_STEPS.get(info.name, {}) | setting.kwargs)
            )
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
