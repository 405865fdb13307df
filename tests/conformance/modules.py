"""The cases of a ModuleInfo entry: initial weights from a seed, output, state, printed form and gradients."""

import functools

import torch
from bt.compat.checker.bridge import Constant, is_inexact
from bt.compat.checker.comparison import Options
from torch.testing._internal.common_modules import module_db

from .case import Case, call_text, generate
from .layouts import strided
from .rebinding import OutOfScope, freeze_sample, recording_layers


def _build_and_call(name, training, is_double, shows_text):
    def fn(library, dtype, build_args, build_kwargs, call):
        # Weights are drawn in the case's own precision, so that its float64 rerun starts from the same ones.
        library.set_default_dtype(library.float64 if is_double else library.float32)
        try:
            module = getattr(library.nn, name)(*build_args, **build_kwargs)
        finally:
            library.set_default_dtype(library.float32)
        if call is None:
            return None
        output = module.to(dtype).train(training)(*call[0], **call[1])
        state = module.state_dict()
        if shows_text:
            return repr(module), list(state), [name for name, _ in module.named_parameters()]
        return {"result": output, "state": dict(state), "parameters": dict(module.named_parameters())}

    return fn


def _case(info, form, dtype, index, sample, training, gradients=0):
    build, call = sample.constructor_input, sample.forward_input
    try:
        inputs = freeze_sample((build.args, build.kwargs, call and (call.args, call.kwargs)))
    except OutOfScope:
        return
    if build.kwargs.get("sparse"):
        return
    if form == "strided":
        inputs = (*inputs[:2], strided(inputs[2], index + (dtype == "float64"), info.name))

    def describe():
        built = call_text(info.name, *inputs[:2]) + ("" if training else ".eval()")
        return call_text(built, *inputs[2]) if call else built

    fn = _build_and_call(info.module_cls.__name__, training, dtype in ("float64", "complex128"), form == "repr")
    options = Options(gradients=gradients, seed=index)
    given = (Constant("float32" if dtype == "any" else dtype), *inputs)
    yield Case(form, dtype, fn, given, options, index, describe, compares_errors=form == "errors")


def _samples(info, make, dtype, training):
    with recording_layers():
        settings = {"dtype": getattr(torch, dtype), "requires_grad": is_inexact(dtype), "training": training}
        return generate(make, info, device="cpu", **settings)


def _cases(info, selection):
    for dtype in selection.dtypes_among(info.dtypes):
        order = 2 if info.supports_gradgrad and dtype in ("float64", "complex128") else 1
        for training in (True, False) if info.train_and_eval_differ else (True,):
            samples = _samples(info, info.module_inputs_func, dtype, training)
            for index, sample in selection.pick(samples, f"{info.name} {dtype}"):
                yield from _case(info, "train" if training else "eval", dtype, index, sample, training, order)
                yield from _case(info, "strided", dtype, index, sample, training, 1)
                if training and dtype == "float32":
                    yield from _case(info, "repr", dtype, index, sample, training)
    if info.module_error_inputs_func:
        for index, error in enumerate(_samples(info, info.module_error_inputs_func, "float32", True)):
            yield from _case(info, "errors", "any", index, error.module_error_input, True)


ENTRIES = {info.name: functools.partial(_cases, info) for info in module_db}
